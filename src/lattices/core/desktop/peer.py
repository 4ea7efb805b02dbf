"""One program on the session bus, for as long as it runs."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any, Self

from dbus_fast import AuthError, InvalidAddressError, Message, MessageFlag, MessageType
from dbus_fast.aio import MessageBus

from lattices.core.api import LatticesError
from lattices.core.desktop import backends
from lattices.core.desktop.port import PATIENCE, Link, Seat, frozen
from lattices.core.host import xdg

_BUS = "org.freedesktop.DBus"


class Refusal(LatticesError):
    """A D-Bus error, whose last word is `name`."""

    def __init__(self, name: str, reason: str = "") -> None:
        self.name = name.rpartition(".")[2]
        super().__init__("desktop_refused", f"The compositor refused a request: {reason or self.name}", "Call again.")

    @property
    def means_gone(self) -> bool:
        return self.name in ("NameHasNoOwner", "ServiceUnknown", "NoReply")


def address_of(seat: Seat) -> str:
    return seat.env.get("DBUS_SESSION_BUS_ADDRESS") or f"unix:path={xdg.runtime_folder(seat.env)}/bus"


class Peer(Link):
    def __init__(self, bus: MessageBus) -> None:
        self.bus = bus
        #: Its unique name, so that nothing meant for it reaches its successor, or comes from another program.
        self.name = ""
        self.on_end: Callable[[], None] = lambda: None
        self._ending = asyncio.create_task(self._announce_end())
        bus.add_message_handler(self._hear)

    @classmethod
    async def connect(cls, seat: Seat, name: str) -> Self:
        try:
            self = cls(await asyncio.wait_for(MessageBus(address_of(seat), negotiate_unix_fd=True).connect(), PATIENCE))
        except (OSError, EOFError, AuthError, InvalidAddressError):
            message = f"The session bus does not answer at {address_of(seat)}."
            raise LatticesError("no_desktop", message, "Check DBUS_SESSION_BUS_ADDRESS.") from None
        with self.closing_on_error():
            await self.call("/", _BUS, "AddMatch", "s", f"sender='{_BUS}',arg0='{name}'", to=_BUS)
            (self.name,) = await self.call("/", _BUS, "GetNameOwner", "s", name, to=_BUS)
        return self

    @property
    def alive(self) -> bool:
        return self.bus.connected

    def close(self) -> None:
        self.bus.disconnect()

    async def listen(self, path: str) -> None:
        """Have an object's signals sent to the bus's message handlers."""
        await self.call("/", _BUS, "AddMatch", "s", f"sender='{self.name}',path='{path}'", to=_BUS)

    async def call(
        self,
        path: str,
        interface: str,
        member: str,
        signature: str = "",
        *body: object,
        to: str = "",
        patience: float | None = PATIENCE,
    ) -> list[Any]:
        """The reply's values. One that holds file descriptors gives those, for the caller to close."""
        message = Message(to or self.name, path, interface, member, signature=signature, body=[*body])
        message.flags = MessageFlag.NO_AUTOSTART
        if not self.alive:
            raise backends.gone()
        try:
            async with asyncio.timeout(patience):
                reply = await self.bus.call(message)
        except TimeoutError:
            raise frozen("The compositor") from None
        except (OSError, EOFError):
            raise backends.gone() from None
        if reply.message_type == MessageType.ERROR:
            refusal = Refusal(str(reply.error_name), "".join(map(str, reply.body)))
            raise backends.gone() if refusal.means_gone else refusal
        return reply.unix_fds or reply.body

    def _hear(self, message: Message) -> None:
        if (message.sender, message.member) == (_BUS, "NameOwnerChanged"):
            self.close()

    async def _announce_end(self) -> None:
        with contextlib.suppress(OSError, EOFError):
            await self.bus.wait_for_disconnect()  # type: ignore[no-untyped-call]
        self.on_end()
