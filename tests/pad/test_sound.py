"""Earcons and the soundtrack, as a real sound server's speaker plays them."""

import numpy as np
from rig.audio import RATE
from rig.clients import cli, fails_with
from rig.hooks import ask, decision_of, tell
from rig.waiting import eventually


def pitch(samples):
    wave = np.frombuffer(bytes(samples[: len(samples) // 2 * 2]), "<i2")
    return np.abs(np.fft.rfft(wave)).argmax() * RATE / len(wave)


def sounds(lattices):
    return [(each.name, each.slot) for each in lattices.pad.frame().sounds]


def test_earcons_are_opt_in_and_in_each_slots_key(sound, lattices):
    speaker = sound.record()
    assert not lattices.pad.status().earcons
    tell("UserPromptSubmit", "first"), tell("UserPromptSubmit", "second"), tell("Stop", "first")
    eventually(lambda: sounds(lattices) == [("success", 0)])
    assert speaker.silent_for(0.5) and not speaker.heard

    cli("pad", "earcons", "on")
    for agent, hertz in (("claude:first", 440), ("claude:second", 493.9)):
        start, heard = len(speaker.samples), speaker.heard
        lattices.pad.press("select", agent)
        eventually(lambda: speaker.heard > heard and not sound.playing())  # noqa: B023
        speaker.until_silent(0.1)
        assert abs(pitch(speaker.samples[start:]) - hertz) < 8


def test_each_transition_sounds_once_and_a_lost_speaker_stops_no_answer(sound, lattices):
    lattices.pad.earcons("on")
    sound.close()
    tell("UserPromptSubmit", "first"), tell("UserPromptSubmit")
    (hook, request), (other, _) = ask(lattices), ask(lattices, "ls")
    eventually(lambda: lattices.pad.status().sound_problem)
    lattices.agents.approve(request.id)
    assert decision_of(hook) == {"behavior": "allow"}
    tell("Stop")
    assert decision_of(other) is None
    eventually(lambda: lattices.agents.get("s1").agent.state == "waiting_for_reply")
    assert sounds(lattices) == [("approval", 1), ("approve", 1), ("success", 1)]


def test_a_missing_player_fails_at_the_start_and_only_where_sound_was_asked_for(home, monkeypatch):
    (home.parent / ".profile").write_text("PATH=/nowhere\n")
    monkeypatch.setenv("PATH", "/nowhere")
    for words in (("earcons", "on"), ("show", "--sound"), ("demo", "--sound")):
        said = cli("pad", *words, status=1).stderr
        assert "pacat is not installed" in said and "pulseaudio-utils" in said
    assert "is playing" in cli("pad", "show").stdout


def test_the_soundtrack_plays_with_the_show_and_stops_with_it(sound, lattices):
    speaker = sound.record()
    lattices.pad.show(sound=True)
    eventually(lambda: speaker.heard > 0.2)
    lattices.pad.stop()
    eventually(lambda: not sound.playing(), timeout=8)
    sound.close()
    with fails_with("no_audio_device"):
        lattices.pad.show(sound=True)
    assert lattices.pad.status().playing is None
