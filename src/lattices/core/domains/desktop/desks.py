"""Which desktop a call means."""

import asyncio
import time
from typing import ClassVar

from lattices.core.api import Call, Event, Events, LatticesError, Service
from lattices.core.desktop import discovery
from lattices.core.desktop.hidden.registry import HiddenDesktops
from lattices.core.desktop.links import Links
from lattices.core.desktop.masks import Denial
from lattices.core.desktop.port import Seat, WindowSystem, open_window_system
from lattices.core.desktop.scene import Scene
from lattices.core.domains.computer.floor import Floors
from lattices.core.domains.desktop.denied import DENIED_APPS
from lattices.core.host.login import Login, own_variables
from lattices.core.host.settings import Settings
from lattices.core.link.hello import SEAT_VARIABLES

_ASK_AGAIN_AFTER = 5


class WindowsChanged(Event):
    """Windows opened, closed, moved or were retitled, or the focus or space changed. `desktop` names a hidden one."""

    event: ClassVar[str] = "windows.changed"

    window_count: int
    added: list[int]
    removed: list[int]
    changed: list[int]
    active: int | None
    desktop: str | None = None


def chosen_desktop(call: Call, desktop: str | None) -> str | None:
    """The hidden desktop that a call names, or that its caller runs on."""
    return desktop or call.peer.env.get("LATTICES_DESKTOP")


def _outside_hidden(call: Call) -> dict[str, str]:
    """The caller's variables, unless they describe a hidden desktop and so say nothing of the person's."""
    return {} if chosen_desktop(call, None) else call.peer.env


def _seat_in(variables: dict[str, str]) -> Seat | None:
    if "DISPLAY" not in variables and "WAYLAND_DISPLAY" not in variables:
        return None
    return Seat("", {name: variables[name] for name in SEAT_VARIABLES if name in variables})


class Desks(Service):
    def __init__(
        self, hidden: HiddenDesktops, login: Login, events: Events, floors: Floors, settings: Settings
    ) -> None:
        self._settings = settings
        self._floors = floors
        self._hidden = hidden
        self._login = login
        self._events = events
        self._systems = Links(self._connect)
        self._own = _seat_in(own_variables())
        self._answered: Seat | None = None
        # A client's TMUX_TMPDIR counts when the login has none, as when only an interactive shell sets it.
        self._tmux_folder: dict[str, str] = {}
        self._refusing: Seat | None = None
        self._published: tuple[float, Seat | None] = (-_ASK_AGAIN_AFTER, None)

    async def seat(self, call: Call, desktop: str | None) -> Seat:
        """The desktop named, or else the person's, or else on a machine with no screen the first hidden one."""
        try:
            return await self.named(call, chosen_desktop(call, desktop))
        except LatticesError as error:
            if error.code != "no_desktop" or not (hidden := self._hidden.all()):
                raise
            return await self.named(call, hidden[0].name)

    async def named(self, call: Call, name: str | None) -> Seat:
        """A hidden desktop, or with no name the person's."""
        if not name:
            return await self._persons(call)
        desktop = self._hidden.get(name)
        self._floors.of(name).admit(call)
        return self._hidden.use(desktop)

    async def session(self, call: Call) -> Seat:
        """The person's desktop, even one that cannot be driven yet."""
        try:
            return await self._persons(call)
        except LatticesError as error:
            if error.code != "unsupported" or not self._refusing:
                raise
            return self._refusing

    def denied_to(self, call: Call) -> Denial:
        return Denial(tuple(self._settings.get(DENIED_APPS)) if call.outsider else ())

    async def window_system(self, seat: Seat) -> WindowSystem:
        return await self._systems.to(seat)

    async def environment(self, seat: Seat) -> dict[str, str]:
        """What a program launched on a desktop gets."""
        return {name: value for name, value in (await self._login.environment() | seat.env).items() if value}

    async def shell_environment(self, call: Call, name: str | None) -> dict[str, str]:
        """What tmux gets: a hidden desktop's environment, or the person's, with their display if they have one."""
        self._login.prefetch()
        try:
            seat = await self.named(call, name)
        except LatticesError:
            if name:
                raise
            seat = self._own or _seat_in(_outside_hidden(call)) or Seat("", {})
        if "LATTICES_DESKTOP" not in call.peer.env and (folder := call.peer.env.get("TMUX_TMPDIR")):
            self._tmux_folder = {"TMUX_TMPDIR": folder}
        return self._tmux_folder | await self.environment(seat)

    async def close(self) -> None:
        self._systems.close()

    async def _persons(self, call: Call) -> Seat:
        """The first that answers of the daemon's session, the caller's, systemd's, and one in the runtime folder."""
        failures: list[LatticesError] = []
        seat = (
            await self._if_running(self._own, failures)
            or await self._if_running(_seat_in(_outside_hidden(call)), failures)
            or await self._if_running(await self._of_service_manager(), failures)
            or await self._if_running(
                _seat_in(discovery.any_session(own_variables() | _outside_hidden(call))), failures
            )
        )
        if not seat:
            hint = "Open a hidden desktop with desktop.open (`lattices desktop open`), or set DISPLAY."
            raise failures[0] if failures else LatticesError("no_desktop", "No graphical session was found.", hint)
        self._own = self._answered = seat
        return seat

    async def _if_running(self, seat: Seat | None, failures: list[LatticesError]) -> Seat | None:
        if not seat:
            return None
        if seat is not self._answered:
            seat = Seat("", await asyncio.to_thread(discovery.completed, seat.env))
        try:
            found = (await self._systems.to(seat)).variables
        except LatticesError as error:
            if error.code != "no_desktop":
                self._refusing = seat
                raise
            failures.append(error)
            return None
        return seat if found.items() <= seat.env.items() else Seat("", seat.env | found)

    async def _of_service_manager(self) -> Seat | None:
        if time.monotonic() - self._published[0] > _ASK_AGAIN_AFTER:
            self._published = time.monotonic(), _seat_in(await self._login.of_service_manager())
        return self._published[1]

    async def _connect(self, seat: Seat) -> WindowSystem:
        def announce(old: Scene, new: Scene) -> None:
            before, after = ({each.wid: each for each in scene.windows} for scene in (old, new))
            if before != after or old.active != new.active or old.displays != new.displays:
                added, removed = sorted(after.keys() - before.keys()), sorted(before.keys() - after.keys())
                changed = [wid for wid, window in after.items() if before.get(wid, window) != window]
                self._events.emit(WindowsChanged(len(after), added, removed, changed, new.active, seat.name or None))

        await self._hidden.wake(seat.name)
        system = await open_window_system(seat)
        with system.closing_on_error():
            await system.scene()
        system.watchers.append(announce)
        return system
