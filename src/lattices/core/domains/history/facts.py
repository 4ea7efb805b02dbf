"""What Lattices knows of a desk beyond its windows, such as the active layer. It survives restarts, and undo."""

import asyncio
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from lattices.core.api import Event, Events, Model
from lattices.core.api.registries import Registry
from lattices.core.host.background import to_its_end
from lattices.core.host.database import Database
from lattices.core.host.locks import Locks

T = TypeVar("T")

_TOPICS: "Registry[Topic[Any]]" = Registry("topic")


@dataclass
class Topic(Generic[T]):
    """A kind of fact. `announce` makes the event for a changed one, from its new value and its desktop."""

    name: str
    kind: type[T]
    announce: Callable[[T | None, str | None], Event] | None = None

    def __post_init__(self) -> None:
        _TOPICS[self.name] = self
        self.decode = msgspec.json.Decoder(self.kind).decode


class FactChange(Model):
    """`before` and `after` are JSON, or None where there was no such fact."""

    desktop: str
    topic: str
    id: str
    before: str | None
    after: str | None


class Facts(Database):
    file = "facts.db"
    migrations = (
        "CREATE TABLE facts (desktop TEXT, topic TEXT, id TEXT, value TEXT, PRIMARY KEY (desktop, topic, id))",
    )

    def __init__(self, events: Events) -> None:
        super().__init__()
        self._events = events
        self._known: dict[tuple[str, str], dict[str, str]] | None = None
        self._loading = asyncio.Lock()
        self._turns = Locks[tuple[str, str]]()

    def turn(self, desktop: str, subject: str) -> asyncio.Lock:
        """Held from reading facts to writing those that follow from them."""
        return self._turns[desktop, subject]

    async def all(self, desktop: str, topic: Topic[T]) -> dict[str, T]:
        """By id, oldest first. The values are the caller's to change."""
        return {name: topic.decode(value) for name, value in (await self._of(desktop, topic.name)).items()}

    async def get(self, desktop: str, topic: Topic[T], name: str = "") -> T | None:
        value = (await self._of(desktop, topic.name)).get(name)
        return None if value is None else topic.decode(value)

    async def put(self, desktop: str, topic: Topic[T], values: Mapping[str, T | None]) -> list[FactChange]:
        """Store facts, or with None forget them. What that changed belongs in the call's receipt."""
        known = await self._of(desktop, topic.name)
        encoded = {name: None if each is None else msgspec.json.encode(each).decode() for name, each in values.items()}
        changes = [FactChange(desktop, topic.name, name, known.get(name), each) for name, each in encoded.items()]
        return await self._apply([each for each in changes if each.before != each.after])

    async def revert(self, changes: Sequence[FactChange], force: bool) -> bool:
        """Take changes back, except to facts that have changed again since. True when there were none such."""
        due = [
            FactChange(each.desktop, each.topic, each.id, each.after, each.before)
            for each in reversed(changes)
            if force or (await self._of(each.desktop, each.topic)).get(each.id) == each.after
        ]
        return len(await self._apply(due)) == len(changes)

    async def _apply(self, changes: list[FactChange]) -> list[FactChange]:
        def write(database: sqlite3.Connection) -> None:
            for each in changes:
                row = (each.desktop, each.topic, each.id, each.after)
                database.execute(
                    "INSERT INTO facts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value", row
                )
            database.execute("DELETE FROM facts WHERE value IS NULL")

        async def apply() -> None:
            await self.transact(write)
            for each in changes:
                known, topic = await self._of(each.desktop, each.topic), _TOPICS[each.topic]
                if each.after is None:
                    known.pop(each.id, None)
                else:
                    known[each.id] = each.after
                if topic.announce:
                    self._events.emit(topic.announce(each.after and topic.decode(each.after), each.desktop or None))

        if changes:
            await to_its_end(apply())
        return changes

    async def _of(self, desktop: str, topic: str) -> dict[str, str]:
        async with self._loading:
            if self._known is None:
                rows = await self.query("SELECT * FROM facts ORDER BY rowid")
                self._known = {}
                for *group, name, value in rows:
                    self._known.setdefault(tuple(group), {})[name] = value
        return self._known.setdefault((desktop, topic), {})
