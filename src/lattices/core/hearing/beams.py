"""The likeliest readings of an utterance, by a beam search that leans towards the words which mean something now."""

import bisect
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lattices.core.hearing.moonshine import END, RATE, START, Decoding, Floats, Moonshine
from lattices.core.phrases.speech import OPENERS, Expected, Reading
from lattices.core.phrases.tokens import words_of

WIDTH = 6
#: What a word that is not expected costs, in nats. One that is clearly spoken still wins.
STRANGE = 6.0
#: What a word of a name gains, since the model would rather hear common words.
NAMED = 2.5
#: A reading this far behind the best is dropped, so clear speech is decoded in a single row.
REACH = 8.0
_TRIED = 16
#: Without a limit, noise can make the decoder repeat itself for ever. Fast speech has about six tokens a second.
_TOKENS_A_SECOND = 8
#: The model often half believes that short speech is none. Only when it is this sure is it taken at its word.
_SURELY_NOTHING = np.log(0.97)


class Beam(NamedTuple):
    score: float
    likelihood: float
    tokens: tuple[int, ...]
    text: str
    #: Its row in the step before.
    parent: int


class Search:
    def __init__(self, model: Moonshine, expected: Expected) -> None:
        self._model = model
        self._expected, self._names = expected.words, set(expected.names)
        #: Another thread sets it to end the search.
        self.abandoned = False

    def readings(self, sound: Floats) -> list[Reading]:
        """Best first. No two differ only in case or punctuation."""
        decoding, width = Decoding(self._model, sound), WIDTH if self._expected else 2
        live, ended = [Beam(0, 0, (START,), "", 0)], list[Beam]()
        for at in range(6 + len(sound) * _TOKENS_A_SECOND // RATE):
            scores = decoding.step([each.parent for each in live], [each.tokens[-1] for each in live])
            if self.abandoned or (not at and scores[0, END] > _SURELY_NOTHING):
                return []
            if not at:
                scores[0, END] = -np.inf
            grown = [new for row, beam in enumerate(live) for new in self._grown(beam, row, scores[row])]
            ended = _distinct([*ended, *(each for each in grown if each.tokens[-1] == END)])
            floor = max(each.score for each in (*grown, *ended)) - REACH
            live = _distinct(each for each in grown if each.tokens[-1] != END and each.score > floor)[:width]
            if not live:
                break
        return [Reading(each.text, each.score, each.likelihood) for each in ended[: 2 * width] if words_of(each.text)]

    def _grown(self, beam: Beam, row: int, scores: Floats) -> Iterator[Beam]:
        near = np.flatnonzero(scores > scores.max() - REACH - STRANGE)
        for token in near[np.argsort(-scores[near])[:_TRIED]].tolist():
            tokens, likelihood = (*beam.tokens, token), beam.likelihood + float(scores[token])
            text = self._model.text(tokens)
            # "Don't" comes as three tokens, and is no strange word at its apostrophe.
            ended = token == END or not text.rstrip("'’")[-1:].isalnum()
            leaning = self._leaning(words_of(text), ended)
            yield Beam(likelihood + leaning, likelihood, tokens, text, row)

    def _leaning(self, words: list[str], ended: bool) -> float:
        """What some words gain or lose by being expected or not. The last may be only begun."""
        total = 0.0
        for at, word in enumerate(words if self._expected else (), 1):
            known = self._from(word)
            if not (known == word or word.isdigit() or (at == len(words) and not ended and known.startswith(word))):
                total -= STRANGE
            elif word in self._names and word not in words[: at - 1]:
                total += NAMED
            if word in OPENERS:
                break
        return total

    def _from(self, word: str) -> str:
        at = bisect.bisect_left(self._expected, word)
        return self._expected[at] if at < len(self._expected) else ""


def _distinct(beams: Iterable[Beam]) -> list[Beam]:
    best: dict[tuple[str, ...], Beam] = {}
    for each in sorted(beams, reverse=True):
        best.setdefault(tuple(words_of(each.text)), each)
    return list(best.values())
