"""Input on KDE Plasma through KWin's fake input, and the clipboard through data control."""

import asyncio
import contextlib
import functools
import socket
from collections.abc import Sequence

from lattices.core.desktop import backends, peer
from lattices.core.desktop.hands import Direction, Point
from lattices.core.desktop.kde import setup, windows
from lattices.core.desktop.port import Seat
from lattices.core.desktop.scripted_hands import ScriptedHands, Stroke
from lattices.core.desktop.wayland import wire
from lattices.core.desktop.wayland.client import Connection, Proxy
from lattices.core.desktop.wayland.layout import Layout, Locks, keymap_of
from lattices.core.desktop.wayland.protocols import BUTTONS
from lattices.core.desktop.wayland.selections import Selections
from lattices.core.desktop.wayland.wire import Interface

_FAKE_INPUT = Interface(
    "org_kde_kwin_fake_input",
    "authenticate:ss motion:ff button:uu axis:uf touch_down touch_motion touch_up touch_cancel touch_frame"
    " move:ff key:uu",
)
_KEY_STATE = Interface("org_kde_kwin_keystate", "fetch", "state:uu")
_CAPS_LOCK, _LOCKED = 0, 2
#: The axis, and how far one notch of a wheel turns it.
_WHEEL = {"up": (0, -15), "down": (0, 15), "left": (1, -15), "right": (1, 15)}


async def connect(seat: Seat) -> "KdeHands":
    async for _ in setup.tries("take input"):
        with contextlib.ExitStack() as undo:
            theirs = undo.enter_context(socket.socket(socket.AF_UNIX))
            path = backends.wayland_socket(seat.env)
            delegate = await setup.delegate("input_delegate", theirs.fileno(), path, fds=[theirs.fileno()])
            assert delegate.stdin and delegate.stdout
            undo.callback(delegate.stdin.close)
            if not await delegate.stdout.readline():
                raise backends.gone()
            wayland = undo.enter_context(contextlib.closing(await Connection.open(seat, theirs)))
            if wayland.offers(_FAKE_INPUT.name):
                system = undo.enter_context(contextlib.closing(await windows.connect(seat)))
                hands = KdeHands(system, wayland, delegate.stdin)
                undo.pop_all()
                return hands
    raise AssertionError


class KdeHands(ScriptedHands):
    def __init__(self, system: windows.KdeWindows, wayland: Connection, delegate: asyncio.StreamWriter) -> None:
        super().__init__(system, wayland, Selections(wayland))
        self._kwin, self._delegate = system.kwin, delegate
        self._down: set[int] = set()
        self._locks: dict[int, int] = {}
        self._key_state = wayland.bind(_KEY_STATE, to="tell whether Caps Lock is on")
        self._key_state.on["state"] = self._locks.__setitem__

    @functools.cached_property
    def _input(self) -> Proxy:
        device = self._wayland.bind(_FAKE_INPUT, 4)
        device.send("authenticate", "Lattices", "To operate apps for you and your agents")
        return device

    def close(self) -> None:
        super().close()
        self._delegate.close()

    async def move(self, point: Point) -> None:
        self._input.send("move", *point)
        self.at = point
        await self._wayland.roundtrip()

    async def scroll(self, direction: Direction, notches: int) -> None:
        for _ in range(notches):
            self._input.send("axis", *_WHEEL[direction])
        await self._wayland.roundtrip()

    async def _plug_in(self) -> None:
        self._input.send("motion", 0, 0)
        await self._wayland.roundtrip()

    async def _layout(self) -> Layout:
        self._key_state.send("fetch")
        keymap, group = await keymap_of(self._wayland), 0
        # With only one layout KWin does not offer this.
        with contextlib.suppress(peer.Refusal):
            (group,) = await self._kwin.call("/Layouts", "org.kde.KeyboardLayouts", "getLayout")
        return Layout(keymap, Locks(group, self._locks.get(_CAPS_LOCK) == _LOCKED))

    async def _send(self, strokes: Sequence[Stroke]) -> None:
        held = set(self._down)
        for code, down in strokes:
            (self._down.add if down else self._down.discard)(code)
            self._input.send(_request_for(code), code, down)
        if self._down != held:
            releases = (
                wire.encode(self._input.id, *_FAKE_INPUT.requests[_request_for(code)], (code, 0), [])
                for code in self._down
            )
            self._delegate.write(b"".join(releases).hex().encode() + b"\n")
        await self._wayland.roundtrip()


def _request_for(code: int) -> str:
    return "button" if code in BUTTONS.values() else "key"
