"""What speech adds to parsing: the words to listen for, and choosing among the readings of one utterance."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from msgspec.structs import replace

from lattices.core.api import Model
from lattices.core.phrases.parser import parse
from lattices.core.phrases.tokens import words_of
from lattices.core.phrases.vocabulary import KINDS, MENDABLE, NUMBERS, VOCABULARY
from lattices.core.phrases.world import Intent, UnsureError, World

YES = re.compile(r"(?:(?:yes|yeah|yep|sure|confirm|go ahead|do it)(?: please)? ?)+")
NO = re.compile(r"(?:(?:no|nope|cancel|never ?mind|stop|dont|do not)(?: thanks| thank you| do it)? ?)+")
_MORE_WORDS = (
    "search look save remember store call called named create as everywhere mentions says last change changes"
    " yes yep sure confirm nope cancel off"
)
#: Below these a command is asked about, and not even that.
SURE, _POSSIBLE = 0.7, 0.1
#: Whoever opens the microphone means a command, so a reading that is none counts this many nats less.
_SENSELESS = 4.0
#: A reading that the recogniser itself finds this much less likely than its favourite was put in its mouth.
_FORCED = 5.0
#: Below this log-probability, the recogniser was guessing.
_MUMBLED = -6.0
#: Above this one, it heard every word. A yes and a command that names no window need that.
_CLEAR = -3.0
#: A refusal that is within this many nats of a reading may be what was said.
_NEAR = 3.0
_REFUSALS = {"dont", "not", "never", "nope"}
_POINTERS = {"this", "current", "active", "focused", "window"}
#: What follows one of these is the speaker's own: a search, or a new name.
OPENERS = {"search", "mentions", "called", "named", "as"}
#: What sounds the same as the first word of a command.
_SOUND_ALIKES = ((re.compile(r"^and do\b", re.I), "undo"), (re.compile(r"^and\b(?=.* session)", re.I), "end"))


class Reading(Model):
    """`likelihood` is the recogniser's own log-probability. `score` also counts the words that were not expected."""

    text: str
    score: float = 0
    likelihood: float = 0


class Choice(Model):
    """Steps, or else the question that the words raise."""

    text: str
    confidence: float
    steps: list[Intent] = []
    question: str = ""
    choices: list[str] = []


class Expected(Model):
    """The words to lean towards, and among them those of names. With none, speech is free."""

    words: list[str] = []
    names: list[str] = []

    @classmethod
    def of(cls, world: World) -> "Expected":
        things = (*world.things(), *world.spaces)
        names = [*(each.name for each in things), *world.presets]
        names += [name for each in world.windows for name in (each.app, each.name, each.project)]
        named = {word for name in names for word in words_of(name)}
        titles = {word for each in world.windows for word in words_of(each.title)[:12]}
        distinctive = [each for each in named - _vocabulary() if len(each) > 2 and not each.isdigit()]
        return cls(sorted(_vocabulary() | titles | named), distinctive)


def choose(readings: Sequence[Reading], world: World) -> Choice:
    """The meaning that most of the probability stands behind. Readings come best first."""
    meanings = [_meaning(each.text, world) for each in readings]
    weights, first = defaultdict[str, float](float), dict[str, int]()
    for at, (reading, meaning) in enumerate(zip(readings, meanings, strict=True)):
        # A negation is no command, and must not lose to a reading that is one.
        sensible = meaning.steps or meaning.choices or _REFUSALS.intersection(words_of(reading.text))
        key = repr(meaning.steps or meaning.choices) if sensible else ""
        weights[key] += math.exp(reading.score - readings[0].score - (0 if sensible else _SENSELESS))
        first.setdefault(key, at)
    total = sum(weights.values())
    key = max(weights, key=lambda each: weights[each] if each else 0)
    if weights[key] < _POSSIBLE * total:
        return meanings[0]
    chosen, reading = meanings[first[key]], readings[first[key]]
    favourite = max(readings, key=lambda each: each.likelihood)
    forced = reading.likelihood < favourite.likelihood - _FORCED
    shaky = forced or max(reading.score, reading.likelihood) < _MUMBLED or _may_refuse(reading, readings, _REFUSALS)
    # Leaning away from a name that is not expected leaves a command that names nothing, and so means the front window.
    if chosen.steps and not _meaning(reading.text, replace(world, front=None)).steps:
        if forced:
            return meanings[readings.index(favourite)]
        shaky |= reading.likelihood < _CLEAR and _POINTERS.isdisjoint(words_of(reading.text))
    chosen.confidence = round(weights[key] / total / (2 if shaky else 1), 3) if key else 0
    return chosen


def is_clear_yes(readings: Sequence[Reading]) -> bool:
    """Whether a best reading that says yes was neither a cough nor a "don't do it" with its start lost."""
    return readings[0].likelihood >= _CLEAR and not _may_refuse(readings[0], readings, {*_REFUSALS, "no", "cancel"})


def _may_refuse(reading: Reading, readings: Sequence[Reading], refusals: set[str]) -> bool:
    """Whether a near rival has a refusal that this reading lacks."""
    lacking = refusals.difference(words_of(reading.text))
    rivals = (each for each in readings if each.likelihood > reading.likelihood - _NEAR)
    return any(lacking.intersection(words_of(each.text)) for each in rivals)


def _meaning(text: str, world: World) -> Choice:
    """A recogniser puts commas wherever the speaker breathes, so the words are first tried without them."""
    for alike, meant in _SOUND_ALIKES:
        text = alike.sub(meant, text)
    doubts = []
    for each in dict.fromkeys((re.sub(r"[,.!?](?=\s|$)", "", text), text)):
        try:
            return Choice(text, 0, parse(each, world))
        except UnsureError as unsure:
            doubts.append(Choice(text, 0, [], unsure.question, unsure.choices))
    return doubts[0]


@cache
def _vocabulary() -> set[str]:
    patterns = " ".join(each for meanings in VOCABULARY.values() for each in meanings.values()).replace("[sz]", "z")
    spelt = [patterns.replace("?", ""), re.sub(r"[a-z]\?", "", patterns), MENDABLE, _MORE_WORDS]
    kinds = [word + ending for word in " ".join(KINDS.values()).split() for ending in ("", "s")]
    return {*re.findall(r"(?<!\\)\b[a-z]+", " ".join(spelt)), *kinds, *NUMBERS}
