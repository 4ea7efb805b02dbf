import base64
import io
import json
import os
import re
import signal
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont
from rig.clients import cli, cli_json, fails_with, mcp_client
from rig.waiting import eventually

HOSTILE = '<script>alert("$title")</script>'


@pytest.fixture
def sign(tmp_path):
    picture = Image.new("RGB", (400, 200), "white")
    ImageDraw.Draw(picture).text((20, 20), "Invoice saved", "black", ImageFont.truetype("DejaVuSans.ttf", 20))
    picture.paste("blue", (200, 100, 400, 200))
    picture.save(tmp_path / "sign.png")
    return tmp_path / "sign.png"


def test_a_run_keeps_its_steps_pictures_and_files_across_restarts(openbox, lattices, tmp_path):
    window = openbox.open_window(colour=0x0000FF)
    run = cli_json("runs", "create", "Pressing keys")
    cli("computer", "press", "ctrl+s", "--wid", window.wid)
    cli("computer", "click", "--label", "Absent", "--wid", window.wid, status=1)
    cli("capture", "screenshot", tmp_path / "kept.png")
    cli("daemon", "stop")
    read = lattices.runs.get(run["id"])
    assert (read.title, read.state, read.surfaces) == ("Pressing keys", "completed", ["App"])
    assert [(step.verb, bool(step.error)) for step in read.trace] == [
        ("computer.press", False),
        ("computer.click", True),
    ]
    folder = Path(read.artifact_directory_path)
    assert Image.open(folder / read.trace[0].picture).getpixel((200, 200)) == (0, 0, 255)
    assert [each.path for each in read.artifacts] == [str(tmp_path / "kept.png")]
    assert json.loads((folder / "manifest.json").read_text())["version"] == 1
    assert not any(each.lstat().st_mode & 0o077 for each in [folder, *folder.iterdir()] if not each.is_symlink())


def test_a_lease_is_a_run_and_agents_do_not_share_theirs(openbox, lattices, connect):
    first, second = connect("first"), connect("second")
    leased = first.computer.lease("first", "The task")
    first.computer.caption("one")
    first.computer.release(summary="All done")
    second.computer.caption("two")
    run = first.runs.get()
    assert (run.id, run.title, run.state, run.summary) == (leased.run_id, "The task", "completed", "All done")
    assert [step.params for step in run.trace] == [{"line": "one"}]
    assert [each.agent for each in lattices.runs.list().runs] == ["second", "first"]


def test_text_typed_into_a_terminal_is_nowhere_in_the_home(openbox, lattices, home, tmp_path):
    openbox.start("xterm", "-e", f"head -1 > {tmp_path}/typed")
    (wid,) = eventually(lambda: openbox.wids)
    lattices.runs.create("Logging in")
    lattices.computer.type(text="hunter2\n", wid=wid)
    eventually(lambda: (tmp_path / "typed").read_text() == "hunter2\n")
    (step,) = lattices.runs.get().trace
    assert (step.withheld, step.picture) == (["text"], None)
    lattices.runs.report()
    assert not [each for each in home.rglob("*") if each.is_file() and b"hunter2" in each.read_bytes()]


def test_a_killed_daemon_leaves_a_readable_run(openbox, lattices):
    run = lattices.runs.create("Cut short")
    lattices.computer.caption("whole")
    os.kill(lattices.daemon.status().pid, signal.SIGKILL)
    with Path(run.artifact_directory_path, "trace.jsonl").open("a") as trace:
        trace.write('{"verb": "computer.cl')
    read = cli_json("runs", "get", run.id)
    assert (read["state"], read["steps"]) == ("failed", 1)


@pytest.mark.parametrize(("setting", "value"), [("runs.keep", 3), ("runs.maxMegabytes", 0.25)])
def test_the_oldest_runs_make_room_and_files_saved_elsewhere_stay(openbox, lattices, tmp_path, setting, value):
    lattices.runs.create("0")
    lattices.capture.screenshot(tmp_path / "mine.png")
    for title in "1234":
        Path(lattices.runs.create(title).artifact_directory_path, "download").write_bytes(bytes(100_000))
    lattices.settings.set(setting, value)
    lattices.runs.create("5")
    eventually(lambda: [each.title for each in lattices.runs.list().runs] == ["5", "4", "3"])
    assert (tmp_path / "mine.png").exists()


