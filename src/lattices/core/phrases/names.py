"""Finding what some words name, among the things that exist. Tolerant of typos, and of speech splitting a word."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

from lattices.core.phrases.tokens import words_of
from lattices.core.phrases.vocabulary import KINDS
from lattices.core.phrases.world import Named, OpenWindow

T = TypeVar("T", Named, OpenWindow)

#: What a word is worth by where it is found. A name that is only near is worth less than a word of a title.
WHOLE_NAME, PART_OF_NAME, _KIND, TITLE, _NEAR = 5.0, 4.0, 3.0, 2.0, 1.0
_LONGEST_RUN = 5
_SHORTEST_PREFIX, _SHORTEST_TYPO = 3, 5


def best(words: Sequence[str], things: Iterable[T]) -> tuple[float, list[T]]:
    """The things that account for every word best, in their own order, and how well."""
    scored = [(_score(words, _spellings(each)), each) for each in things]
    top = max((score for score, _ in scored), default=0)
    return top, [each for score, each in scored if top and score == top]


def is_plural(words: Sequence[str], thing: OpenWindow) -> bool:
    spellings = _spellings(thing)
    return any(word not in spellings and word.removesuffix("s") in spellings for word in words)


def is_typo(word: str, known: str) -> bool:
    """One slip away. In a short word only swapped or doubled letters count: other slips make other words."""
    from rapidfuzz.distance import OSA

    if OSA.distance(word, known, score_cutoff=1) != 1:
        return False
    return len(known) >= _SHORTEST_TYPO or (len(word) >= len(known) and set(word) == set(known))


@lru_cache(maxsize=4096)
def _spellings(thing: Named | OpenWindow) -> dict[str, float]:
    """Each run of words that can stand for a thing, with no spaces, and its worth."""
    if isinstance(thing, Named):
        names, spellings = [thing.name, *([] if "/" in thing.id else [thing.id])], {}
    else:
        names = [thing.app, thing.name, thing.project, str(thing.wid)]
        spellings = dict.fromkeys(_runs(words_of(thing.title)[:40], 2), TITLE)
    spellings |= dict.fromkeys(KINDS.get(thing.kind, "").split(), _KIND)
    wholes = [words for each in names if (words := words_of(each))]
    for words in wholes:
        short = "".join(each[0] for each in words[:-1]) + words[-1]  # as in "vs code"
        spellings |= dict.fromkeys([*_runs(words, _LONGEST_RUN), short], PART_OF_NAME)
    return spellings | {"".join(words): WHOLE_NAME for words in wholes}


def _runs(words: list[str], longest: int) -> list[str]:
    return ["".join(words[at : at + length]) for at in range(len(words)) for length in range(1, longest + 1)]


def _score(words: Sequence[str], spellings: dict[str, float]) -> float:
    """The mean worth of the words, or 0 if one of them does not fit."""
    totals = {0: 0.0}
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_RUN, len(words)) + 1) if start in totals else ():
            if worth := _worth("".join(words[start:end]), spellings):
                totals[end] = max(totals.get(end, 0), totals[start] + worth * (end - start))
    return totals.get(len(words), 0) / max(1, len(words))


def _worth(word: str, spellings: dict[str, float]) -> float:
    if worth := spellings.get(word) or spellings.get(word.removesuffix("s")):
        return worth
    if len(word) < _SHORTEST_PREFIX or word.isdigit():
        return 0
    stem = word.removesuffix("s") if len(word) > _SHORTEST_PREFIX else word
    for known, worth in spellings.items():
        misspelt = worth > TITLE and is_typo(word, known)
        if misspelt or (known.startswith(stem) and len(word) > _SHORTEST_PREFIX):
            return _NEAR
    return 0
