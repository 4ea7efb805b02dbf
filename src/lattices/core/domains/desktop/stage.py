"""A desk together with what is known of it, changed as one."""

import contextlib
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self, TypeVar

from lattices.core.api import Derived, LatticesError
from lattices.core.desktop.scene import Pose, Scene, Window
from lattices.core.domains.desktop.changes import Staging
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.history.facts import FactChange, Facts, Topic
from lattices.core.domains.history.receipts import Receipt

T = TypeVar("T")


@dataclass
class Stage(Derived):
    """Facts are written before windows move, so a crash between the two loses no way back."""

    desk: Desk
    facts: Facts
    origin: Scene
    changes: list[FactChange] = field(default_factory=list)

    @classmethod
    async def provide(cls, desk: Desk, facts: Facts) -> Self:
        return cls(desk, facts, desk.scene)

    @contextlib.asynccontextmanager
    async def turn(self, subject: str) -> AsyncIterator[None]:
        """Wait for other calls about the same subject, and look at the desk afresh."""
        async with self.facts.turn(self.desk.seat.name, subject):
            self.origin = self.desk.scene = await self.desk.system.scene()
            yield

    def key(self, window: Window) -> str:
        return self.desk.scene.keys[window.wid]

    @property
    def windows(self) -> dict[str, Window]:
        """By key."""
        return {self.key(each): each for each in self.desk.scene.windows}

    async def all(self, topic: Topic[T]) -> dict[str, T]:
        return await self.facts.all(self.desk.seat.name, topic)

    async def get(self, topic: Topic[T], name: str = "") -> T | None:
        return await self.facts.get(self.desk.seat.name, topic, name)

    async def put(self, topic: Topic[T], values: Mapping[str, T | None]) -> None:
        """Change facts as part of the next commit."""
        self.changes += await self.facts.put(self.desk.seat.name, topic, values)

    async def commit(
        self, summary: str, poses: Mapping[Window, Pose] | None = None, front: Sequence[Window] = ()
    ) -> Receipt:
        """Pose and raise windows. One receipt holds that, and the facts that were put."""
        try:
            return await self.desk.stage(summary, poses or {}, Staging(front, self.origin, self.changes))
        except LatticesError:
            await self.facts.revert(self.changes, force=False)
            raise
