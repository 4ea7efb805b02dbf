"""`via: "computer"`: focusing and placing a window the way a person would, with the pointer in plain sight."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Literal, Self

from lattices.core.api import Derived, job
from lattices.core.api.services import Services
from lattices.core.desktop import overlays
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import Seat
from lattices.core.desktop.scene import Window
from lattices.core.domains.computer.floor import Floors
from lattices.core.domains.computer.leases import Guard
from lattices.core.domains.computer.privacy import Privacy
from lattices.core.domains.computer.views import Views
from lattices.core.domains.desktop.desk import Desk
from lattices.core.host.supervisor import Action

_SECONDS = 0.25
_LOWEST_TITLE_BAR = 12
#: Across a title bar, clear of the buttons at its ends.
_GRIPS = (0.5, 0.4, 0.6, 0.3)


@job
async def handle(views: Views, seat: Seat, window: Window, content: Rect | None, goal: Rect | None) -> None:
    """Go to a window's title bar, and click it or drag it towards a frame.

    A title bar that the app draws has controls anywhere, so there the pointer only shows the way.
    """
    hands, frame = await views.hands.to(seat), window.outline
    bar = (content or await hands.surface(window)).y - frame.y
    grips = [(frame.x + round(frame.w * part), frame.y + max(bar, _LOWEST_TITLE_BAR) // 2 + 1) for part in _GRIPS]
    clear = [each for each in grips if not overlays.takes_clicks(seat.name, each)]
    free = [each for each in clear if bar >= _LOWEST_TITLE_BAR and await hands.reaches(window, each)]
    grip = (free or grips)[0]
    await hands.glide(hands.at or frame.middle, grip, _SECONDS)
    if goal and goal != frame:
        async with hands.holding([], "left" if free and window.state == "normal" else None):
            await hands.glide(grip, (grip[0] + goal.x - frame.x, grip[1] + goal.y - frame.y), _SECONDS)
    elif free:
        await hands.click("left", 1)


@dataclass
class Manner(Derived):
    services: Services
    visible: bool

    @classmethod
    async def provide(cls, services: Services, via: Literal["native", "computer"] = "native") -> Self:
        """How a change is made.

        via: computer moves the pointer, visibly.
        """
        return cls(services, via == "computer")

    def guard(self, desk: Desk) -> Guard:
        return Guard(desk, Privacy(desk, self.services), self.services.get(Floors).of(desk.seat.name), None)

    def check(self, desk: Desk) -> None:
        if self.visible:
            self.guard(desk).require_attention("move the pointer")

    @contextlib.asynccontextmanager
    async def handling(self, desk: Desk, window: Window, goal: Rect | None = None) -> AsyncIterator[None]:
        """Around a change to a window. The hand goes first, and the window manager is then asked for the rest."""
        if not self.visible:
            yield
            return

        async def by_hand() -> None:
            if not window.is_on_screen:
                await desk.system.focus(window.wid)
            scene = await desk.system.until(lambda now: (seen := now.window(window.wid)) and seen.is_on_screen, 2)
            if (shown := scene.window(window.wid)) and shown.is_on_screen:
                await self.services.get(Action).run(handle, desk.seat, shown, scene.contents.get(shown.wid), goal)

        async with self.guard(desk).acting(window, attention=True):
            desk.by_hand = by_hand
            try:
                yield
            finally:
                desk.by_hand = None
