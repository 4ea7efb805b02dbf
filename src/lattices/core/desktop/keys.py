"""Key names as people write them, and the keysyms that X11 and Wayland share."""

import re
from collections.abc import Sequence

from lattices.core.api import LatticesError, suggest

SHIFT, RETURN, TAB, ESCAPE = 0xFFE1, 0xFF0D, 0xFF09, 0xFF1B
MOST_CHORDS = 1000
_UNICODE = 0x1000000

MODIFIERS = {"shift": SHIFT, "ctrl": 0xFFE3, "alt": 0xFFE9, "super": 0xFFEB}
NAMED = {
    **MODIFIERS,
    **{f"f{number}": 0xFFBD + number for number in range(1, 25)},
    "enter": RETURN,
    "tab": TAB,
    "escape": 0xFF1B,
    "backspace": 0xFF08,
    "delete": 0xFFFF,
    "insert": 0xFF63,
    "home": 0xFF50,
    "left": 0xFF51,
    "up": 0xFF52,
    "right": 0xFF53,
    "down": 0xFF54,
    "end": 0xFF57,
    "pageup": 0xFF55,
    "pagedown": 0xFF56,
    "menu": 0xFF67,
    "print": 0xFF61,
    "pause": 0xFF13,
    "capslock": 0xFFE5,
    "space": 0x20,
    "plus": 0x2B,
    "minus": 0x2D,
    "equal": 0x3D,
    "comma": 0x2C,
    "period": 0x2E,
    "slash": 0x2F,
}
# A shortcut written for a Mac means Ctrl here.
_SYNONYMS = {
    "control": "ctrl",
    "cmd": "ctrl",
    "command": "ctrl",
    "option": "alt",
    "win": "super",
    "meta": "super",
    "return": "enter",
    "esc": "escape",
    "del": "delete",
    "ins": "insert",
    "pgup": "pageup",
    "pgdn": "pagedown",
    **{f"arrow{side}": side for side in ("left", "right", "up", "down")},
}


def keysym_of(character: str) -> int:
    code = ord(character)
    return {"\n": RETURN, "\t": TAB}.get(character) or (code if code < 0x100 else _UNICODE + code)


def character_of(keysym: int) -> str:
    """Empty for a key that types nothing."""
    return chr(keysym) if keysym < 0x100 else chr(keysym - _UNICODE) if keysym >= _UNICODE else ""


def is_character(chord: Sequence[int]) -> bool:
    return len(chord) == 1 and chord[0] not in (RETURN, TAB) and bool(character_of(chord[0]))


def chords(keys: str) -> list[list[int]]:
    """`ctrl+a ctrl+c` as the keysyms to hold, in order, for each."""
    found = [_chord(each) for each in re.sub(r"(?<=\w) *\+ *(?=\w)", "+", keys).split()]
    if not 0 < len(found) <= MOST_CHORDS:
        raise LatticesError("invalid_params", f"Press from 1 to {MOST_CHORDS} keys.", "Write them as ctrl+s.")
    return found


def _chord(text: str) -> list[int]:
    names = re.split(r"(?<=[^+])\+(?=.)", text)
    # Ctrl+S is written with a capital and pressed without Shift.
    return [_keysym(name.lower() if len(names) > 1 and name.isascii() else name) for name in names]


def _keysym(name: str) -> int:
    if len(name) == 1 and name.isprintable():
        return keysym_of(name)
    plain = re.sub("[_-]", "", name.lower())
    if keysym := NAMED.get(_SYNONYMS.get(plain, plain)):
        return keysym
    hint = suggest(plain, NAMED, "Write keys as ctrl+s, enter or f5. For text there is computer.type.")
    raise LatticesError("invalid_params", f"There is no key {name[:40]!r}.", hint)
