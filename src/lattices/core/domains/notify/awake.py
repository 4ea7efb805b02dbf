"""Holding off suspend while an agent works, or waits for an answer that may come from a phone."""

import asyncio
import contextlib
import os

from lattices.core.api import Events
from lattices.core.api.services import Resident
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.host.settings import Setting, Settings, SettingsChanged

KEEP_AWAKE = Setting[bool]("agents.keepAwake", bool, True, "Whether suspend is held off while an agent works or asks.")
#: Seconds for the last notification to leave.
_LINGER = 4
_PATIENCE = 5
_LOGIND = "org.freedesktop.login1"


async def _inhibit() -> int:
    """A descriptor. logind holds off sleep until it is closed, so a daemon that dies leaves nothing behind."""
    from dbus_fast import Message
    from dbus_fast.aio import MessageBus
    from dbus_fast.constants import BusType

    lock = ["sleep", "Lattices", "A coding agent is working", "block"]
    asking = Message(_LOGIND, "/org/freedesktop/login1", f"{_LOGIND}.Manager", "Inhibit", signature="ssss", body=lock)
    async with asyncio.timeout(_PATIENCE):
        bus = await MessageBus(bus_type=BusType.SYSTEM, negotiate_unix_fd=True).connect()
        try:
            reply = await bus.call(asking)
        finally:
            bus.disconnect()
    if not reply.unix_fds:
        raise PermissionError(*reply.body[:1])
    os.set_inheritable(reply.unix_fds[0], False)
    return int(reply.unix_fds[0])


class Awake(Resident):
    woken_by = (Switchboard,)

    def __init__(self, board: Switchboard, settings: Settings, events: Events) -> None:
        self.held = False
        self.problem: str | None = None
        self._board = board
        self._settings = settings
        self._changed = asyncio.Event()
        self._holding: asyncio.Task[None] | None = None
        board.watchers.append(lambda change: self._follow())
        events.listen(lambda *_: self._follow(), SettingsChanged.event)

    async def close(self) -> None:
        if self._holding:
            self._holding.cancel()

    def _wanted(self) -> bool:
        here = (each for each in self._board.plane.sessions.values() if "host" not in each.metadata)
        working = any(each.state in ("running", "waiting_for_approval") for each in here)
        return working and self._settings.get_or_default(KEEP_AWAKE)

    def _follow(self) -> None:
        self._changed.set()
        if not (self._holding and not self._holding.done()) and self._wanted():
            self._holding = asyncio.create_task(self._hold())

    async def _hold(self) -> None:
        with contextlib.ExitStack() as held:
            try:
                held.callback(os.close, await _inhibit())
                self.held, self.problem = True, None
            except Exception as error:  # whatever the bus does, the agents work on
                self.problem = f"Suspend could not be held off through logind: {str(error) or 'it did not answer'}"
            while self._wanted():
                while self._wanted():
                    self._changed.clear()
                    await self._changed.wait()
                await asyncio.sleep(_LINGER)
            self.held = False
