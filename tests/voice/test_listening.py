"""Speech is played into a real sound server's microphone, and the X server is asked what came of it."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from rig.audio import MODELS, RATE
from rig.blink import Onlooker, kill_blink
from rig.desktop import Rect
from rig.sandbox import LATTICES
from rig.talker import in_a_room, play_into_microphone, recogniser, spoken
from rig.waiting import eventually

from lattices import LatticesError

# A checkout's first run downloads the models.
pytestmark = pytest.mark.timeout(300)

LEFT, RIGHT = Rect(0, 0, 960, 1080), Rect(960, 0, 960, 1080)
OPEN = "Microphone is open"


def words(text):
    return spoken(text, steady=True)


@pytest.fixture
def room(sound, openbox, lattices):
    """The person, at a desktop with a microphone and a speaker. Replies are not spoken."""
    recogniser()
    lattices.settings.set("voice.models", str(MODELS))
    lattices.settings.set("voice.replies", False)
    return Onlooker(openbox)


def failure(call, *args, **kwargs):
    with pytest.raises(LatticesError) as raised:
        call(*args, **kwargs)
    return raised.value


def kept_in(home):
    """The content of its files by name. One may go while they are read, as a draft or a journal does."""
    kept = {}
    for each in filter(Path.is_file, home.rglob("*")):
        with contextlib.suppress(FileNotFoundError):
            kept[str(each)] = each.read_bytes().lower()
    return kept


def closed(sound):
    eventually(lambda: not sound.microphone_open())


def test_a_command_moves_a_window_is_shown_and_said_and_can_be_undone(room, sound, openbox, lattices, home):
    command, undo = words("put firefox on the left"), words("put it back")
    lattices.settings.set("voice.replies", True)
    firefox, _ = (openbox.open_window(app=app) for app in ("firefox", "Slack"))
    before, speaker = openbox.frame_of(firefox), sound.record()
    assert not sound.microphone_open()

    assert lattices.voice.listen().status == "listening"
    assert sound.microphone_open()
    room.sees(OPEN)
    assert lattices.voice.status().listening
    assert "stopListening" in lattices.voice.stop().hint
    play_into_microphone(sound, command)
    eventually(lambda: openbox.frame_of(firefox) == LEFT)  # nobody said stop: the pause ended it
    room.sees("Voice: Put firefox left")
    closed(sound)
    eventually(lambda: speaker.heard > 0.3)
    heard = lattices.voice.stop_listening()
    assert (heard.status, heard.ran.receipt.source) == ("done", "voice")

    lattices.voice.listen()
    play_into_microphone(sound, undo)
    assert lattices.voice.stop_listening().status == "done"
    assert openbox.frame_of(firefox) == before

    maps = Path(f"/proc/{lattices.daemon.status().pid}/maps").read_text()
    assert "onnxruntime" not in maps and "webrtcvad" not in maps
    kept = kept_in(home).items()
    assert not [name for name, content in kept if b"firefox on the left" in content]
    assert not [name for name, content in kept if len(content) > len(undo) and ".db" not in name]


def test_a_held_key_listens_through_a_pause(room, sound, openbox, lattices):
    hesitant = words("put firefox") + bytes(2 * RATE) + words("on the right")
    firefox = openbox.open_window(app="firefox")
    lattices.hotkeys.enable()
    openbox.run("xdotool", "keydown", "ctrl+alt+v")
    eventually(lambda: lattices.voice.status().listening)
    play_into_microphone(sound, hesitant)
    assert sound.microphone_open()
    openbox.run("xdotool", "keyup", "ctrl+alt+v")
    eventually(lambda: openbox.frame_of(firefox) == RIGHT)


def test_ending_a_session_takes_a_spoken_yes_which_the_speaker_cannot_give(room, sound, lattices, agent, home):
    command, yes = words("kill the garden session"), words("yes, please")
    (project := home.parent / "garden").mkdir()
    session = lattices.sessions.launch(path=project, attach=False).session

    def alive():
        return subprocess.run(["tmux", "has-session", "-t", session], capture_output=True).returncode == 0

    assert lattices.voice.simulate("kill the garden session").status == "confirm"
    lattices.voice.listen(hold=True)
    lattices.voice.stop_listening(cancel=True)
    assert lattices.voice.simulate("yes").status == "unclear" and alive()

    speaker = sound.record()
    lattices.voice.listen(hold=True)
    agent.voice.say("Yes, go ahead.")
    play_into_microphone(sound, command)
    assert not speaker.heard
    assert lattices.voice.stop_listening().status == "confirm"
    eventually(lambda: (status := lattices.voice.status()).question and status.listening)
    assert alive()
    play_into_microphone(sound, yes)
    eventually(lambda: not alive())
    eventually(lambda: speaker.heard > 0.2)


def test_dictation_is_typed_at_the_focus(room, sound, openbox, lattices, home):
    sentence, typed = words("the garden looks lovely in the morning"), home.parent / "typed"
    openbox.start("xterm", "-T", "letter", "-e", "sh", "-c", f"stty -icanon; cat > {typed}")
    eventually(typed.exists)
    lattices.windows.focus(eventually(lambda: lattices.windows.list().windows)[0].wid)
    [entry] = [each for group in lattices.call("ui.menu")["groups"] for each in group if each["label"] == "Dictate"]
    lattices.call(entry["method"], entry["params"])
    openbox.run("xdotool", "keydown", "ctrl")  # as when a hotkey's letter comes up first
    play_into_microphone(sound, sentence)
    eventually(lambda: lattices.voice.status().state == "working")
    eventually(lambda: lattices.daemon.status().helpers["action"].pid)
    openbox.run("xdotool", "keyup", "ctrl")
    heard = lattices.voice.stop_listening()
    assert "lovely in the morning" in heard.text.lower()
    eventually(lambda: typed.read_text() == f"{heard.text} ")
    assert not [name for name, content in kept_in(home).items() if b"lovely" in content]


def test_an_agent_hears_only_what_the_person_allows(room, sound, openbox, lattices, agent):
    command = words("put firefox on the left")
    firefox = openbox.open_window(app="firefox")

    def answer(verb):
        assert failure(agent.voice.listen).code == "approval_required"
        assert not sound.microphone_open()
        [request] = lattices.agents.list().agents[0].requests
        assert "microphone" in request.summary and request.kind != "attention"
        assert failure(agent.agents.approve, request.id).code == "person_only"
        verb(request.id)

    for forbidden in ({"mode": "command"}, {"mode": "dictate"}, {"hold": True}):
        assert failure(agent.voice.listen, **forbidden).code == "person_only"
    answer(lattices.agents.reject)
    assert failure(agent.voice.listen).code == "approval_rejected"
    answer(lattices.agents.approve)
    agent.voice.listen()
    room.sees(OPEN)
    play_into_microphone(sound, command)
    assert "on the left" in agent.voice.stop_listening().text
    assert openbox.frame_of(firefox) != LEFT
    assert failure(agent.voice.listen).code == "approval_required"  # a yes counts once

    lattices.voice.listen(hold=True)
    assert failure(agent.voice.listen).code == "microphone_busy"
    play_into_microphone(sound, command)
    stopped = agent.voice.stop_listening()
    assert (stopped.status, stopped.text) == ("cancelled", "")
    closed(sound)
    assert openbox.frame_of(firefox) != LEFT


def test_whatever_fails_the_microphone_closes(room, sound, lattices, home):
    lattices.voice.listen(hold=True)
    play_into_microphone(sound, in_a_room(b"", noise=1500))
    assert lattices.voice.stop_listening().status == "silence"

    lattices.voice.listen(hold=True)
    kill_blink(lattices)
    closed(sound)
    assert failure(lattices.voice.stop_listening).code == "not_visible"

    with subprocess.Popen([LATTICES, "voice", "listen", "--wait", "--hold"], stderr=subprocess.DEVNULL) as waiting:
        eventually(sound.microphone_open)
        waiting.kill()
    closed(sound)

    lattices.voice.listen(hold=True)
    daemon = psutil.Process(lattices.daemon.status().pid)
    os.kill(daemon.pid, signal.SIGKILL)
    closed(sound)

    lattices.voice.listen(hold=True)
    sound.pactl("set-source-mute", "mic", "1")
    assert lattices.voice.stop_listening(cancel=True).status == "cancelled"
    assert failure(lattices.voice.listen).code == "microphone_muted"
    sound.pactl("set-source-mute", "mic", "0")

    lattices.voice.listen(hold=True)
    sound.unplug("mic")
    room.sees("Voice: The microphone was lost")
    assert failure(lattices.voice.stop_listening).code == "audio_device_lost"
    sound.unplug("feed")  # all that is left to listen to is the speaker
    assert failure(lattices.voice.listen).code == "no_audio_device"


def test_it_stays_closed_behind_a_lock_screen(room, sound, openbox, lattices, agent):
    window = openbox.open_window()
    openbox.start("i3lock", "--nofork")

    def locked():
        try:
            agent.windows.preview(window.wid)
        except LatticesError as error:
            return error.code == "screen_locked"

    eventually(locked)
    assert "locked" in str(failure(lattices.voice.listen))
    assert not sound.microphone_open()


def test_a_damaged_model_is_named_and_an_idle_one_unloaded(room, sound, lattices, home):
    for each in recogniser():
        (home.parent / each.name).write_text("not a model")
    lattices.settings.set("voice.models", str(home.parent))
    assert failure(lattices.voice.listen, wait=True).code == "model_corrupt"
    closed(sound)

    lattices.settings.set("voice.models", str(MODELS))
    assert lattices.voice.reconnect().microphone == "mic"
    assert lattices.voice.status().helper.status.loaded_models == ["moonshine-base"]
    lattices.settings.set("voice.unloadAfter", 0.05)
    lattices.voice.reconnect()
    eventually(lambda: not lattices.voice.status().helper.status.loaded_models)


def test_without_blink_it_takes_a_notification_or_a_terminal(sound, openbox, bus, home, monkeypatch, lattices):
    recogniser()
    (home.parent / "sitecustomize.py").write_text("import sys; sys.modules['PySide6'] = None")
    monkeypatch.setenv("PYTHONPATH", str(home.parent))
    lattices.settings.set("voice.models", str(MODELS))
    assert failure(lattices.voice.listen).code == "not_visible"
    assert not sound.microphone_open()

    argv, (screen, terminal) = [LATTICES, "voice", "listen", "--wait", "--hold"], os.openpty()
    assert "Nothing on the screen" in subprocess.run(argv, capture_output=True, text=True).stderr
    with open(screen, "rb", buffering=0) as shown, open(terminal), subprocess.Popen(argv, stderr=terminal):
        assert b"The microphone is open" in shown.read(1000)
        lattices.voice.stop_listening(cancel=True)

    shown = openbox.start(sys.executable, Path(__file__).parents[1] / "rig" / "notifications.py").stdout
    assert shown.readline() == "ready\n"
    lattices.voice.listen()
    assert shown.readline() == "shown 0 Listening: Say what to do.\n"
    lattices.voice.stop_listening(cancel=True)
    assert shown.readline() == "shown 7 Cancelled.: \n"
