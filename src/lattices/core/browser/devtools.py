"""The DevTools protocol over a pair of pipes: JSON messages, each ended by a NUL."""

import asyncio
import itertools
import json
import logging
from collections.abc import Callable
from typing import Any

import msgspec

from lattices.core.api import LatticesError
from lattices.core.host.background import may_fail_unseen

log = logging.getLogger(__name__)

Json = dict[str, Any]
Listener = Callable[[str, Json], None]


class ProtocolError(Exception):
    """Chrome refused a command, most often because its page or frame has gone."""


class _Message(msgspec.Struct, rename="camel"):
    id: int = 0
    session_id: str = ""
    method: str = ""
    params: Json = {}
    result: Json = {}
    error: Json | None = None


_decode = msgspec.json.Decoder(_Message).decode


def crashed() -> LatticesError:
    return LatticesError("browser_crashed", "The browser crashed or was killed.", "browser.open starts it again.")


class Pipe(asyncio.Protocol):
    def __init__(self, writer: asyncio.WriteTransport) -> None:
        self._writer = writer
        self._received = bytearray()
        self._numbers = itertools.count(1)
        self.wires: dict[str, Wire] = {}
        self.ended = asyncio.Future[None]()
        self.root = Wire(self, "")

    def write(self, session: str, method: str, params: Json) -> int:
        message = {"id": next(self._numbers), "method": method, "params": params}
        if not self._writer.is_closing():
            self._writer.write(msgspec.json.encode(message | {"sessionId": session} if session else message) + b"\0")
        return message["id"]  # type: ignore[return-value]

    def data_received(self, data: bytes) -> None:
        self._received += data
        if b"\0" in data:
            *whole, self._received = self._received.split(b"\0")
            for each in whole:
                try:
                    self._deliver(_read(each))
                except Exception:  # an exception here would close the pipe, and with it every agent's browser
                    log.exception("A message from the browser was dropped")

    def connection_lost(self, exc: Exception | None) -> None:
        self._writer.close()
        for wire in list(self.wires.values()):
            wire.end(crashed())
        self.ended.set_result(None)

    def _deliver(self, message: _Message) -> None:
        if message.method == "Target.detachedFromTarget" and (gone := self.wires.get(message.params["sessionId"])):
            gone.listener("detached", {})
            gone.end(ProtocolError("The target has gone."))
        elif wire := self.wires.get(message.session_id):
            if message.method:
                wire.listener(message.method, message.params)
            else:
                wire.answer(message)


def _read(raw: bytearray) -> _Message:
    try:
        return _decode(raw)
    except ValueError:  # a page's strings may hold half of a surrogate pair
        return _decode(
            json.dumps(json.loads(raw.decode(errors="replace")), ensure_ascii=False).encode(errors="replace")
        )


class Wire:
    """The commands and events of one target: the browser, a tab, or a frame in a process of its own."""

    def __init__(self, pipe: Pipe, session: str) -> None:
        self.pipe = pipe
        self.listener: Listener = lambda method, params: None
        self._session = session
        self._waiting: dict[int, asyncio.Future[Json]] = {}
        self._end: Exception | None = None
        pipe.wires[session] = self

    def send(self, method: str, **params: Any) -> asyncio.Future[Json]:
        """Sent at once, so several can be on their way, in order, before any is awaited."""
        reply = asyncio.Future[Json]()
        may_fail_unseen(reply)
        if self._end:
            reply.set_exception(self._end)
        else:
            self._waiting[self.pipe.write(self._session, method, params)] = reply
        return reply

    def answer(self, message: _Message) -> None:
        if (reply := self._waiting.pop(message.id, None)) and not reply.done():
            if message.error:
                reply.set_exception(ProtocolError(message.error.get("message", "")))
            else:
                reply.set_result(message.result)

    def end(self, cause: Exception) -> None:
        self._end = cause
        self.pipe.wires.pop(self._session, None)
        while self._waiting:
            if not (reply := self._waiting.popitem()[1]).done():
                reply.set_exception(cause)
