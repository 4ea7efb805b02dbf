"""One caller's connection to a host's daemon, over any transport."""

import asyncio
import itertools
from collections.abc import Callable
from typing import Any

import msgspec

from lattices.core.api import LatticesError
from lattices.core.link.errors import not_run
from lattices.core.link.messages import Message, decode_message, encode_request

Progress = Callable[[str], None]


def link_lost(host: str) -> LatticesError:
    message = f"The connection to {host} ended before it answered, so the call may or may not have run."
    return LatticesError("link_lost", message, "See what it did before you repeat it. The next call reconnects.")


class Circuit:
    """The transport gives `send` and `hang_up`, and calls `received` and `lose`. Leases end with the circuit."""

    def __init__(self, host: str, send: Callable[[bytes], None], hang_up: Callable[[], None]) -> None:
        self.host = host
        #: Hears the events that were subscribed to.
        self.listener: Callable[[str, Any], None] = lambda method, params: None
        self.ended = asyncio.Event()
        self._send = send
        self._hang_up = hang_up
        self._numbers = itertools.count(1)
        self._waiting: dict[int, tuple[asyncio.Future[Message], Progress | None]] = {}

    async def call(self, method: str, params: object, progress: Progress | None = None) -> msgspec.Raw:
        if self.ended.is_set():
            raise not_run()
        number, reply = next(self._numbers), asyncio.Future[Message]()
        self._waiting[number] = reply, progress
        try:
            self._send(encode_request(number, method, params))
            return (await reply).unwrap()
        except asyncio.CancelledError:
            if not self.ended.is_set():
                self._send(encode_request(None, "$/cancel", {"id": number}))
            raise
        finally:
            del self._waiting[number]

    def received(self, line: bytes) -> None:
        try:
            message = decode_message(line)
        except (ValueError, RecursionError):
            self.close()
            return
        if message.method == "$/progress":
            _, progress = self._waiting.get(message.params["id"], (None, None))
            if progress:
                progress(message.params["message"])
        elif message.method:
            self.listener(message.method, message.params)
        else:
            # An error without a number is about a message that could not be read; it may be any of ours.
            for number in list(self._waiting) if message.id is None else [message.id]:
                if number in self._waiting and not (reply := self._waiting[number][0]).done():
                    reply.set_result(message)

    def lose(self, why: LatticesError | None = None) -> None:
        """The far end has gone. Calls in flight fail, by default as ones that may have run."""
        self.ended.set()
        for reply, _ in self._waiting.values():
            if not reply.done():
                reply.set_exception(why or link_lost(self.host))

    def close(self) -> None:
        if not self.ended.is_set():
            self.lose()
            self._hang_up()
