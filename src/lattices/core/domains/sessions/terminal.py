"""Showing a session in a terminal window."""

import contextlib

from lattices.core.api import LatticesError
from lattices.core.desktop.scene import Scene, Window
from lattices.core.domains.apps.emulators import emulator
from lattices.core.domains.apps.launching import Claims, open_window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.sessions.session import ProjectSession
from lattices.core.domains.windows.targets import Target

_TO_OPEN, _TO_ATTACH = 15, 2


def attach_command(session: ProjectSession) -> list[str]:
    return session.tmux.attaching(session.panes[0].socket, f"={session.name}")


async def show(desk: Desk, session: ProjectSession, terminal_setting: str, claims: Claims | None = None) -> Window:
    """Raise the session's terminal, or open the user's emulator on it."""
    if session.panes[0].clients:
        desk.scene = await desk.system.scene()
        with contextlib.suppress(LatticesError):
            window = await Target(session=session.name).window(desk)
            if desk.scene.active != window.wid:
                await desk.change(f"Focused {window}", {}, focus=window)
            return window

    def is_tagged(window: Window | None) -> bool:
        return bool(window and window.lattices_session == session.name)

    argv = emulator(terminal_setting, await desk.environment()) + attach_command(session)
    session.call.progress(f"Opening {argv[0]}")
    opened = await open_window(desk, argv, is_tagged, _TO_OPEN, session.project.folder, claims)
    if not opened:
        message = f"{session.name} is running, but {argv[0]} opened no window."
        raise LatticesError("timeout", message, "Choose another terminal: lattices settings set terminal NAME")

    def attached(scene: Scene) -> bool:
        return is_tagged(scene.window(opened.wid))

    desk.scene = await desk.system.until(attached, _TO_ATTACH)
    return desk.window(opened.wid)
