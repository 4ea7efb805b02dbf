"""Showing a hidden desktop live, through TigerVNC on a private socket, and letting the person take it over."""

import asyncio
import contextlib
from asyncio.subprocess import Process
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL, PIPE

from lattices.core.api import Call, Events, LatticesError, Model, Service, verb
from lattices.core.desktop.hidden.keeper import WATCH_SOCKET
from lattices.core.desktop.hidden.registry import DesktopChanged, HiddenDesktop, HiddenDesktops
from lattices.core.desktop.port import Seat
from lattices.core.domains.computer.floor import Floors
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.desktop.hidden import meant
from lattices.core.host import packages, programs

_PATIENCE = 10
# Debian renames both, and puts a script that daemonises under the server's own name.
_SERVERS, _VIEWERS = ("X0tigervnc", "x0vncserver"), ("xtigervncviewer", "vncviewer")
_ENDS_WITH_US = ("setpriv", "--pdeathsig", "TERM")
_VIEWER_OPTIONS = (
    *("-AcceptClipboard=0", "-SendClipboard=0", "-RemoteResize=0", "-Shared=1"),
    *("-AlertOnFatalError=0", "-ReconnectOnError=0", "-NoJPEG=1"),
)


class Watching(Model):
    """`socket` speaks VNC. `viewer` is the pid of the window that shows it, unless the person has no screen."""

    name: str
    socket: str | None
    taken_over: bool
    viewer: int | None = None

    def __str__(self) -> str:
        if not self.socket:
            return f"{self.name} is not being watched, and its agents may work."
        where = "Close its window to stop." if self.viewer else f"Point a VNC viewer at {self.socket}"
        if self.taken_over:
            return f"{self.name} is yours; agents wait for `lattices desktop hand-back {self.name}`.\n{where}"
        return f"Watching {self.name}. To use it yourself: lattices desktop take-over {self.name}\n{where}"


@dataclass
class _LiveView:
    shown: Watching
    processes: list[Process] = field(default_factory=list)
    ending: asyncio.Task[None] | None = None


def _program(names: tuple[str, ...], env: dict[str, str]) -> str:
    if found := next(filter(None, (programs.which(name, env) for name in names)), None):
        return found
    raise packages.missing(names[-1])


