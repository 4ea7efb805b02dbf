"""Key events through XTEST, for any character under any layout.

A character that the layout lacks borrows a keycode that has no meaning. An app looks a keycode up when it gets round
to the event, so a borrowed one keeps its meaning until the app has caught up.
"""

import asyncio
import contextlib
import itertools
import struct
import time
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

import xcffib.xkb
from xcffib import xproto

from lattices.core.api import LatticesError
from lattices.core.desktop.hands import focus_lost
from lattices.core.desktop.keys import ESCAPE, RETURN, SHIFT, TAB
from lattices.core.desktop.port import unsupported
from lattices.core.desktop.scene import Window
from lattices.core.desktop.x11.connection import PATIENCE, XConnection
from lattices.core.desktop.x11.popups import same_client
from lattices.core.desktop.x11.properties import Property
from lattices.core.host.patience import Patience
from lattices.core.host.pulse import Pulse

#: The keycodes that are borrowed, on the root window, so that a successor can give them back.
_BORROWED = "_LATTICES_BORROWED_KEYS"
ATOMS = ("WM_PROTOCOLS", "_NET_WM_PING", _BORROWED)
_KEY_DOWN, _KEY_UP = 2, 3
_CORE_KEYBOARD, _CAPS_LOCK = 0x100, 2
_FIRST_CODE = 8  # which no keyboard has
# Qt sends its answer to a ping with the second of these.
_PING_REPLIES = xproto.EventMask.SubstructureNotify | xproto.EventMask.StructureNotify
_FUNCTION_KEYS = range(0xFFBE, 0xFFE1)
_AT_ONCE = 256
_GIVE_BACK_AFTER = 5
_LETTING_GO = 5


async def lineage(x: XConnection, wid: int) -> list[int]:
    """A window and those that hold it."""
    found = []
    while wid > 1 and wid != x.root:
        found.append(wid)
        (tree,) = await x.ask(x.core.QueryTree(wid))
        wid = tree.parent if tree else 0
    return found


async def is_popup(x: XConnection, wid: int, of: Window) -> bool:
    """Whether this is a menu or list that a window's app has put up."""
    (attributes,) = await x.ask(x.core.GetWindowAttributes(wid))
    return bool(attributes and attributes.override_redirect and same_client(x, wid, of.wid))


