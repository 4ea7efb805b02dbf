"""The drawn parts of solo, the stage, picking, the pointer and layers."""

import contextlib

import pytest
from rig.blink import Onlooker, middle
from rig.clients import Socket
from rig.waiting import eventually
from Xlib import X

pytestmark = pytest.mark.usefixtures("cues")


def test_backdrops_lie_behind_their_windows_and_follow_them(person, lattices):
    other = person.desktop.open_window("other", frame=(50, 500, 300, 300), colour=0xAA0000)
    star = person.desktop.open_window("star", frame=(700, 200, 400, 300), colour=0x00AA00)

    def shows(colours):
        eventually(lambda: {point: person.pixel(*point) for point in colours} == colours)

    lattices.capture.stage(wid=star.wid, color="123456")
    shows({(200, 700): "#123456", (900, 400): "#00aa00", (1700, 500): "#123456"})
    lattices.windows.place(star.wid, "right")
    shows({(900, 400): "#123456", (1700, 500): "#00aa00"})
    lattices.capture.unstage()
    shows({(200, 700): "#aa0000"})

    lattices.solo.enter(star.wid)
    shows({(200, 700): "#101114", (960, 540): "#00aa00"})
    lattices.windows.focus(other.wid)
    shows({(200, 700): "#aa0000", (1800, 900): "#101114"})
    person.desktop.run("xdotool", "mousemove", 1800, 900, "click", "--repeat", 2, "--delay", 1, 1)
    eventually(lambda: not lattices.solo.status().active)
    person.sees_no("Lattices backdrop")


def test_a_backdrop_is_not_taken_for_a_screen_locker(start_desktop, lattices, agent):
    person = Onlooker(start_desktop(monitors=[(0, 0, 960, 1080), (960, 0, 960, 1080)]))
    star = person.desktop.open_window("star")
    lattices.capture.stage(wid=star.wid, color="123456")
    eventually(lambda: person.pixel(1500, 500) == "#123456")
    assert star.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime) == X.GrabSuccess  # as a menu does
    assert agent.capture.screenshot(wid=star.wid).wid == star.wid


def test_a_pick_shows_its_prompt_and_outlines_the_window_under_the_pointer(person, lattices):
    window = person.desktop.open_window("wanted")
    frame = person.desktop.frame_of(window)
    lattices.windows.list()
    with contextlib.closing(Socket()) as caller:
        caller.send({"id": 1, "method": "windows.pick", "params": {"prompt": "Which one?"}})
        assert caller.receive()["method"] == "$/progress"
        person.sees("Lattices toast")
        person.desktop.run("xdotool", "mousemove", *middle(frame))
        assert middle(person.sees("Lattices pick")) == middle(frame)
        person.click(*middle(frame))
        assert caller.receive()["result"]["title"] == "wanted"
    eventually(lambda: not person.windows())


def test_the_pointer_is_ringed_and_a_layer_is_named(person, lattices):
    def seen_after(call, title):
        """Either lasts a second, so it is asked for until it has been caught."""
        return eventually(lambda: call() and person.frame(title))

    def switch():
        return [lattices.layers.activate(name) for name in ("code", "mail")]

    person.desktop.run("xdotool", "mousemove", 700, 400)
    assert middle(seen_after(lattices.mouse.find, "Lattices pulse")) == (700, 400)
    person.sees_no("Lattices pulse")

    for name in ("code", "mail"):
        person.desktop.open_window(name, name)
        lattices.layers.save(name)
    assert middle(seen_after(switch, "Lattices toast lattices-layer"))[0] == pytest.approx(960, abs=1)
    person.sees_no("Lattices toast")
