"""mouse-shortcuts.json, and the calls that its rules stand for."""

import re
from typing import Annotated, Any, Literal, get_args

import msgspec

from lattices.core.api import LatticesError, Model, suggest
from lattices.core.domains.bindings import Bound
from lattices.core.domains.intents.declaring import Move
from lattices.core.domains.mouse.strokes import Shape, Tuning
from lattices.core.host.configs import publish

MOST_RULES = 200
_BUTTONS = {"middle": 2, "right": 3, "back": 8, "forward": 9, "button2": 3, "button3": 2}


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


class MouseRule(Bound, kw_only=True):
    """`author` names the agent that wrote it, with whose rights it runs. `visual` is for whatever draws the gesture."""

    id: Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
    trigger: Trigger
    device: str | dict[str, Any] = "any"
    visual: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        if not (self.action or self.actions):
            raise ValueError("a rule needs `action` or `actions`")

    def moves(self) -> list[Move]:
        if self.trigger.kind == "shape" and self.trigger.shape not in get_args(Shape):
            hint = suggest(self.trigger.shape or "", get_args(Shape), f"The shapes are {', '.join(get_args(Shape))}.")
            raise LatticesError("invalid_params", f"There is no shape {str(self.trigger.shape)[:100]!r}.", hint)
        return super().moves()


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
