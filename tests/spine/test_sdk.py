import asyncio
import inspect
import subprocess
import sys
import textwrap

import pytest
from rig.clients import cli, fails_with
from rig.desktop import Rect

import lattices as sdk


def python(code, *options, cwd=None):
    done = subprocess.run(
        [sys.executable, *options, "-c", textwrap.dedent(code)], cwd=cwd, capture_output=True, text=True
    )
    return done.stdout + done.stderr


def test_the_module_itself_is_a_client(openbox):
    window = openbox.open_window("notes")
    printed = python("""
        import asyncio, lattices
        print(lattices.windows.list().windows[0].title, lattices.daemon.status().version == lattices.__version__)
        print(bool(lattices.api.schema().methods), lattices.desktop.list().desktops)
        for _ in range(2):
            print(asyncio.run(lattices.aio.windows.get()).wid)
    """)
    assert printed.splitlines() == ["notes True", "True []", str(window.wid), str(window.wid)]


def test_an_editor_knows_the_types(home):
    code = """
        import lattices
        reveal_type(lattices.windows.place(1, "left", dry_run=True).frame.w)
        async def main() -> None:
            reveal_type((await lattices.aio.sessions.launch(".")).already_running)
        lattices.connect().windows.place(1, "left", dryrun=True)
    """
    report = python(code, "-m", "mypy", cwd=home.parent)
    assert 'int"' in report.splitlines()[0]
    assert 'bool"' in report.splitlines()[1]
    assert 'did you mean "dry_run"' in report


def test_each_method_carries_its_use_when_line(lattices):
    (place,) = lattices.api.schema("windows.place").methods
    assert " ".join(inspect.getdoc(lattices.windows.place).split()).startswith(place.use_when)


def test_a_relative_path_follows_the_working_folder(openbox, lattices, home, monkeypatch):
    lattices.daemon.status()
    monkeypatch.chdir(home.parent)
    assert lattices.capture.screenshot("a.png").path == str(home.parent / "a.png")


def test_listening_goes_on_across_a_restart(openbox, lattices):
    events = lattices.listen("settings.changed", "windows.changed", timeout=20)
    window = openbox.open_window()
    assert next(events).added == [window.wid]
    cli("daemon", "stop")
    lattices.settings.reset("terminal")
    assert next(each for each in events if each.event == "settings.changed").name == "terminal"
    with fails_with("unknown_event", "windows.changed"):
        lattices.listen("window.changed")


@pytest.mark.anyio
async def test_async_calls_run_side_by_side_cancel_and_reconnect(openbox):
    window = openbox.open_window()
    async with sdk.aio.connect() as client:
        events = await client.listen("windows.changed", "settings.changed")
        picking = asyncio.create_task(client.windows.pick())
        assert Rect.of((await client.windows.place(window.wid, "left")).frame) == openbox.frame_of(window)
        assert (await anext(events)).changed == [window.wid]
        picking.cancel()
        with fails_with("window_not_found"):
            await client.windows.get(1)
        with fails_with("timeout"):
            await client.windows.pick(timeout_ms=50)

        cli("daemon", "stop")
        assert len(await asyncio.gather(*(client.windows.list() for _ in range(50)))) == 50
        await client.settings.reset("terminal")
        assert await anext(each.name async for each in events if each.event == "settings.changed") == "terminal"
