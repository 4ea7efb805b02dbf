"""Paired devices. Only a hash of each token is kept, so reading the file lets nobody in."""

import hashlib
import secrets
import sqlite3
import time
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from lattices.core.api import FrozenModel, LatticesError, Service
from lattices.core.api.wording import printable
from lattices.core.host.background import to_its_end
from lattices.core.host.database import Database

#: For each kind. Pairing one more forgets the one that has been away longest.
MOST_DEVICES = 64
LONGEST_NAME = 60
#: Each write waits for the disk, and a client may connect for every command.
_SEEN_EVERY = 30


class Device(FrozenModel):
    """A paired device. `kind` names the listener that it paired with, and its token works on no other."""

    columns = "id name kind address last_seen"

    id: str
    name: str
    kind: str
    address: str
    paired_at: float
    seen_at: float
    #: What a gateway's client or a deck may do.
    grant: list[str] = []

    @property
    def last_seen(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.seen_at))


class DeviceFile(Database):
    file = "devices.db"
    migrations = (
        """CREATE TABLE devices (
            digest TEXT PRIMARY KEY, id TEXT UNIQUE, name TEXT, kind TEXT, address TEXT, paired_at REAL, seen_at REAL
        )""",
        """ALTER TABLE devices ADD granted TEXT NOT NULL DEFAULT '';
        CREATE TABLE revoked (digest TEXT PRIMARY KEY);
        CREATE TRIGGER revoking AFTER DELETE ON devices BEGIN INSERT INTO revoked VALUES (old.digest); END""",
    )


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def tidy(name: str) -> str:
    return printable(name[:LONGEST_NAME]).strip()


class Devices(Service):
    def __init__(self, file: DeviceFile) -> None:
        self._file = file
        self._known: dict[str, Device] | None = None
        #: Told of each device that is revoked, to cut its connections.
        self.watchers: list[Callable[[Device], None]] = []

    async def all(self) -> list[Device]:
        """Oldest first."""
        return list((await self._by_digest()).values())

    async def holding(self, token: str, kind: str) -> Device | None:
        device = (await self._by_digest()).get(_digest(token))
        return device if device and device.kind == kind else None

    async def was_revoked(self, token: str) -> bool:
        return bool(await self._file.query("SELECT 1 FROM revoked WHERE digest = ?", _digest(token)))

    async def named(self, name: str) -> Device:
        """By its id, or by a name that only it has."""
        chosen = [each for each in await self.all() if name in (each.id, each.name)]
        if not chosen:
            raise LatticesError("device_not_found", f"No device {name[:100]!r} is paired.", "pad.paired shows them.")
        if len(chosen) > 1:
            choices = [{"id": each.id, "lastSeen": each.last_seen} for each in chosen]
            raise LatticesError("ambiguous_target", f"Several devices are named {name!r}.", "Give an id.", choices)
        return chosen[0]

    async def add(self, name: str, kind: str, address: str, grant: Sequence[str] = ()) -> str:
        """Pair a device, and return the token that it must keep."""
        alike = sorted((each for each in await self.all() if each.kind == kind), key=lambda each: -each.seen_at)
        await self.revoke(alike[MOST_DEVICES - 1 :])
        token, now = secrets.token_urlsafe(32), time.time()
        row = (_digest(token), secrets.token_hex(4), tidy(name) or "Browser", kind, address, now, now, " ".join(grant))
        await self._change("INSERT INTO devices VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [row])
        return token

    async def saw(self, device: Device, address: str) -> None:
        now = time.time()
        if address != device.address or now - device.seen_at > _SEEN_EVERY:
            await self._change("UPDATE devices SET address = ?, seen_at = ? WHERE id = ?", [(address, now, device.id)])

    async def regrant(self, device: Device, grant: Sequence[str]) -> None:
        await self._change("UPDATE devices SET granted = ? WHERE id = ?", [(" ".join(grant), device.id)])

    async def revoke(self, devices: Sequence[Device]) -> None:
        # A caller that goes away halfway must not leave a device deleted but still let in.
        await to_its_end(self._revoke(devices))

    async def _revoke(self, devices: Sequence[Device]) -> None:
        await self._change("DELETE FROM devices WHERE id = ?", [(each.id,) for each in devices])
        for device in devices:
            for watcher in self.watchers:
                watcher(device)

    async def _by_digest(self) -> dict[str, Device]:
        if self._known is None:
            self._known = await self._file.transact(_read)
        return self._known

    async def _change(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        def change(database: sqlite3.Connection) -> dict[str, Device]:
            database.execute("PRAGMA synchronous = FULL")  # a power cut must not bring a revoked device back
            database.executemany(sql, rows)
            return _read(database)

        if rows:
            self._known = await self._file.transact(change)


def _read(database: sqlite3.Connection) -> dict[str, Device]:
    rows = database.execute("SELECT * FROM devices ORDER BY paired_at")
    return {digest: replace(Device(*rest), grant=granted.split()) for digest, *rest, granted in rows}
