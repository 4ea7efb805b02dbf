"""The interfaces of Wayland's core that several parts use."""

import os

from lattices.core.desktop.wayland.client import Proxy
from lattices.core.desktop.wayland.wire import Interface

SEAT = Interface("wl_seat", "get_pointer:n get_keyboard:n get_touch:n release", "capabilities:u")
KEYBOARD = Interface("wl_keyboard", "release", "keymap:uhu enter:uoa leave:uo key:uuuu modifiers:uuuuu")
POINTER = Interface("wl_pointer", "set_cursor:uoii release", "enter:uoff leave:uo motion:uff button:uuuu")
SHM = Interface("wl_shm", "create_pool:nhi")
COMPOSITOR = Interface("wl_compositor", "create_surface:n create_region:n")
SURFACE = Interface("wl_surface", "destroy attach:oii damage:iiii frame:n opaque:o input:o commit transform:i scale:i")
LAYER_SHELL = Interface("zwlr_layer_shell_v1", "get_layer_surface:noous")
LAYER = Interface(
    "zwlr_layer_surface_v1",
    "size:uu anchor:u exclusive_zone:i margin:iiii keyboard:u popup:o ack_configure:u destroy",
    "configure:uuu closed",
)
_POOL = Interface("wl_shm_pool", "create_buffer:niiiiu destroy")
_BUFFER = Interface("wl_buffer", "destroy")

#: Bits of a seat's capabilities.
HAS_POINTER, HAS_KEYBOARD = 1, 2
#: As Linux numbers them.
BUTTONS = {"left": 0x110, "right": 0x111, "middle": 0x112}


def memory_file(size: int, content: bytes = b"") -> int:
    """A descriptor of memory to share with the compositor: `content`, then zeros."""
    descriptor = os.memfd_create("lattices")
    os.ftruncate(descriptor, size)
    os.pwrite(descriptor, content, 0)
    return descriptor


def buffer_in(shm: Proxy, descriptor: int, layout: int, width: int, height: int, stride: int) -> Proxy:
    pool = shm.make("create_pool", _POOL, descriptor, stride * height)
    buffer = pool.make("create_buffer", _BUFFER, 0, width, height, stride, layout)
    pool.destroy()
    return buffer
