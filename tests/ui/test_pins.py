"""Pins, on an X server, with the person's own pointer and keys."""

import contextlib
import itertools
import select
import socket
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from rig.blink import blink_pid, kill_blink
from rig.clients import cli, cli_json, crash, fails_with, mcp_client
from rig.desktop import Rect
from rig.waiting import eventually

from lattices.core.blink.pins import markup
from lattices.core.blink.pins.stacking import Size, stacked
from lattices.core.desktop import geometry
from lattices.core.domains.notes.pinboard import Spot

GREEN, MAGENTA = (0x12, 0x75, 0x3F), (255, 0, 255)
#: From a pin's corner to the start of its first line.
FIRST_LINE = 24, 52


def shows(person, title, colour):
    frame = person.frame(title)
    return frame and colour in {each for _, each in person.picture(frame).getcolors(1 << 24)}


def painted(person, title):
    eventually(lambda: shows(person, title, (0xF5, 0xB0, 0x2E)))
    return person.frame(title)


@pytest.mark.anyio
async def test_pins_stack_update_and_come_back(openbox, person, lattices, agent, home):
    lattices.settings.set("ui.theme", "light")
    openbox.add_panel(top=30)
    app = openbox.open_window("editor")
    async with mcp_client() as mcp:
        made = (await mcp.call_tool("canvas_pin", {"title": "Build", "body": "- [ ] tests"})).structured_content
    first = painted(person, "Pin: build")
    assert first == Rect.of(made["frame"]) and (first.x + first.w, first.y) == (1908, 42)
    second = Rect.of(agent.canvas.pin(title="Plan", body="one").frame)
    assert second.y == first.y + first.h + 12
    agent.canvas.focus("plan")
    assert (person.keyboard_is_in(), openbox.focused) == ("editor", app.id)

    Image.new("RGB", (900, 300), MAGENTA).save(home / "notes/a chart.png")
    agent.canvas.notes.append("build", "\n![chart](<a chart.png>)")
    eventually(lambda: shows(person, "Pin: build", MAGENTA) and person.frame("Pin: plan").y > second.y + 100)
    assert not shows(person, "Pin: build", GREEN)
    Path(made["path"]).write_text("- [x] tests\n")
    eventually(lambda: shows(person, "Pin: build", GREEN) and person.frame("Pin: plan") == second)

    cli("canvas", "move", "plan", "--x", 100, "--y", 5000, "--width", 300, "--height", 200)
    eventually(lambda: person.frame("Pin: plan") == Rect(100, 880, 300, 200))
    with fails_with("invalid_params"):
        lattices.canvas.move("plan", x=3)
    with fails_with("note_not_found"):
        lattices.canvas.pin("nothing")

    before, old = sorted(person.windows()), blink_pid(lattices)
    kill_blink(lattices)
    eventually(lambda: blink_pid(lattices) not in (None, old) and sorted(person.windows()) == before)
    cli("daemon", "stop", "--all")
    person.sees_no("Pin:")
    assert cli_json("canvas", "status")["pins"] == 2
    eventually(lambda: sorted(person.windows()) == before and shows(person, "Pin: build", GREEN))
    assert {each.id: Rect.of(each.frame) for each in lattices.canvas.list().pins} == {
        title.removeprefix("Pin: "): frame for title, frame in before
    }

    assert agent.canvas.unpin(all=True).unpinned == ["plan"]
    assert lattices.canvas.notes.get("plan").body == "one"
    Path(made["path"]).unlink()
    person.sees_no("Pin:")
    assert not lattices.canvas.list().pins


