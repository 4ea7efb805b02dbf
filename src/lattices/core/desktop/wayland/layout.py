"""The person's own keyboard layout, for compositors that take key numbers and no keymap of ours."""

import ctypes
import functools
import os
from typing import NamedTuple

from lattices.core.desktop.keys import SHIFT, keysym_of
from lattices.core.desktop.wayland.client import Connection
from lattices.core.desktop.wayland.keymap import LEVEL_THREE
from lattices.core.desktop.wayland.protocols import KEYBOARD, SEAT

_SHIFT_BIT, _CAPS_BIT, _THIRD_LEVEL_BIT = 1, 2, 0x80
_LEVELS = {0: (), _SHIFT_BIT: (SHIFT,), _THIRD_LEVEL_BIT: (LEVEL_THREE,), 0x81: (SHIFT, LEVEL_THREE)}
_XKB_OFFSET, _CODES = 8, range(9, 256)
_KEYPAD = range(0xFF80, 0xFFBE)
_MOST_GROUPS = 4


class Locks(NamedTuple):
    #: Which of the person's layouts is in force.
    group: int
    caps: bool


class Layout:
    def __init__(self, keymap: bytes, locks: Locks) -> None:
        self._keymap, self._locks = keymap, locks

    def types(self, keysym: int) -> bool:
        return keysym in _keys(self._keymap, self._locks)

    def codes(self, chord: tuple[int, ...]) -> list[int] | None:
        """Linux's numbers of the keys to hold, in order. None when the layout cannot do it."""
        if len(chord) == 1:
            tables = [_keys(self._keymap, self._locks)]
        else:
            # Apps find a shortcut without regard to Caps Lock, and in the other layouts when this one lacks its letter.
            tables = [_keys(self._keymap, Locks(group, False)) for group in (self._locks.group, *range(_MOST_GROUPS))]
        found = [next((table[keysym] for table in tables if keysym in table), ()) for keysym in chord]
        return list(dict.fromkeys(code for codes in found for code in codes)) if all(found) else None


async def keymap_of(connection: Connection) -> bytes:
    """The keymap that the compositor gives every app."""
    told = [b""]

    def take(_format: int, descriptor: int, size: int) -> None:
        told.append(os.pread(descriptor, size, 0))
        os.close(descriptor)

    seat = connection.bind(SEAT, 5, to="take keys")
    keyboard = seat.make("get_keyboard", KEYBOARD)
    keyboard.on["keymap"] = take
    await connection.roundtrip()
    keyboard.destroy("release")
    seat.destroy("release")
    return told[-1]


@functools.lru_cache(maxsize=16)
def _keys(keymap: bytes, locks: Locks) -> dict[int, tuple[int, ...]]:
    """For each keysym, the keys to hold."""
    xkb = _library()
    context = xkb.xkb_context_new(0)
    compiled = xkb.xkb_keymap_new_from_string(context, keymap, 1, 0)
    xkb.xkb_context_unref(context)
    if not compiled:
        return {}
    state, meanings = xkb.xkb_state_new(compiled), []
    for level in _LEVELS:
        xkb.xkb_state_update_mask(state, level, 0, _CAPS_BIT * locks.caps, 0, 0, locks.group)
        meanings += [(code - _XKB_OFFSET, level, xkb.xkb_state_key_get_one_sym(state, code)) for code in _CODES]
    xkb.xkb_state_unref(state)
    xkb.xkb_keymap_unref(compiled)

    plain = {keysym: code for code, level, keysym in reversed(meanings) if not level}
    keys: dict[int, tuple[int, ...]] = {}
    for code, level, keysym in sorted(meanings, key=lambda each: (each[2] >= 0xFE00 and each[1], each)):
        if keysym and keysym not in _KEYPAD and all(each in plain for each in _LEVELS[level]):
            character = chr(xkb.xkb_keysym_to_utf32(keysym))
            known_as = keysym_of(character) if character >= " " and character != "\x7f" else keysym
            keys.setdefault(known_as, (*(plain[each] for each in _LEVELS[level]), code))
    return keys


@functools.cache
def _library() -> ctypes.CDLL:
    xkb, pointer, number = ctypes.CDLL("libxkbcommon.so.0"), ctypes.c_void_p, ctypes.c_uint32
    signatures: dict[str, tuple[type | None, list[type]]] = {
        "context_new": (pointer, [number]),
        "keymap_new_from_string": (pointer, [pointer, ctypes.c_char_p, number, number]),
        "state_new": (pointer, [pointer]),
        "state_update_mask": (number, [pointer, *[number] * 6]),
        "state_key_get_one_sym": (number, [pointer, number]),
        **{f"{kind}_unref": (None, [pointer]) for kind in ("context", "keymap", "state")},
    }
    for name, (result, parameters) in signatures.items():
        function = getattr(xkb, f"xkb_{name}")
        function.restype, function.argtypes = result, parameters
    return xkb
