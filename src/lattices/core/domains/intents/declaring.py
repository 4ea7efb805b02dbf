"""An intent is declared as a verb is. Its handler changes nothing: it names the calls that carry it out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import msgspec

from lattices.core.api import Call, Derived, LatticesError, nearest
from lattices.core.api.registries import Registry
from lattices.core.api.router import Router
from lattices.core.api.spelling import did_you_mean, snake
from lattices.core.api.verbs import H, Verb
from lattices.core.phrases import Intent

INTENTS = Registry[Verb]("intent")
#: Slots that a model or an older client may give as text.
_NUMERIC = ("wid", "wid_a", "wid_b", "display", "space", "steps")


class Move(NamedTuple):
    method: str
    params: dict[str, Any]


def move(method: str, **params: object) -> Move:
    return Move(method, {name: value for name, value in params.items() if value is not None})


def intent(handler: H) -> H:
    """The docstring describes it and its slots, and each `$ ` line is a phrase that asks for it."""
    INTENTS[handler.__name__] = Verb(handler.__name__, handler)
    return handler


@dataclass
class Caller(Derived):
    """Calls verbs with the caller's rights, on the desktop that they named."""

    call: Call
    router: Router
    desktop: str | None

    @classmethod
    async def provide(cls, call: Call, router: Router, desktop: str | None = None) -> Self:
        """Whoever asked.

        desktop: A hidden desktop's name.
        """
        return cls(call, router, desktop)

    async def run(self, method: str, params: dict[str, Any] | None = None) -> Any:
        found, params = self.router.resolve(method, params or {})
        return await self.router.run(found.name, self.here(found, params), self.call)

    async def moves(self, step: Intent) -> list[Move]:
        """What a step comes to. Its slots, each verb's parameters and the caller's right to it are checked."""
        declared, slots = self.check(step)
        moves: list[Move] = await declared.signature.invoke(slots, self.call, self.router.services)
        for each in moves:
            self.router.admit(*each, self.call)
        return moves

    def check(self, step: Intent) -> tuple[Verb, msgspec.Struct]:
        if step.intent not in INTENTS:
            near = nearest(step.intent, INTENTS)
            hint = did_you_mean(near, "intents.list shows them. Plain words go in `text`.")
            raise LatticesError("unknown_intent", f"There is no intent {step.intent[:100]!r}.", hint, near)
        declared = INTENTS[step.intent]
        if "desktop" in step.slots:
            raise LatticesError("invalid_params", "desktop is not a slot.", "Give it to intents.run itself.")
        on_wire: Callable[[str, str], str] = {snake(each): each for each in declared.wire_names}.get
        slots = {on_wire(name, name): _read(snake(name), value) for name, value in step.slots.items()}
        return declared, declared.validate(self.here(declared, slots))

    def here(self, declared: Verb, params: dict[str, Any]) -> dict[str, Any]:
        return params | ({"desktop": self.desktop} if self.desktop and "desktop" in declared.wire_names else {})


def _read(slot: str, value: object) -> object:
    spelt = slot in _NUMERIC and isinstance(value, str) and value.isdecimal() and len(value) < 20
    return int(str(value)) if spelt else value
