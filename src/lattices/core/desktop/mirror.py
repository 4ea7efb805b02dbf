"""A window system whose compositor describes the whole desktop at once, and says when that has changed."""

import asyncio
from abc import abstractmethod
from collections.abc import Mapping

from lattices.core.desktop.port import WindowSystem
from lattices.core.desktop.scene import Pose, Scene
from lattices.core.host.background import Backlog

#: How long an app gets to take its new size.
SETTLING = 0.5


class Mirror(WindowSystem):
    #: False where a window can move or change size without an event, so that each call has to ask.
    hears_everything = True

    def __init__(self) -> None:
        super().__init__()
        self._scene = Scene()
        self._stale = True
        self._reading = asyncio.Lock()
        self._backlog = Backlog(lambda: self._stale, self.scene)

    @abstractmethod
    async def _read(self) -> Scene:
        """The compositor's own account."""

    async def scene(self) -> Scene:
        async with self._reading:
            if self._stale or not self.hears_everything:
                self._stale = False
                try:
                    self._show(await self._read())
                except BaseException:
                    self._stale = True
                    raise
        return self._scene

    def changed(self) -> None:
        """The compositor has sent an event."""
        self._stale = True
        self._backlog.catch_up()

    def ended(self) -> None:
        """The compositor has gone, and its windows with it."""
        self._stale = True
        self._show(Scene())

    async def settle(self, poses: Mapping[int, Pose], timeout: float = SETTLING) -> None:
        """Return when each window has its pose or has closed, or the time is up."""

        def posed(scene: Scene) -> bool:
            return all(poses[each.wid].holds_for(each) for each in scene.windows if each.wid in poses)

        self._stale = True
        await self.until(posed, timeout)

    def _show(self, scene: Scene) -> None:
        old, self._scene = self._scene, scene
        if scene is not old and scene != old:
            for watcher in list(self.watchers):
                watcher(old, scene)
