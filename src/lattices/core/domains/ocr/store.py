"""ocr.db: the texts, a full-text index of their folded words, and the vocabulary that corrects a query."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lattices.core.domains.search.words import fold
from lattices.core.host.database import Database

#: Hashes and numbers would swamp the vocabulary, and nobody misspells them into another.
IS_WORD = re.compile(r"(?=.{3,24}$)\D+\d{0,3}\D*").fullmatch
_BATCH = 2000
#: Past its cap the file is cut to this share of it, so that cutting is rare.
_CUT_TO = 0.8


class Row(NamedTuple):
    """The lines that were new in a window at one moment."""

    id: int | None
    at: float
    desktop: str
    #: The scene's key, which tells the window from a later one with the same wid.
    key: str
    wid: int
    app: str
    title: str
    frame: str
    source: str
    #: Kept from agents, as the window was then.
    guarded: bool
    text: str

    @property
    def indexed(self) -> str:
        return fold(f"{self.text}\n{self.title}\n{self.app}")


class Store(Database):
    file = "ocr.db"
    migrations = (
        """
        CREATE TABLE texts (
            id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL, desktop TEXT, key TEXT, wid INTEGER, app TEXT, title TEXT,
            frame TEXT, source TEXT, guarded INTEGER, text TEXT
        );
        CREATE INDEX texts_by_time ON texts (at);
        CREATE INDEX texts_by_window ON texts (wid);
        CREATE VIRTUAL TABLE folded USING fts5 (words, content = '', columnsize = 0, tokenize = ascii);
        CREATE TABLE words (word TEXT PRIMARY KEY, size INTEGER, backwards TEXT, uses INTEGER) WITHOUT ROWID;
        CREATE INDEX words_by_start ON words (size, word);
        CREATE INDEX words_by_end ON words (size, backwards)
        """,
    )


def add(database: sqlite3.Connection, rows: Iterable[Row]) -> None:
    uses = Counter[str]()
    for row in rows:
        number = database.execute("INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        database.execute("INSERT INTO folded (rowid, words) VALUES (?, ?)", (number, words := row.indexed))
        uses.update(set(words.split()))
    database.executemany(
        "INSERT INTO words VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses",
        ((word, len(word), word[::-1], count) for word, count in uses.items() if IS_WORD(word)),
    )


def erase(database: sqlite3.Connection, ids: Sequence[int]) -> int:
    """Remove texts, and rewrite the file so that no trace of them is left in the index, a free page or the log."""
    if not ids:
        return 0
    if len(ids) == count(database):
        database.execute("DELETE FROM texts")
        database.execute("DELETE FROM words")
        database.execute("INSERT INTO folded (folded) VALUES ('delete-all')")
    else:
        for start in range(0, len(ids), _BATCH):
            _remove(database, ids[start : start + _BATCH])
        database.execute("DELETE FROM words WHERE uses <= 0")
        database.execute("INSERT INTO folded (folded) VALUES ('optimize')")
    database.executescript("VACUUM; PRAGMA wal_checkpoint (TRUNCATE)")
    return len(ids)


def _remove(database: sqlite3.Connection, ids: Sequence[int]) -> None:
    uses = Counter[str]()
    removing = f"DELETE FROM texts WHERE id IN ({','.join(map(str, ids))}) RETURNING *"
    for row in map(Row._make, database.execute(removing).fetchall()):
        words = row.indexed
        database.execute("INSERT INTO folded (folded, rowid, words) VALUES ('delete', ?, ?)", (row.id, words))
        uses.update(set(words.split()))
    database.executemany("UPDATE words SET uses = uses - ?2 WHERE word = ?1", uses.items())


def tidy(database: sqlite3.Connection, kept_since: float, slack: float, most_bytes: int) -> float | None:
    """Erase what has expired, once some of it has for `slack` seconds. Returns the time of the oldest text left."""
    if (oldest(database) or kept_since) < kept_since - slack:
        erase(database, [each for (each,) in database.execute("SELECT id FROM texts WHERE at < ?", (kept_since,))])
    cut(database, most_bytes)
    return oldest(database)


def cut(database: sqlite3.Connection, most_bytes: int) -> None:
    """Erase the oldest texts until the file fits."""
    while (bytes_now := size(database)) > most_bytes and (texts := count(database)):
        excess = 1 + int(texts * (1 - _CUT_TO * most_bytes / bytes_now))
        erase(database, [each for (each,) in database.execute("SELECT id FROM texts ORDER BY id LIMIT ?", (excess,))])


def size(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0])


def count(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT count(*) FROM texts").fetchone()[0])


def oldest(database: sqlite3.Connection) -> float | None:
    (at,) = database.execute("SELECT min(at) FROM texts").fetchone()
    return float(at) if at is not None else None
