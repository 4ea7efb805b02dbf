"""An asyncio connection with many calls in flight: the async SDK's to the daemon, and the daemon's to a helper."""

import _socket
import asyncio
import itertools
import select
import socket
from collections.abc import Callable
from typing import Any, Self

import msgspec

from lattices.core.link.dial import dial
from lattices.core.link.errors import RETIRING, LatticesError, lost, not_run
from lattices.core.link.line import ATTEMPTS
from lattices.core.link.messages import Message, decode_message, encode_request

Listener = Callable[[str, Any], None]
_LONGEST_REPLY = 1 << 28
#: Readers that have yet to see the end. Their owners may let go of them, and the event loop holds them only weakly.
_ending: set[asyncio.Task[None]] = set()


class Channel:
    def __init__(self, name: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.name = name
        self.listener: Listener = lambda method, params: None
        self._writer = writer
        self._numbers = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Message]] = {}
        #: Finishes when the connection has ended.
        self.ended = asyncio.create_task(self._read(reader))

    @classmethod
    async def over(cls, name: str, connection: _socket.socket) -> Self:
        stream = socket.socket(fileno=connection.detach())
        return cls(name, *await asyncio.open_unix_connection(sock=stream, limit=_LONGEST_REPLY))

    @classmethod
    async def open(cls, name: str, module: str, greeting: dict[str, Any], env: dict[str, str] | None = None) -> Self:
        """Connect and greet, starting the process or replacing an older one on the way."""
        for _ in range(ATTEMPTS):
            channel = await cls.over(name, await asyncio.to_thread(dial, name, module, env))
            try:
                await channel.call("daemon.hello", greeting)
            except BaseException as error:
                channel.close()
                if not isinstance(error, LatticesError) or error.code not in (RETIRING, lost(name).code):
                    raise
            else:
                return channel
        raise lost(name)

    @property
    def alive(self) -> bool:
        """Asks the socket, since the event loop may not have seen its end yet."""
        if not (self.ended.done() or self._writer.is_closing()):
            hung_up = select.poll()
            hung_up.register(self._writer.get_extra_info("socket"), select.POLLHUP)
            if not hung_up.poll(0):
                return True
        self._see_out()
        return False

    async def call(self, method: str, params: object) -> msgspec.Raw:
        number = next(self._numbers)
        if not self._writer.is_closing():
            self._writer.write(encode_request(number, method, params))
        if self._writer.is_closing():  # it had ended, or the write failed
            raise not_run()
        reply = self._waiting[number] = asyncio.Future[Message]()
        try:
            return (await reply).unwrap()
        except asyncio.CancelledError:
            if not self._writer.is_closing():
                self._writer.write(encode_request(None, "$/cancel", {"id": number}))
            raise
        finally:
            del self._waiting[number]

    def close(self) -> None:
        self._writer.close()
        self._see_out()

    def _see_out(self) -> None:
        if not self.ended.done() and self.ended not in _ending:
            _ending.add(self.ended)
            self.ended.add_done_callback(_ending.discard)

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            while True:
                message = decode_message(await reader.readuntil())
                if message.method:
                    self.listener(message.method, message.params)
                    continue
                # An error without a number is about a message that could not be read; it may be any of ours.
                for number in list(self._waiting) if message.id is None else [message.id]:
                    if (reply := self._waiting.get(number)) and not reply.done():
                        reply.set_result(message)
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        finally:
            self._writer.close()
            for reply in self._waiting.values():
                if not reply.done():
                    reply.set_exception(lost(self.name))
