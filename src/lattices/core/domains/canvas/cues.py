"""What Blink draws for other verbs without being asked. None of them waits for it, or fails for the lack of it."""

import os
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from lattices.core.api import Call, Derived, Events, LatticesError, Model, job
from lattices.core.api.services import Resident, Services
from lattices.core.desktop.geometry import Rect
from lattices.core.domains.canvas.blink import Blink, Screen
from lattices.core.domains.canvas.drawings import Sketch, bounded, put_up
from lattices.core.domains.computer.cursor import CursorAppearance, appearance
from lattices.core.domains.desktop.desks import Desks
from lattices.core.host.locks import Locks
from lattices.core.host.settings import Setting, Settings

CUES = Setting[bool]("ui.cues", bool, True, "Whether Blink shows the HUD, backdrops, cursors and the layer's name.")
_LAYER_MS = 1200
#: Seconds without cues after Blink could not start, so that not every act of an agent pays for another try.
_REST = 60
_PICK = "lattices-pick"


@dataclass
class CallingDaemon(Derived):
    """In Blink: a job whose drawing stands for state in the daemon, and must not outlast that daemon."""

    call: Call
    services: Services

    def on_leaving(self, undo: Callable[[], object]) -> None:
        if undo not in self.call.peer.on_close:
            self.call.peer.on_close.append(undo)


@job
async def aim(services: Services, frame: Rect, agent: str, label: str, look: CursorAppearance) -> Model:
    from lattices.core.blink.cursor import Pointers

    services.get(Pointers).aim(frame, agent, label, look)
    return Model()


@job
async def pulse(services: Services, x: int, y: int) -> Model:
    from lattices.core.blink.cursor import Pointers

    services.get(Pointers).pulse(x, y)
    return Model()


@job
async def offer(daemon: CallingDaemon, prompt: Sketch | None, frames: list[Rect]) -> Model:
    from lattices.core.blink.backdrops import Picking

    picking = daemon.services.get(Picking)
    daemon.on_leaving(picking.end)
    picking.begin(prompt, frames) if prompt else picking.end()
    return Model()


def short_name(agent: str) -> str:
    """Without the session's id that a harness's name carries."""
    return agent.partition(":")[0] or agent


class Cues(Resident):
    woken_by = ("computer.aimed", "mouse.pulsed", "layer.switched", "windows.picking")

    def __init__(self, blink: Blink, desks: Desks, settings: Settings, events: Events) -> None:
        self._blink = blink
        self._desks = desks
        self._settings = settings
        self._events = events
        self._resting_until = 0.0
        self._turns = Locks[str | None]()

    @property
    def wanted(self) -> bool:
        switched_on = os.environ.get("LATTICES_CUES") != "0" and self._settings.get(CUES)
        return switched_on and time.monotonic() > self._resting_until and self._blink.installed()

    def start(self) -> None:
        shows: dict[str, Callable[[Screen, Any], Awaitable[object]]] = {
            "computer.aimed": self._aimed,
            "mouse.pulsed": lambda screen, at: screen.run(pulse, at.x, at.y),
            "layer.switched": self._switched,
            "windows.picking": self._picking,
        }
        self._events.listen(lambda name, data: self.give(data.desktop, lambda on: shows[name](on, data)), *shows)

    def give(self, desktop: str | None, show: Callable[[Screen], Awaitable[object]]) -> None:
        if self.wanted:
            self._blink.in_background(self.on(desktop, show))

    async def on(
        self, desktop: str | None, show: Callable[[Screen], Awaitable[object]], call: Call | None = None
    ) -> None:
        """Cues for one desktop are shown in the order in which they were given."""
        async with self._turns[desktop]:
            try:
                await show(self._blink.at(await self._desks.named(call or Call.by_nobody(), desktop)))
            except LatticesError as error:
                if error.code == "missing_program":
                    self._resting_until = time.monotonic() + _REST
                raise

    async def _aimed(self, screen: Screen, aimed: Any) -> None:
        agent = short_name(aimed.agent or "Lattices")
        await screen.run(aim, aimed.frame, agent, (aimed.label or "")[:100], await appearance(self._settings))

    async def _switched(self, screen: Screen, layer: Any) -> None:
        if layer.id:
            sign = "" if layer.index is None else str(layer.index + 1)
            name = bounded(layer.label or layer.id)[:100]
            await screen.run(put_up, Sketch("lattices-layer", None, "toast", name, ttl_ms=_LAYER_MS, sign=sign))

    async def _picking(self, screen: Screen, pick: Any) -> None:
        scene = (await (await self._desks.window_system(screen.seat)).scene()).of_apps()
        prompt = None if pick.prompt is None else Sketch(_PICK, pick.agent, "toast", bounded(pick.prompt[:500]))
        if prompt or screen.running:
            await screen.run(offer, prompt, [each.frame for each in scene.windows if each.is_on_screen])
