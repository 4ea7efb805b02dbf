"""The port's side for hotkeys, which the daemon holds: taking some chords away from apps."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import NamedTuple, Self

from lattices.core.api import LatticesError
from lattices.core.desktop import keys
from lattices.core.desktop.port import Link

_I3 = {"ctrl": "Control", "alt": "Mod1", "shift": "Shift", "super": "Mod4"}
_OURS = {keysym: name for name, keysym in keys.NAMED.items()}
#: XKB's names, where they are not ours with a capital.
_XKB = {"enter": "Return", "backspace": "BackSpace", "pageup": "Prior", "pagedown": "Next", "capslock": "Caps_Lock"}
_PUNCTUATION = dict(
    zip(";'`[]\\", ("semicolon", "apostrophe", "grave", "bracketleft", "bracketright", "backslash"), strict=True)
)


class Chord(NamedTuple):
    modifiers: tuple[str, ...]
    keysym: int

    @classmethod
    def parse(cls, text: str) -> Self:
        found = keys.chords(text.lower())
        *held, last = found[0]
        if len(found) > 1 or last in keys.MODIFIERS.values() or not {*held} <= {*keys.MODIFIERS.values()}:
            message = f"{text[:60]!r} is not one key with its modifiers."
            raise LatticesError("invalid_params", message, "Write it as ctrl+alt+t, super+enter or f9.")
        return cls(tuple(name for name in _I3 if keys.MODIFIERS[name] in held), last)

    @property
    def key(self) -> str:
        return _OURS.get(self.keysym) or keys.character_of(self.keysym)

    @property
    def xkb_name(self) -> str:
        if self.keysym >= 0xFF00 and self.keysym in _OURS:
            return _XKB.get(self.key, self.key.capitalize())
        return self.key if self.key.isascii() and self.key.isalnum() else _PUNCTUATION.get(self.key, hex(self.keysym))

    @property
    def for_i3(self) -> str:
        return "+".join((*(_I3[each] for each in self.modifiers), self.xkb_name))

    @property
    def label(self) -> str:
        key = keys.character_of(self.keysym).strip(" +") or self.key
        return "+".join(each.capitalize() for each in (*self.modifiers, key))

    def __str__(self) -> str:
        return "+".join((*self.modifiers, self.key))


class Grabs(Link):
    #: Called with a chord and whether it went down. A key that repeats goes down once.
    hear: Callable[[Chord, bool], None]
    #: Called when a desktop that may come back has taken its keys away, as GNOME does while the screen is locked.
    on_end: Callable[[], None]

    @abstractmethod
    async def take(self, wanted: Mapping[Chord, bool]) -> dict[Chord, str]:
        """Take these chords and give back all others. Each has whether its release matters.

        Returns those that could not be had, with the reason. What the desktop or another program has is left to it.
        """
