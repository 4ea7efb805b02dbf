"""Starting a program and recognising the window that it opens."""

import asyncio
import contextlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from lattices.core.api import LatticesError
from lattices.core.desktop.hidden.logout import note_launch
from lattices.core.desktop.scene import Scene, Window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.host import programs
from lattices.core.host.patience import Patience

#: A single-instance app's launcher ends at once. The instance that is running gets this long to open a window.
_AFTER_HANDOVER = 2
#: Chromium, Electron and Qt show a tree only with these, or with the screen reader setting, which is the person's.
_ACCESSIBLE = {"ACCESSIBILITY_ENABLED": "1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1"}
#: The title of a window whose document is still being loaded, and of the messages that say why it cannot be.
_LOADING = re.compile(r"LibreOffice [0-9.]+")
_GLANCE = 0.1


@dataclass
class Claims:
    """Keeps programs that are started side by side from taking each other's windows."""

    #: By the pid of each program: its window, once it has one.
    wids: dict[int, int | None] = field(default_factory=dict)

    def claim(self, pid: int, new: list[Window], resembles: Callable[[Window], bool]) -> Window | None:
        if self.wids[pid] is None:
            free = [each for each in new if each.wid not in self.wids.values()]
            own = {_session_of(each.pid): each for each in reversed(free)}
            spoken_for = [own.get(other) for other, wid in self.wids.items() if wid is None]
            found = own.get(pid) or next((each for each in free if each not in spoken_for and resembles(each)), None)
            self.wids[pid] = found.wid if found else None
        return next((each for each in new if each.wid == self.wids[pid]), None)


async def open_window(
    desk: Desk,
    argv: list[str],
    resembles: Callable[[Window], bool],
    timeout: float,
    folder: Path | None = None,
    claims: Claims | None = None,
) -> Window | None:
    """The first new window that belongs to the program or resembles its windows. None when none came."""
    env = _ACCESSIBLE | await desk.environment()
    if desk.seat.name and desk.call.agent:  # it may type there unasked, and a shell would pass for the person
        env["LATTICES_AGENT"] = desk.call.agent
    if not programs.which(argv[0], env):
        raise LatticesError("missing_program", f"{argv[0]} is not installed.", "Install it and call again.")
    before = await desk.system.scene()
    known = set(before.keys.values())
    process = await programs.launch(argv, env, folder)
    if desk.seat.name:
        note_launch(Path(env["XDG_RUNTIME_DIR"]), process.pid)
    claims = claims or Claims()
    claims.wids[process.pid] = None

    def opened(scene: Scene) -> Window | None:
        new = [each for each in scene.windows if scene.keys[each.wid] not in known]
        if all(each.wid != claims.wids[process.pid] for each in new):  # what it had was a splash screen
            claims.wids[process.pid] = None
        return claims.claim(process.pid, new, resembles)

    waiting = asyncio.create_task(desk.system.until(opened, timeout))
    ending = asyncio.create_task(process.wait())
    try:
        await asyncio.wait([waiting, ending], return_when=asyncio.FIRST_COMPLETED)
        if process.returncode and not waiting.done():
            message = f"{Path(argv[0]).name} ended with status {process.returncode} before it opened a window."
            raise LatticesError("launch_failed", message, "Run it in a terminal to see why.")
        await asyncio.wait([waiting], timeout=_AFTER_HANDOVER if any(map(resembles, before.windows)) else None)
    finally:
        waiting.cancel()
        ending.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await waiting
    desk.scene = await desk.system.scene()
    if (window := opened(desk.scene)) and _LOADING.fullmatch(window.title):
        await _loaded(desk, window, timeout)
    return opened(desk.scene)


async def _loaded(desk: Desk, window: Window, timeout: float) -> None:
    """Wait for the document's title, for as long as the app is at work."""

    def is_titled(scene: Scene) -> bool:
        return not ((now := scene.window(window.wid)) and _LOADING.fullmatch(now.title))

    patience = Patience(1, window.pid, most_extra=timeout)
    while not is_titled(desk.scene) and patience.allow_for(_GLANCE):
        desk.scene = await desk.system.until(is_titled, _GLANCE)


def _session_of(pid: int | None) -> int | None:
    """A launched program leads a session of its own, which all that it starts inherits."""
    try:
        return os.getsid(pid) if pid else None
    except (OSError, OverflowError):
        return None
