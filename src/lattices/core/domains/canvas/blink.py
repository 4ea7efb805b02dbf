"""The daemon's hold on Blink. A Qt process draws on one display, so each desktop that needs Blink has its own."""

import contextlib
import importlib.util
import sys
import time
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, ParamSpec, Self, TypeVar

from lattices.core.api import Call, Derived, Events, Job, LatticesError, Model, job, verb
from lattices.core.api.registries import Hooks
from lattices.core.api.services import Resident, Services
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.overlays import process_name
from lattices.core.desktop.port import Seat, WindowSystem, unsupported
from lattices.core.desktop.scene import BLINK, Display, Pose, Scene, Window
from lattices.core.domains.desktop.desks import Desks
from lattices.core.host import packages, programs
from lattices.core.host.background import Background
from lattices.core.host.settings import Setting, Settings
from lattices.core.host.supervisor import Helper
from lattices.core.link import home, pidlock
from lattices.core.link.channel import Channel
from lattices.core.link.hello import BUILD

P = ParamSpec("P")
R = TypeVar("R")

_RESTARTS_A_MINUTE = 3

Look = Literal["system", "light", "dark"]
THEME = Setting[Look]("ui.theme", Look, "system", "Whether Blink's windows are light, dark, or follow the desktop.")

Greeter = Callable[[Services, "Screen"], Awaitable[None]]
_GREETERS = Hooks[Greeter]("greeter")


def on_start(greeter: Greeter) -> Greeter:
    """Declare what puts things back on a screen whose Blink has just started, or has been found by a new daemon."""
    return _GREETERS.add(greeter)


def _running() -> dict[str, int]:
    """The process of each desktop that has one, the person's first."""
    locks = sorted(Path(home.path("run")).glob("blink*.lock"), key=lambda each: len(each.name))
    return {each.stem.partition("-")[2]: pid for each in locks if (pid := pidlock.holder(str(each)))}


@job
async def follow(services: Services, displays: list[Display], current: int, look: Look) -> None:
    from lattices.core.blink.loop import spawn
    from lattices.core.blink.shell import Shell

    shell = services.get(Shell)
    shell.theme.choose(look)
    await shell.follow(displays, current)
    spawn(shell.daemon.rejoin())


class _Drawing(Helper):
    name = "blink"
    serves = "everything that is drawn on the screen"
    needs = ("PySide6",)
    extra = "ui"


class Blink(_Drawing):
    """All of them."""

    def __init__(self, events: Events, services: Services) -> None:
        super().__init__(events)
        self.services = services
        #: Called when a screen's process has ended without being asked to, unless it keeps doing so.
        self.on_crash: list[Callable[[Screen], object]] = []
        self._screens: dict[str, Screen] = {}
        self._background = Background()

    @classmethod
    def pid(cls) -> int | None:
        return next(iter(_running().values()), None)

    def at(self, seat: Seat) -> "Screen":
        if seat.name not in self._screens:
            self._screens[seat.name] = Screen(self._events, self, seat)
        self._screens[seat.name].seat = seat
        return self._screens[seat.name]

    async def screen(self, call: Call | None = None, desktop: str | None = None) -> "Screen":
        """The screen of the desktop that a call means; with no call, the person's."""
        self.require()
        return self.at(await self.services.get(Desks).seat(call or Call.by_nobody(), desktop))

    def in_background(self, work: Coroutine[Any, Any, object]) -> None:
        """Do something that nobody waits for, and that may fail, as it does where Blink is not installed."""
        self._background.attempt(work)

    async def connect(self) -> Channel:
        return await (await self.screen()).connect()

    async def stop(self) -> bool:
        await self.close()
        stopped = [await screen.stop() for screen in list(self._screens.values())]
        strays = _running().values()
        for pid in strays:
            await programs.end(pid)
        return any(stopped) or bool(strays)

    async def close(self) -> None:
        self._background.cancel()


