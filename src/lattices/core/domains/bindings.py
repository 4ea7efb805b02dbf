"""What a hotkey, a mouse shortcut and a pad's button share: verbs that run with the rights of whoever bound them."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import msgspec

from lattices.core.api import Call, LatticesError, Model, Service
from lattices.core.api.router import Router
from lattices.core.domains.desktop.person import PersonsSession
from lattices.core.domains.history.receipts import one_request
from lattices.core.domains.intents.declaring import Move
from lattices.core.host.background import Background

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
    "screenmap.toggle": Move("palette.map", {}),
    "dictation.start": Move("voice.listen", {}),
}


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


class Bound(Model, kw_only=True):
    """What a trigger does. `author` names the agent that wrote it, with whose rights it runs."""

    enabled: bool = True
    action: RuleAction | None = None
    actions: Annotated[list[RuleAction], msgspec.Meta(max_length=20)] = []
    author: str | None = None

    @property
    def steps(self) -> list[RuleAction]:
        return self.actions or list(filter(None, [self.action]))

    def moves(self) -> list[Move]:
        return [each.move() for each in self.steps]

    def moves_on_release(self) -> list[Move]:
        return []


class Binding(Bound, kw_only=True):
    """For a trigger that can be held. `release` runs when it is let go, and once the press's verbs have returned."""

    release: RuleAction | None = None

    def moves_on_release(self) -> list[Move]:
        return [self.release.move()] if self.release else []


def signed(call: Call, written: dict[str, Any]) -> dict[str, Any]:
    """A binding as it is to be stored: an agent's is its own, whatever author it names and in whichever letter case."""
    call.refuse_guest("store a binding, which would outlast its grant")
    if not call.agent:
        return written
    return {key: each for key, each in written.items() if key.casefold() != "author"} | {"author": call.agent}


class Binder(Service):
    def __init__(self, router: Router) -> None:
        self._router = router
        self.background = Background()
        self._down: dict[str, asyncio.Event] = {}

    def admit(self, bound: Bound) -> None:
        """Raise unless its verbs exist, take those parameters, and are its author's to call."""
        for move in (*bound.moves(), *bound.moves_on_release()):
            self._router.admit(*move, Call.by_nobody(bound.author))

    def obstacle(self, bound: Bound) -> str | None:
        try:
            self.admit(bound)
        except LatticesError as error:
            return str(error)
        return None

    def press(
        self, name: str, bound: Bound, surface: str, done: Callable[[LatticesError | None], None] = lambda error: None
    ) -> None:
        """Start its verbs. `name`, such as "hotkey Ctrl+Alt+Z", is for `release` and for telling of a failure."""
        self.release(name)
        released = self._down[name] = asyncio.Event()
        self.background.start(self._run(name, bound, Call.by_nobody(bound.author, surface), released, done))

    def release(self, name: str) -> None:
        if released := self._down.pop(name, None):
            released.set()

    async def _run(
        self, name: str, bound: Bound, call: Call, released: asyncio.Event, done: Callable[[LatticesError | None], None]
    ) -> None:
        try:
            await self._make(bound.moves(), call)
            if later := bound.moves_on_release():
                await released.wait()
                await self._make(later, call)
            done(None)
        except LatticesError as error:
            done(error)
            self._router.services.get(PersonsSession).tell(call, f"The {name} failed", str(error))
        finally:
            call.peer.gone = True
            while call.peer.on_close:
                call.peer.on_close.pop()()

    async def _make(self, moves: Sequence[Move], call: Call) -> None:
        with one_request():
            for move in moves:
                await self._router.run(*move, call)
