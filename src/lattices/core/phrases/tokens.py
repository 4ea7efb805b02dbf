"""Cutting a phrase into words, and recognising those of the vocabulary."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lattices.core.phrases.vocabulary import NUMBERS, VOCABULARY, Kind
from lattices.core.phrases.world import World

_LONGEST_NAME = 6
_SPELT_OUT = re.compile(r"\b[a-z](?: [a-z]){2,}\b")
_NOUNS = {"layer", "project", "session"}


class Token(NamedTuple):
    kind: Kind
    meaning: str
    text: str


def words_of(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    if not text.isascii():
        text = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", re.sub("['’]", "", text.casefold()))


def number_in(text: str) -> int | None:
    for word in text.split():
        if digits := re.fullmatch("([0-9]{1,3})(?:st|nd|rd|th)?", word):
            return int(digits[1])
        if word in NUMBERS:
            return NUMBERS[word]
    return None


def tokens_of(text: str, world: World) -> Iterator[Token]:
    parts = re.split(r"[;&\n]|[,.!?](?:\s|$)", text)
    plain = " , ".join(" ".join(words_of(each)) for each in parts)
    words = _SPELT_OUT.sub(lambda letters: letters[0].replace(" ", ""), plain).split()
    names = {" ".join(words_of(each.name)) for each in world.things()}
    presets = {" ".join(words_of(each)): each for each in world.presets}
    at = 0
    while at < len(words):
        token = _of_vocabulary(" ".join(words[at : at + 2 * _LONGEST_NAME]))
        # The user's own names win over the vocabulary when they are longer, or stand beside a word such as "layer".
        introduced = _NOUNS.intersection(words[max(0, at - 1) : at + 2]) and words[at] not in _NOUNS
        for length in range(token.text.count(" ") + 1, _LONGEST_NAME + 1):
            phrase = " ".join(words[at : at + length])
            if phrase in presets and (phrase != token.text or token.kind == "word"):
                token = Token("place", presets[phrase], phrase)
            elif phrase in names and (" " in phrase or introduced):
                token = Token("word", "", phrase)
        yield token
        at += token.text.count(" ") + 1


def _of_vocabulary(rest: str) -> Token:
    found = [Token(kind, meaning, match[0]) for kind, meaning, pattern in _patterns() if (match := pattern.match(rest))]
    return max(found, key=lambda each: len(each.text), default=Token("word", "", rest.partition(" ")[0]))


@cache
def _patterns() -> list[tuple[Kind, str, re.Pattern[str]]]:
    def longest_first(choices: str) -> str:
        outer = re.findall(r"(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|[^|()])+", choices)
        return "|".join(sorted(outer, key=lambda each: -each.count(" ")))

    return [
        (kind, meaning, re.compile(f"(?:{longest_first(choices)})(?= |$)"))
        for kind, meanings in VOCABULARY.items()
        for meaning, choices in meanings.items()
    ]
