"""What this machine can do, found without starting anything."""

import contextlib
import socket

from lattices import __version__
from lattices.core.api import Call, LatticesError, Model, Service
from lattices.core.api.wording import counted, printable
from lattices.core.browser.finding import executable
from lattices.core.desktop.hidden.registry import NEEDS, HiddenDesktops
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.browser.access import EXECUTABLE
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.hosts.forwarding import HostError
from lattices.core.host import programs
from lattices.core.host.login import Login
from lattices.core.host.settings import Settings
from lattices.core.host.supervisor import HELPERS

_PROGRAMS = {"hidden-desktops": NEEDS, "sessions": ("tmux",), "recording": ("ffmpeg",), "ocr": ("tesseract",)}


class HostStatus(Model):
    """A machine, or the `error` that kept it from answering. `desktop` is null where there is no screen.

    `capabilities` are what its desktop can do to windows, and then what it has the programs and helpers for.
    `added` means that it is followed, and that a fan-out goes to it by default.
    """

    name: str
    via: str
    reachable: bool
    capabilities: list[str]
    added: bool = False
    hostname: str | None = None
    version: str | None = None
    round_trip_ms: float | None = None
    desktop: str | None = None
    hidden_desktops: int | None = None
    agents: int | None = None
    error: HostError | None = None

    def fell_short(self) -> bool:
        return not self.reachable

    def __str__(self) -> str:
        if self.error:
            return f"{self.name} ({self.via}): " + str(self.error).replace("\n", "\n  ")
        facts = [f"Lattices {self.version}", self.desktop or "no screen"]
        facts += [counted(n, what) for what, n in self._counts().items() if n]
        facts += [f"{self.round_trip_ms:g} ms away"] if self.round_trip_ms else []
        lines = f"{self.name} ({self.via}): {', '.join(facts)}", f"  {' '.join(self.capabilities)}"
        return "\n".join(printable(each) for each in lines)

    def _counts(self) -> dict[str, int | None]:
        return {"hidden desktop": self.hidden_desktops, "agent": self.agents}


class Abilities(Service):
    def __init__(
        self, desks: Desks, hidden: HiddenDesktops, login: Login, settings: Settings, board: Switchboard
    ) -> None:
        self._desks = desks
        self._hidden = hidden
        self._login = login
        self._settings = settings
        self._board = board

    async def here(self, call: Call) -> HostStatus:
        status = HostStatus("local", "socket", True, [], hostname=socket.gethostname(), version=__version__)
        status.hidden_desktops, status.agents = len(self._hidden.all()), len(self._board.plane.sessions)
        with contextlib.suppress(LatticesError):
            system = await self._desks.window_system(await self._desks.named(call, None))
            status.desktop, status.capabilities = system.description, sorted(system.capabilities)
        env = await self._login.environment()
        status.capabilities += [
            name for name, all_of in _PROGRAMS.items() if all(programs.which(each, env) for each in all_of)
        ]
        with contextlib.suppress(LatticesError):
            executable(self._settings.get(EXECUTABLE), env, headed=False)
            status.capabilities.append("browser")
        status.capabilities += [name for name, helper in HELPERS.items() if helper.installed()]
        return status
