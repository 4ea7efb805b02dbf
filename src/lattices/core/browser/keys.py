"""Key names and chords, as the events of a US keyboard. Nothing here does I/O."""

from collections.abc import Iterator
from typing import NamedTuple

from lattices.core.api import LatticesError, suggest
from lattices.core.browser.devtools import Json

MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}


class Key(NamedTuple):
    key: str
    code: str = ""
    number: int = 0
    text: str = ""


_NUMBERS = {"Backspace": 8, "Tab": 9, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36, "Insert": 45}
_NUMBERS |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Delete": 46, "ContextMenu": 93}
_NUMBERS |= {f"F{index}": 111 + index for index in range(1, 13)}
_NAMED = {name.lower(): Key(name, name, number) for name, number in _NUMBERS.items()}
_NAMED |= {"enter": Key("Enter", "Enter", 13, "\r"), "space": Key(" ", "Space", 32, " ")}
_NAMED |= {
    name.lower(): Key(name, f"{name}Left", number)
    for name, number in (("Shift", 16), ("Control", 17), ("Alt", 18), ("Meta", 91))
}
_SPELLINGS = {"ctrl": "control", "cmd": "meta", "super": "meta", "option": "alt", "esc": "escape", "return": "enter"}
_SPELLINGS |= {"del": "delete", "\n": "enter", "\t": "tab", " ": "space"}
_SPELLINGS |= {way: f"arrow{way}" for way in ("left", "up", "right", "down")}
#: Each key's plain and shifted character, its code and its number.
_PRINTED = [
    *((chr(number + 32) + chr(number), f"Key{chr(number)}", number) for number in range(65, 91)),
    *((f"{digit}{shifted}", f"Digit{digit}", 48 + digit) for digit, shifted in enumerate(")!@#$%^&*(")),
    *((";:", "Semicolon", 186), ("=+", "Equal", 187), (",<", "Comma", 188), ("-_", "Minus", 189)),
    *((".>", "Period", 190), ("/?", "Slash", 191), ("`~", "Backquote", 192), ("[{", "BracketLeft", 219)),
    *(("\\|", "Backslash", 220), ("]}", "BracketRight", 221), ("'\"", "Quote", 222)),
]
_CHARACTERS = {each: Key(each, code, number, each) for pair, code, number in _PRINTED for each in pair}
_SHIFTED = {pair[0]: pair[1] for pair, _, _ in _PRINTED}


def key_named(name: str) -> Key:
    folded = name.lower().replace("_", "")
    if found := _CHARACTERS.get(name) or _NAMED.get(_SPELLINGS.get(folded, folded)):
        return found
    if len(name) == 1:
        return Key(name, text=name)
    hint = suggest(name, _NAMED, "Name keys such as enter, tab or ctrl+a, and give words as `text`.")
    raise LatticesError("invalid_params", f"There is no key {name[:40]!r}.", hint)


def modifier_bits(names: list[str]) -> int:
    keys = {key_named(each).key for each in names}
    if others := keys - MODIFIER_BITS.keys():
        raise LatticesError("invalid_params", f"{others.pop()} is not a modifier.", "Use ctrl, shift, alt or meta.")
    return sum(MODIFIER_BITS[each] for each in keys)


def of_chords(chords: str) -> Iterator[Json]:
    """The events of chords such as `ctrl+a delete`."""
    for chord in chords.split():
        held, _, last = chord[:-1].rpartition("+")
        yield from _stroke([*dict.fromkeys(held.split("+"))] if held else [], last + chord[-1])


def of_text(text: str) -> Iterator[Json]:
    for character in text.replace("\r\n", "\n"):
        yield from _stroke([], character)


def _stroke(held: list[str], name: str) -> Iterator[Json]:
    bits = modifier_bits(held)
    shortcut = bits & ~MODIFIER_BITS["Shift"]
    if bits & MODIFIER_BITS["Shift"]:
        name = _SHIFTED.get(name, name)
    elif shortcut:
        name = name.lower()
    key = key_named(name)
    for count, each in enumerate(held, 1):
        yield _event("rawKeyDown", key_named(each), modifier_bits(held[:count]))
    yield (
        _event("rawKeyDown", key, bits)
        if shortcut or not key.text
        else _event("keyDown", key, bits) | {"text": key.text}
    )
    yield _event("keyUp", key, bits)
    for count in reversed(range(len(held))):
        yield _event("keyUp", key_named(held[count]), modifier_bits(held[:count]))


def _event(kind: str, key: Key, bits: int) -> Json:
    return {"type": kind, "key": key.key, "code": key.code, "windowsVirtualKeyCode": key.number, "modifiers": bits}
