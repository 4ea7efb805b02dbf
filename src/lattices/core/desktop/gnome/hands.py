"""Input and the clipboard on GNOME."""

import contextlib
import time
from collections.abc import Sequence

from lattices.core.desktop.gnome.selections import REMOTE_DESKTOP, GnomeSelections
from lattices.core.desktop.gnome.shell import Shell
from lattices.core.desktop.gnome.windows import GnomeWindows
from lattices.core.desktop.hands import Direction, Point
from lattices.core.desktop.peer import Peer
from lattices.core.desktop.port import Seat
from lattices.core.desktop.scene import Window
from lattices.core.desktop.scripted_hands import ScriptedHands, Stroke
from lattices.core.desktop.wayland.client import Connection
from lattices.core.desktop.wayland.layout import Layout, Locks, keymap_of
from lattices.core.host.pulse import Pulse

# A Wayland message holds 4,096 bytes, and a character takes up to four.
_MOST_COMMITTED = 900
_DRAWING, _SENDING = 0.25, 30


async def connect(seat: Seat) -> "GnomeHands":
    with contextlib.ExitStack() as undo:
        shell = undo.enter_context(contextlib.closing(await Shell.connect(seat)))
        system = GnomeWindows(shell)
        await system.begin()
        mutter = undo.enter_context(contextlib.closing(await Peer.connect(seat, REMOTE_DESKTOP)))
        wayland = undo.enter_context(contextlib.closing(await Connection.open(seat)))
        undo.pop_all()
        return GnomeHands(shell, system, mutter, wayland)


class GnomeHands(ScriptedHands):
    def __init__(self, shell: Shell, system: GnomeWindows, mutter: Peer, wayland: Connection) -> None:
        super().__init__(system, wayland, GnomeSelections(shell, mutter))
        self._shell, self._mutter = shell, mutter

    def close(self) -> None:
        super().close()
        self._mutter.close()

    async def move(self, point: Point) -> None:
        await self._shell.ask("hands.move", x=point[0], y=point[1])
        self.at = point

    async def scroll(self, direction: Direction, notches: int) -> None:
        await self._shell.ask("hands.scroll", direction=direction, notches=notches, patience=_SENDING)

    async def _plug_in(self) -> None:
        await self._shell.ask("hands.plugIn")

    async def _layout(self) -> Layout:
        locks = Locks(*await self._shell.ask("hands.locks"))
        return Layout(await keymap_of(self._wayland), locks)

    async def _send(self, strokes: Sequence[Stroke]) -> None:
        await self._shell.ask("hands.send", strokes=strokes, patience=_SENDING)

    async def _insert(self, text: str, window: Window, layout: Layout, drawn: Pulse) -> None:
        while text:
            drawings = drawn.count
            if not await self._shell.ask("hands.commit", text=text[:_MOST_COMMITTED]):
                return await super()._insert(text, window, layout, drawn)
            text = text[_MOST_COMMITTED:]
            # An app keeps only the last of the texts that reach it together.
            await drawn.after(drawings, time.monotonic() + _DRAWING)
        return None
