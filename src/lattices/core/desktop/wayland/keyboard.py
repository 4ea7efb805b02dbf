"""A virtual keyboard. It has a keymap and modifiers of its own, so the person's layout and Caps Lock do not count."""

import os
import time
from collections.abc import Sequence

from lattices.core.desktop.keys import RETURN, TAB
from lattices.core.desktop.wayland.client import Connection, Proxy
from lattices.core.desktop.wayland.keymap import MASKS, ROOM, Keymap
from lattices.core.desktop.wayland.protocols import memory_file
from lattices.core.desktop.wayland.wire import Interface

_MANAGER = Interface("zwp_virtual_keyboard_manager_v1", "create:on")
_KEYBOARD = Interface("zwp_virtual_keyboard_v1", "keymap:uhu key:uuu modifiers:uuuu")
_XKB_TEXT = 1
_PLAIN = Keymap()
#: A compositor disconnects an app that falls some hundreds of keys behind.
AT_ONCE = 100

Chords = Sequence[Sequence[int]]


def now() -> int:
    """An input event's time."""
    return time.monotonic_ns() // 1_000_000 & 0xFFFFFFFF


def playable(chords: Chords) -> Chords:
    """The first chords that can be sent together: under one keymap, and none after one that may move the focus."""
    foreign: set[int] = set()
    for count, chord in enumerate(chords[:AT_ONCE]):
        foreign |= {*chord} - _PLAIN.keys.keys()
        if len(foreign) > ROOM and count:
            return chords[:count]
        if len(chord) > 1 or chord[0] in (RETURN, TAB):
            return chords[: count + 1]
    return chords[:AT_ONCE]


class VirtualKeyboard:
    def __init__(self, connection: Connection, seat: Proxy) -> None:
        self._device = connection.bind(_MANAGER, to="take keys").make("create", _KEYBOARD, seat)
        self._held: list[int] = []
        self._load(_PLAIN)

    def knows(self, chords: Chords) -> bool:
        return all(keysym in self._keymap.keys for chord in chords for keysym in chord)

    def learn(self, chords: Chords) -> None:
        self._load(Keymap(sorted({keysym for chord in chords for keysym in chord} - _PLAIN.keys.keys())))

    def strike(self, chord: Sequence[int]) -> None:
        *first, last = chord
        keysyms = [
            each for each in dict.fromkeys([*first, *self._keymap.keys[last][1], last]) if each in self._keymap.keys
        ]
        self.down(keysyms)
        self.up(keysyms)

    def down(self, keysyms: Sequence[int]) -> None:
        for keysym in keysyms:
            self._held.append(keysym)
            self._key(keysym, 1)

    def up(self, keysyms: Sequence[int]) -> None:
        for keysym in reversed(keysyms):
            self._held.remove(keysym)
            self._key(keysym, 0)

    def _key(self, keysym: int, pressed: int) -> None:
        self._device.send("key", now(), self._keymap.keys[keysym][0], pressed)
        # Wayland apps go by this message, and XWayland by the modifier's key.
        if keysym in MASKS:
            self._device.send("modifiers", sum({MASKS.get(each, 0) for each in self._held}), 0, 0, 0)

    def _load(self, keymap: Keymap) -> None:
        text = bytes(keymap)
        descriptor = memory_file(len(text), text)
        self._device.send("keymap", _XKB_TEXT, descriptor, len(text))
        os.close(descriptor)
        self._keymap = keymap
