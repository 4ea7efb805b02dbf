"""Finding texts in ocr.db.

The index is read newest first and left once there is enough, so a word that is in every text costs no more than a
rare one. FTS5's own ranking and prefixes would each read all of a word's entries.
"""

import math
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lattices.core.desktop.masks import Denial
from lattices.core.domains.ocr.store import IS_WORD, Row
from lattices.core.domains.search.corpus import SEEN
from lattices.core.domains.search.queries import Query, Term
from lattices.core.domains.search.words import corrections, fold, slips_allowed

_MOST_COMPLETIONS, _COMPLETIONS_WEIGHED = 16, 400
#: How many texts that only repeat a result are passed over before the search ends.
_MOST_REPEATS = 2000
_LAST = "\U0010ffff"


@dataclass
class Filter:
    after: float = 0
    before: float = math.inf
    desktop: str | None = None
    app: str | None = None
    wid: int | None = None
    id: int | None = None
    #: Only these windows, and one text of each.
    keys: list[str] | None = None
    #: Set for an agent.
    denial: Denial | None = None

    def rows(self, database: sqlite3.Connection, expression: str | None = None) -> Iterator[Row]:
        """Newest first."""
        number = "folded.rowid" if expression else "id"
        tests = {
            "folded MATCH ?": expression,
            "+at >= ?": self.after,
            f"{number} >= (SELECT id FROM texts WHERE at >= ? ORDER BY at LIMIT 1)": self.after,
            "desktop = ?": self.desktop,
            "instr(lower(app), lower(?))": self.app,
            "wid = ?": self.wid,
            "id = ?": self.id,
            "instr(?, char(10) || key || char(10))": self.keys and "\n".join(["", *self.keys, ""]),
            "guarded = ?": False if self.denial else None,
        }
        if self.before < math.inf:
            tests["+at <= ?"] = self.before
            tests[f"{number} <= (SELECT id FROM texts WHERE at <= ? ORDER BY at DESC LIMIT 1)"] = self.before
        given = {test: value for test, value in tests.items() if value is not None}
        tables = "folded CROSS JOIN texts ON id = folded.rowid" if expression else "texts"
        sql = f"SELECT texts.* FROM {tables} WHERE {' AND '.join(given)} ORDER BY {number} DESC"
        for row in map(Row._make, database.execute(sql, [*given.values()])):
            if not (self.denial and self.denial.covers(row)):
                yield row


class Recalled(NamedTuple):
    row: Row
    score: float
    snippet: str


def recall(database: sqlite3.Connection, query: Query, among: Filter, limit: int) -> list[Recalled]:
    """Best first, and of equals the newest. A line that a window showed again and again counts once."""
    found: dict[tuple[str, str], Recalled] = {}
    enough = min(limit, len(among.keys)) if among.keys else limit * (1 if len(query.terms) == 1 else 2)
    tried = set[str]()
    for asked, expression in _attempts(database, query, lambda: bool(found)):
        if expression in tried:
            continue
        tried.add(expression)
        for number, row in enumerate(among.rows(database, expression)):
            weighed = weigh(row, asked)
            found.setdefault((row.key, "" if among.keys else weighed.snippet), weighed)
            if len(found) >= enough or number > enough + _MOST_REPEATS:
                break
        if len(found) >= enough:
            break
    return sorted(found.values(), key=lambda each: (-each.score, -each.row.at))[:limit]


def weigh(row: Row, query: Query) -> Recalled:
    folded = fold(row.text)
    snippet = query.snippet(row.text, folded)
    if not snippet or len(query.terms) > 1:
        folded = row.indexed
    fit = max(sum([term.fit(folded) for term in choice]) / len(choice) for choice in query.choices)
    snippet = snippet or query.snippet(row.title, fold(row.title)) or row.title
    return Recalled(row, SEEN * fit * query.closeness(folded), snippet)


def matching(database: sqlite3.Connection, query: Query, among: Filter) -> Iterator[Row]:
    """Every text with these words, or words that start so. Nothing is taken for a misspelling."""
    if query.choices:
        yield from among.rows(database, _expression(query, lambda term: [f'"{term.text}"*']))


def _attempts(database: sqlite3.Connection, query: Query, any_found: Callable[[], bool]) -> Iterator[tuple[Query, str]]:
    """Whole words; then words that start so; then, if nothing was found, words that are spelt nearly so."""
    if not query.choices:
        return
    yield query, _expression(query, lambda term: [])
    longer = {each.text: _completions(database, each.text) for each in query.terms if not each.quoted}
    yield query, _expression(query, lambda term: longer[term.text])
    if not any_found():
        query = query.corrected({word: _corrections(database, word) for word in longer})
        yield query, _expression(query, lambda term: [*longer[term.text], *(f'"{each}"' for each in term.corrections)])


def _expression(query: Query, more: Callable[[Term], list[str]]) -> str:
    """Folded words hold only letters and digits, so nothing in them is FTS5 syntax."""

    def either(term: Term) -> str:
        spellings = [f'"{term.text}"' + "*" * term.starred, *([] if term.quoted else more(term))]
        return f"({' OR '.join(spellings)})"

    wanted = " OR ".join(" AND ".join(map(either, choice)) for choice in query.choices)
    return " NOT ".join([f"({wanted})", *(f'"{each.text}"' for each in query.without)])


def _completions(database: sqlite3.Connection, word: str) -> list[str]:
    if len(word) > 3 and not word.isalpha():  # such as a commit's hash, which the vocabulary lacks
        return [f'"{word}"*']
    if not IS_WORD(word):
        return []
    longer = "SELECT word, uses FROM words WHERE word > ? AND word < ? LIMIT ?"
    commonest = f"SELECT word FROM ({longer}) ORDER BY uses DESC LIMIT ?"
    values = word, word + _LAST, _COMPLETIONS_WEIGHED, _MOST_COMPLETIONS
    return [f'"{each}"' for (each,) in database.execute(commonest, values)]


def _corrections(database: sqlite3.Connection, word: str) -> list[str]:
    """Far fewer words need weighing for one slip than for two, and one is usual."""
    tries = (corrections(word, _alike(database, word, slips), slips) for slips in range(1, slips_allowed(word) + 1))
    return next(filter(None, tries), [])


def _alike(database: sqlite3.Connection, word: str, slips: int) -> list[str]:
    """Words of about its length that start or end as it does. One slip cannot spoil both ends."""
    sizes = ",".join(str(len(word) + more) for more in range(-slips, slips + 1))
    start, end = word[: len(word) // (slips + 1)], word[::-1][: (len(word) - 1) // (slips + 1)]
    sql = " UNION ALL ".join(
        f"SELECT word FROM words INDEXED BY {index} WHERE size IN ({sizes}) AND {column} BETWEEN ? AND ?"
        for index, column in (("words_by_start", "word"), ("words_by_end", "backwards"))
    )
    values = start, start + _LAST, end, end + _LAST, word
    (joined,) = database.execute(f"SELECT group_concat(word, ' ') FROM ({sql}) WHERE word != ?", values).fetchone()
    return list(dict.fromkeys((joined or "").split()))
