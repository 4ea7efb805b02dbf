"""Input on a compositor that has wlroots' virtual pointer, the virtual keyboard and data control."""

import contextlib
import functools
import itertools
import operator
import os
import time
from collections.abc import AsyncIterator, Sequence

from lattices.core.api import LatticesError
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.hands import Button, Direction, Point
from lattices.core.desktop.keys import character_of, is_character
from lattices.core.desktop.port import PATIENCE, Seat, WindowSystem, open_window_system
from lattices.core.desktop.scene import Window
from lattices.core.desktop.wayland.client import Connection, Proxy
from lattices.core.desktop.wayland.damage import Damage
from lattices.core.desktop.wayland.informed import InformedHands
from lattices.core.desktop.wayland.keyboard import AT_ONCE, Chords, VirtualKeyboard, now, playable
from lattices.core.desktop.wayland.pacing import draws, rests
from lattices.core.desktop.wayland.pasting import paste
from lattices.core.desktop.wayland.protocols import BUTTONS, HAS_KEYBOARD, HAS_POINTER, SEAT
from lattices.core.desktop.wayland.selections import Selections
from lattices.core.desktop.wayland.wire import Interface
from lattices.core.host.pulse import Pulse

_POINTERS = Interface("zwlr_virtual_pointer_manager_v1", "create:on")
_POINTER = Interface(
    "zwlr_virtual_pointer_v1",
    "motion:uff motion_absolute:uuuuu button:uuu axis:uuf frame axis_source:u axis_stop:uu axis_discrete:uufi",
)
#: The axis, and the way along it.
_WHEEL = {"up": (0, -1), "down": (0, 1), "left": (1, -1), "right": (1, 1)}
_NOTCH, _FROM_A_WHEEL = 15, 0
_SUBPIXELS = 4
_STILL, _LONGEST_REDRAW = 0.05, 0.5


async def connect(seat: Seat) -> "VirtualHands":
    wayland = await Connection.open(seat)
    with wayland.closing_on_error():
        return VirtualHands(wayland, await open_window_system(seat))


