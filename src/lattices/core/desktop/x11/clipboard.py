"""The CLIPBOARD selection, as text. What we put there lasts until another app copies something, or Action ends."""

import asyncio
import struct
from typing import Any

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

_TEXTS = ("UTF8_STRING", "text/plain;charset=utf-8", "TEXT")
ATOMS = ("CLIPBOARD", "TARGETS", "INCR", SECRET_HINT, *_TEXTS)
_REQUEST_BYTES = 200_000
_SELECTION_NOTIFY = 31


class Clipboard:
    def __init__(self, x: XConnection) -> None:
        self._x = x
        self._offered = b""
        self._turn = asyncio.Lock()
        self._news: asyncio.Queue[Any] = asyncio.Queue()
        self._window = x.xcb.generate_id()
        events = [xproto.EventMask.PropertyChange]
        x.core.CreateWindow(0, self._window, x.root, 0, 0, 1, 1, 0, 1, 0, xproto.CW.EventMask, events)
        x.listeners.append(self._hear)

    async def write(self, text: str) -> None:
        self._offered = text.encode()
        self._x.core.SetSelectionOwner(self._window, self._x.atom["CLIPBOARD"], xproto.Time.CurrentTime)
        await self._x.barrier()

    async def read(self) -> str:
        try:
            async with self._turn, asyncio.timeout(PATIENCE):
                if self._x.atom[SECRET_HINT] in (await self._convert("TARGETS")).numbers():
                    raise clipboard_secret()
                return (await self._convert("UTF8_STRING")).text()
        except TimeoutError:
            raise clipboard_silent() from None

    async def _convert(self, target: str) -> Property:
        atom = self._x.atom
        self._news = asyncio.Queue()
        self._x.core.ConvertSelection(self._window, atom["CLIPBOARD"], atom[target], atom[target], 0)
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
        if isinstance(event, xproto.SelectionRequestEvent):
            self._serve(event)
        elif isinstance(event, xproto.SelectionNotifyEvent) or (
            isinstance(event, xproto.PropertyNotifyEvent) and event.state == xproto.Property.NewValue
        ):
            self._news.put_nowait(event)

    def _serve(self, request: Any) -> None:
        x, name = self._x, request.property or request.target
        texts = [x.atom[each] for each in _TEXTS]
        if request.target == x.atom["TARGETS"]:
            targets = [x.atom["TARGETS"], *texts]
            x.core.ChangeProperty(0, request.requestor, name, xproto.Atom.ATOM, 32, len(targets), targets)
        elif request.target in texts:
            kind = x.atom["UTF8_STRING"] if request.target == x.atom["TEXT"] else request.target
            for start in range(0, len(self._offered) or 1, _REQUEST_BYTES):
                part = self._offered[start : start + _REQUEST_BYTES]
                mode = xproto.PropMode.Append if start else xproto.PropMode.Replace
                x.core.ChangeProperty(mode, request.requestor, name, kind, 8, len(part), part)
        else:
            name = 0
        fields = (request.time, request.requestor, request.selection, request.target, name)
        x.core.SendEvent(False, request.requestor, 0, struct.pack("=BxH5I8x", _SELECTION_NOTIFY, 0, *fields))
        x.xcb.flush()
