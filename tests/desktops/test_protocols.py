"""What the compositors here do not show: other pixel formats, and a session with no backend."""

import mmap
import socket
import struct

import pytest
from rig.clients import fails_with

from lattices.core.desktop.wayland.camera import pixels_of
from lattices.core.desktop.wayland.screencopy import Copied, Shape

R, G, B = 0xC1, 0x32, 0x23


@pytest.mark.parametrize(
    ("code", "pixel"),
    [
        (b"\1\0\0\0", bytes([B, G, R, 0])),
        (b"XB24", bytes([R, G, B, 0])),
        (b"RG24", bytes([B, G, R])),
        (b"BG24", bytes([R, G, B])),
        (b"XR30", struct.pack("<I", 3 << 30 | R << 22 | 3 << 20 | G << 12 | B << 2 | 3)),
        (b"XB30", struct.pack("<I", B << 22 | G << 12 | 3 << 10 | R << 2)),
    ],
)
def test_each_format_gives_blue_green_and_red_from_the_top(code, pixel):
    memory = mmap.mmap(-1, 32)
    memory[16 + len(pixel) : 16 + 2 * len(pixel)] = pixel
    pixels = pixels_of(Copied(Shape(int.from_bytes(code, "little"), 2, 2, 16), memory, upside_down=True))
    assert pixels[:, :, :3].tolist() == [[[0, 0, 0], [B, G, R]], [[0, 0, 0], [0, 0, 0]]]


def test_an_unknown_or_absent_compositor_is_named(home, lattices, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-7")
    with fails_with("no_desktop", "wayland-7"):
        lattices.windows.list()
    with (
        socket.create_server(str(home.parent / "wayland-7"), family=socket.AF_UNIX),
        fails_with("unsupported", "no backend"),
    ):
        lattices.windows.list()
