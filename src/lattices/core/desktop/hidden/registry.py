"""The daemon's side of hidden desktops: starting keepers, and finding them again from their records."""

import asyncio
import contextlib
import os
import shutil
import socket
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import ClassVar, Literal

import msgspec

from lattices.core.api import Event, Events, LatticesError, Model, suggest
from lattices.core.api.services import Resident
from lattices.core.desktop.hidden.keeper import ASLEEP_SOCKET
from lattices.core.desktop.hidden.logout import log_out
from lattices.core.desktop.port import Seat
from lattices.core.host import packages, programs
from lattices.core.host.background import Background, may_fail_unseen
from lattices.core.host.login import Login
from lattices.core.host.settings import Setting, Settings
from lattices.core.link import home, pidlock

NEEDS = ("Xvfb", "openbox", "dbus-daemon")
MOST_DESKTOPS = 64
_LAST_WORDS = 2
_TO_WAKE = 30
_TO_CLOSE = 15
IDLE_MINUTES = Setting[float](
    "desktop.idleMinutes", float, 30, "How long an agent's hidden desktop stays open, unused, after the agent has gone."
)


class HiddenDesktop(Model):
    """A hidden desktop. `env` holds the variables that put a program on it; `agent` is its owner, if one is.
    `reserved` marks the one that a started agent was given."""

    columns = "name size agent"

    name: str
    size: str
    env: dict[str, str]
    opened_at: float
    agent: str | None = None
    reserved: bool = False


class DesktopChanged(Event):
    """A hidden desktop opened or closed, or the person took it over or handed it back."""

    event: ClassVar[str] = "desktop.changed"

    name: str
    change: Literal["opened", "closed", "takenOver", "handedBack"]


def _asleep_socket(desktop: HiddenDesktop) -> Path:
    return Path(desktop.env["XDG_RUNTIME_DIR"], ASLEEP_SOCKET)


async def _woken(desktop: HiddenDesktop) -> bool:
    """Wait for as long as a desktop is only reserved. False if it then closed, rather than opened."""
    loop = asyncio.get_running_loop()
    with socket.socket(socket.AF_UNIX) as waiting, contextlib.suppress(OSError):
        waiting.setblocking(False)
        await loop.sock_connect(waiting, str(_asleep_socket(desktop)))
        await loop.sock_recv(waiting, 1)
    return _asleep_socket(desktop).with_name("openbox.xml").exists()


