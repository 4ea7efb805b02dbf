"""In Action: what is known of each window that has been looked at, and the ways to look again."""

import asyncio
import contextlib
from collections import OrderedDict
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from lattices.core.api import FrozenModel, LatticesError, Service
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.hands import Hands
from lattices.core.desktop.links import Links
from lattices.core.desktop.port import Seat, open_hands
from lattices.core.desktop.scene import Window
from lattices.core.domains.capture.screenshots import Cameras, showing
from lattices.core.host.refs import Refs
from lattices.core.outline import Node, changes
from lattices.core.outline.changes import less_remade

if TYPE_CHECKING:
    from lattices.core.desktop.atspi.apps import Apps
    from lattices.core.desktop.atspi.element import Element
    from lattices.core.desktop.atspi.tree import Look, Tree
    from lattices.core.desktop.ocr.patches import Grey
    from lattices.core.desktop.ocr.reader import Line, Reader

#: A job's way to say that it has done nothing yet, and can go on only with the pointer or keyboard.
NEEDS_HANDS = "needs_hands"
_MOST_VIEWS = 100
_MANY_KEYS = 50


class Site(FrozenModel):
    """The window that a job works on, as the daemon sees it."""

    seat: Seat
    window: Window
    key: str
    content: Rect | None
    languages: str
    #: The caller may use the pointer and keyboard, and the window is in front.
    hands: bool = False
    #: The caller may take the pointer and keyboard, wherever the window is.
    attention: bool = True


class View:
    def __init__(self, views: "Views", site: Site) -> None:
        self._views = views
        self.site = site
        self._inset = 0, 0
        self.turn = asyncio.Lock()
        self.tree: Tree | None = None
        self.last: Look | None = None
        #: Whether the job in hand took that look.
        self.looked = False
        #: What OCR last read, in the window's own pixels.
        self.lines: dict[str, Line] = {}
        #: For each caller and way of looking, what they last saw.
        self.seen: dict[tuple[str, bool], list[Node]] = {}

    @property
    def window(self) -> Window:
        return self.site.window

    async def look(self, *, whole: bool = False, trusting: bool = False) -> "Look":
        assert self.tree
        self.last, self.looked = await self.tree.look(whole=whole, trusting=trusting), True
        return self.last

    async def look_once(self) -> "Look":
        """The look that this job has taken already, unless the app has stirred since."""
        assert self.tree
        current = self.looked and self.last and self.last.events == self.tree.mirror.pulse.count
        return self.last if current and self.last else await self.look(trusting=True)

    def changes(self, before: list[Node], after: list[Node], max_bytes: int) -> str:
        if self.tree and self.tree.mirror.toolkit.office:  # it makes its sidebar anew whenever the cursor moves
            before, after = less_remade(before, after)
        return changes(before, after, max_bytes)

    async def boxes(self, elements: list["Element"]) -> list[Rect | None]:
        assert self.tree
        return await self.tree.boxes(elements, self.window.frame, await self.surface())

    async def surface(self) -> Rect:
        return self.site.content or await (await self.input()).surface(self.window)

    async def input(self) -> Hands:
        """For what takes nothing from the person, such as watching the window draw."""
        return await self._views.hands.to(self.site.seat)

    async def input_if_any(self) -> Hands | None:
        """A desktop that takes no input from us can still be worked through accessibility."""
        try:
            return await self.input()
        except LatticesError:
            return None

    async def hands(self, to_do: str) -> Hands:
        if not self.site.hands:
            raise LatticesError(NEEDS_HANDS, to_do)
        hands = await self.input()
        await hands.take_up()
        return hands

    async def send_keys(self, hands: Hands, chords: list[list[int]]) -> None:
        """A native app announces each key several times over. It gets through many sooner if nobody listens."""
        if len(chords) < _MANY_KEYS or not self.tree or self.tree.mirror.toolkit.shows_pages:
            return await hands.press(self.window, chords)
        apps = await self._views.apps.to(self.site.seat)
        apps.stop_listening(self.tree.mirror)
        try:
            await hands.press(self.window, chords)
            await hands.catch_up(self.window)
        finally:
            apps.keep_listening(self.tree.mirror)

    async def grey(self) -> "Grey":
        """What the app has drawn, without the window manager's title bar."""
        from lattices.core.desktop.ocr.reader import grey_of

        frame, camera = showing(self.window).frame, await self._views.cameras.of(self.site.seat)
        own = (await self.surface() & frame).moved(-frame.x, -frame.y)
        async with camera.lock:
            pixels = await camera.grab_window(self.window.wid, frame)
            self._inset = own.x, own.y
            return grey_of(pixels[own.y : own.bottom, own.x : own.right])

    async def read(self, unlike: "Grey | None" = None) -> list[Node]:
        """What OCR reads, or only what was drawn since an earlier picture. A line keeps its ref while it stays."""
        grey = await self.grey()
        reader = await self._views.reader(self.site.languages)
        refs = {line: ref for ref, line in self.lines.items()}
        lines = (each.moved(*self._inset) for each in await asyncio.to_thread(reader.read, grey, unlike))
        read = {refs.get(line) or self._views.refs.mint(): line for line in lines}
        self.lines = read if unlike is None else dict([*self.lines.items(), *read.items()][-1000:])
        return [Node(ref, "text", line.text, states=(self.place(line.box),)) for ref, line in read.items()]

    def on_desktop(self, box: Rect) -> Rect:
        return box.moved(self.window.frame.x, self.window.frame.y)

    def place(self, box: Rect) -> str:
        box = self.on_desktop(box)
        return f"box={box.x},{box.y},{box.w},{box.h}"