class Screen(_Drawing, listed=False):
    """Blink on one desktop: `await screen.run(job, …)`. A verb asks for `Canvas`, and anything else asks `Blink`."""

    def __init__(self, events: Events, blink: Blink, seat: Seat) -> None:
        super().__init__(events)
        self.seat = seat
        self._blink = blink
        self._desks = blink.services.get(Desks)
        self._system: WindowSystem | None = None
        self._greeted: Channel | None = None
        self._crashed_at: list[float] = []
        events.listen(lambda *_: self._refresh(), "settings.changed")

    @property
    def running(self) -> bool:
        """Whether a job would find it started."""
        return bool(self._channel and self._channel.alive) or bool(self._process())

    async def connect(self) -> Channel:
        channel = await super().connect()
        if channel is not self._greeted:
            self._greeted = channel
            channel.ended.add_done_callback(lambda _: self._ended(channel))
            for greeter in _GREETERS.under():
                with contextlib.suppress(LatticesError):
                    await greeter(self._blink.services, self)
        return channel

    async def stop(self) -> bool:
        self._greeted = None
        return await super().stop()

    def _ended(self, channel: Channel) -> None:
        # One that ends in good order, as it does with its X server, takes its socket away.
        if channel is not self._greeted or not Path(home.path("run", f"{process_name(self.seat.name)}.sock")).exists():
            return
        now = time.monotonic()
        self._crashed_at = [*(each for each in self._crashed_at if now - each < 60), now]
        for watcher in self._blink.on_crash if len(self._crashed_at) <= _RESTARTS_A_MINUTE else ():
            watcher(self)

    def _process(self) -> int | None:
        return pidlock.holder(home.path("run", f"{process_name(self.seat.name)}.lock"))

    async def _dial(self, **caller: object) -> Channel:
        greeting = {"build": BUILD, "token": self.token(), **caller}
        env = await self._desks.environment(self.seat) | {"LATTICES_DESKTOP": self.seat.name}
        if not env.get("DISPLAY"):
            hint = f"Switch it on in the compositor's config, after: {packages.install_command('Xwayland')}"
            raise unsupported("show Blink's windows", "it runs no XWayland", hint)
        system = await self._desks.window_system(self.seat)
        if system is not self._system:
            self._system = system
            system.watchers.append(self._watch)
        env = {name: value for name, value in env.items() if value}
        try:
            channel = await Channel.open(process_name(self.seat.name), "lattices.core.helpers.blink", greeting, env)
        except LatticesError:
            await _require_libraries()
            raise
        await self._inform(channel, system)
        return channel

    def _watch(self, old: Scene, new: Scene) -> None:
        if (old.displays, old.active, len(old.windows)) != (new.displays, new.active, len(new.windows)):
            self._refresh()

    def _refresh(self) -> None:
        if self._system and self._channel and self._channel.alive:
            self._blink.in_background(self._inform(self._channel, self._system))

    async def _inform(self, channel: Channel, system: WindowSystem) -> None:
        scene, look = await system.scene(), self._blink.services.get(Settings).get(THEME)
        await channel.call(follow.name, follow.params(scene.displays, scene.front.display if scene.front else 0, look))


async def _require_libraries() -> None:
    """Qt's wheel leaves out the system's libraries, and the lack of one ends the process at its start."""
    spec = importlib.util.find_spec("PySide6")
    plugin = Path(spec.origin if spec and spec.origin else "").with_name("Qt") / "plugins/platforms/libqxcb.so"
    load = [sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", str(plugin)]
    if plugin.exists() and (await programs.run(load, {}, timeout=10)).code:
        raise packages.missing("Qt's X11 support")


@dataclass
class Canvas(Derived):
    """The screen that a call means."""

    screen: Screen

    @classmethod
    async def provide(cls, call: Call, blink: Blink, desktop: str | None = None) -> Self:
        """The screen that a call means.

        desktop: A hidden desktop's name.
        """
        return cls(await blink.screen(call, desktop))

    async def run(self, job: Job[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        return await self.screen.run(job, *args, **kwargs)


class Reconnection(Resident):
    """A new daemon finds the Blinks that its predecessor started."""

    resumes_from = ("run/blink*.lock",)

    def __init__(self, blink: Blink) -> None:
        self._blink = blink

    async def resume(self) -> None:
        for desktop in _running():
            self._blink.in_background(self._find(desktop))

    async def _find(self, desktop: str) -> None:
        screen = await self._blink.screen(None, desktop or None)
        if screen.running:
            await screen.connect()


@verb("canvas.seize", who="person", listing="internal")
async def seize(call: Call, desks: Desks, title: str, frame: Rect | None = None) -> Model:
    """Place and focus a window of Blink's that the desktop manages. It leaves no receipt.

    title: The window's title.
    frame: Where it belongs.
    """
    system = await desks.window_system(await desks.seat(call, None))

    def ours(scene: Scene) -> Window | None:
        return next((each for each in scene.windows if (each.app, each.title) == (BLINK, title)), None)

    if window := ours(await system.until(ours, 3)):
        if frame and frame != window.frame:
            await system.arrange({window.wid: Pose(frame)})
        await system.focus(window.wid)
    return Model()
