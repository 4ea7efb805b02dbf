"""Finding entries as the person types. Entries keep their order within each grade of match, so nothing is scored."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from lattices.core.domains.palette.entries import Entry

MOST_ROWS = 50
_MOST_WORDS = 12
_SHORTEST_TYPO = 4
_GAPS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_ACCENTS = re.compile("[\u0300-\u036f]")


def _plain(text: str) -> str:
    """In lower case and without accents, with one space before each word."""
    bare = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return " " + _GAPS.sub(" ", bare).strip().casefold()


class _Row(NamedTuple):
    title: str
    #: With its other names.
    names: str
    #: With its detail and initials, and with its title as one word.
    everything: str
    entry: Entry


def _row(entry: Entry) -> _Row:
    title = _plain(entry.title)
    names, words = title + _plain(entry.also), title.split()
    return _Row(
        title, names, f"{names}{_plain(entry.detail)} {''.join(each[0] for each in words)} {''.join(words)}", entry
    )


class Index:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = list(entries)
        self._rows = list(map(_row, self.entries))
        self.text = "".join(each.everything for each in self._rows)
        self.words = sorted({word for each in self._rows for word in each.names.split() if word.isalpha()})

    def grades(self, words: Sequence[str]) -> Iterator[Iterable[Entry]]:
        """The matches, in five grades from the whole title down. A row may be in several."""
        rows, phrase = self._rows, " " + " ".join(words)
        for word in sorted(words, key=len, reverse=True):
            rows = [each for each in rows if word in each.everything]
        starting = [each for each in rows if each.title.startswith(phrase)]
        yield (each.entry for each in starting if each.title == phrase)
        yield (each.entry for each in starting)
        named = begun = rows
        for word in (f" {each}" for each in words):
            named = [each for each in named if word in each.names]
        yield (each.entry for each in named)
        for word in (f" {each}" for each in words):
            begun = [each for each in begun if word in each.everything]
        yield (each.entry for each in begun)
        yield (each.entry for each in rows)


class Found(NamedTuple):
    #: Each word begins a word of their names.
    sure: list[Entry]
    loose: list[Entry]


def find(indexes: Sequence[Index], query: str) -> Found:
    typed = _plain(query).split()[:_MOST_WORDS]
    if not typed:
        return Found([] if query.strip() else distinct(each for index in indexes for each in index.entries), [])
    words = [_mended(each, indexes) for each in typed]
    found: dict[str, Entry] = {}
    sure = 0
    for grade, parts in enumerate(zip(*(each.grades(words) for each in indexes), strict=True)):
        _fill(found, itertools.chain(*parts))
        sure = len(found) if grade < 3 and words == typed else sure
        # A letter or two occur inside nearly every word.
        if len(found) == MOST_ROWS or (grade == 3 and found and min(map(len, words)) < 3):
            break
    rows = list(found.values())
    return Found(rows[:sure], rows[sure:])


def distinct(entries: Iterable[Entry]) -> list[Entry]:
    found: dict[str, Entry] = {}
    _fill(found, entries)
    return list(found.values())


def _fill(found: dict[str, Entry], entries: Iterable[Entry]) -> None:
    for each in entries:
        if len(found) == MOST_ROWS:
            return
        found.setdefault(each.key, each)


def _mended(word: str, indexes: Sequence[Index]) -> str:
    """A word that is nowhere, with one slip put right."""
    if len(word) < _SHORTEST_TYPO or not word.isalpha() or any(word in each.text for each in indexes):
        return word
    known = [each for index in indexes for each in index.words if each[0] == word[0]]
    beginnings = [each[:length] for length in (len(word), len(word) + 1, len(word) - 1) for each in known]
    near = process.extractOne(word, beginnings, scorer=OSA.distance, score_cutoff=1)
    return near[0] if near else word
