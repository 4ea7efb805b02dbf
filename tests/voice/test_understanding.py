"""From readings to acts, with no sound server."""

import subprocess

import pytest
from rig.phrases import DESK, steps_of
from rig.talker import in_a_room, recogniser, spoken

from lattices.core.domains.voice.listening import ears
from lattices.core.hearing.beams import Search
from lattices.core.hearing.pauses import FRAME_BYTES, Utterance
from lattices.core.phrases.speech import SURE, Expected, Reading, choose, is_clear_yes


def heard(*readings):
    return [Reading(text, score, score) for text, score in readings]


def chosen(*readings):
    return choose(heard(*readings), DESK)


def utterance_of(samples):
    utterance = Utterance()
    for at in range(0, len(samples) - FRAME_BYTES, FRAME_BYTES):
        utterance.add(samples[at : at + FRAME_BYTES])
    return utterance


def test_a_reading_that_is_a_command_beats_one_that_only_sounds_likelier():
    choice = chosen(("Put the sack on the left.", -1), ("Put Slack on the left.", -2))
    assert choice.steps == steps_of("tile_window wid=5 position=left") and choice.confidence >= SURE


@pytest.mark.parametrize(
    "readings",
    [
        [("Hide Slack.", -1), ("Hide Spotify.", -1.3)],
        [("Don't hide Slack.", -1), ("Do hide Slack.", -2)],
        [("Put Photoshop on the left.", -1), ("Put Spotify on the left.", -6.5)],
        [("Hide Slack.", -9)],
        [("Then hide Slack.", -1), ("Don't hide Slack.", -3.5)],
        [("Can you move it to the left?", -4.6)],
    ],
)
def test_a_close_call_a_negation_and_a_mumble_are_not_acted_on(readings):
    choice = chosen(*readings)
    assert not choice.steps or choice.confidence < SURE


def test_the_front_window_does_not_stand_in_for_an_unknown_name():
    choice = choose([Reading("Put them on the right.", -6.3, -6.3), Reading("Put Zoom on the right.", -7, -1)], DESK)
    assert not choice.steps and "zoom" in choice.question
    for plain in (("Put it on the right.", -1), ("Put this window on the right.", -4.6)):
        choice = chosen(plain)
        assert choice.steps == steps_of("tile_window wid=1 position=right") and choice.confidence >= SURE


def test_a_yes_that_may_have_been_a_no_is_none():
    assert is_clear_yes(heard(("Do it.", -1), ("To it.", -2), ("Don't do it.", -7)))
    assert not is_clear_yes(heard(("Do it.", -1), ("Don't do it.", -2)))
    assert not is_clear_yes(heard(("Yeah.", -4)))


@pytest.mark.timeout(300)
def test_a_spoken_dont_is_heard():
    sound = utterance_of(in_a_room(spoken("don't hide slack", steady=True))).sound()
    readings = Search(ears.load(*recogniser()), Expected.of(DESK)).readings(sound)
    assert readings[0].text.lower().startswith("don't") and not choose(readings, DESK).steps


@pytest.mark.timeout(300)
@pytest.mark.parametrize(("before", "noise"), [(0, 0), (0.5, 60), (1, 500)])
def test_speech_is_found_from_the_first_sample_and_over_a_fan(before, noise):
    speech = spoken("put firefox on the left", steady=True)
    utterance = utterance_of(in_a_room(speech, before, 1, noise))
    assert utterance.speech.start / 50 == pytest.approx(before, abs=0.3)
    assert 0.8 < utterance.pause < 1.5


def test_simulated_words_plan_act_and_ask(openbox, lattices, agent, home):
    firefox = openbox.open_window(app="firefox")
    (project := home.parent / "garden").mkdir()
    session = lattices.sessions.launch(path=project, attach=False).session
    say = lattices.voice.simulate

    def alive():
        return subprocess.run(["tmux", "has-session", "-t", session], capture_output=True).returncode == 0

    assert say("firefox on the right", execute=False).reply == "Put firefox right."
    assert openbox.frame_of(firefox).x != 960
    assert say("firefox on the right").status == "done"
    assert openbox.frame_of(firefox).x == 960
    assert say("which windows are open").reply == "1 window: firefox."
    assert {say(each).status for each in ("", "order a pizza", "yes")} == {"unclear"}

    for interruption, status in (("no", "cancelled"), ("maximize firefox", "done"), ("yes but no", "unclear")):
        assert say("kill the garden session").reply == "End the session garden? That cannot be undone."
        assert say(interruption).status == status
        assert say("yes").status == "unclear" and alive()
    say("kill the garden session")
    assert agent.voice.simulate("yes").status == "unclear" and alive()
    assert say("Yes.").reply == "Ended the session garden."
    assert not alive()
