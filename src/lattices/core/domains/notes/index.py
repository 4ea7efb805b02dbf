"""notes.db: the notes' titles and words, for lists and searches. It holds nothing that the files do not."""

import sqlite3
from collections.abc import Callable, Iterable
from typing import NamedTuple

from lattices.core.api import LatticesError
from lattices.core.domains.notes.folder import Folder, Loaded, stamp
from lattices.core.domains.notes.texts import slug
from lattices.core.domains.search.corpus import LABEL, NAME, TEXT, Entry, Field, Match
from lattices.core.domains.search.queries import Query, Term
from lattices.core.domains.search.words import corrections, fold, slips_allowed
from lattices.core.host.database import Database

_COLUMNS = "id, title, workspace, tags, updated"


class Row(NamedTuple):
    id: str
    title: str
    workspace: str | None
    #: One a line.
    tags: str
    updated: float

    @classmethod
    def of(cls, note: Loaded) -> "Row":
        text, workspace = note.text, slug(note.text.field("workspace") or "")
        return cls(note.id, text.title(note.id), workspace or None, "\n".join(text.tags), note.status.st_mtime)


class Among(NamedTuple):
    workspace: str | None = None
    tag: str | None = None
    after: float = 0
    before: float = float("inf")

    @property
    def test(self) -> str:
        has_tag = "instr(char(10) || lower(tags) || char(10), char(10) || lower(?2) || char(10))"
        return f"(?1 IS NULL OR workspace = ?1) AND (?2 IS NULL OR {has_tag}) AND +updated BETWEEN ?3 AND ?4"


class Index(Database):
    file = "notes.db"
    migrations = (
        """
        CREATE TABLE notes (
            number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, title TEXT, workspace TEXT, tags TEXT,
            updated REAL, stamp TEXT
        );
        CREATE INDEX notes_by_time ON notes (updated);
        CREATE INDEX notes_by_workspace ON notes (workspace);
        CREATE VIRTUAL TABLE folded USING fts5 (names, words, body UNINDEXED, columnsize = 0, tokenize = ascii);
        CREATE VIRTUAL TABLE vocabulary USING fts5vocab (folded, row)
        """,
    )


def stale(database: sqlite3.Connection, folder: Folder) -> set[str]:
    known, found = dict(database.execute("SELECT id, stamp FROM notes")), folder.stamps()
    return {note for note, _ in known.items() ^ found.items()}


def refresh(database: sqlite3.Connection, folder: Folder, notes: Iterable[str]) -> None:
    """Oldest first, so that a search can read the index backwards and stop when it has enough."""

    def age(note: str) -> float:
        try:
            return folder.file(note).stat().st_mtime
        except (OSError, LatticesError):
            return 0

    for note in sorted(notes, key=age):
        for (number,) in database.execute("DELETE FROM notes WHERE id = ? RETURNING number", (note,)).fetchall():
            database.execute("DELETE FROM folded WHERE rowid = ?", (number,))
        try:
            loaded = folder.read(note)
        except (OSError, LatticesError):
            continue
        row, body = Row.of(loaded), loaded.text.body
        added = database.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?)", (*row, stamp(loaded.status)))
        words = added.lastrowid, fold(f"{row.title} {row.tags}"), fold(body), body
        database.execute("INSERT INTO folded (rowid, names, words, body) VALUES (?, ?, ?, ?)", words)


def newest(database: sqlite3.Connection, among: Among, limit: int) -> list[Row]:
    sql = f"SELECT {_COLUMNS} FROM notes WHERE {among.test} ORDER BY updated DESC, number DESC LIMIT ?5"
    return list(map(Row._make, database.execute(sql, (*among, limit))))


def counts(database: sqlite3.Connection) -> dict[str | None, int]:
    """How many notes each workspace has."""
    return dict(database.execute("SELECT workspace, count(*) FROM notes GROUP BY workspace"))


def find(database: sqlite3.Connection, query: Query, among: Among, limit: int) -> list[Match[Row]]:
    """Best first. Only when nothing fits as it is spelt are misspellings tried."""
    if not query.choices:
        return []
    if not (found := _find(database, query, among, limit)):
        near = {each.text: _corrections(database, each.text) for each in query.terms if not each.quoted}
        found = _find(database, query.corrected(near), among, limit) if any(near.values()) else []
    return sorted(found, key=lambda each: (-each.score, -each.thing.updated))[:limit]


def _find(database: sqlite3.Connection, query: Query, among: Among, limit: int) -> list[Match[Row]]:
    def whole(term: Term) -> str:
        return " OR ".join(f'"{each}"' for each in (term.text, *term.corrections))

    def begun(term: Term) -> str:
        return whole(term) if term.quoted else f'{whole(term)} OR "{term.text}"*'

    def wanted(spellings: Callable[[Term], str]) -> str:
        return " OR ".join(" AND ".join(f"({spellings(term)})" for term in choice) for choice in query.choices)

    tables = "folded CROSS JOIN notes ON number = folded.rowid"
    sql = f"SELECT {_COLUMNS}, body FROM {tables} WHERE {among.test} AND folded MATCH ?5 ORDER BY folded.rowid DESC"
    unwanted = "".join(f' NOT "{each.text}"' for each in query.without)
    # The best kinds of fit come first: a title that is the query, then titles with its words, then bodies.
    titled = " OR ".join(f'^"{" ".join(term.text for term in choice)}"' for choice in query.choices)
    tries = [f"names: ({titled})", *(f"{where}({wanted(how)})" for where in ("names: ", "") for how in (whole, begun))]
    found: dict[str, Match[Row]] = {}
    for expression in tries:
        for *columns, body in database.execute(sql, (*among, expression + unwanted)):
            if (row := Row._make(columns)).id not in found:
                fields = (
                    Field("title", NAME * 0.8, row.title),
                    Field("tags", LABEL, row.tags),
                    Field("text", TEXT, body),
                )
                if match := Entry(row, *fields).match(query):
                    found[row.id] = match
            if len(found) >= limit:
                return list(found.values())
    return list(found.values())


def _corrections(database: sqlite3.Connection, word: str) -> list[str]:
    """Among the words with its first letter, since the vocabulary is read only by its start."""
    if not (slips := slips_allowed(word)):
        return []
    sql = "SELECT term FROM vocabulary WHERE term >= ?1 AND term < ?1 || char(1114111) AND abs(length(term) - ?2) <= ?3"
    return corrections(word, [term for (term,) in database.execute(sql, (word[0], len(word), slips))], slips)
