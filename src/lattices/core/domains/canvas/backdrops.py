"""The backdrops of solo and of the stage, kept around their windows as those move."""

from typing import Any

from lattices.core.api import Events, Model, job
from lattices.core.api.services import Resident, Services
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.masks import without
from lattices.core.desktop.scene import Scene
from lattices.core.domains.canvas.blink import Blink, Screen, on_start
from lattices.core.domains.canvas.cues import CallingDaemon, Cues
from lattices.core.domains.capture.staging import Stages
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.history.facts import Facts
from lattices.core.domains.solo import SOLO


class Backdrop(Model):
    pieces: list[Rect]
    colour: str
    opacity: float
    #: The verb that a double click on it calls.
    ended_by: str


@job
async def hang(daemon: CallingDaemon, backdrop: Backdrop | None) -> Model:
    from lattices.core.blink.backdrops import Backdrops

    backdrops = daemon.services.get(Backdrops)
    daemon.on_leaving(backdrops.remove)
    backdrops.show(backdrop)
    return Model()


def pieces_behind(scene: Scene, wids: list[int], areas: list[Rect]) -> list[Rect]:
    """What would show of a sheet just behind these windows. Nothing while none of them is on the screen."""
    showing = [each for each in scene.windows if each.is_on_screen]
    depth = max((index + 1 for index, each in enumerate(showing) if each.wid in wids), default=0)
    for window in showing[:depth]:
        areas = [part for area in areas for part in without(area, window.outline)]
    return [each for each in areas if each.area] if depth else []


class BackdropUpdates(Resident):
    woken_by = ("solo.changed", "capture.stageChanged")

    def __init__(self, cues: Cues, blink: Blink, stages: Stages, facts: Facts, desks: Desks, events: Events) -> None:
        self._cues = cues
        self._blink = blink
        self._stages = stages
        self._facts = facts
        self._desks = desks
        self._events = events
        #: What each desktop shows, of those that have a stage or solo.
        self._hung: dict[str | None, Backdrop | None] = {}

    def start(self) -> None:
        self._events.listen(self._hear, "solo.changed", "capture.stageChanged", "windows.changed")

    def restore(self, desktop: str | None) -> None:
        self._hung.pop(desktop, None)
        self._cues.give(desktop, self._follow)

    def _hear(self, event: str, data: Any) -> None:
        if event != "windows.changed" or data.desktop in self._hung:
            self._cues.give(data.desktop, self._follow)

    async def _follow(self, screen: Screen) -> None:
        desktop = screen.seat.name or None
        wanted = await self._wanted(screen)
        shown = self._hung.pop(desktop, None)
        if wanted:
            self._hung[desktop] = wanted
        # One that was stopped is not started again merely because a window moved.
        if wanted != shown and (screen.running or not shown):
            await screen.run(hang, wanted)

    async def _wanted(self, screen: Screen) -> Backdrop | None:
        solo = await self._facts.get(screen.seat.name, SOLO)
        scene = await (await self._desks.window_system(screen.seat)).scene()
        if stage := next((each for each in self._stages.all() if (each.desktop or "") == screen.seat.name), None):
            areas = [each.frame & (stage.bounds or each.frame) for each in scene.displays]
            return Backdrop(pieces_behind(scene, stage.wids, areas), stage.color, 1, "capture.unstage")
        if solo and scene.keys.get(solo.wid) == solo.key:
            areas = [each.visible_frame for each in scene.displays]
            return Backdrop(pieces_behind(scene, [solo.wid], areas), "101114", 0.92, "solo.exit")
        return None


@on_start
async def _restore(services: Services, screen: Screen) -> None:
    services.get(BackdropUpdates).restore(screen.seat.name or None)
