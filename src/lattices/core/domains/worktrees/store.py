"""What is remembered of each worktree: its port, and whether it has been set up."""

import asyncio
import hashlib
import os
import re
import sqlite3
import zlib
from pathlib import Path
from typing import NamedTuple

from lattices.core.api import LatticesError
from lattices.core.domains.terminals.ports import listening
from lattices.core.host.database import Database

#: Clear of the ports that browsers refuse and of those that the kernel hands out.
PORTS = range(21_000, 31_000, 10)


class Record(NamedTuple):
    #: The project's folder in the worktree.
    folder: str
    port: int
    #: The files that were copied in, with a NUL after each.
    copied: str
    #: When its set-up ended, in nanoseconds, or 0 until it has succeeded.
    ready_at: int

    @property
    def copies(self) -> list[str]:
        return self.copied.split("\0")[:-1]

    @property
    def variables(self) -> dict[str, str]:
        name = re.sub(r"[^a-z0-9]+", "-", Path(self.folder).name.lower()).strip("-") or "worktree"
        unique = hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:6]
        return {"PORT": str(self.port), "COMPOSE_PROJECT_NAME": f"{name}-{unique}"}

    async def port_is_taken(self) -> bool:
        return self.port in (await asyncio.to_thread(listening)).values()

    def port_taken(self) -> LatticesError:
        message = f"Port {self.port}, which belongs to {self.folder}, is taken by another program."
        hint = f"`ss -ltnp sport = {self.port}` names it. Stop it, or choose another port with worktrees.create."
        return LatticesError("port_taken", message, hint)


class Records(Database):
    file = "worktrees.db"
    migrations = (
        "CREATE TABLE worktrees (folder TEXT PRIMARY KEY, port INTEGER UNIQUE NOT NULL, copied TEXT NOT NULL,"
        " ready_at INTEGER NOT NULL)",
    )

    async def of(self, folder: Path) -> Record | None:
        if not self.exists:
            return None
        rows = await self.query("SELECT * FROM worktrees WHERE folder = ?", str(folder.resolve()))
        return Record(*rows[0]) if rows else None

    async def enrol(self, folder: Path, port: int | None) -> Record:
        """Its record, made if need be. A port that is given replaces the one that it has."""
        return await self.transact(lambda database: _enrol(database, str(folder.resolve()), port))

    async def keep(self, record: Record) -> Record:
        await self.query("UPDATE worktrees SET copied = ?, ready_at = ? WHERE folder = ?", *record[2:], record.folder)
        return record

    async def forget(self, folder: Path) -> None:
        await self.query("DELETE FROM worktrees WHERE folder = ?", str(folder.resolve()))


def _enrol(database: sqlite3.Connection, folder: str, port: int | None) -> Record:
    others = {row[0]: Record(*row) for row in database.execute("SELECT * FROM worktrees")}
    own = others.pop(folder, Record(folder, 0, "", 0))
    if own.port and port in (None, own.port):
        return own
    gone = [each for each in others if not os.path.isdir(each)]
    database.executemany("DELETE FROM worktrees WHERE folder = ?", zip(gone))
    taken = {*listening().values(), *(each.port for each in others.values() if each.folder not in gone)}
    # Each folder starts looking at a place of its own, so that users of one machine seldom want the same port.
    start = zlib.crc32(os.fsencode(folder)) % len(PORTS)
    free = (each for each in (*PORTS[start:], *PORTS[:start]) if taken.isdisjoint(range(each, each + PORTS.step)))
    if port in taken or not (port := port or next(free, None)):
        problem = f"Port {port} is" if port else f"All ports from {PORTS.start} to {PORTS.stop} are"
        raise LatticesError("port_taken", f"{problem} taken.", "Give another port, or remove a worktree.")
    database.execute("REPLACE INTO worktrees VALUES (?, ?, ?, ?)", own := own._replace(port=port))
    return own
