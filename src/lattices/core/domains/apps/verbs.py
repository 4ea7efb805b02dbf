"""Listing and opening apps."""

import asyncio
import re
from pathlib import Path
from typing import Annotated

import msgspec

from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Window
from lattices.core.domains.apps import entries
from lattices.core.domains.apps.emulators import TERMINAL, emulator
from lattices.core.domains.apps.launching import open_window
from lattices.core.domains.computer.visibly import Manner
from lattices.core.domains.history.receipts import Receipt
from lattices.core.domains.windows.moving import Placer
from lattices.core.domains.windows.placement import Placement
from lattices.core.host import programs
from lattices.core.host.login import Login
from lattices.core.host.settings import Settings

_URL = re.compile(r"([a-z][a-z0-9+.-]*://|mailto:|about:)[^\0]*", re.IGNORECASE)
_FOCUS_LAG = 0.5


class App(Model):
    app: str
    name: str


class AppList(Model):
    when_none = "No apps are installed."

    apps: list[App]


class AppOpened(Model):
    """The app's new window. `alreadyRunning` means that it opened none, and this is one that it had."""

    wid: int
    app: str
    pid: int | None
    title: str
    frame: Rect
    already_running: bool
    receipt: Receipt

    def __str__(self) -> str:
        return f"{self.app} {'was already open' if self.already_running else 'opened'}: window {self.wid}, {self.frame}"


@verb("apps.list", listing="rare")
async def list_apps(login: Login) -> AppList:
    """See which apps are installed, and so what apps.open takes.

    $ lattices apps list
    """
    installed = await asyncio.to_thread(entries.installed, await login.environment())
    return AppList([App(each.id, each.name) for each in installed if not each.flag("nodisplay")])


@verb("apps.open", changes=True, positional=("app", "files"))
async def open_app(
    call: Call,
    placer: Placer,
    manner: Manner,
    login: Login,
    settings: Settings,
    app: Annotated[str, msgspec.Meta(min_length=1)],
    files: list[str] | None = None,
    placement: Placement | None = None,
    display: int | None = None,
    timeout_ms: Annotated[int, msgspec.Meta(ge=1, le=600_000)] = 30_000,
) -> AppOpened:
    """Open an installed app, perhaps with files, and get its new window.

    app: Its name or desktop entry id, such as Firefox. Not a command line.
    files: Paths or URLs for it to open.
    placement: Where to put the window, as for windows.place.
    display: From 0.
    timeout_ms: How long to wait for the window.

    $ lattices apps open firefox https://example.org --placement right
    """
    desk = placer.desk
    manner.check(desk)
    if placement is not None:
        await placer.frame(None, placement, display)
    entry = entries.named(app, await asyncio.to_thread(entries.installed, await login.environment()))
    argv = entry.command([each if _URL.fullmatch(each) else str(call.path(each)) for each in files or ()])
    if entry.flag("terminal"):
        argv = emulator(settings.get(TERMINAL), await desk.environment()) + argv

    # LibreOffice's dialogs go by the name of the program that its command is a link to.
    program = Path(programs.which(entry.words[0], await desk.environment()) or "/").resolve().name.casefold()

    def resembles(window: Window) -> bool:
        return bool(window.app) and window.app.casefold() in (*entry.handles, program)

    call.progress(f"Opening {entry.name}")
    folder = Path(entry.fields["path"]) if entry.fields.get("path") else None
    opened = await open_window(desk, argv, resembles, timeout_ms / 1000, folder)
    window = opened or next(filter(resembles, desk.scene.windows), None)
    receipt = await desk.receipts.note(call, f"Opened {entry.name}", verified=bool(window), desktop=desk.seat.name)
    if not window:
        message = f"{entry.name} was started, but opened no window within {timeout_ms / 1000:g} seconds."
        raise LatticesError("timeout", message, "It may yet: look at windows.list before you open it again.")
    if opened and desk.seat.name:
        # It is listed before it has the focus, and the next call may mean it by naming no window.
        desk.scene = await desk.system.until(lambda now: now.active == opened.wid, _FOCUS_LAG)
    if placement is not None:
        async with manner.handling(desk, window, await placer.frame(window, placement, display)):
            await placer.place(window, placement, display)
        window = desk.window(window.wid)
    elif manner.visible:
        async with manner.handling(desk, window):
            await placer.pose(f"Focused {window}", window, None, focus=True)
    return AppOpened(window.wid, window.app, window.pid, window.title, window.frame, not opened, receipt)