class HiddenDesktops(Resident):
    resumes_from = ("run/desktops/*.json",)

    def __init__(self, login: Login, settings: Settings, events: Events) -> None:
        #: Called with the name of each desktop that has closed, however it did.
        self.on_close: list[Callable[[str], None]] = []
        self._events = events
        self._following = Background()
        self._login = login
        self._settings = settings
        self._folder = Path(home.folder("run", "desktops"))
        self._opening: dict[str, asyncio.Task[HiddenDesktop]] = {}
        self._spares: list[asyncio.subprocess.Process] = []
        self._known = {each.name: each for each in self._read_records()}
        for name in self._known:
            self._follow(name)

    def all(self) -> list[HiddenDesktop]:
        """The open desktops, oldest first. One that is only reserved is not yet among them."""
        return [each for each in self.with_reserved() if not _asleep_socket(each).exists()]

    def with_reserved(self) -> list[HiddenDesktop]:
        return [each for name in list(self._known) if (each := self.find(name))]

    def find(self, name: str) -> HiddenDesktop | None:
        if name in self._known and not self._keeper(name):
            self._sweep(self._known.pop(name))
            for closed in self.on_close:
                closed(name)
            self._events.emit(DesktopChanged(name, "closed"))
        return self._known.get(name)

    def get(self, name: str) -> HiddenDesktop:
        if found := self.find(name):
            return found
        names = [each.name for each in self.all()]
        hint = suggest(name, names, "desktop.open opens one, and desktop.list shows them.")
        raise LatticesError("desktop_not_found", f"There is no hidden desktop {name[:100]!r}.", hint, names)

    def use(self, desktop: HiddenDesktop) -> Seat:
        """Its seat. Use keeps an abandoned desktop open."""
        if desktop.agent:
            os.utime(self._record(desktop.name))
        return Seat(desktop.name, desktop.env)

    async def open(
        self, name: str | None, size: str, agent: str | None, agent_pid: int | None, *, reserved: bool = False
    ) -> HiddenDesktop:
        """A reserved one opens when a program first connects to it, or goes with its agent if none does."""
        if name and (found := self.find(name)):
            return found
        if name not in self._opening:
            taken = {*self._opening, *(each.name for each in self.with_reserved())}
            if len(taken) >= MOST_DESKTOPS:
                message = f"{MOST_DESKTOPS} hidden desktops are open, which is the limit."
                raise LatticesError("too_many_desktops", message, "Close one with desktop.close.")
            name = name or next(each for n in range(MOST_DESKTOPS) if (each := f"desk-{n + 1}") not in taken)
            order = {"size": size, "agent": agent, "agentPid": agent_pid or os.getpid(), "reserved": reserved}
            self._opening[name] = asyncio.create_task(self._open(name, order))
            may_fail_unseen(self._opening[name])  # its caller may have gone
        return await asyncio.shield(self._opening[name])

    @contextlib.asynccontextmanager
    async def one_coming(self) -> AsyncIterator[None]:
        """Let a keeper load while the caller does other work."""
        self._spares.append(spare := await self._new_keeper())
        try:
            yield
        finally:
            if spare in self._spares and spare.stdin:
                self._spares.remove(spare)
                spare.stdin.close()

    async def wake(self, name: str) -> None:
        """Open a desktop that is only reserved, and return once it has a window manager."""
        if (desktop := self.find(name)) and _asleep_socket(desktop).exists():
            with socket.socket(socket.AF_UNIX) as knock, contextlib.suppress(TimeoutError):
                knock.setblocking(False)
                knock.connect_ex(f"\0/tmp/.X11-unix/X{desktop.env['DISPLAY'][1:]}")
                await asyncio.wait_for(_woken(desktop), _TO_WAKE)

    async def shut(self, name: str) -> None:
        if keeper := self._keeper(name):
            await programs.end(keeper, _TO_CLOSE)
        self.find(name)

    async def _open(self, name: str, order: Mapping[str, object]) -> HiddenDesktop:
        try:
            await self._start_keeper(
                name, {**order, "name": name, "idleSeconds": 60 * self._settings.get(IDLE_MINUTES)}
            )
        finally:
            del self._opening[name]
        try:
            self._known[name] = msgspec.json.decode(self._record(name).read_bytes(), type=HiddenDesktop)
        except FileNotFoundError:  # its agent has gone already
            raise LatticesError("desktop_failed", "The desktop closed as it opened.", "Open it again.") from None
        self._follow(name, announce=True)
        return self._known[name]

    def _follow(self, name: str, *, announce: bool = False) -> None:
        desktop = self._known[name]
        asleep = _asleep_socket(desktop).exists()
        if announce and not asleep:
            self._events.emit(DesktopChanged(name, "opened"))

        async def until_closed() -> None:
            if asleep and await _woken(desktop):
                self._events.emit(DesktopChanged(name, "opened"))
            if keeper := self._keeper(name):
                await programs.ended(keeper, None)
            self.find(name)

        self._following.start(until_closed())

    async def _new_keeper(self) -> asyncio.subprocess.Process:
        env = await self._login.environment()
        ours = {"LATTICES_HOME": home.path()} | {key: os.environ[key] for key in ("PYTHONPATH",) if key in os.environ}
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "lattices.core.desktop.hidden.keeper"),
            env=env | ours,
            cwd="/",
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            start_new_session=True,
        )

    async def _start_keeper(self, name: str, order: dict[str, object]) -> None:
        env = await self._login.environment()
        if absent := [each for each in NEEDS if not programs.which(each, env)]:
            raise packages.missing(*absent)
        keeper = self._spares.pop(0) if self._spares else await self._new_keeper()
        assert keeper.stdin and keeper.stdout
        files = {"record": str(self._record(name)), "lock": str(self._folder / f"{name}.lock")}
        keeper.stdin.write(msgspec.json.encode(order | files))
        keeper.stdin.close()
        try:
            answer = (await keeper.stdout.readline()).decode()
        except asyncio.CancelledError:
            keeper.terminate()
            raise
        if answer != "\n":
            problem = answer.strip() or "its keeper ended"
            raise LatticesError("desktop_failed", f"The desktop did not open: {problem}", "Run `lattices doctor`.")

    def _read_records(self) -> list[HiddenDesktop]:
        found = [msgspec.json.decode(each.read_bytes(), type=HiddenDesktop) for each in self._folder.glob("*.json")]
        return sorted(found, key=lambda each: each.opened_at)

    def _record(self, name: str) -> Path:
        return self._folder / f"{name}.json"

    def _keeper(self, name: str) -> int | None:
        return pidlock.holder(str(self._folder / f"{name}.lock"))

    def _sweep(self, desktop: HiddenDesktop) -> None:
        """Remove what a keeper that was killed outright has left."""
        folder = Path(desktop.env["XDG_RUNTIME_DIR"])
        if self._record(desktop.name).exists():
            log_out(folder, None, patience=0)
            shutil.rmtree(folder, ignore_errors=True)
            self._record(desktop.name).unlink()
        # Apps that save something as they end make the folder again.
        asyncio.get_running_loop().call_later(_LAST_WORDS, shutil.rmtree, folder, True)
        (self._folder / f"{desktop.name}.lock").unlink(missing_ok=True)
