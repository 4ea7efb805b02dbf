"""The connection to our extension. `extension/client.js` describes the protocol."""

import asyncio
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from lattices.core.api import LatticesError
from lattices.core.desktop.gnome import setup
from lattices.core.desktop.port import PATIENCE, Link, Seat, frozen
from lattices.core.desktop.scripted import Report
from lattices.core.host import xdg

_PROTOCOL = 1
_LONGEST_LINE = 1 << 28


class _Message(msgspec.Struct):
    id: int = 0
    result: Any = None
    error: str | None = None
    bytes: int | None = None
    report: Report | None = None
    key: tuple[str, bool] | None = None


_decode = msgspec.json.Decoder(_Message).decode


class Shell(Link):
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.version = ""
        self.on_report: Callable[[Report], None] = lambda report: None
        self.on_key: Callable[[str, bool], None] = lambda accelerator, down: None
        self.on_end: Callable[[], None] = lambda: None
        self._reader, self._writer = reader, writer
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._listening = asyncio.create_task(self._listen())

    @classmethod
    async def connect(cls, seat: Seat) -> "Shell":
        path = xdg.runtime_folder(seat.env) / "lattices" / f"gnome-{Path(seat.env['WAYLAND_DISPLAY']).name}"
        try:
            self = cls(*await asyncio.open_unix_connection(path, limit=_LONGEST_LINE))
        except OSError:
            raise await setup.why_absent(seat) from None
        with self.closing_on_error():
            greeting = await self.ask("shell.hello")
            if greeting["protocol"] != _PROTOCOL:
                raise setup.outdated()
        self.version = greeting["version"]
        return self

    @property
    def alive(self) -> bool:
        return not self._writer.is_closing() and not self._reader.at_eof()

    def close(self) -> None:
        self._writer.close()

    def tell(self, action: str, **arguments: object) -> int:
        """Send a request and wait for nothing."""
        number = next(self._ids)
        if self.alive:
            self._writer.write(msgspec.json.encode({"id": number, "action": action, **arguments}) + b"\n")
        return number

    async def ask(self, action: str, *, patience: float | None = PATIENCE, **arguments: object) -> Any:
        if not self.alive:
            raise _gone()
        number = self.tell(action, **arguments)
        answer = self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(patience):
                return await answer
        except TimeoutError:
            raise frozen("GNOME Shell") from None
        finally:
            del self._waiting[number]

    async def _listen(self) -> None:
        try:
            while True:
                message = _decode(await self._reader.readuntil())
                if message.report:
                    self.on_report(message.report)
                if message.key:
                    self.on_key(*message.key)
                result = message.result if message.bytes is None else await self._reader.readexactly(message.bytes)
                if (answer := self._waiting.get(message.id)) and not answer.done():
                    if message.error is None:
                        answer.set_result(result)
                    else:
                        answer.set_exception(_refused(message.error))
        except (OSError, EOFError):
            pass
        finally:
            self.close()
            for answer in self._waiting.values():
                if not answer.done():
                    answer.set_exception(_gone())
            self.on_end()


def _gone() -> LatticesError:
    return LatticesError(
        "no_desktop", "GNOME Shell has ended, or has locked the screen.", "Call again when it is back."
    )


def _refused(reason: str) -> LatticesError:
    hint = "`lattices doctor` tells whether the extension suits this version of GNOME."
    return LatticesError("desktop_refused", f"GNOME Shell refused: {reason}", hint)
