"""Where a deck's trackpad acts: at the pointer."""

from dataclasses import dataclass

from lattices.core.api import Derived, LatticesError, job
from lattices.core.desktop.hands import Point
from lattices.core.desktop.port import Seat
from lattices.core.domains.computer.views import Views
from lattices.core.domains.desktop.desk import Desk
from lattices.core.host.supervisor import Action


@job
async def last_seen(views: Views, seat: Seat) -> Point | None:
    """Wayland does not tell where the pointer is, so there it is where we left it."""
    return await (await views.cameras.of(seat)).pointer() or (await views.hands.to(seat)).at


@dataclass
class Trackpad(Derived):
    desk: Desk
    action: Action

    async def point(self, dx: int = 0, dy: int = 0) -> Point:
        """So far from the pointer, stopping at the displays' edge."""
        screens = [each.frame for each in self.desk.scene.displays]
        middle = screens[0].middle
        seen = await self.action.run(last_seen, self.desk.seat)
        x, y = seen or middle
        x, y = x + dx, y + dy
        on_each = [(min(max(x, it.x), it.right - 1), min(max(y, it.y), it.bottom - 1)) for it in screens]
        return min(on_each, key=lambda each: abs(each[0] - x) + abs(each[1] - y))

    async def target(self) -> dict[str, int]:
        """The parameters that aim a computer verb at the pointer."""
        x, y = await self.point()
        if window := self.desk.scene.at(x, y):
            return {"wid": window.wid, "x": x, "y": y}
        raise LatticesError("window_not_found", "No window is under the pointer.", "Move it onto one.")
