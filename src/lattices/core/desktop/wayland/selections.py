"""The clipboard and the primary selection, through data control, which needs neither a window nor the focus."""

import asyncio
import contextlib
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

from lattices.core.desktop.hands import (
    LONGEST_CLIPBOARD,
    SECRET_HINT,
    clipboard_secret,
    clipboard_silent,
    clipboard_too_long,
)
from lattices.core.desktop.port import PATIENCE
from lattices.core.desktop.wayland.client import Connection, Proxy
from lattices.core.desktop.wayland.protocols import SEAT
from lattices.core.desktop.wayland.wire import Interface
from lattices.core.host.background import Background

# The standard protocol is wlroots' under a new name.
_MANAGERS = [
    Interface(name, "create_data_source:n get_data_device:no")
    for name in ("ext_data_control_manager_v1", "zwlr_data_control_manager_v1")
]
_DEVICE = Interface(
    "data_control_device", "selection:o destroy primary_selection:o", "data_offer:n selection:o finished primary:o"
)
_SOURCE = Interface("data_control_source", "offer:s destroy", "send:sh cancelled")
_OFFER = Interface("data_control_offer", "receive:sh destroy", "offer:s")

TEXTS = ("text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "TEXT")


class Store(ABC):
    #: False where `on_read` is never called for the primary selection.
    tells_of_primary_reads = True

    @abstractmethod
    async def types(self, primary: bool = False) -> list[str]: ...

    @abstractmethod
    async def read(self, mime_type: str, most: int, primary: bool = False) -> bytes: ...

    @abstractmethod
    async def offer(
        self, contents: Mapping[str, bytes], primary: bool = False, on_read: Callable[[], object] = lambda: None
    ) -> None: ...

    async def text(self) -> str:
        types = await self.types()
        if SECRET_HINT in types:
            raise clipboard_secret()
        kind = next((each for each in TEXTS if each in types), None)
        content = await self.read(kind, LONGEST_CLIPBOARD) if kind else b""
        if len(content) > LONGEST_CLIPBOARD:
            raise clipboard_too_long()
        return content.decode(errors="replace")

    async def set_text(self, text: str) -> None:
        await self.offer(dict.fromkeys(TEXTS, text.encode()))


class Selections(Store):
    """What we offer lasts until another app copies something, or the connection ends."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        offered = next((each for each in _MANAGERS if connection.offers(each.name)), _MANAGERS[0])
        self._manager = connection.bind(offered, 2, to="share its clipboard")
        self._device = self._manager.make("get_data_device", _DEVICE, connection.bind(SEAT))
        self._device.on = {
            "data_offer": self._announced,
            "selection": lambda offer: self._selected(offer, primary=False),
            "primary": lambda offer: self._selected(offer, primary=True),
        }
        self._offers: dict[int, tuple[Proxy, list[str]]] = {}
        self._current = {False: 0, True: 0}
        self._serving = Background()

    async def types(self, primary: bool = False) -> list[str]:
        """The MIME types on offer."""
        await self._connection.roundtrip()
        return self._offers[offer][1] if (offer := self._current[primary]) else []

    async def read(self, mime_type: str, most: int, primary: bool = False) -> bytes:
        """The content in one of its `types`, cut off once it is longer than `most`."""
        if not (offer := self._current[primary]):
            return b""
        ours, theirs = os.pipe()
        self._offers[offer][0].send("receive", mime_type, theirs)
        os.close(theirs)
        self._connection.flush()
        reader = asyncio.StreamReader()
        loop, pipe = asyncio.get_running_loop(), os.fdopen(ours, "rb", 0)
        transport, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), pipe)
        try:
            return await asyncio.wait_for(reader.readexactly(most + 1), PATIENCE)
        except asyncio.IncompleteReadError as whole:
            return whole.partial
        except TimeoutError:
            raise clipboard_silent() from None
        finally:
            transport.close()

    async def offer(
        self, contents: Mapping[str, bytes], primary: bool = False, on_read: Callable[[], object] = lambda: None
    ) -> None:
        """Hold the selection with a content for each MIME type, or with none clear it."""

        def send(mime_type: str, descriptor: int) -> None:
            task = self._serving.start(pour(contents.get(mime_type, b""), descriptor))
            task.add_done_callback(lambda _: on_read())

        source = self._manager.make("create_data_source", _SOURCE) if contents else None
        if source:
            source.on = {"send": send, "cancelled": source.destroy}
            for mime_type in contents:
                source.send("offer", mime_type)
        self._device.send("primary_selection" if primary else "selection", source)
        await self._connection.roundtrip()

    def _announced(self, number: int) -> None:
        offer, types = self._connection.adopt(_OFFER, number), list[str]()
        offer.on["offer"] = types.append
        self._offers[number] = offer, types

    def _selected(self, number: int, primary: bool) -> None:
        old, self._current[primary] = self._current[primary], number
        if old and old not in self._current.values():
            self._offers.pop(old)[0].destroy()
            self._connection.flush()


async def pour(content: bytes, descriptor: int) -> None:
    """Write to a reader that may be slow, or never read at all."""
    loop, room, rest = asyncio.get_running_loop(), asyncio.Event(), memoryview(content)
    os.set_blocking(descriptor, False)
    try:
        with contextlib.suppress(OSError):
            while rest := rest[_write_some(descriptor, rest) :]:
                room.clear()
                loop.add_writer(descriptor, room.set)
                await asyncio.wait_for(room.wait(), PATIENCE)
    finally:
        loop.remove_writer(descriptor)
        os.close(descriptor)


def _write_some(descriptor: int, content: memoryview) -> int:
    try:
        return os.write(descriptor, content)
    except BlockingIOError:
        return 0
