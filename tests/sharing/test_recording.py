import json
import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from rig.clients import Socket, cli, cli_json, fails_with
from rig.waiting import eventually

import lattices as sdk

REGION = {"x": 200, "y": 150, "w": 401, "h": 301}


def centres(path):
    """The strongest colour at the centre of each frame, as ffmpeg decodes it."""
    command = [
        "ffmpeg",
        "-i",
        path,
        "-vf",
        "crop=2:2",
        "-fps_mode",
        "passthrough",
        "-pix_fmt",
        "rgb24",
        "-f",
        "rawvideo",
    ]
    raw = subprocess.run([*command, "-"], capture_output=True, check=False).stdout
    pixels = (raw[start : start + 3] for start in range(0, len(raw), 12))
    return "".join("RGB"[each.index(max(each))] if max(each) - min(each) > 150 else "." for each in pixels)


def probe(path):
    command = ["ffprobe", "-v", "error", "-of", "json", "-show_streams", path]
    return json.loads(subprocess.check_output(command))["streams"][0]


def paint(desktop, window, colour):
    window.change_attributes(background_pixel=colour)
    window.clear_area()
    desktop.x.sync()


def test_a_recording_shows_what_happened_in_real_time(desktop, lattices):
    window = desktop.open_window(colour=0xFF0000)
    recording = lattices.capture.record(wid=window.wid)
    paint(desktop, window, 0x0000FF)
    eventually(lambda: lattices.capture.status().recordings[0].seconds > 1)
    stopped = lattices.capture.stop()
    assert (stopped.state, stopped.path) == ("finished", recording.path)
    frames = centres(stopped.path)
    assert frames[0] + frames[-1] == "RB"
    assert float(probe(stopped.path)["duration"]) == pytest.approx(stopped.seconds, rel=0.5)
    assert [each.kind for each in lattices.artifacts.list(recording.run_id).artifacts] == ["recording"]
    assert not Path(stopped.path).stat().st_mode & 0o077


def test_a_window_is_followed_when_it_moves_or_is_covered_and_until_it_closes(openbox, lattices):
    window = openbox.open_window(colour=0xFF0000)
    path = lattices.capture.record(wid=window.wid).path
    openbox.open_window(frame=(900, 100, 900, 800), colour=0x00FF00)
    lattices.windows.place(window.wid, {"kind": "frame", **openbox.frame_of(window)._asdict(), "x": 1000})
    paint(openbox, window, 0x0000FF)
    eventually(lambda: "B" in centres(path))
    assert "G" not in centres(path)
    openbox.close_window(window)
    eventually(lambda: lattices.capture.status().recordings[0].state == "finished")
    assert lattices.capture.stop().reason == "its window closed"


@pytest.mark.parametrize("victim", ["ffmpeg", "action", "daemon"])
def test_the_file_plays_after_a_kill(openbox, lattices, victim):
    openbox.open_window(colour=0xFF0000)
    path = lattices.capture.record(region=REGION).path
    eventually(lambda: centres(path))
    status = lattices.daemon.status()
    (ffmpeg,) = psutil.Process(status.helpers["action"].pid).children()
    os.kill({"ffmpeg": ffmpeg.pid, "action": ffmpeg.ppid(), "daemon": status.pid}[victim], signal.SIGKILL)
    if victim == "daemon":
        eventually(lambda: cli("daemon", "status", "--json"))
        assert cli_json("capture", "stop")["state"] == "finished"
    eventually(lambda: not ffmpeg.is_running() or ffmpeg.status() == psutil.STATUS_ZOMBIE)
    assert set(centres(path)) == {"R"}
    assert (probe(path)["width"], probe(path)["height"]) == (402, 302)


def test_the_pointer_is_in_a_recording(openbox, lattices):
    openbox.open_window(colour=0xFF0000)
    openbox.run("xdotool", "mousemove", 0, 0)
    path = lattices.capture.record(region=REGION).path
    openbox.run("xdotool", "mousemove", 397, 292)
    eventually(lambda: centres(path).endswith("."))
    assert centres(path)[0] == "R"


def test_a_denied_app_that_opens_during_an_agents_recording_is_blanked(openbox, agent):
    openbox.open_window(colour=0x0000FF)
    path = agent.capture.record(region=REGION, fps=60).path
    openbox.open_window(app="KeePassXC", colour=0xFF0000)
    eventually(lambda: centres(path).endswith("."))
    frames = centres(agent.capture.stop().path)
    assert frames[0] == "B" and "R" not in frames


def test_recordings_are_separate_and_an_agents_end_with_it(openbox, lattices, agent):
    persons = lattices.capture.record(region=REGION)
    with sdk.connect(agent="brief") as brief:
        brief.capture.record(region=REGION)
        with fails_with("person_only"):
            agent.capture.stop(persons.id)
        with fails_with("recording_not_found"):
            agent.capture.stop()
    eventually(lambda: [each.state for each in lattices.capture.status().recordings] == ["recording", "finished"])


def test_a_recording_ends_at_its_limits(openbox, lattices):
    lattices.capture.record(region=REGION, seconds=0.1)
    lattices.settings.set("runs.maxMegabytes", 0.002)
    lattices.capture.record(region=REGION)
    eventually(lambda: all(each.state == "finished" for each in lattices.capture.status().recordings))
    reasons = [each.reason for each in lattices.capture.status().recordings]
    assert reasons == ["it reached its time limit", "it reached its size limit"]


def test_a_chosen_path_is_the_callers_and_is_never_overwritten(openbox, tmp_path):
    name = "-a:b $(x) 日本.mp4"
    cli("call", "record_start", json.dumps({"scope": "region", "region": REGION, "path": name}), cwd=tmp_path)
    cli("call", "capture.stopRecording")
    before = (tmp_path / name).read_bytes()
    assert centres(tmp_path / name)
    assert cli_json("artifacts", "list")["artifacts"][0]["path"] == str(tmp_path / name)
    assert cli_json("capture", "record", "--path", tmp_path / name, status=1)["code"] == "file_exists"
    assert cli_json("capture", "record", "notes.txt", cwd=tmp_path, status=1)["code"] == "invalid_params"
    assert (tmp_path / name).read_bytes() == before


def test_a_stage_raises_its_subjects_and_ends_with_its_owner(openbox, lattices, agent):
    first, second, _ = (openbox.open_window(title) for title in ("first", "second", "third"))
    lattices.daemon.status()
    listener = Socket()
    listener.call("events.subscribe", events=["capture.stageChanged"])
    with sdk.connect() as owner:
        owner.call("stage_set", {"subjects": [{"title": "first"}, {"title": "second"}], "color": "#ABCDEF"})
        assert openbox.numbers(openbox.root, "_NET_CLIENT_LIST_STACKING")[-2:] == [second.wid, first.wid]
        assert listener.receive()["params"]["stage"] == {
            "wids": [first.wid, second.wid],
            "color": "abcdef",
            "mode": "drape",
        }
        with fails_with("person_only"):
            agent.capture.unstage()
    assert listener.receive()["params"] == {"stage": None}
    cli("capture", "stage", "--title", "second")
    assert lattices.capture.status().stages[0].wids == [second.wid]
    assert lattices.capture.unstage().cleared
    assert not lattices.capture.status().stages
    listener.close()


def test_a_stage_fails_under_a_window_that_stays_on_top(openbox, lattices):
    subject = openbox.open_window()
    openbox.add_state(openbox.open_window(app="Clock"), "ABOVE")
    with fails_with("stage_obscured", "Clock"):
        lattices.capture.stage(wid=subject.wid)
