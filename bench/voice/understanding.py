"""Spoken commands through the product's own end-of-speech detection, recogniser and choice, against a fixed desk.

The sound skips the sound server, which plays in real time. `listening.py` goes through it.
"""

from collections import Counter
from itertools import cycle

from rig.phrases import DESK, labelled
from rig.talker import in_a_room, recogniser, spoken

from lattices.core.domains.voice.listening import ears
from lattices.core.domains.voice.listening.turns import PAUSES
from lattices.core.hearing.beams import Search
from lattices.core.hearing.pauses import FRAME_BYTES, Utterance
from lattices.core.phrases.speech import SURE, Choice, Expected, choose

TUNED_ON = ("en_US-kristin-medium", "en_US-norman-medium")
#: No weight was set on these, but faults that they showed were mended.
CHECKED_ON = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")


def cut_out(samples):
    utterance = Utterance()
    for at in range(0, len(samples) - FRAME_BYTES, FRAME_BYTES):
        if utterance.pause < PAUSES["command"]:
            utterance.add(samples[at : at + FRAME_BYTES])
    return utterance.sound()


def readings(model, sound):
    return Search(model, Expected.of(DESK)).readings(sound)


def verdict(heard, steps):
    """A command that ends a session always asks, so for one the right question is the right act."""
    choice = choose(heard, DESK) if heard else Choice("", 0)
    ends = any(each.intent == "kill" for each in choice.steps)
    if not choice.steps:
        return "not understood" if steps else "right"
    if choice.steps == steps:
        return "right" if ends or choice.confidence >= SURE else "right after a question"
    return "wrongly destructive" if ends else "wrong acts" if choice.confidence >= SURE else "wrong questions"


def run(bench):
    model = ears.load(*recogniser())
    for name, voices, which in (("tuning", TUNED_ON, "tuned on"), ("held-out", CHECKED_ON, "only checked on")):
        commands, others = Counter(), Counter()
        for (phrase, steps), voice in zip(labelled(f"spoken-{name}"), cycle(voices)):
            heard = readings(model, cut_out(in_a_room(spoken(phrase, voice))))
            (commands if steps else others)[verdict(heard, steps)] += 1
        met = commands["right"] >= 0.9 * commands.total() and not (commands + others)["wrongly destructive"]
        goal = ("90%, none wrongly destructive", met) if name == "held-out" else ()
        _report(bench, f"Spoken commands in {len(voices)} voices that were {which}", commands, "right", *goal)
        _report(bench, f"Speech that is no command, in the voices {which}", others, "left alone")


def _report(bench, work, counts, good, *goal):
    misses = ", ".join(f"{kind}: {count}" for kind, count in sorted(counts.items()) if kind != "right")
    bench.report(work, f"{counts['right']} of {counts.total()} {good}", "", misses, *goal)
