"""What a desktop's session bus offers: notifications, and word of its screen locker."""

import asyncio
import html
from typing import Any

from dbus_fast import AuthError, InvalidAddressError, Message, MessageFlag, MessageType, Variant
from dbus_fast.aio import MessageBus

from lattices.core.desktop.port import Link, Seat

_PATIENCE = 1
_NOTIFICATIONS = "org.freedesktop.Notifications"
_LOCKERS = [f"org.{each}.ScreenSaver" for each in ("freedesktop", "gnome", "cinnamon", "mate", "xfce")]
#: GNOME Shell's own name. The usual one belongs to a go-between, which runs only once somebody has started it.
_SHIELD = "org.gnome.Shell.ScreenShield"


class SessionBus(Link):
    """A desktop without one is never locked by it, and shows nothing."""

    def __init__(self, bus: MessageBus | None) -> None:
        self._bus = bus
        self._known_unlocked = False

    @classmethod
    async def connect(cls, seat: Seat) -> "SessionBus":
        folder = seat.env.get("XDG_RUNTIME_DIR")
        if not (address := seat.env.get("DBUS_SESSION_BUS_ADDRESS") or (folder and f"unix:path={folder}/bus")):
            return cls(None)
        try:
            async with asyncio.timeout(_PATIENCE):
                bus = await MessageBus(address).connect()
        except (OSError, EOFError, AuthError, InvalidAddressError):
            return cls(None)
        self = cls(bus)
        bus.add_message_handler(self._hear)
        await self._call("org.freedesktop.DBus", "AddMatch", "s", "type='signal',member='ActiveChanged'")
        return self

    @property
    def alive(self) -> bool:
        return not self._bus or self._bus.connected

    def close(self) -> None:
        if self._bus:
            self._bus.disconnect()

    async def locked(self) -> bool:
        if self._known_unlocked or not self._bus:
            return False
        self._known_unlocked = True
        shield = self._call("org.gnome.ScreenSaver", "GetActive", to=_SHIELD)
        locked = [True] in await asyncio.gather(shield, *(self._call(each, "GetActive") for each in _LOCKERS))
        self._known_unlocked &= not locked
        return locked

    async def notify(
        self, title: str, body: str, *, icon: str = "input-mouse", replacing: int = 0, insist: int = 0
    ) -> int:
        """The notification's id, or 0 when nothing shows any. It stays `insist` seconds, despite Do Not Disturb."""
        stay = ({"urgency": Variant("y", 2)}, 1000 * insist) if insist else ({}, -1)
        fields: tuple[object, ...] = ("Lattices", replacing, icon, title, html.escape(body, quote=False), [], *stay)
        shown = await self._call(_NOTIFICATIONS, "Notify", "susssasa{sv}i", *fields, start=True)
        return int(shown[0]) if shown else 0

    async def dismiss(self, notification: int) -> None:
        await self._call(_NOTIFICATIONS, "CloseNotification", "u", notification)

    def _hear(self, message: Message) -> None:
        if message.member == "ActiveChanged":
            self._known_unlocked = False

    async def _call(
        self, name: str, member: str, signature: str = "", *body: object, start: bool = False, to: str = ""
    ) -> Any:
        """The reply's values, or None when nobody answers."""
        flags = MessageFlag.NONE if start else MessageFlag.NO_AUTOSTART
        message = Message(
            to or name, "/" + name.replace(".", "/"), name, member, flags=flags, signature=signature, body=[*body]
        )
        try:
            async with asyncio.timeout(_PATIENCE):
                reply = await self._bus.call(message) if self._bus else None
        except (OSError, EOFError):
            return None
        return reply.body if reply and reply.message_type == MessageType.METHOD_RETURN else None
