"""Ranking things that are held in memory by how well their texts fit a query."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from lattices.core.domains.search.queries import Query, Term
from lattices.core.domains.search.words import corrections, fold, slips_allowed

T = TypeVar("T")

#: What a whole word is worth. A misspelt NAME is worth less than a SEEN text that is spelt as asked.
NAME, LABEL, PLACE, TEXT, SEEN = 10, 6, 5, 4, 3
_SHORT = 1000


class Field:
    __slots__ = ("_encoded", "folded", "name", "weight", "words")

    def __init__(self, name: str, weight: float, text: str | None) -> None:
        self.name, self.weight = name, weight
        # As a str, one emoji would make all of a pane's text take four bytes a character.
        self._encoded = (text or "").encode(errors="replace")
        self.folded = fold(text or "")
        #: Each word once, which is quicker to look through than a long text.
        self.words = " ".join(set(self.folded.split())) if len(self.folded) > _SHORT else self.folded

    @property
    def text(self) -> str:
        return self._encoded.decode()


class Entry(Generic[T]):
    def __init__(self, thing: T, *fields: Field) -> None:
        self.thing, self.fields = thing, fields

    def __eq__(self, other: object) -> bool:
        def essence(entry: Entry[T]) -> object:
            return entry.thing, [each.folded for each in entry.fields]

        return isinstance(other, Entry) and essence(self) == essence(other)

    def match(self, query: Query) -> "Match[T] | None":
        if any(term.fit(each.folded) for term in query.without for each in self.fields):
            return None
        matches = [found for choice in query.choices if (found := self._match(query, choice))]
        return max(matches, key=lambda each: each.score, default=None)

    def _match(self, query: Query, terms: list[Term]) -> "Match[T] | None":
        total, used = 0.0, {}
        for term in terms:
            worth, best = 0.0, self.fields[0]
            for each in self.fields:
                if each.weight > worth and (fit := term.fit(each.folded) * each.weight) > worth:
                    worth, best = fit, each
            if not worth:
                return None
            total += worth
            used[best.name] = best
        closeness = query.closeness(best.folded) if len(used) == 1 else 1
        return Match(self.thing, total / len(terms) * closeness, query, list(used.values()))


@dataclass(slots=True)
class Match(Generic[T]):
    thing: T
    score: float
    query: Query
    fields: list[Field]

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.fields]

    @property
    def snippet(self) -> str | None:
        """From the field that the hit's title is least likely to show."""
        field = min(self.fields, key=lambda each: each.weight)
        return self.query.snippet(field.text, field.folded)


class Corpus(Generic[T]):
    def __init__(self, entries: Iterable[Entry[T]]) -> None:
        self.entries = list(entries)
        self._words = [" ".join([field.words for field in each.fields]) for each in self.entries]

    def matches(self, query: Query) -> list[Match[T]]:
        """In the order of the entries. Only when nothing fits as it is spelt are misspellings tried."""
        if found := self._matches(query):
            return found
        near = {each.text: self._corrections(each.text) for each in query.terms if not each.quoted}
        return self._matches(query.corrected(near)) if any(near.values()) else []

    def _matches(self, query: Query) -> list[Match[T]]:
        likely: set[int] = set()
        for choice in query.choices:
            longest = max(choice, key=lambda each: len(each.text))
            for needle in (longest.text.partition(" ")[0], *longest.corrections):
                likely.update([number for number, words in enumerate(self._words) if needle in words])
        return [found for number in sorted(likely) if (found := self.entries[number].match(query))]

    def _corrections(self, word: str) -> list[str]:
        slips = slips_allowed(word)
        sizes = range(len(word) - slips, len(word) + slips + 1) if slips else ()
        others = "".join([self._by_size.get(size, "") for size in sizes]).replace(f" {word} ", " ")
        return corrections(word, others.split(), slips)

    @cached_property
    def _by_size(self) -> dict[int, str]:
        known = sorted({word for words in self._words for word in words.split()}, key=len)
        return {size: f" {' '.join(words)} " for size, words in itertools.groupby(known, len)}
