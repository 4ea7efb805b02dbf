import io
import random
import zlib

import numpy as np
import pytest
from PIL import Image
from rig.clients import fails_with
from rig.waiting import eventually

from lattices.core.desktop import png

RED, BLUE = (200, 10, 20), (30, 40, 220)


@pytest.mark.parametrize(("width", "height"), [(1, 1), (33, 31), (7, 64), (130, 97)])
def test_another_decoder_reads_our_png_exactly(width, height):
    raw = random.Random(width).randbytes(width * height * 4)
    decoded = Image.open(io.BytesIO(png.encode(np.frombuffer(raw, np.uint8).reshape(height, width, 4))))
    assert decoded.tobytes() == Image.frombytes("RGB", (width, height), raw, "raw", "BGRX").tobytes()


def test_window_region_and_display(start_desktop, manager, lattices):
    desktop = start_desktop(manager, monitors=[(0, 0, 1000, 1080), (1000, 0, 920, 700)])
    window = desktop.open_window(colour=0xC80A14)
    lattices.windows.place(window.wid, {"kind": "frame", "x": 1100, "y": 100, "w": 400, "h": 300})
    for target, size, inside in [
        ({}, (400, 300), (200, 200)),
        ({"region": {"x": 1050, "y": 200, "w": 100, "h": 50}}, (100, 50), (80, 10)),
        ({"display": 1}, (920, 700), (300, 300)),
        ({"target": "desktop"}, (1920, 1080), (1300, 300)),
        ({"display": 1, "max_side": 92}, (92, 70), (30, 30)),
    ]:
        shot = lattices.capture.screenshot(**target)
        picture = Image.open(shot.path)
        assert picture.size == (shot.width, shot.height) == size
        assert picture.getpixel(inside) == RED


def test_a_covered_or_overhanging_window_shows_its_own_content(desktop, lattices):
    xterm = desktop.start("xterm", "-bg", "rgb:1e/28/dc", "-e", "sh", "-c", "seq -s ' ' 2000; read x")
    (wid,) = eventually(lambda: desktop.wids)
    lattices.windows.place(wid, {"kind": "frame", "x": 1700, "y": 100, "w": 500, "h": 400})
    lattices.windows.place(desktop.open_window(colour=0xC80A14).wid, "maximize")
    assert Image.open(lattices.capture.screenshot(display=0).path).getpixel((1800, 300)) == RED

    def colours(shot):
        return {colour: count for count, colour in Image.open(shot.path).crop((20, 40, 480, 360)).getcolors()}

    seen = eventually(lambda: (found := colours(lattices.capture.screenshot(wid=wid))).get((0, 0, 0)) and found)
    assert seen.keys() == {BLUE, (0, 0, 0)}
    assert seen[BLUE] > seen[0, 0, 0] > 10_000
    assert lattices.windows.preview(wid, max_side=100).width == 100
    assert xterm.poll() is None


def test_what_cannot_be_captured_says_why(openbox, lattices, home):
    window = openbox.open_window()
    (precious := home.parent / "notes.txt").write_text("mine")
    (home.parent / "link.png").symlink_to(precious)
    for path in (precious, home.parent / "link.png"):
        with fails_with("invalid_params", ".png"):
            lattices.capture.screenshot(path)
    assert precious.read_text() == "mine"
    with fails_with("invalid_params", "shows nothing"):
        lattices.capture.screenshot(region={"x": 5000, "y": 0, "w": 10, "h": 10})
    with fails_with("invalid_params", "unclear"):
        lattices.capture.screenshot(wid=window.wid, display=0)
    lattices.windows.move(window.wid, space_id=1)
    with fails_with("window_not_visible"):
        lattices.capture.screenshot(wid=window.wid)


@pytest.mark.parametrize(("height", "width"), [(1081, 1923), (5, 140_000), (1, 600_000)])
def test_a_picture_that_is_encoded_in_halves_is_one_valid_stream(height, width):
    pixels = np.random.default_rng(1).integers(250, 256, (height, width, 4), np.uint8)
    content = png.encode(pixels)
    assert len(zlib.decompress(content[41:-16])) == height * (1 + 3 * width)  # unlike Pillow, it checks the sum
    assert np.array_equal(Image.open(io.BytesIO(content)), pixels[:, :, 2::-1])
