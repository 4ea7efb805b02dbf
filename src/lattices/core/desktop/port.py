"""What a desktop must do for Lattices. Domains know these classes and no backend.

Units are logical pixels. Nothing here assumes a global pointer position. What a desktop cannot do
raises `unsupported` with the reason.
"""

import asyncio
import contextlib
import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, cast

from lattices.core.api import FrozenModel, LatticesError
from lattices.core.desktop import backends
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.masks import Departures
from lattices.core.desktop.scene import Pose, Scene, Space
from lattices.core.host import packages

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from lattices.core.desktop.buttons import Buttons
    from lattices.core.desktop.hands import Hands
    from lattices.core.desktop.hotkeys import Grabs

    #: Rows of blue, green, red and one unused byte.
    Pixels = NDArray[np.uint8]

#: Seconds after which a desktop that is silent counts as frozen.
PATIENCE = 3


class Seat(FrozenModel):
    """How to reach a desktop: the variables that put a program on it. `name` is empty for the person's own."""

    name: str
    env: dict[str, str]

    @property
    def address(self) -> tuple[str, ...]:
        names = ("WAYLAND_DISPLAY", "XDG_RUNTIME_DIR") if self.env.get("WAYLAND_DISPLAY") else ("DISPLAY", "XAUTHORITY")
        return tuple(self.env.get(name, "") for name in names)


class Link(ABC):
    """A connection to a desktop."""

    @property
    @abstractmethod
    def alive(self) -> bool: ...

    @abstractmethod
    def close(self) -> None: ...

    @contextlib.contextmanager
    def closing_on_error(self) -> Iterator[None]:
        """Around what sets it up."""
        try:
            yield
        except BaseException:
            self.close()
            raise


class WindowSystem(Link):
    """The daemon's side of a desktop: the window table and window commands."""

    def __init__(self) -> None:
        self.departures = Departures()
        #: Called with the old scene and the new one after every change.
        self.watchers: list[Callable[[Scene, Scene], None]] = [self.departures.hear]
        #: Held across a change and its read-back, so that a receipt shows one caller's doing.
        self.turn = asyncio.Lock()
        #: Variables of the session that the backend found for itself, as the seat's may be missing or stale.
        self.variables: dict[str, str] = {}

    @property
    @abstractmethod
    def description(self) -> str:
        """The backend and window manager, for people."""

    @property
    @abstractmethod
    def capabilities(self) -> frozenset[str]:
        """Which of `list`, `place`, `spaces`, `focus` and `pick` work here."""

    @abstractmethod
    async def scene(self) -> Scene:
        """The picture as of now. It is kept current from events, so this rarely waits."""

    @abstractmethod
    async def arrange(self, poses: Mapping[int, Pose]) -> None:
        """Ask for each window's pose, and return once the scene shows what came of it."""

    @abstractmethod
    async def focus(self, wid: int) -> None:
        """Show, raise and activate a window, switching to its space."""

    async def bring_forward(self, wids: Sequence[int]) -> None:
        """Raise windows in this order, front to back, and focus the first. A backend may know a quicker way."""
        for wid in reversed(wids):
            await self.focus(wid)

    async def show_space(self, space: Space) -> None:
        """Switch to a space. Where a backend knows no other way, that is by focusing a window of it."""
        scene = await self.scene()
        there = [each for each in scene.windows if each.space_ids == (space.id,) and each.state != "minimized"]
        if not there:
            raise unsupported("switch to an empty space", "it is reached only through a window", "Use its own keys.")
        await self.focus(there[0].wid)

    @abstractmethod
    async def pick(self, on_ready: Callable[[], None]) -> int | None:
        """The window that the person clicks next. None when they cancel or click something else."""

    async def until(self, wanted: Callable[[Scene], object], timeout: float) -> Scene:
        """The first scene that is as wanted, or the one at hand when the time is up."""
        changed = asyncio.Event()

        def watch(old: Scene, new: Scene) -> None:
            changed.set()

        self.watchers.append(watch)
        deadline = asyncio.get_running_loop().call_later(timeout, changed.set)
        try:
            while not wanted(scene := await self.scene()) and asyncio.get_running_loop().time() < deadline.when():
                await changed.wait()
                changed.clear()
            return scene
        finally:
            deadline.cancel()
            self.watchers.remove(watch)


