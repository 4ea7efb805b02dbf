"""Starting a program and recognising the window that it opens."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from lattices.core.api import LatticesError
from lattices.core.desktop.scene import Scene, Window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.host import programs

#: A single-instance app's launcher ends at once. The instance that is running gets this long to open a window.
_AFTER_HANDOVER = 2


async def open_window(
    desk: Desk, argv: list[str], resembles: Callable[[Window], bool], timeout: float, folder: Path | None = None
) -> Window | None:
    """The first new window that belongs to the program or resembles its windows. None when none came."""
    env = await desk.environment()
    if not programs.which(argv[0], env):
        raise LatticesError("missing_program", f"{argv[0]} is not installed.", "Install it and call again.")
    before = await desk.system.scene()
    known = set(before.keys.values())
    process = await programs.launch(argv, env, folder)

    def opened(scene: Scene) -> Window | None:
        new = [each for each in scene.windows if scene.keys[each.wid] not in known]
        return next((each for each in new if _session_of(each.pid) == process.pid or resembles(each)), None)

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
    return opened(desk.scene)


def _session_of(pid: int | None) -> int | None:
    """A launched program leads a session of its own, which all that it starts inherits."""
    try:
        return os.getsid(pid) if pid else None
    except (OSError, OverflowError):
        return None