def test_leases_that_did_nothing_push_no_evidence_out(openbox, lattices, agent):
    lattices.settings.set("runs.keep", 2)
    agent.computer.lease("a", "Real work")
    agent.computer.caption("A step")
    for task in "123":
        agent.computer.release()
        agent.computer.lease("a", task)
    eventually(lambda: [each.title for each in lattices.runs.list().runs] == ["3", "Real work"])


@pytest.mark.parametrize("name", ["..", "../runs", "", "run_20270101-000000_abcdef"])
def test_an_unknown_run_is_an_error(lattices, name):
    lattices.runs.create("Some run")
    with fails_with("run_not_found"):
        lattices.runs.get(name)


def test_zooming_crops_by_pixels_or_ratios(lattices, sign):
    by_pixels = lattices.artifacts.zoom(path=sign, region={"x": 200, "y": 100, "w": 999, "h": 50}, scale=3)
    ratios = {"xRatio": 0.5, "yRatio": 0.5, "widthRatio": 0.25, "heightRatio": 0.5}
    by_ratios = lattices.call("capture.zoomArtifact", {"path": str(sign), **ratios})
    assert Image.open(by_pixels.path).getcolors() == [(600 * 150, (0, 0, 255))]
    assert Image.open(by_ratios["path"]).getcolors() == [(200 * 200, (0, 0, 255))]
    assert lattices.artifacts.zoom(by_pixels.id).width == 1200


def test_a_bad_picture_is_refused_clearly(lattices, sign, tmp_path):
    (tmp_path / "cut.png").write_bytes(sign.read_bytes()[:200])
    os.mkfifo(tmp_path / "pipe.png")
    Image.new("1", (4000, 4000)).save(tmp_path / "big.png")
    for name, code in {"cut": "not_a_picture", "pipe": "artifact_not_found", "big": "picture_too_large"}.items():
        with fails_with(code):
            lattices.artifacts.zoom(path=tmp_path / f"{name}.png", scale=8)
    with fails_with("invalid_params"):
        lattices.artifacts.zoom(path=sign, region={"x": 500, "y": 0, "w": 9, "h": 9})
    with fails_with("artifact_not_found"):
        lattices.artifacts.zoom(f"{lattices.runs.get().id}/../../settings.json")


def test_analysing_reads_a_picture_and_checks_its_text(lattices, sign):
    assert "Invoice saved" in lattices.artifacts.analyze(path=sign).text
    assert lattices.artifacts.analyze(path=sign, contains="invoice  SAVED", not_contains="Error").verified is True
    assert lattices.artifacts.analyze(path=sign, contains="Error").verified is False
    with fails_with("model_not_configured"):
        lattices.artifacts.analyze(path=sign, mode="vision")


def test_the_report_is_one_file_in_which_text_stays_text(openbox, lattices, tmp_path):
    window = openbox.open_window(app=HOSTILE, colour=0x0000FF)
    lattices.runs.create(HOSTILE)
    lattices.computer.caption(HOSTILE)
    lattices.computer.press("a", wid=window.wid)
    with pytest.raises(Exception, match="script"):
        lattices.computer.click(label=HOSTILE, wid=window.wid)
    cli("runs", "report", "--path", "out.html", cwd=tmp_path)
    page = (tmp_path / "out.html").read_text()
    assert "<script" not in page and "&lt;script&gt;alert(&quot;$title" in page
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(sources) == 2
    for source in sources:
        picture = Image.open(io.BytesIO(base64.b64decode(source.removeprefix("data:image/webp;base64,"))))
        assert picture.getpixel((200, 200)) == pytest.approx((0, 0, 255), abs=8)


@pytest.mark.anyio
@pytest.mark.parametrize(("names", "old", "new"), [("", False, True), ("both", True, True), ("legacy", True, False)])
async def test_old_tool_names_are_always_accepted_and_listed_on_request(home, names, old, new):
    async with mcp_client(env={"ACTION_MCP_TOOL_NAMES": names}) as client:
        listed = {tool.name for tool in (await client.list_tools()).tools}
        assert ("drive_status" in listed, "action.drive.status" in listed, "computer_status" in listed) == (
            old,
            old,
            new,
        )
        assert "windows_list" in listed
        for name in ("drive_status", "action.drive.status"):
            assert (await client.call_tool(name, {})).structured_content["leases"] == []