class Camera(Link):
    """Action's side of a desktop: its pixels, one for each logical pixel whatever the display's scale.

    They stay valid only until the next grab, so hold `lock`.
    """

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        #: Set for a camera that takes many pictures of one window, and may keep what makes that quick.
        self.filming = False

    @abstractmethod
    async def grab(self, area: Rect) -> "Pixels": ...

    @abstractmethod
    async def grab_window(self, wid: int, frame: Rect) -> "Pixels":
        """A window's own content, also where it is covered or off the screen."""

    async def astray(self, wids: Sequence[int]) -> bool:
        """Whether one of these windows may be drawn away from its frame now, as in an overview or a switcher."""
        return False

    async def popups(self, wids: Sequence[int]) -> list[Rect]:
        """Where the apps of these windows have menus and tooltips open, on a desktop that tells."""
        return []

    async def grab_unless_astray(self, area: Rect, wids: Sequence[int]) -> "Pixels | None":
        """A picture in which blanking their frames hides these windows, or None."""
        if wids and await self.astray(wids):
            return None
        pixels = await self.grab(area)
        return None if wids and await self.astray(wids) else pixels

    async def pointer(self) -> tuple[int, int] | None:
        """Where the pointer is, on a desktop that tells."""
        return None


class LockWatch(Link):
    @abstractmethod
    async def locked(self, monitors: list[Rect]) -> bool:
        """Whether a screen locker is showing."""


def unsupported(what: str, reason: str, hint: str) -> LatticesError:
    return LatticesError("unsupported", f"This desktop cannot {what}: {reason}.", hint)


def window_closed(which: object = "The window") -> LatticesError:
    return LatticesError("window_not_found", f"{which} closed.", "windows.list shows the open ones.")


def frozen(who: str) -> LatticesError:
    message = f"{who} did not answer within {PATIENCE} seconds."
    return LatticesError("desktop_frozen", message, "Call again when the desktop responds.")


def _backend(seat: Seat, part: str) -> ModuleType:
    try:
        return backends.part_for(seat.env, part)
    except OSError as error:
        raise packages.missing("libxcb") from error


async def open_window_system(seat: Seat) -> WindowSystem:
    return cast(WindowSystem, await (await asyncio.to_thread(_backend, seat, "windows")).connect(seat))


async def open_lock_watch(seat: Seat) -> LockWatch:
    protocol = "wayland" if seat.env.get("WAYLAND_DISPLAY") else "x11"
    return cast(LockWatch, await importlib.import_module(f"{__package__}.{protocol}.lock").connect(seat))


async def open_camera(seat: Seat) -> Camera:
    return cast(Camera, await (await asyncio.to_thread(_backend, seat, "camera")).connect(seat))


async def open_buttons(seat: Seat) -> "Buttons":
    if reason := (await asyncio.to_thread(backends.backend_for, seat.env)).lacks.get("shortcuts"):
        raise unsupported("bind mouse buttons", reason, "Bind a `lattices` command in the desktop's own settings.")
    return cast("Buttons", await (await asyncio.to_thread(_backend, seat, "buttons")).connect(seat))


async def open_grabs(seat: Seat) -> "Grabs":
    if reason := (await asyncio.to_thread(backends.backend_for, seat.env)).lacks.get("hotkeys"):
        raise unsupported("give Lattices keys", reason, "`lattices hotkeys config` prints the lines for its config.")
    return cast("Grabs", await (await asyncio.to_thread(_backend, seat, "hotkeys")).connect(seat))


async def open_hands(seat: Seat) -> "Hands":
    return cast("Hands", await (await asyncio.to_thread(_backend, seat, "hands")).connect(seat))


async def prepare(seat: Seat) -> str:
    """Install whatever this desktop needs, and say what was done."""
    if not backends.backend_for(seat.env).installs:
        return ""
    return cast(str, await (await asyncio.to_thread(_backend, seat, "setup")).prepare(seat))


async def uninstall(env: Mapping[str, str]) -> list[Path]:
    """Remove what any backend has put in the user's folders, and return the paths."""
    names = [name for name, backend in backends.known().items() if backend.installs]
    return [path for name in names for path in await importlib.import_module(f"{__package__}.{name}.setup").remove(env)]