class LiveViews(Service):
    def __init__(self, desks: Desks, floors: Floors, events: Events) -> None:
        self._desks = desks
        self._floors = floors
        self._events = events
        self._views: dict[str, _LiveView] = {}
        self._changing = asyncio.Lock()

    def of(self, name: str) -> Watching:
        return self._views[name].shown if name in self._views else Watching(name, None, False)

    async def show(self, call: Call, desktop: HiddenDesktop, *, viewer: bool, control: bool) -> Watching:
        """The server decides whether input counts, so a change of hands starts a new one."""
        async with self._changing:
            name, shown = desktop.name, self.of(desktop.name)
            if shown.socket and shown.taken_over == control and (shown.viewer or not viewer):
                return shown
            env = await self._desks.environment(Seat(name, desktop.env))
            screen = await self._persons_screen(call) if viewer else None
            server_program, viewer_program = _program(_SERVERS, env), screen and _program(_VIEWERS, screen)
            await self._end(name)
            socket = Path(desktop.env["XDG_RUNTIME_DIR"], WATCH_SOCKET)
            watch = self._views[name] = _LiveView(Watching(name, str(socket), control))
            try:
                self._hand(name, to_person=control)
                await self._serve(watch, server_program, env)
                if screen and viewer_program:
                    argv = (*_ENDS_WITH_US, viewer_program, *_VIEWER_OPTIONS, str(socket))
                    watch.processes.append(await programs.launch(argv, screen))
                    watch.shown.viewer = watch.processes[-1].pid
            except BaseException:
                await self._end(name)
                self._hand(name, to_person=False)
                raise
            watch.ending = asyncio.create_task(self._until_closed(watch))
            return watch.shown

    async def stop(self, name: str) -> None:
        async with self._changing:
            await self._end(name)
            self._hand(name, to_person=False)

    def busy(self) -> bool:
        return bool(self._views)

    async def close(self) -> None:
        for name in list(self._views):
            await self.stop(name)

    async def _persons_screen(self, call: Call) -> dict[str, str] | None:
        try:
            return await self._desks.environment(await self._desks.named(call, None))
        except LatticesError as error:
            if error.code != "no_desktop":
                raise
            return None

    async def _serve(self, watch: _LiveView, program: str, env: dict[str, str]) -> None:
        shown = watch.shown
        title = f"{shown.name}: {'yours until you close this window' if shown.taken_over else 'view only'}"
        options = {"rfbport": -1, "rfbunixpath": shown.socket, "SecurityTypes": "None", "AlwaysShared": 1}
        options |= {"AcceptKeyEvents": int(shown.taken_over), "AcceptPointerEvents": int(shown.taken_over)}
        options |= {"AcceptSetDesktopSize": 0, "FrameRate": 30, "desktop": f"Lattices desktop {title}"}
        flags = [f"-{name}={value}" for name, value in options.items()]
        server = await asyncio.create_subprocess_exec(
            *_ENDS_WITH_US, program, *flags, env=env, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE, start_new_session=True
        )
        watch.processes.append(server)
        assert server.stderr
        said = b""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                async for line in server.stderr:
                    if b"Listening" in line:
                        return
                    said += line
        message = f"The VNC server did not start: {' '.join(said.decode(errors='replace')[-300:].split())}"
        raise LatticesError("watch_failed", message, "Run `lattices doctor`.")

    async def _until_closed(self, watch: _LiveView) -> None:
        """The person closes the viewer, or the server ends with its desktop."""
        waits = [asyncio.create_task(each.communicate()) for each in watch.processes]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        async with self._changing:
            if self._views.get(watch.shown.name) is watch:
                await self._end(watch.shown.name)
                self._hand(watch.shown.name, to_person=False)

    async def _end(self, name: str) -> None:
        if watch := self._views.pop(name, None):
            for process in reversed(watch.processes):
                if process.returncode is None:
                    await programs.end(process.pid, patience=1)
            Path(watch.shown.socket or "").unlink(missing_ok=True)

    def _hand(self, name: str, *, to_person: bool) -> None:
        floor = self._floors.of(name)
        if floor.taken_over != to_person:
            floor.hand(to_person=to_person)
            self._events.emit(DesktopChanged(name, "takenOver" if to_person else "handedBack"))


@verb("desktop.watch", changes=True, positional=("name",), listing="rare")
async def watch_desktop(
    call: Call,
    hidden: HiddenDesktops,
    views: LiveViews,
    name: str | None = None,
    viewer: bool = True,
    stop: bool = False,
) -> Watching:
    """Show the person a hidden desktop, live, in a window on their own.

    name: The desktop; by default the only one.
    viewer: False opens no window, only the VNC socket.
    stop: End the watching.

    $ lattices desktop watch work
    """
    desktop = meant(call, hidden, name)
    if (taken_over := views.of(desktop.name).taken_over) or stop:
        call.require_person(f"change how they watch {desktop.name}")
    if not stop:
        return await views.show(call, desktop, viewer=viewer, control=taken_over)
    await views.stop(desktop.name)
    return views.of(desktop.name)


@verb("desktop.takeOver", changes=True, who="person", positional=("name",))
async def take_over(
    call: Call, hidden: HiddenDesktops, views: LiveViews, name: str | None = None, viewer: bool = True
) -> Watching:
    """Use a hidden desktop yourself, to log in for example. Agents can neither act on it nor see it meanwhile.

    name: The desktop; by default the only one.
    viewer: False opens no window, only the VNC socket.

    $ lattices desktop take-over work
    """
    return await views.show(call, meant(call, hidden, name), viewer=viewer, control=True)


@verb("desktop.handBack", changes=True, who="person", positional=("name",))
async def hand_back(call: Call, hidden: HiddenDesktops, views: LiveViews, name: str | None = None) -> Watching:
    """Let agents go on with a desktop that you took over, and keep watching.

    name: The desktop; by default the only one.

    $ lattices desktop hand-back work
    """
    desktop = meant(call, hidden, name)
    shown = views.of(desktop.name)
    return await views.show(call, desktop, viewer=bool(shown.viewer), control=False) if shown.taken_over else shown