def test_the_person_ticks_types_and_drags_while_an_agent_appends(openbox, person, lattices, agent):
    lattices.settings.set("ui.theme", "light")
    openbox.open_window("editor")
    path = Path(agent.canvas.pin(title="Plan", body="- [ ] one 😀\u00a0x", x=900, y=300).path)
    frame = painted(person, "Pin: plan")

    def body():
        return path.read_text().partition("\n---\n")[2]

    person.click(frame.x + FIRST_LINE[0], frame.y + FIRST_LINE[1])
    eventually(lambda: body() == "- [x] one 😀\u00a0x\n")
    assert person.keyboard_is_in() == "editor"

    person.click(frame.x + frame.w - 49, frame.y + 21)
    eventually(lambda: person.keyboard_is_in() == "Pin: plan")
    typed = "the quick brown fox jumps over the lazy dog"
    person.press("Return", "t")
    eventually(lambda: body().endswith("- [ ] t\n"))
    typing = openbox.start("xdotool", "type", "--delay", "15", typed[1:])
    for number in range(20):
        agent.canvas.notes.append("plan", f"agent {number}")
    typing.wait()
    expected = f"- [x] one 😀\u00a0x\n- [ ] {typed}\n" + "".join(f"agent {number}\n" for number in range(20))
    eventually(lambda: body() == expected)

    crash(lattices)
    person.type("!")
    eventually(lambda: body() == expected.replace("dog", "dog!"))
    person.press("Escape")
    eventually(lambda: person.keyboard_is_in() == "editor")

    def drag(x, y, across, down):
        openbox.run("xdotool", "mousemove", x, y, "mousedown", 1, "mousemove", x + across, y + down, "mouseup", 1)

    def stored():
        return Rect.of(lattices.canvas.list().pins[0].frame)

    drag(frame.x + 100, frame.y + 20, -500, -200)
    eventually(lambda: stored()[:2] == (400, 100) and stored().h > 400)
    tall = stored()
    drag(tall.x + tall.w - 8, tall.y + tall.h - 8, 40, 200 - tall.h)
    eventually(lambda: stored() == Rect(400, 100, 400, 200))

    lattices.canvas.focus("plan")
    eventually(lambda: person.keyboard_is_in() == "Pin: plan")
    person.press("Tab", "Return", "alt+Right")
    eventually(
        lambda: body().startswith("- [ ] one") and '"x": 440' in path.parents[1].joinpath("pins.json").read_text()
    )
    person.press("ctrl+w")
    person.sees_no("Pin: plan")
    eventually(lambda: person.keyboard_is_in() == "editor")


def test_a_note_that_could_not_be_saved_is_not_opened_for_typing(person, lattices):
    Path(lattices.canvas.notes.create("Old").path).write_bytes("café\n".encode("cp1252"))
    lattices.canvas.focus("old", edit=True)
    assert lattices.canvas.list().pins[0].frame.h < 200  # an editor makes room to type


def test_a_note_loads_nothing_and_runs_nothing(person, home, monkeypatch):
    user = home.parent
    (user / "bin").mkdir()
    (user / "bin/xdg-open").write_text(f'#!/bin/sh\necho "$1" >> {user}/opened\n')
    (user / "bin/xdg-open").chmod(0o755)
    (user / ".profile").write_text(f"PATH={user}/bin:$PATH\n")
    Image.new("RGB", (50, 50), MAGENTA).save(user / "own.png")
    cli("settings", "set", "ui.theme", "light")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        (user / "drawing.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg"><image href="{url}"/></svg>')
        parts = [f"![a]({url}) ![b]({url[5:]}) ![c]({user}/drawing.svg) ![d]({user})", f'<img src="{user}/own.png">']
        parts += [f'<link rel="stylesheet" href="{url}">', ("> " * 500 + "deep\n\n") * 20, "[" * 3000, "- [x] the end"]
        cli("canvas", "pin", "--title", "Odd", "--body", "\n\n".join(parts[::-1]), "--at", "left")
        eventually(lambda: shows(person, "Pin: odd", GREEN))
        assert not shows(person, "Pin: odd", MAGENTA)

        for number, target in enumerate([f"{user}/bin/xdg-open", "someapp:go", url]):
            cli("canvas", "pin", "--title", number, "--body", f"[MMMMMM]({target})")
            frame = painted(person, f"Pin: {number}")
            person.click(frame.x + FIRST_LINE[0], frame.y + FIRST_LINE[1])

        def opened():
            with contextlib.suppress(FileNotFoundError):
                return (user / "opened").read_text()

        assert eventually(opened) == url + "\n"
        assert not select.select([server], [], [], 0)[0]


def test_a_long_note_shows_its_end_and_its_tasks_keep_their_lines():
    body = "\n".join(["```", *(f"log {number}" for number in range(5000)), "```", "- [ ] last"])
    written = markup.html(body, "", lambda *_: "")
    assert "log 4999</pre>" in written and "log 0\n" not in written and '"task:5002"' in written
    assert markup.toggled(body, 5002).endswith("\n- [x] last")


@given(st.sampled_from(Spot.__args__), st.lists(st.integers(80, 330), max_size=9))
def test_a_stack_stays_on_its_display_and_covers_none_of_its_own(spot, heights):
    area = geometry.Rect(100, 30, 1920, 1050)
    frames = stacked(spot, [Size(360, each) for each in heights], area)
    assert [(each & area).h for each in frames] == heights
    assert not any((one & other).area for one, other in itertools.combinations(frames, 2))
