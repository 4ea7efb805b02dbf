"""Input where the compositor takes key numbers under the person's own layout, and our script knows the windows.

What the layout has is typed as keys. A line with anything else is inserted whole.
"""

import asyncio
import contextlib
import itertools
import time
from abc import abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager

from lattices.core.desktop.hands import Button, Point, focus_lost
from lattices.core.desktop.keys import character_of, is_character
from lattices.core.desktop.port import unsupported
from lattices.core.desktop.scene import Window
from lattices.core.desktop.scripted import Scripted
from lattices.core.desktop.wayland.client import Connection
from lattices.core.desktop.wayland.informed import InformedHands
from lattices.core.desktop.wayland.layout import Layout
from lattices.core.desktop.wayland.pasting import paste
from lattices.core.desktop.wayland.protocols import BUTTONS, HAS_KEYBOARD, HAS_POINTER, SEAT
from lattices.core.desktop.wayland.selections import Store
from lattices.core.host.pulse import Pulse

#: Linux's number of a key or button, and whether it goes down.
Stroke = tuple[int, bool]

# A compositor drops an app whose socket fills up, so the app gets to catch up after this many keys.
_AT_ONCE = 64
_CATCHING_UP = 0.25


class ScriptedHands(InformedHands):
    system: Scripted

    def __init__(self, system: Scripted, wayland: Connection, selections: Store) -> None:
        super().__init__(system)
        self._wayland = wayland
        self._selections = selections
        self._plugged_in = False

    @abstractmethod
    async def _plug_in(self) -> None:
        """Add our mouse and keyboard to the seat."""

    @abstractmethod
    async def _layout(self) -> Layout: ...

    @abstractmethod
    async def _send(self, strokes: Sequence[Stroke]) -> None:
        """Return when the compositor has passed them on. They are all sent, even if the caller is cancelled."""

    @property
    def alive(self) -> bool:
        if not (self.system.alive and self._wayland.alive):
            self.close()
        return self._wayland.alive

    def close(self) -> None:
        self.system.close()
        self._wayland.close()

    async def take_up(self) -> None:
        if self._plugged_in:
            return
        self._plugged_in = True
        told: list[int] = []
        self._wayland.bind(SEAT).on["capabilities"] = told.append
        await self._wayland.roundtrip()
        await self._plug_in()
        # Where the seat had no mouse or no keyboard, apps need a moment to take up ours, and do not say when they have.
        if ~told[0] & (HAS_POINTER | HAS_KEYBOARD):
            await asyncio.sleep(_CATCHING_UP)

    async def reaches(self, window: Window, point: Point) -> bool:
        return await self.system.takes_input(window.wid, point)

    def drawing(self, window: Window) -> AbstractAsyncContextManager[Pulse]:
        return self.system.drawing(window.wid)

    async def click(self, button: Button, count: int) -> None:
        await self._send(_struck([BUTTONS[button]]) * count)

    @contextlib.asynccontextmanager
    async def holding(self, keysyms: Sequence[int], button: Button | None = None) -> AsyncIterator[None]:
        codes = _codes(await self._layout(), keysyms) if keysyms else []
        codes += [BUTTONS[button]] if button else []
        try:
            await self._send([(code, True) for code in codes])
            yield
        finally:
            if self.alive:
                await self._send([(code, False) for code in reversed(codes)])

    async def press(self, window: Window, chords: Sequence[Sequence[int]]) -> None:
        layout, done = await self._layout(), 0
        async with self.drawing(window) as drawn:
            for part, as_text in _parts(chords, layout):
                if not await self.system.takes_input(window.wid):
                    raise focus_lost(window, done, len(chords))
                drawings = drawn.count
                if as_text:
                    await self._insert("".join(character_of(each[0]) for each in part), window, layout, drawn)
                else:
                    await self._send([stroke for chord in part for stroke in _struck(_codes(layout, chord))])
                done += len(part)
                if done < len(chords) and (as_text or len(part) == _AT_ONCE):
                    await drawn.after(drawings, time.monotonic() + _CATCHING_UP)

    async def clipboard(self) -> str:
        return await self._selections.text()

    async def set_clipboard(self, text: str) -> None:
        await self._selections.set_text(text)

    async def _insert(self, text: str, window: Window, layout: Layout, drawn: Pulse) -> None:
        await paste(self._selections, text, window, lambda chord: self._send(_struck(_codes(layout, chord))), drawn)


def _parts(chords: Sequence[Sequence[int]], layout: Layout) -> list[tuple[Sequence[Sequence[int]], bool]]:
    """What can be sent without looking at the focus in between, and whether it has to go as text."""
    parts: list[tuple[Sequence[Sequence[int]], bool]] = []
    for plain, group in itertools.groupby(chords, is_character):
        run = list(group)
        if plain and not all(layout.types(chord[0]) for chord in run):
            parts.append((run, True))
            continue
        for chord in () if plain else run:
            _codes(layout, chord)
        step = _AT_ONCE if plain else 1
        parts += [(run[start : start + step], False) for start in range(0, len(run), step)]
    return parts


def _codes(layout: Layout, chord: Sequence[int]) -> list[int]:
    if codes := layout.codes(tuple(chord)):
        return codes
    raise unsupported("press that key", "none of its keyboard layouts has it", "Use a hidden desktop.")


def _struck(codes: Sequence[int]) -> list[Stroke]:
    return [(code, True) for code in codes] + [(code, False) for code in reversed(codes)]
