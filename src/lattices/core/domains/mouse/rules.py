"""mouse-shortcuts.json, and the calls that its rules stand for."""

import re
from typing import Annotated, Any, Literal, get_args

import msgspec

from lattices.core.api import LatticesError, Model, suggest
from lattices.core.domains.intents.declaring import Move
from lattices.core.domains.mouse.strokes import Shape, Tuning
from lattices.core.host.configs import publish

MOST_RULES = 200
_BUTTONS = {"middle": 2, "right": 3, "back": 8, "forward": 9, "button2": 3, "button3": 2}
#: The keys of a Mac's keyboard, in the order of their codes.
_MAC_KEYS = dict(enumerate("asdfhgzxcv§bqweryt123465=97-80]ou[ip\nlj'k;\\,/nm.")) | {
    36: "enter",
    48: "tab",
    49: "space",
    50: "`",
    51: "backspace",
    53: "escape",
    117: "delete",
    115: "home",
    116: "pageup",
    119: "end",
    121: "pagedown",
    123: "left",
    124: "right",
    125: "down",
    126: "up",
}
_FIXED = {
    "space.previous": Move("spaces.switch", {"space": "previous"}),
    "space.next": Move("spaces.switch", {"space": "next"}),
    "dictation.start": Move("voice.listen", {}),
}


class Trigger(Model):
    """`button` is middle, right, back, forward, or button4 (which is back) to button16."""

    button: str
    kind: Literal["click", "drag", "shape"]
    direction: Literal["up", "down", "left", "right"] | None = None
    shape: str | None = None

    def __post_init__(self) -> None:
        if not self.number:
            raise ValueError("`button` is middle, right, back, forward, or button2 to button16")
        if not self.reading:
            raise ValueError(f"a {self.kind} needs `{'direction' if self.kind == 'drag' else 'shape'}`")

    @property
    def number(self) -> int:
        numbered = re.fullmatch("button([4-9]|1[0-6])", self.button.lower())
        return int(numbered[1]) + 4 if numbered else _BUTTONS.get(self.button.lower(), 0)

    @property
    def reading(self) -> str | None:
        return {"click": "click", "drag": self.direction, "shape": self.shape}[self.kind]

    def __str__(self) -> str:
        return f"{self.button} {'drag ' * (self.kind == 'drag')}{self.reading}"


class Keys(Model):
    key: str | None = None
    key_code: int | None = None
    modifiers: list[str] = []


class RuleAction(Model):
    """`type` is any verb, with its `params`; or space.previous, space.next, app.activate (`app`) or shortcut.send
    (`shortcut`)."""

    type: str
    params: dict[str, Any] = {}
    app: str | None = None
    shortcut: Keys | None = None

    def move(self) -> Move:
        if self.type == "app.activate" and self.app:
            return Move("intents.run", {"text": f"open {self.app}"})
        if self.type == "shortcut.send" and (keys := self.shortcut):
            key = keys.key or _MAC_KEYS.get(-1 if keys.key_code is None else keys.key_code)
            if key:
                return Move("computer.press", {"keys": "+".join([*keys.modifiers, key.lower()])})
        if self.type in ("app.activate", "shortcut.send"):
            needs = "`app`" if self.type == "app.activate" else "`shortcut` with a `key`"
            raise LatticesError("invalid_params", f"{self.type} needs {needs}.", "Add it to the action.")
        return _FIXED.get(self.type, Move(self.type, self.params))


class MouseRule(Model):
    """`author` names the agent that wrote it, with whose rights it runs. `visual` is for whatever draws the gesture."""

    id: Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
    trigger: Trigger
    enabled: bool = True
    device: str | dict[str, Any] = "any"
    action: RuleAction | None = None
    actions: Annotated[list[RuleAction], msgspec.Meta(max_length=20)] = []
    visual: dict[str, Any] | None = None
    author: str | None = None

    def __post_init__(self) -> None:
        if not (self.action or self.actions):
            raise ValueError("a rule needs `action` or `actions`")

    def moves(self) -> list[Move]:
        if self.trigger.kind == "shape" and self.trigger.shape not in get_args(Shape):
            hint = suggest(self.trigger.shape or "", get_args(Shape), f"The shapes are {', '.join(get_args(Shape))}.")
            raise LatticesError("invalid_params", f"There is no shape {str(self.trigger.shape)[:100]!r}.", hint)
        return [each.move() for each in self.actions or filter(None, [self.action])]


class MouseConfig(Model):
    version: Literal[1] = 1
    tuning: Tuning = msgspec.field(default_factory=Tuning)
    rules: Annotated[list[MouseRule], msgspec.Meta(max_length=MOST_RULES)] = []


publish("mouse-shortcuts", MouseConfig)


def _default(name: str, action: str, **trigger: str) -> dict[str, Any]:
    return {"id": name, "enabled": True, "device": "any", "trigger": trigger, "action": {"type": action}}


DEFAULTS = {
    "version": 1,
    "tuning": msgspec.to_builtins(Tuning()),
    "rules": [
        _default("space-previous", "space.previous", button="middle", kind="drag", direction="left"),
        _default("space-next", "space.next", button="middle", kind="drag", direction="right"),
        _default("screenshot", "capture.screenshot", button="back", kind="shape", shape="circle"),
    ],
}