async def _open_apps(seat: Seat) -> "Apps":
    from lattices.core.desktop.atspi.apps import connect

    return await connect(seat)


class Views(Service):
    def __init__(self, cameras: Cameras) -> None:
        self.cameras = cameras
        self.refs = Refs("refs")
        self.hands = Links(open_hands)
        self.apps = Links(_open_apps)
        self._views: OrderedDict[tuple[tuple[str, ...], str], View] = OrderedDict()
        self._reader: tuple[str, Reader] | None = None
        self._loading = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def open(self, site: Site) -> AsyncIterator[View]:
        """A window's view, for one job at a time."""
        key = site.seat.address, site.key
        first = key not in self._views
        view = self._views.setdefault(key, View(self, site))
        self._views.move_to_end(key)
        if len(self._views) > _MOST_VIEWS:
            self._views.popitem(last=False)
        async with view.turn:
            view.site, view.looked = site, False
            apps = await self.apps.to(site.seat)
            if new := not (view.tree and view.tree.mirror.bus.alive and view.tree.top.states):
                view.tree = await apps.tree_of(site.window, self.refs.mint, patiently=first)
            if view.tree:
                apps.keep_listening(view.tree.mirror)
            async with view.tree.mirror.turn if view.tree else contextlib.nullcontext():
                if new and view.tree and site.window.is_on_screen:
                    await view.tree.await_content()
                yield view

    def owner(self, seat: Seat, ref: str) -> str | None:
        """The key of the window that last showed a ref."""
        for (address, key), view in reversed(self._views.items()):
            if address == seat.address and (ref in view.lines or (view.last and ref in view.last.behind)):
                return key
        return None

    def windows(self, seat: Seat) -> list[Window]:
        """Those that have been looked at, open or not."""
        return [view.window for (address, _), view in self._views.items() if address == seat.address]

    async def reader(self, languages: str) -> "Reader":
        from lattices.core.desktop.ocr.reader import Reader

        async with self._loading:
            if not self._reader or self._reader[0] != languages:
                self._reader = languages, await asyncio.to_thread(Reader, languages)
            return self._reader[1]

    async def close(self) -> None:
        self.hands.close()
        self.apps.close()


def no_tree(window: Window) -> LatticesError:
    hint = (
        "Use mode ocr. Chromium and Electron apps have a tree only when started with ACCESSIBILITY_ENABLED=1, "
        "and Qt apps with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1, as apps.open does."
    )
    return LatticesError("no_accessibility", f"{window} shows no accessibility tree: it has none, or it is off.", hint)
