"""The guided test of a real device: one light at a time, and the person presses what they see."""

from collections.abc import Callable
from typing import NamedTuple

from lattices.core.agents.frame import ACTION_KEYS
from lattices.core.agents.slots import ACCENTS
from lattices.core.api import Model
from lattices.core.pad.experiences import Experience
from lattices.core.pad.fingers import Address
from lattices.core.pad.lights import Layout
from lattices.core.pad.view import OnStage, PadView, SpareLight

_ACTION_HUES = {"approve": "green", "reject": "red", "retry": "blue", "stop": "red"}
_CORNERS = (
    ("top left", 0, 0, "waiting_for_approval", "amber"),
    ("top right", 0, 7, "waiting_for_reply", "white"),
    ("bottom left", 7, 0, "user_typing", "cyan"),
    ("bottom right", 7, 7, "success", "green"),
)


class Step(NamedTuple):
    name: str
    colour: str
    address: Address
    token: str


class KeyTried(Model):
    """`heard` is the key that was pressed while `expected` was lit, or null when none was."""

    key: str
    expected: str
    heard: str | None
    ok: bool


class Trial(Experience):
    """It ends early when the person presses nothing for `patience` seconds."""

    def __init__(self, name: str, layout: Layout, patience: float, prompt: Callable[[str], None]) -> None:
        super().__init__()
        self.ends_at = self._patience = patience
        self._name = name
        self._layout = layout
        self._steps = [
            Step(action.title(), _ACTION_HUES[action], layout.actions[action], f"action:{action}:enabled")
            for action in ACTION_KEYS
            if action in layout.actions
        ]
        for slot, (address, accent) in enumerate(zip(layout.selectors, ACCENTS, strict=False), 1):
            self._steps.append(Step(f"selector {slot}", accent, address, f"accent:{accent}:selected"))
        for place, y, x, state, colour in _CORNERS:
            self._steps.append(Step(f"the grid's {place} corner", colour, layout.cells[y][x], f"state:{state}:primary"))
        self._heard: list[Address] = []
        self._prompt = prompt
        self._ask()

    def view(self, now: float) -> PadView:
        at = min(len(self._heard), len(self._steps) - 1)
        step, layout = self._steps[at], self._layout
        text = f"Press the key that is lit. It should be {step.name}, in {step.colour}."
        view = PadView.dark(
            OnStage(kind="test", title=self._name, heading=f"{at + 1} of {len(self._steps)}", text=text)
        )
        rows = zip((layout.top, layout.right, *layout.cells), (view.top, view.right, *view.grid), strict=True)
        for addresses, lights in rows:
            if step.address in addresses:
                lights[addresses.index(step.address)] = step.token
        view.spare = [SpareLight(str(step.address), step.name, step.token)]  # it may be off the grid and its rails
        return view

    def strike(self, address: Address, now: float) -> None:
        self._heard.append(address)
        self.ends_at = now + self._patience * (len(self._heard) < len(self._steps))
        if len(self._heard) < len(self._steps):
            self._ask()

    def results(self) -> list[KeyTried]:
        heard: list[Address | None] = [*self._heard, *[None] * len(self._steps)]
        return [
            KeyTried(step.name, str(step.address), str(got) if got else None, got == step.address)
            for step, got in zip(self._steps, heard, strict=False)
        ]

    def _ask(self) -> None:
        if playing := self.view(0).playing:
            self._prompt(f"{playing.heading}. {playing.text}")
