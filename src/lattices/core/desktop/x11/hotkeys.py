"""Hotkeys by passive grabs on the root window. The server drops them when the daemon ends, however it does."""

import asyncio
from collections.abc import Mapping
from typing import Any

from xcffib import xproto

from lattices.core.desktop.hotkeys import Chord, Grabs
from lattices.core.desktop.port import Seat
from lattices.core.desktop.x11.buttons import LOCKS, succeeded
from lattices.core.desktop.x11.connection import XConnection, XLink
from lattices.core.host.background import Background

_MASKS = {"shift": 1, "ctrl": 4, "alt": 8, "super": 64}
#: Two layouts, without Shift and with. A digit needs Shift on a French keyboard, and is still that key.
_COLUMNS = (0, 2, 1, 3)

#: A keycode and its modifiers.
Place = tuple[int, int]


async def connect(seat: Seat) -> "X11Grabs":
    return X11Grabs(await XConnection.open(seat))


class X11Grabs(XLink, Grabs):
    def __init__(self, x: XConnection) -> None:
        self._x = x
        self._wanted: Mapping[Chord, bool] = {}
        self._taken: dict[Place, Chord] = {}
        self._codes: dict[int, int] = {}
        self._down: dict[int, Chord] = {}
        #: When each key that may only be repeating came up.
        self._up_at: dict[int, int] = {}
        self._turn = asyncio.Lock()
        self._tasks = Background()
        x.listeners.append(self._hear)

    async def take(self, wanted: Mapping[Chord, bool]) -> dict[Chord, str]:
        self._wanted = wanted
        return await self._grab()

    async def _grab(self, *, remapped: bool = False) -> dict[Chord, str]:
        x = self._x
        async with self._turn:
            x.check()
            if remapped or not self._codes:
                self._codes = await self._keycodes()
            wanted, codes = self._wanted, self._codes
            places = {
                (codes[each.keysym], sum(_MASKS[name] for name in each.modifiers)): each
                for each in wanted
                if each.keysym in codes
            }
            for place in self._taken.keys() - places:
                self._let_go(place)
            asked = {place: self._ask_for(place) for place in places.keys() - self._taken}
            await x.barrier()
            refused = dict.fromkeys(wanted.keys() - places.values(), "The keyboard's layout has no such key.")
            for place, cookies in asked.items():
                if not all([*map(succeeded, cookies)]):
                    self._let_go(place)
                    refused[places.pop(place)] = "The window manager or another program has it."
            self._taken = places
            await x.barrier()
            return refused

    async def _keycodes(self) -> dict[int, int]:
        setup = self._x.xcb.setup
        first, count = setup.min_keycode, setup.max_keycode - setup.min_keycode + 1
        (layout,) = await self._x.ask(self._x.core.GetKeyboardMapping(first, count))
        width, keysyms = layout.keysyms_per_keycode, list(layout.keysyms)
        codes: dict[int, int] = {}
        for column in (each for each in _COLUMNS if each < width):
            for code, keysym in enumerate(keysyms[column::width], first):
                codes.setdefault(keysym, code)
        return codes

    def _ask_for(self, place: Place) -> list[Any]:
        x, modes = self._x, (xproto.GrabMode.Async, xproto.GrabMode.Async)
        return [x.core.GrabKeyChecked(False, x.root, place[1] | locks, place[0], *modes) for locks in LOCKS]

    def _let_go(self, place: Place) -> None:
        for locks in LOCKS:
            self._x.core.UngrabKey(place[0], self._x.root, place[1] | locks)

    def _hear(self, event: Any) -> None:
        if isinstance(event, xproto.KeyPressEvent):
            repeats = self._up_at.pop(event.detail, None) == event.time
            if not repeats and (chord := self._taken.get((event.detail, event.state & sum(_MASKS.values())))):
                self._lift(event.detail)
                self._down[event.detail] = chord
                self.hear(chord, True)
        elif isinstance(event, xproto.KeyReleaseEvent) and event.detail in self._down:
            self._up_at[event.detail] = event.time
            self._tasks.attempt(self._unless_repeating(event.detail, event.time))
        elif isinstance(event, xproto.MappingNotifyEvent) and event.request == xproto.Mapping.Keyboard:
            self._tasks.attempt(self._grab(remapped=True))

    async def _unless_repeating(self, code: int, time: int) -> None:
        """A key that repeats comes up and goes down again within one millisecond."""
        await self._x.barrier()
        if self._up_at.get(code) == time:
            del self._up_at[code]
            # The grab ends with the key that began it, so no other's release would be heard.
            for each in list(self._down) if code == next(iter(self._down), None) else [code]:
                self._lift(each)

    def _lift(self, code: int) -> None:
        if chord := self._down.pop(code, None):
            self.hear(chord, False)
