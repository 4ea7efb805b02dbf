"""What was asked for, how well a text fits it, and the line that shows why."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Self

import msgspec

from lattices.core.api import LatticesError
from lattices.core.domains.search.words import fold, origins

QueryText = Annotated[str, msgspec.Meta(max_length=1000, extra_json_schema={"format": "words"})]
WORD, START, PART, SLIP = 1.0, 0.8, 0.5, 0.28

_MOST_WORDS = 64
_PIECE = re.compile(r'"[^"]*"|\S+')
_SNIPPET, _LEAD = 160, 50
_LINES_TRIED = 20


@dataclass
class Term:
    """A folded word, or with `quoted` some that must stand together just so."""

    text: str
    quoted: bool = False
    starred: bool = False
    #: Words to take for it where it is not found.
    corrections: Sequence[str] = ()

    def fit(self, folded: str) -> float:
        if self.quoted:
            return WORD if self.text.partition(" ")[0] in folded and self._phrase.search(folded) else 0
        if self.text in folded:
            if f" {self.text}" in folded:
                return WORD if f" {self.text} " in folded else START
            if len(self.text) > 2:
                return PART
        return SLIP if self.corrections and any(f" {each} " in folded for each in self.corrections) else 0

    def spans(self, folded: str) -> Iterator[tuple[int, int]]:
        """Where it stands, last first, at its best fit only."""
        if self.quoted:
            yield from reversed([each.span() for each in self._phrase.finditer(folded)])
            return
        literal = [f" {self.text} ", f" {self.text}", *[self.text] * (len(self.text) > 2)]
        for needle in (*literal, *(f" {each} " for each in self.corrections)):
            end = len(folded)
            while (at := folded.rfind(needle, 0, end)) >= 0:
                yield (start := at + needle.startswith(" ")), start + len(needle.strip())
                end = start
            if end < len(folded):
                return

    @cached_property
    def _phrase(self) -> re.Pattern[str]:
        return re.compile("(?<= )" + " +".join(self.text.split()) + "(?= )")


@dataclass
class Query:
    #: A text must hold every term of one of these.
    choices: list[list[Term]]
    without: list[Term] = field(default_factory=list)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Words, "phrases", starts*, OR and NOT. No punctuation is an error, so anything can be pasted."""
        if not text.strip():
            raise LatticesError("invalid_params", "The query is empty.", "Give some words to look for.")
        query, pieces = cls([[]]), _PIECE.findall(text)
        while pieces:
            piece = pieces.pop(0)
            # In FILE NOT FOUND it is a word.
            joins = pieces and query.choices[-1] and not (piece == "NOT" and re.match(r"[A-Z]+\b", pieces[0]))
            if joins and piece == "OR":
                query.choices.append([])
            elif joins and piece == "NOT":
                query.without += _terms(f'"{pieces.pop(0)}"')
            elif not (joins and piece == "AND"):
                query.choices[-1] += _terms(piece)
        query.choices = [each for each in query.choices if each]
        if sum(len(each.text.split()) for each in (*query.terms, *query.without)) > _MOST_WORDS:
            raise LatticesError("too_large", f"A query may have {_MOST_WORDS} words.", "Keep the rarest few.")
        return query

    @property
    def terms(self) -> list[Term]:
        return [term for choice in self.choices for term in choice]

    def corrected(self, corrections: dict[str, list[str]]) -> "Query":
        def with_them(term: Term) -> Term:
            return Term(term.text, corrections=corrections[term.text]) if term.text in corrections else term

        return Query([list(map(with_them, each)) for each in self.choices], self.without)

    def closeness(self, folded: str) -> float:
        """A bonus for a text that is the query and no more, or has its words in a row."""
        for run in self._runs:
            if run in folded:
                return 1.25 if len(run) == len(folded) else 1.15 if run.count(" ") > 2 else 1
        return 1

    def snippet(self, text: str, folded: str) -> str | None:
        """The last of the lines with most of the terms, each marked «so»."""
        terms, best, most = self.terms, -1, 0
        for term in sorted(terms, key=lambda each: -len(each.text)):
            for _, (at, _) in zip(range(_LINES_TRIED), term.spans(folded), strict=False):
                line = folded[folded.rfind("\n", 0, at) + 1 : folded.find("\n", at) % (len(folded) + 1)]
                if (count := 1 if len(terms) == 1 else sum(bool(each.fit(line)) for each in terms)) > most:
                    best, most = at, count
                if most == len(terms):
                    break
            if most:
                number = folded.count("\n", 0, best)
                return _marked(text.split("\n", number + 1)[number].strip(), terms)
        return None

    @cached_property
    def _runs(self) -> list[str]:
        return [f" {' '.join(each.text for each in choice)} " for choice in self.choices]


def _terms(piece: str) -> list[Term]:
    words = fold(piece).split()
    if len(piece) > 1 and piece[0] == piece[-1] == '"':
        return [Term(" ".join(words), quoted=True)] if words else []
    return [Term(word, starred=piece.endswith("*") and word is words[-1]) for word in words]


def _marked(line: str, terms: list[Term]) -> str:
    folded, origin = fold(line), origins(line)
    spans: list[list[int]] = []
    for start, end in sorted(span for term in terms for span in term.spans(folded)):
        start, end = origin[start - 1], origin[end - 2] + 1
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(end, spans[-1][1])
        else:
            spans.append([start, end])
    first = max(0, min(spans[0][0] - _LEAD, len(line) - _SNIPPET)) if spans else 0
    parts, at, last = ["…" * (first > 0)], first, first + _SNIPPET
    for start, end in spans:
        if start < last:
            parts += line[at:start], "«", line[start:end], "»"
            at = end
    return " ".join("".join([*parts, line[at:last], "…" * (max(at, last) < len(line))]).split())
