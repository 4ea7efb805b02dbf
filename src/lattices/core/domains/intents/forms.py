"""The forms that one action of a batch may take."""

from typing import Any, Literal

import msgspec

from lattices.core.api import LatticesError, Model
from lattices.core.api.wording import complaint
from lattices.core.phrases import Intent


class _Target(Model, forbid_unknown_fields=True):
    kind: Literal["wid", "session", "app", "frontmost"] | None = None
    wid: int | None = None
    session: str | None = None
    name: str | None = None
    app: str | None = None
    title: str | None = None

    def slots(self) -> dict[str, Any]:
        slots = {"wid": self.wid, "session": self.session, "app": self.app, "title": self.title}
        if self.kind in ("session", "app") and self.name:
            slots[self.kind] = self.name
        if self.kind and self.kind != "frontmost" and slots[self.kind] is None:
            raise ValueError(f"a target of the kind {self.kind} needs `{self.kind}`")
        if self.name and self.kind not in ("session", "app"):
            raise ValueError("a target with a name needs the kind session or app")
        return {name: value for name, value in slots.items() if value is not None}


class _Action(Model, forbid_unknown_fields=True):
    intent: str | None = None
    slots: dict[str, Any] = {}
    type: Literal["window.place", "windows.place"] | None = None
    target: _Target | None = None
    args: dict[str, Any] = {}
    dry_run: bool = False
    id: str | None = None


def step_of(given: dict[str, Any]) -> Intent:
    try:
        action = msgspec.convert(given, _Action)
        if bool(action.intent) == bool(action.type):
            raise ValueError("it needs either `intent` or `type`")
        args = {"position" if name == "placement" else name: value for name, value in action.args.items()}
        return Intent(action.intent or "tile_window", (action.target or _Target()).slots() | args | action.slots)
    except (ValueError, msgspec.ValidationError) as error:
        hint = 'An action is {intent, slots}, or {type: "window.place", target, args}.'
        raise LatticesError("invalid_params", f"An action cannot be read: {complaint(error)}.", hint) from None
