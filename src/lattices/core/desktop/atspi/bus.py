"""Pipelined calls on a D-Bus connection: the requests of a batch do not wait for one another."""

import asyncio
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from dbus_fast import AuthError, DBusError, InvalidAddressError, Message, MessageType, Variant
from dbus_fast.aio import MessageBus

from lattices.core.api import LatticesError
from lattices.core.host.patience import Patience
from lattices.core.host.pulse import Pulse

#: A connection's name on the bus, and an object's path there.
Address = tuple[str, str]

PATIENCE = 3
#: dbus-fast drops a connection whose socket is full, which takes about 270 unread messages.
_IN_FLIGHT = 48
PREFIX = "org.a11y.atspi."
_PROPERTIES = "org.freedesktop.DBus.Properties"
_DAEMON = "org.freedesktop.DBus"


def method(address: Address, name: str, signature: str = "", *body: Any) -> Message:
    """A call such as `Accessible.GetRole`. An interface that is not AT-SPI's is written in full."""
    interface, _, member = name.rpartition(".")
    interface = interface if "." in interface else PREFIX + interface
    return Message(*address, interface, member, signature=signature, body=list(body), validate=False)


def get(address: Address, name: str) -> Message:
    interface, _, member = name.partition(".")
    return method(address, f"{_PROPERTIES}.Get", "ss", PREFIX + interface, member)


def put(address: Address, name: str, signature: str, value: Any) -> Message:
    interface, _, member = name.partition(".")
    return method(address, f"{_PROPERTIES}.Set", "ssv", PREFIX + interface, member, Variant(signature, value))


def of_daemon(member: str, argument: str) -> Message:
    return method((_DAEMON, "/org/freedesktop/DBus"), f"{_DAEMON}.{member}", "s", argument)


@dataclass(slots=True)
class _Batch:
    unsent: Iterator[tuple[int, Message]]
    replies: list[Any]
    left: int
    done: Pulse


class Bus:
    def __init__(self, connection: MessageBus) -> None:
        self._connection = connection
        self._waiting: dict[int, tuple[_Batch, int]] = {}
        self.on_signal: Callable[[Message], None] = lambda signal: None
        connection.add_message_handler(self._receive)

    @classmethod
    async def open(cls, address: str, *, passes_files: bool = False) -> Self | None:
        """None when nothing answers there."""
        try:
            async with asyncio.timeout(PATIENCE):
                return cls(await MessageBus(address, negotiate_unix_fd=passes_files).connect())
        except (OSError, EOFError, AuthError, DBusError, InvalidAddressError):
            return None

    @property
    def alive(self) -> bool:
        return self._connection.connected

    def close(self) -> None:
        if self.alive:
            self._connection.disconnect()

    def tell(self, message: Message) -> None:
        """Send a call and pay no heed to its reply."""
        if self.alive:
            self._connection.send(message)

    async def ask(self, who: str, messages: Sequence[Message], pid: int | None = None) -> list[Any]:
        """Each call's reply, or None where it failed, as calls to an element that has gone do."""
        batch = _Batch(enumerate(messages), [None] * len(messages), len(messages), Pulse())
        if not (messages and self.alive):
            return batch.replies
        try:
            self._send(batch, _IN_FLIGHT)
            while left := batch.left:
                if not await Patience(PATIENCE, pid).after(batch.done, 0) and batch.left == left:
                    hint = "It is frozen or very busy. Other apps still answer; call again when it responds."
                    raise LatticesError("timeout", f"{who} did not answer within {PATIENCE} seconds.", hint)
        finally:
            if batch.left:
                self._waiting = {serial: slot for serial, slot in self._waiting.items() if slot[0] is not batch}
        return batch.replies

    async def ask_last(self, who: str, message: Message, pid: int | None) -> None:
        """Make one call and let go. The call carries our end of the socket, which so stays open until it is handled.

        A dialog can run inside its handler. A hang-up meanwhile would be dispatched at the next key, and libdbus would
        then wait for itself for ever.
        """
        assert self._connection._fd is not None
        message.unix_fds = [self._connection._fd]
        try:
            await self.ask(who, [message], pid)
        finally:
            self._connection._finalize()  # `disconnect` would shut down the app's copy too

    def _send(self, batch: _Batch, count: int) -> None:
        for index, message in itertools.islice(batch.unsent, count):
            self.tell(message)
            self._waiting[message.serial] = batch, index

    def _receive(self, message: Message) -> bool:
        if message.message_type is MessageType.SIGNAL:
            self.on_signal(message)
            return True
        if not (slot := self._waiting.pop(message.reply_serial, None)):
            return False
        batch, index = slot
        if message.message_type is MessageType.METHOD_RETURN:
            body = message.body
            reply = body[0] if len(body) == 1 else body or True
            batch.replies[index] = reply.value if isinstance(reply, Variant) else reply
        batch.left -= 1
        self._send(batch, 1)
        if not batch.left:
            batch.done.beat()
        return True