class Keyboard:
    def __init__(self, x: XConnection, fake: Callable[[int, int], None]) -> None:
        self._x = x
        self._fake = fake
        self._xkb = x.xcb(xcffib.xkb.key)
        #: For each keysym, its keycode and whether it takes Shift.
        self._keys: dict[int, tuple[int, bool]] = {}
        self._spare: list[int] = []
        self._borrowed: list[int] = []
        self._returning: asyncio.TimerHandle | None = None
        self._holding = 0
        self._pings = itertools.count(1)

    async def prepare(self) -> None:
        x = self._x
        _, left = await x.ask(
            self._xkb.UseExtension(1, 0), x.core.GetProperty(False, x.root, x.atom[_BORROWED], 0, 0, 64)
        )
        self._borrowed = [code for code in Property.of(left).data if code > _FIRST_CODE]
        self.give_back()

    async def press(self, window: Window, chords: Sequence[Sequence[int]], drawn: Pulse) -> None:
        async with self._plain_layout():
            done = 0
            while done < len(chords):
                await self._require_focus(window, done, len(chords))
                part = await self._playable(chords[done : done + _AT_ONCE])
                drawings = drawn.count
                self._strike(part)
                done += len(part)
                if done < len(chords) or self._borrowed:
                    await self._catch_up(window, drawn, drawings)

    async def escape(self) -> None:
        await self._read_layout()
        if ESCAPE in self._keys:
            self._strike([[ESCAPE]])
        await self._x.barrier()

    @contextlib.asynccontextmanager
    async def holding(self, keysyms: Sequence[int]) -> AsyncIterator[None]:
        if keysyms:
            await self._read_layout()
        codes = [self._keys[each][0] for each in keysyms if each in self._keys]
        self._holding += len(codes)
        try:
            for code in codes:
                self._fake(_KEY_DOWN, code)
            yield
        finally:
            self._holding -= len(codes)
            if codes and self._x.alive:
                for code in reversed(codes):
                    self._fake(_KEY_UP, code)
                self._x.flush()

    def give_back(self) -> None:
        borrowed, self._borrowed = self._borrowed, []
        if borrowed and self._x.alive:
            self._assign(dict.fromkeys(borrowed, (0, 0)))
            self._x.flush()

    @contextlib.asynccontextmanager
    async def _plain_layout(self) -> AsyncIterator[None]:
        """With Caps Lock off and the first of the layouts in force, and afterwards as they were."""
        x = self._x
        if self._returning:
            self._returning.cancel()
        state = await self._state_with_modifiers_up()
        # The server takes up the XTEST keyboard's own layout at its first event, which has to come before we read it.
        self._fake(_KEY_DOWN, _FIRST_CODE)
        self._fake(_KEY_UP, _FIRST_CODE)
        locks = state.lockedMods & _CAPS_LOCK, state.lockedGroup
        try:
            if any(locks):
                self._lock(0, 0)
            await self._read_layout()
            yield
            await x.barrier()
        finally:
            if any(locks) and x.alive:
                self._lock(*locks)
                x.flush()
            if self._borrowed:
                self._returning = asyncio.get_running_loop().call_later(_GIVE_BACK_AFTER, self.give_back)

    async def _state_with_modifiers_up(self) -> Any:
        """Typing that a hotkey set off would otherwise be a run of shortcuts."""
        deadline = time.monotonic() + _LETTING_GO
        while True:
            (state,) = await self._x.ask(self._xkb.GetState(_CORE_KEYBOARD))
            if self._holding or not state.baseMods:
                return state
            if time.monotonic() > deadline:
                raise LatticesError("keys_held", "Ctrl, Alt, Shift or Super is held down.", "Let go and try again.")
            await asyncio.sleep(0.02)

    def _lock(self, caps: int, group: int) -> None:
        self._xkb.LatchLockState(_CORE_KEYBOARD, _CAPS_LOCK, caps, True, group, 0, False, 0)

    async def _read_layout(self) -> None:
        last = self._x.xcb.setup.max_keycode
        (layout,) = await self._x.ask(self._x.core.GetKeyboardMapping(_FIRST_CODE, last - _FIRST_CODE + 1))
        width, keysyms = layout.keysyms_per_keycode, list(layout.keysyms)
        rows = {_FIRST_CODE + index // width: keysyms[index : index + width] for index in range(0, len(keysyms), width)}
        self._keys = {
            row[level]: (code, bool(level)) for level in (1, 0) for code, row in reversed(rows.items()) if row[level]
        }
        self._spare = [code for code, row in rows.items() if code in self._borrowed or not any(row)]
        self._spare = [code for code in self._spare if code != _FIRST_CODE]

    async def _playable(self, chords: Sequence[Sequence[int]]) -> Sequence[Sequence[int]]:
        """As many of the first chords as can be sent together, with keycodes borrowed for them."""
        foreign: dict[int, None] = {}
        count = 0
        for chord in chords:
            more = {each: None for each in chord if each not in self._keys or self._keys[each][0] in self._spare}
            if len(foreign | more) > 2 * len(self._spare):
                break
            foreign |= more
            count += 1
            if len(chord) > 1 or chord[0] in (RETURN, TAB) or chord[0] in _FUNCTION_KEYS:
                break  # it may move the focus, or be a command that the app puts off
        if not count:
            raise unsupported("type that character", "its keyboard has no spare key", "Paste it from the clipboard.")
        if any(each not in self._keys for each in foreign):
            wanted = list(foreign)
            pairs = [(wanted[index], wanted[min(index + 1, len(wanted) - 1)]) for index in range(0, len(wanted), 2)]
            assigned = dict(zip(self._spare, pairs, strict=False))
            self._borrowed = sorted({*self._borrowed, *assigned})
            self._assign(assigned)
            await self._read_layout()
        return chords[:count]

    def _assign(self, meanings: dict[int, tuple[int, int]]) -> None:
        """Neighbours go in one request, since every app and the window manager reload the layout for each."""
        x, borrowed = self._x, bytes(self._borrowed)
        x.core.ChangeProperty(0, x.root, x.atom[_BORROWED], xproto.Atom.CARDINAL, 8, len(borrowed), borrowed)
        for _, run in itertools.groupby(enumerate(sorted(meanings)), lambda each: each[1] - each[0]):
            codes = [code for _, code in run]
            self._x.core.ChangeKeyboardMapping(len(codes), codes[0], 2, [s for code in codes for s in meanings[code]])

    def _strike(self, chords: Sequence[Sequence[int]]) -> None:
        """Shift stays down through a run of capitals, since an app takes its time over every event."""
        for shifted, run in itertools.groupby(chords, lambda each: self._keys[each[-1]][1] and SHIFT not in each):
            shift = [self._keys[SHIFT][0]] if shifted else []
            self._down_and_up(shift, [[self._keys[each][0] for each in chord] for chord in run])

    def _down_and_up(self, held: list[int], meanwhile: Sequence[list[int]] = ()) -> None:
        for code in held:
            self._fake(_KEY_DOWN, code)
        for codes in meanwhile:
            self._down_and_up(codes)
        for code in reversed(held):
            self._fake(_KEY_UP, code)

    async def _require_focus(self, window: Window, done: int, total: int) -> None:
        x = self._x
        (now,) = await x.ask(x.core.GetInputFocus())
        if now.focus == window.wid or window.wid in await lineage(x, now.focus) or await is_popup(x, now.focus, window):
            return
        raise focus_lost(window, done, total)

    async def _catch_up(self, window: Window, drawn: Pulse, drawings: int) -> None:
        """Wait until the app has handled the keys so far: until it answers a ping, or else has finished drawing."""
        if not await self.ping(window):
            await drawn.after(drawings, time.monotonic() + (0.5 if self._borrowed else 0.02))
            await drawn.still(0.05 if self._borrowed else 0, time.monotonic() + 0.5)

    async def ping(self, window: Window) -> bool:
        """Wait for the app's answer. False if it is one that gives none."""
        x, answered, stamp = self._x, Pulse(), next(self._pings)
        (protocols,) = await x.ask(x.core.GetProperty(False, window.wid, x.atom["WM_PROTOCOLS"], 0, 0, 32))
        if x.atom["_NET_WM_PING"] not in Property.of(protocols).numbers():
            return False

        def hear(event: Any) -> None:
            closed = isinstance(event, xproto.DestroyNotifyEvent) and event.window == window.wid
            if closed or (isinstance(event, xproto.ClientMessageEvent) and list(event.data.data32[:3]) == ping):
                answered.beat()

        ping = [x.atom["_NET_WM_PING"], stamp, window.wid]
        x.listeners.append(hear)
        try:
            x.core.ChangeWindowAttributes(x.root, xproto.CW.EventMask, [_PING_REPLIES])
            x.core.ChangeWindowAttributes(window.wid, xproto.CW.EventMask, [xproto.EventMask.StructureNotify])
            message = struct.pack("=BBH7I", 33, 32, 0, window.wid, x.atom["WM_PROTOCOLS"], *ping, 0, 0)
            x.core.SendEvent(False, window.wid, 0, message)
            (exists,) = await x.ask(x.core.GetGeometry(window.wid))
            if exists and not await Patience(PATIENCE, window.pid).after(answered, 0):
                problem = f"{window.app} did not take its keys within {PATIENCE} seconds."
                raise LatticesError("timeout", problem, "It is frozen or very busy. Look before you type again.")
        finally:
            x.listeners.remove(hear)
            if x.alive:
                for each in (x.root, window.wid):
                    x.core.ChangeWindowAttributes(each, xproto.CW.EventMask, [0])
                x.flush()
        return True
