"""SQLite files in the home, each used from a thread of its own so that the disk never stalls the event loop."""

import asyncio
import os
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar, TypeVar

from lattices.core.api import LatticesError, Service
from lattices.core.link import home

T = TypeVar("T")

#: The kernel caches the file anyway, and without its counting against the daemon.
_CACHE_KB = 500


class Database(Service):
    """A subclass names its file and lists its migrations. The file's `user_version` counts those applied."""

    file: ClassVar[str]
    migrations: ClassVar[Sequence[str]]

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, self.file)
        self._connection: sqlite3.Connection | None = None

    @property
    def exists(self) -> bool:
        """Until something has been stored there is no file, and a reader need not make one."""
        return bool(self._connection) or os.path.exists(home.path(self.file))

    async def query(self, sql: str, *values: object) -> list[Any]:
        return await self.transact(lambda database: database.execute(sql, values).fetchall())

    async def transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._transact, work)

    async def close(self) -> None:
        if self._connection:
            await asyncio.get_running_loop().run_in_executor(self._thread, self._connection.close)

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            self._connection = self._connection or self._open()
            with self._connection:
                return work(self._connection)
        except sqlite3.DatabaseError as error:
            raise LatticesError(
                "storage_failed",
                f"{home.path(self.file)}: {error}.",
                "Free some disk space or, if the file is damaged, move it away and restart the daemon.",
            ) from error

    def _open(self) -> sqlite3.Connection:
        path = os.path.join(home.folder(), self.file)
        os.close(os.open(path, os.O_CREAT, 0o600))
        connection = sqlite3.connect(path)
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        connection.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
        (applied,) = connection.execute("PRAGMA user_version").fetchone()
        if applied > len(self.migrations):
            connection.close()
            raise LatticesError("storage_too_new", f"{path} was written by a newer Lattices.", "Upgrade this one.")
        for version, migration in enumerate(self.migrations[applied:], applied + 1):
            connection.executescript(f"BEGIN; {migration}; PRAGMA user_version = {version}; COMMIT")
        return connection
