"""What agents may not see or touch: denied apps, windows that another domain bars, and a locked screen."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from lattices.core.api import Derived, LatticesError
from lattices.core.api.registries import Hooks
from lattices.core.api.services import Services
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.masks import Denial
from lattices.core.desktop.scene import BLINK, Window
from lattices.core.domains.desktop.denied import DENIED_APPS
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.person import PersonsSession
from lattices.core.host.settings import Settings

#: Where the person answers agents, and where they operate a desktop that they have taken over.
_OWN_UI = Denial((BLINK,), ("*Lattices Pad*", "*Lattices Deck*", "Lattices desktop *: yours *"))

Bar = Callable[[Services, Desk, Window], Awaitable[str | None]]
_BARS = Hooks[Bar]("bar")


def bar(check: Bar) -> Bar:
    """Declare a check that keeps agents from a window. It returns what the window is, such as "another agent's
    terminal", or None when the calling agent (`desk.call.agent`) may use it."""
    return _BARS.add(check)


def private_windows(settings: Settings) -> Denial:
    return Denial((*settings.get(DENIED_APPS), BLINK), _OWN_UI.titles)


@dataclass
class Privacy(Derived):
    """What this caller may see."""

    desk: Desk
    services: Services

    @property
    def private(self) -> Denial:
        """The windows that are kept from agents."""
        return private_windows(self.services.get(Settings))

    @property
    def denial(self) -> Denial:
        """The windows that are kept from this caller."""
        return self.private if self.desk.call.outsider else Denial()

    def denies(self, window: Window) -> bool:
        return self.denial.covers(window)

    async def see(self, window: Window | None = None) -> None:
        """Raise unless the caller may look at this desktop, and at this window of it."""
        await self.require_unlocked()
        if not (window and self.desk.call.outsider):
            return
        if _OWN_UI.covers(window):
            raise _barred(window, "where the person supervises agents")
        if self.denies(window):
            hint = f"Ask them to do this part. The setting {DENIED_APPS.name} is theirs to change."
            raise LatticesError("app_denied", f"The person keeps {window.app} from agents.", hint)
        for check in _BARS.under():
            if what := await check(self.services, self.desk, window):
                raise _barred(window, what)

    def masks(self, area: Rect) -> list[Rect]:
        """The parts of an area to blank in a picture of it, in desktop pixels."""
        return self.denial.masks(self.desk.scene, area) + self.desk.system.departures.masks(self.denial, area)

    async def require_unlocked(self) -> None:
        if await self.services.get(PersonsSession).locked(self.desk):
            hint = "Call again once it is unlocked, or work on a hidden desktop from desktop.open."
            raise LatticesError("screen_locked", "The person's screen is locked.", hint)


def _barred(window: Window, what: str) -> LatticesError:
    return LatticesError("window_denied", f"{window} is {what}.", "Agents may not use it. Ask the person.")
