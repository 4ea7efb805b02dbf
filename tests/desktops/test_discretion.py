"""GNOME and KDE draw windows away from their frames, and lock the screen themselves."""

import contextlib

import pytest
from rig.clients import fails_with
from rig.compositor import BLUE
from rig.pictures import canvas_of, patch_of
from rig.waiting import eventually

from lattices import LatticesError
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.masks import Afterimage

GREY = 0x404040
both = pytest.mark.only_on("gnome", "kde")


def picture_of_display(client):
    with contextlib.suppress(LatticesError):
        return client.capture.screenshot(display=0).path
    return None


@pytest.fixture
def denied(desktop, lattices):
    window = desktop.open_window()
    lattices.windows.place(title=window.title, placement="4x4:1,1-2,2", display=0)
    canvas_of(window, lattices)
    lattices.settings.set("computer.deniedApps", ["probe"])
    return window


@both
def test_an_agent_gets_no_picture_of_a_denied_app_in_the_overview(desktop, denied, lattices, agent, home):
    assert not patch_of(eventually(lambda: picture_of_display(agent)))
    agent.capture.record(display=0)
    with desktop.overview():
        eventually(lambda: (patch := patch_of(picture_of_display(lattices))) and patch.x + patch.w > 660)
        with fails_with("app_denied", "overview"):
            agent.capture.screenshot(display=0)
        seen_at = agent.capture.status().recordings[0].seconds
        eventually(lambda: agent.capture.status().recordings[0].seconds > seen_at + 1)
    assert not patch_of(eventually(lambda: picture_of_display(agent)))

    desktop.run("ffmpeg", "-v", "error", "-i", agent.capture.stop().path, "-vsync", "vfr", home / "%03d.png")
    frames = sorted(home.glob("*.png"))
    assert frames
    assert not [each.name for each in frames if patch_of(each, BLUE, tolerance=24)]


@both
def test_an_overview_with_nothing_denied_is_pictured(desktop, agent):
    desktop.open_window()
    with desktop.overview():
        eventually(lambda: patch_of(agent.capture.screenshot(display=0).path))


def test_a_video_blanks_a_closed_window_while_it_fades_however_slow_the_frames():
    afterimage, window = Afterimage(), [Rect(0, 0, 10, 10)]
    frames = [(window, 0), ([], 5), ([], 5.3), ([], 6)]
    assert [afterimage.with_recent(*each) for each in frames] == [window, window, window, []]


@pytest.mark.only_on("openbox", "gnome", "kde")
def test_a_screenshot_blanks_a_closed_window_while_it_fades(desktop, lattices, agent):
    lattices.settings.set("computer.deniedApps", ["probe"])

    def blanked():
        picture = picture_of_display(agent)
        return picture and (patch := patch_of(picture, GREY, tolerance=0)) and min(patch.w, patch.h) > 250

    def blanked_after_closing():
        window = desktop.open_window()
        lattices.windows.place(title=window.title, placement="center", display=0)
        window.close()
        eventually(lambda: not lattices.windows.list().windows)
        return blanked()

    eventually(blanked_after_closing)  # on a busy machine, a picture may come after the fade
    eventually(lambda: picture_of_display(agent) and not blanked())


@pytest.mark.only_on("kde")
def test_no_key_is_sent_while_kwins_overview_would_take_it(desktop, lattices):
    window = desktop.open_window()
    eventually(lambda: window.report["active"])
    with desktop.overview(), fails_with("focus_lost"):
        lattices.computer.press("a", title=window.title)
    lattices.computer.press("b", title=window.title)
    eventually(lambda: window.report["text"] == "b")


@both
def test_a_locked_screen_gives_no_picture_and_takes_no_key(desktop, enter, lattices):
    window = desktop.open_window()
    lattices.computer.press("a", title=window.title)
    with desktop.locked():
        with fails_with("screen_locked"):
            lattices.capture.screenshot(title=window.title)
        with fails_with("screen_locked"):
            lattices.computer.press("b", title=window.title)
        assert window.report["text"] == "a"
    enter(desktop)
    canvas_of(desktop.open_window("afterwards"), lattices)
