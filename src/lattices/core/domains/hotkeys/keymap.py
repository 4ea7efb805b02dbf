"""hotkeys.json, and the keys that it is laid over."""

import functools
import re
from typing import Annotated, Literal

import msgspec

from lattices.core.api import LatticesError, Model
from lattices.core.desktop.hotkeys import Chord
from lattices.core.domains.bindings import Binding, RuleAction
from lattices.core.host.configs import publish

MOST_HOTKEYS = 200
STOP = "computer.revoke"


class Hotkey(Binding, kw_only=True):
    """`keys` is as ctrl+alt+t or mod+t. One that is not `enabled` switches off the default on those keys."""

    keys: Annotated[str, msgspec.Meta(min_length=1, max_length=60)]

    def __post_init__(self) -> None:
        _check(self.keys)
        if self.enabled and not (self.steps or self.release):
            raise ValueError("a hotkey needs `action`, `actions` or `release`")

    @property
    def does(self) -> str:
        said = [" ".join([each.type, *map(str, each.params.values())]) for each in self.steps]
        return ", ".join(said + ([f"on release {self.release.type}"] if self.release else []))


class Keymap(Model):
    """`mod` is what mod stands for, in these bindings and in the defaults. `defaults: false` drops those."""

    version: Literal[1] = 1
    mod: str = "ctrl+alt"
    defaults: bool = True
    bindings: Annotated[list[Hotkey], msgspec.Meta(max_length=MOST_HOTKEYS)] = []

    def __post_init__(self) -> None:
        _check(f"{self.mod}+a")

    def chord(self, keys: str) -> Chord:
        return _chord(keys, self.mod)

    def in_force(self) -> dict[Chord, Hotkey]:
        found = {self.chord(each.keys): each for each in (*(DEFAULTS if self.defaults else ()), *self.bindings)}
        return {chord: each for chord, each in found.items() if each.enabled}


@functools.lru_cache(2 * MOST_HOTKEYS)
def _chord(keys: str, mod: str) -> Chord:
    return Chord.parse(re.sub(r"(?i)\bmod(?= *\+)", lambda _: mod, keys))


def _check(keys: str) -> None:
    try:
        _chord(keys, "ctrl")
    except LatticesError as error:
        raise ValueError(f"{error.message} {error.hint}".rstrip(".")) from None


def _default(keys: str, verb: str, release: str | None = None, **params: object) -> Hotkey:
    return Hotkey(keys=keys, action=RuleAction(verb, params), release=RuleAction(release) if release else None)


# GNOME, Xfce and Openbox have Ctrl+Alt and the arrows, so the halves are on the keys with < and > too.
_PLACES = {
    "left": "left",
    "right": "right",
    "up": "top",
    "down": "bottom",
    "comma": "left",
    "period": "right",
    "u": "top-left",
    "i": "top-right",
    "j": "bottom-left",
    "k": "bottom-right",
    "1": "left-third",
    "2": "center-third",
    "3": "right-third",
    "enter": "maximize",
    "c": "center",
}
DEFAULTS = [
    _default("mod+space", "palette.toggle"),
    _default("mod+m", "palette.map"),
    _default("mod+x", STOP),
    _default("mod+a", "agents.next"),
    _default("mod+v", "voice.listen", release="voice.stopListening", hold=True),
    _default("mod+shift+v", "voice.listen", release="voice.stopListening", hold=True, mode="dictate"),
    _default("mod+z", "history.undo"),
    *(_default(f"mod+{key}", "windows.place", placement=place) for key, place in _PLACES.items()),
    _default("mod+g", "layout.distribute"),
    _default("mod+s", "solo.toggle"),
    _default("mod+pageup", "layers.switch", name="previous"),
    _default("mod+pagedown", "layers.switch", name="next"),
    *(_default(f"alt+super+{index + 1}", "layers.switch", index=index) for index in range(9)),
]

publish("hotkeys", Keymap)