class VirtualHands(InformedHands):
    def __init__(self, wayland: Connection, system: WindowSystem) -> None:
        super().__init__(system)
        self._wayland = wayland
        self._damage = Damage(wayland)
        self._selections = Selections(wayland)
        self._devices: tuple[Proxy, VirtualKeyboard] | None = None
        self._plugged_in = 0
        self._seat = wayland.bind(SEAT)
        self._seat.on["capabilities"] = lambda bits: setattr(self, "_plugged_in", bits)

    @property
    def alive(self) -> bool:
        return self._wayland.alive

    def close(self) -> None:
        self._wayland.close()
        self.system.close()

    def drawing(self, window: Window) -> contextlib.AbstractAsyncContextManager[Pulse]:
        return self._damage.watching(window.frame)

    async def take_up(self) -> None:
        await self._plug_in()

    async def move(self, point: Point) -> None:
        pointer, _ = await self._plug_in()
        # The pointer is placed as a fraction of all the outputs, so it is aimed a little inside its pixel.
        whole = await self._desktop()
        x, y = (max(0, each * _SUBPIXELS + 1) for each in (point[0] - whole.x, point[1] - whole.y))
        pointer.send("motion_absolute", now(), x, y, whole.w * _SUBPIXELS, whole.h * _SUBPIXELS)
        # Hyprland ends a frame only after relative motion, and without one XWayland presses at the old place.
        pointer.send("motion", now(), 0, 0)
        pointer.send("frame")
        self.at = point
        await self._wayland.roundtrip()

    async def click(self, button: Button, count: int) -> None:
        pointer, _ = await self._plug_in()
        for pressed in (1, 0) * count:
            _button(pointer, button, pressed)
        await self._wayland.roundtrip()

    async def scroll(self, direction: Direction, notches: int) -> None:
        (pointer, _), (axis, way) = await self._plug_in(), _WHEEL[direction]
        for _ in range(notches):
            pointer.send("axis_discrete", now(), axis, way * _NOTCH, way)
            pointer.send("axis_source", _FROM_A_WHEEL)
            pointer.send("frame")
        await self._wayland.roundtrip()

    @contextlib.asynccontextmanager
    async def holding(self, keysyms: Sequence[int], button: Button | None = None) -> AsyncIterator[None]:
        pointer, keyboard = await self._plug_in()
        keyboard.down(keysyms)
        _button(pointer, button, 1)
        try:
            yield
        finally:
            _button(pointer, button, 0)
            keyboard.up(keysyms)
            self._wayland.flush()

    async def press(self, window: Window, chords: Chords) -> None:
        await self._plug_in()
        if any(map(_is_astral, chords)) and _is_chromium(window):
            async with self.drawing(window) as drawn:
                await self._send_or_paste(window, chords, drawn)
        elif len(playable(chords)) == len(chords):
            await self._send(window, chords, 0, len(chords))
        else:
            async with self.drawing(window) as drawn:
                await self._send_paced(window, chords, drawn)

    async def clipboard(self) -> str:
        return await self._selections.text()

    async def set_clipboard(self, text: str) -> None:
        await self._selections.set_text(text)

    async def _send(self, window: Window, part: Chords, done: int, total: int) -> None:
        _, keyboard = await self._plug_in()
        await self.require_focus(window, done, total)
        if not keyboard.knows(part):
            keyboard.learn(part)
        for chord in part:
            keyboard.strike(chord)
        await self._wayland.roundtrip()

    async def _send_or_paste(self, window: Window, chords: Chords, drawn: Pulse) -> None:
        """Chromium keeps only 16 bits of a key's character, so a line with an emoji is pasted."""
        for _, group in itertools.groupby(chords, is_character):
            if any(map(_is_astral, run := list(group))):
                text = "".join(character_of(each[0]) for each in run)
                await paste(self._selections, text, window, lambda chord: self._send(window, [chord], 0, 1), drawn)
            else:
                await self._send_paced(window, run, drawn)

    async def _send_paced(self, window: Window, chords: Chords, drawn: Pulse) -> None:
        """Keep in step with the app, whose drawing is the only sign that it has taken its keys."""
        _, keyboard = await self._plug_in()
        done = unseen = 0
        while done < len(chords):
            part = playable(chords[done : done + AT_ONCE])
            if done and not keyboard.knows(part):
                # An XWayland app looks its keys up when it gets round to them, in the keymap of that moment.
                await rests(window.pid, drawn, _LONGEST_REDRAW if unseen > 1 else _STILL, PATIENCE)
            drawings = drawn.count
            await self._send(window, part, done, len(chords))
            done, unseen = done + len(part), unseen + len(part)
            if done == len(chords):
                if unseen > AT_ONCE:  # what is read back next should be the whole text
                    await draws(window.pid, drawn, drawings, _LONGEST_REDRAW)
            elif unseen <= 2 * AT_ONCE:
                if await drawn.after(drawings, time.monotonic() + (_LONGEST_REDRAW if len(part) > 1 else _STILL)):
                    unseen = 0
            elif await draws(window.pid, drawn, drawings, 3 * PATIENCE):
                unseen = 0
            else:
                message = (
                    f"{window.app} showed no sign of its last {unseen} keys, so {done} of {len(chords)} were sent."
                )
                raise LatticesError("timeout", message, "It may be frozen. Look before you type again.")

    async def _plug_in(self) -> tuple[Proxy, VirtualKeyboard]:
        """The devices, which are made when first used, and then stay."""
        if not self._devices:
            whole = await self._desktop()
            had_both = self._plugged_in & HAS_POINTER and self._plugged_in & HAS_KEYBOARD
            async with contextlib.nullcontext() if had_both else self._until_noticed(whole):
                pointer = self._wayland.bind(_POINTERS, to="take clicks").make("create", _POINTER, self._seat)
                self._devices = pointer, VirtualKeyboard(self._wayland, self._seat)
                await self._wayland.roundtrip()
        return self._devices

    @contextlib.asynccontextmanager
    async def _until_noticed(self, whole: Rect) -> AsyncIterator[None]:
        """Where there was no such device, apps must first ask for its events. The front one then draws its focus."""
        front = (await self.system.scene()).front
        async with self._damage.watching(front.frame if front else whole) as drawn:
            yield
            deadline = time.monotonic() + _LONGEST_REDRAW
            await drawn.after(0, deadline)
            await drawn.still(_STILL, deadline)

    async def _desktop(self) -> Rect:
        return functools.reduce(
            operator.or_, [each.frame for each in await self._damage.outputs.now()] or [Rect(0, 0, 1, 1)]
        )


def _is_astral(chord: Sequence[int]) -> bool:
    return is_character(chord) and character_of(chord[0]) > "\uffff"


def _is_chromium(window: Window) -> bool:
    """Or an Electron app, which ships the same files."""
    return os.path.exists(os.path.join(os.path.dirname(os.path.realpath(f"/proc/{window.pid}/exe")), "resources.pak"))


def _button(pointer: Proxy, button: Button | None, pressed: int) -> None:
    if button:
        pointer.send("button", now(), BUTTONS[button], pressed)
        pointer.send("frame")
