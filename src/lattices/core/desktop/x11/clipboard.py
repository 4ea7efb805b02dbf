"""The CLIPBOARD selection, as text. What we put there lasts until another app copies something, or Action ends."""

import asyncio
import contextlib
import struct
from typing import Any

import xcffib
from xcffib import xproto

from lattices.core.desktop.hands import (
    LONGEST_CLIPBOARD,
    SECRET_HINT,
    clipboard_secret,
    clipboard_silent,
    clipboard_too_long,
)
from lattices.core.desktop.x11.connection import PATIENCE, XConnection
from lattices.core.desktop.x11.properties import Property
from lattices.core.host.background import Background

#: The best first. An owner chooses the encoding of TEXT, so we never ask for that.
_READABLE = ("UTF8_STRING", "text/plain;charset=utf-8", "STRING")
_TARGETS = ("TARGETS", "MULTIPLE", "TIMESTAMP", *_READABLE, "TEXT")
ATOMS = ("CLIPBOARD", "INCR", SECRET_HINT, *_TARGETS)
_MOST_PAIRS = 64
_REQUEST_BYTES = 200_000
_SELECTION_NOTIFY = 31


class Clipboard:
    def __init__(self, x: XConnection) -> None:
        self._x = x
        self._offered = ""
        self._owned_since = 0
        self._serving = Background()
        #: The target that we last asked for, and the property that it comes in.
        self._awaited = 0
        self._latest_time = 0
        self._turn = asyncio.Lock()
        self._news: asyncio.Queue[Any] = asyncio.Queue()
        self._window = x.xcb.generate_id()
        events = [xproto.EventMask.PropertyChange]
        x.core.CreateWindow(0, self._window, x.root, 0, 0, 1, 1, 0, 1, 0, xproto.CW.EventMask, events)
        x.listeners.append(self._hear)

    async def write(self, text: str) -> None:
        now = await self._now()
        self._offered, self._owned_since = text, now
        self._x.core.SetSelectionOwner(self._window, self._x.atom["CLIPBOARD"], now)
        await self._x.barrier()

    async def read(self) -> str:
        try:
            async with self._turn, asyncio.timeout(PATIENCE):
                now = await self._now()
                if self._x.atom[SECRET_HINT] in (await self._convert("TARGETS", now)).numbers():
                    raise clipboard_secret()
                for target in _READABLE:
                    if (found := await self._convert(target, now)).type:
                        return found.text()
                return ""
        except TimeoutError:
            raise clipboard_silent() from None

    async def _now(self) -> int:
        """The server's time, which it tells only in events, such as that of appending nothing to a property."""
        name, kind = self._x.atom["TIMESTAMP"], xproto.Atom.INTEGER
        self._x.check()
        self._x.core.ChangeProperty(xproto.PropMode.Append, self._window, name, kind, 32, 0, [])
        await self._x.barrier()
        return self._latest_time

    async def _convert(self, target: str, time: int) -> Property:
        atom = self._x.atom
        self._news, self._awaited = asyncio.Queue(), atom[target]
        self._x.core.ConvertSelection(self._window, atom["CLIPBOARD"], atom[target], atom[target], time)
        self._x.flush()
        while not isinstance(event := await self._news.get(), xproto.SelectionNotifyEvent):
            pass
        whole = await self._take(atom[target]) if event.property else Property()
        if whole.type != atom["INCR"]:
            return whole
        data = b""
        while await self._news.get() and (part := await self._take(atom[target])).data:
            data += part.data
            if len(data) > LONGEST_CLIPBOARD:
                raise clipboard_too_long()
        return Property(atom[target], data)

    async def _take(self, name: int) -> Property:
        (reply,) = await self._x.ask(self._x.core.GetProperty(True, self._window, name, 0, 0, LONGEST_CLIPBOARD // 4))
        if reply.bytes_after:
            raise clipboard_too_long()
        return Property.of(reply)

    def _hear(self, event: Any) -> None:
        match event:
            case xproto.SelectionRequestEvent() if event.target == self._x.atom["MULTIPLE"]:
                self._serving.attempt(self._serve_several(event))
            case xproto.SelectionRequestEvent():
                name = event.property or event.target  # an obsolete client names none
                self._answer(event, name if self._store(event.requestor, event.target, name) else 0)
            case xproto.SelectionNotifyEvent() if event.property in (0, self._awaited):
                self._news.put_nowait(event)
            case xproto.PropertyNotifyEvent() if event.window == self._window:
                self._latest_time = event.time
                if event.atom == self._awaited and event.state == xproto.Property.NewValue:
                    self._news.put_nowait(event)

    async def _serve_several(self, request: Any) -> None:
        """The request's property pairs targets with properties. A target that we lack is struck out of it."""
        x, window, name = self._x, request.requestor, request.property
        x.check()
        (reply,) = await x.ask(x.core.GetProperty(False, window, name, 0, 0, 2 * _MOST_PAIRS))
        pairs = list(Property.of(reply).numbers())
        is_whole = pairs and not len(pairs) % 2 and not reply.bytes_after
        with contextlib.suppress(xcffib.ConnectionException):  # the pump meets it again, and closes
            if is_whole:
                for at in range(0, len(pairs), 2):
                    if not (pairs[at + 1] and self._store(window, *pairs[at : at + 2])):
                        pairs[at] = 0
                self._store_numbers(window, name, reply.type, pairs)
            self._answer(request, name if is_whole else 0)
        x.pump()

    def _store(self, window: int, target: int, name: int) -> bool:
        """Put the clipboard in a property of the window that asks, if it can take that form."""
        atom = self._x.atom
        match next((each for each in _TARGETS if atom[each] == target), None):
            case "TARGETS":
                self._store_numbers(window, name, xproto.Atom.ATOM, [atom[each] for each in _TARGETS])
            case "TIMESTAMP":
                self._store_numbers(window, name, xproto.Atom.INTEGER, [self._owned_since])
            case "STRING":
                self._store_text(window, name, target, self._offered.encode("latin-1", "replace"))
            case "TEXT":
                self._store_text(window, name, atom["UTF8_STRING"], self._offered.encode())
            case "MULTIPLE" | None:
                return False
            case _:
                self._store_text(window, name, target, self._offered.encode())
        return True

    def _store_numbers(self, window: int, name: int, kind: int, numbers: list[int]) -> None:
        data = struct.pack(f"={len(numbers)}I", *numbers)
        self._x.core.ChangeProperty(xproto.PropMode.Replace, window, name, kind, 32, len(numbers), data)

    def _store_text(self, window: int, name: int, kind: int, data: bytes) -> None:
        for start in range(0, len(data) or 1, _REQUEST_BYTES):
            part = data[start : start + _REQUEST_BYTES]
            mode = xproto.PropMode.Append if start else xproto.PropMode.Replace
            self._x.core.ChangeProperty(mode, window, name, kind, 8, len(part), part)

    def _answer(self, request: Any, name: int) -> None:
        fields = (request.time, request.requestor, request.selection, request.target, name)
        self._x.core.SendEvent(False, request.requestor, 0, struct.pack("=BxH5I8x", _SELECTION_NOTIFY, 0, *fields))
        self._x.xcb.flush()
