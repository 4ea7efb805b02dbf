"""Which notes are pinned, and where. The daemon keeps this, so that Blink can end at any moment and lose nothing."""

import asyncio
import contextlib
from collections.abc import Iterable
from typing import Literal

from lattices.core.api import Events, LatticesError, Model, job
from lattices.core.api.services import Resident, Services
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.hidden.registry import DesktopChanged, HiddenDesktops
from lattices.core.domains.canvas.blink import Blink, Screen, on_start
from lattices.core.domains.notes.library import Library, NoteChanged
from lattices.core.domains.notes.texts import slug
from lattices.core.domains.notes.workspaces import WorkspaceChanged, Workspaces
from lattices.core.domains.ui.keeping import Reviver
from lattices.core.host.background import to_its_end
from lattices.core.host.configs import ConfigFile
from lattices.core.link import home
from lattices.core.link.channel import Channel

MOST_PINS = 100
Spot = Literal["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"]


class Pin(Model, kw_only=True):
    """With `x` and `y` it stands there. Otherwise it takes its turn in the stack at its spot."""

    id: str
    desktop: str = ""
    at: Spot = "top-right"
    display: int = 0
    x: int | None = None
    y: int | None = None
    w: int | None = None
    h: int | None = None
    #: The agent that pinned it.
    by: str | None = None


class Content(Model):
    title: str
    body: str
    workspace: str | None = None
    brand: str | None = None
    #: Why it cannot be read, or edited.
    problem: str | None = None


class PinsFile(Model):
    version: Literal[1]
    pins: list[Pin]


@job
async def show_pins(services: Services, pins: list[Pin], contents: dict[str, Content]) -> dict[str, Rect]:
    """Have these pins and no others, and give their frames. A content that is left out stays as it is."""
    from lattices.core.blink.pins.wall import Wall

    return services.get(Wall).show(pins, contents)


@job
async def bring_forward(services: Services, note: str, keyboard: bool, edit: bool) -> None:
    from lattices.core.blink.pins.wall import Wall

    services.get(Wall).bring_forward(note, keyboard=keyboard, edit=edit)


class Pinboard(Resident):
    resumes_from = ("pins.json",)

    def __init__(
        self,
        library: Library,
        workspaces: Workspaces,
        blink: Blink,
        reviver: Reviver,
        hidden: HiddenDesktops,
        events: Events,
    ) -> None:
        self._library, self._workspaces, self._blink, self._reviver = library, workspaces, blink, reviver
        self._hidden = hidden
        self._file = ConfigFile(home.path("pins.json"), PinsFile, b'{"version": 1, "pins": []}')
        self._pins: dict[tuple[str, str], Pin] = {}
        #: The pins whose content their Blink has.
        self._sent: set[tuple[str, str]] = set()
        self._due: set[str] = set()
        self._showing = asyncio.Lock()
        events.listen(lambda _, change: self._changed(change.id), NoteChanged.event)
        events.listen(lambda *_: self._changed(None), WorkspaceChanged.event)
        events.listen(lambda *_: self._drop_homeless(), DesktopChanged.event)
        reviver.reasons.append(lambda desktop: bool(self.on(desktop)))

    def start(self) -> None:
        self._pins = {(each.desktop, each.id): each for each in self._file.last_good().pins}
        self._drop_homeless()
        for desktop in {each.desktop for each in self._pins.values()}:
            self._reviver.revive(desktop)

    def on(self, desktop: str) -> list[Pin]:
        return [each for each in self._pins.values() if each.desktop == desktop]

    def get(self, desktop: str, note: str) -> Pin | None:
        return self._pins.get((desktop, note))

    async def put(self, pin: Pin) -> None:
        self._pins[pin.desktop, pin.id] = pin
        await self._save()

    async def remove(self, pins: Iterable[Pin]) -> None:
        for pin in pins:
            self._pins.pop((pin.desktop, pin.id), None)
            self._sent.discard((pin.desktop, pin.id))
        await self._save()

    async def show(self, screen: Screen, *, afresh: bool = False) -> dict[str, Rect]:
        """Bring a screen up to date, and give the frames of its pins."""
        return await to_its_end(self._show(screen, await screen.connect(), afresh))

    async def _show(self, screen: Screen, channel: Channel, afresh: bool) -> dict[str, Rect]:
        desktop = screen.seat.name
        async with self._showing:
            self._due.discard(desktop)
            if afresh:
                self._sent = {each for each in self._sent if each[0] != desktop}
            unsent = [each for each in self.on(desktop) if (desktop, each.id) not in self._sent]
            self._sent.update((desktop, each.id) for each in unsent)
            contents = {each.id: content for each in unsent if (content := await self.content(each))}
            # Not through `screen.run`, which would greet a restarted Blink, and so come back here.
            return await screen.run_over(channel, show_pins, self.on(desktop), contents)

    async def show_if_running(self, desktop: str) -> dict[str, Rect]:
        with contextlib.suppress(LatticesError):
            if (screen := await self._reviver.screen(desktop)).running:
                return await self.show(screen)
        self._due.discard(desktop)
        return {}

    def _drop_homeless(self) -> None:
        """A hidden desktop's pins close with it."""
        if gone := [each for each in self._pins.values() if each.desktop and not self._hidden.find(each.desktop)]:
            self._blink.in_background(self.remove(gone))

    def _changed(self, note: str | None) -> None:
        for key in [each for each in self._pins if note in (None, each[1])]:
            self._sent.discard(key)
            if key[0] not in self._due:
                self._due.add(key[0])
                self._blink.in_background(self.show_if_running(key[0]))

    async def content(self, pin: Pin) -> Content | None:
        try:
            text = (await self._library.on(pin.id, lambda folder: folder.read(pin.id))).text
        except OSError as error:
            return Content(pin.id, "", problem=f"The file cannot be read: {error.strerror}.")
        except LatticesError as error:
            if error.code != "note_not_found":
                return Content(pin.id, "", problem=error.message)
            await self.remove([pin])
            return None
        look = self._workspaces.look(workspace := slug(text.field("workspace") or ""))
        problem = f"Read-only: line {text.garbled} is not UTF-8." if text.garbled else None
        return Content(text.title(pin.id), text.body, look.title or workspace or None, look.brand, problem)

    async def _save(self) -> None:
        async with self._file.writing:
            await self._file.replace(PinsFile(1, list(self._pins.values())))


@on_start
async def put_back(services: Services, screen: Screen) -> None:
    board = services.get(Pinboard)
    if board.on(screen.seat.name):
        await board.show(screen, afresh=True)
