import pytest
from rig.clients import fails_with
from rig.compositor import BLUE, OUTPUTS
from rig.desktop import Rect
from rig.pictures import canvas_of, patch_of
from rig.waiting import eventually

from lattices.core.desktop import backends

RED = 0xC03020


def at(x, y, w, h):
    return {"kind": "frame", "x": x, "y": y, "w": w, "h": h}


def test_a_window_a_display_and_a_region_agree(desktop, lattices):
    window = desktop.open_window()
    lattices.windows.place(title=window.title, placement=at(1400, 100, 500, 400))
    canvas, frame = canvas_of(window, lattices), window.seen.frame
    assert frame.x <= canvas.x < frame.x + 10
    assert frame.y + frame.h - 10 < canvas.y + canvas.h <= frame.y + frame.h

    def shows(corner, **what):
        return patch_of(lattices.capture.screenshot(**what).path) == Rect(
            canvas.x - corner[0], canvas.y - corner[1], canvas.w, canvas.h
        )

    eventually(lambda: shows(OUTPUTS[1], display=1))
    assert shows((1000, 50), region={"x": 1000, "y": 50, "w": 1000, "h": 600})
    assert shows((0, 0), target="desktop")
    window.ask("paint", RED)
    eventually(lambda: patch_of(lattices.capture.screenshot(title=window.title).path, RED))


def test_a_covered_window_shows_itself_or_says_why_not(desktop, lattices):
    below, above = desktop.open_window("below"), desktop.open_window("above", RED)
    lattices.windows.place(title="below", placement=at(100, 100, 500, 400))
    lattices.windows.present(title="above", position=at(300, 200, 500, 400))
    assert above.seen.focused
    if "covered" in backends.known()[desktop.backend].lacks:
        with fails_with("unsupported", "lies over"):
            lattices.capture.screenshot(title="below")
    else:
        canvas_of(below, lattices)
        assert not patch_of(lattices.capture.screenshot(title="below").path, RED)


def test_a_recording_shows_what_happened(desktop, lattices, home):
    window = desktop.open_window()
    lattices.windows.place(title=window.title, placement=at(1400, 100, 500, 400))
    canvas = canvas_of(window, lattices)
    lattices.capture.record(title=window.title)
    window.ask("paint", RED)
    eventually(lambda: patch_of(lattices.capture.screenshot(title=window.title).path, RED))
    seen_at = lattices.capture.status().recordings[0].seconds
    eventually(lambda: lattices.capture.status().recordings[0].seconds > seen_at + 0.5)
    desktop.run("ffmpeg", "-v", "error", "-i", lattices.capture.stop().path, "-vsync", "vfr", home / "%03d.png")
    first, *_, last = sorted(home.glob("*.png"))
    expected = pytest.approx((canvas.x - 1400, canvas.y - 100, canvas.w, canvas.h), abs=3)
    assert patch_of(first, BLUE, tolerance=24) == expected
    assert patch_of(last, RED, tolerance=24) == expected
