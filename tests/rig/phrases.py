"""The model-labelled phrases, and the desk that they speak of. A line is `phrase => steps`, or `?` for a question."""

import json
import shlex
from pathlib import Path

import msgspec

from lattices.core.phrases import Intent, UnsureError, World, parse

FOLDER = Path(__file__).parents[1] / "intents" / "phrases"
DESK = msgspec.json.decode((FOLDER / "desk.json").read_bytes(), type=World)


def labelled(name):
    """Each phrase of a set with its steps, or None where a question is right."""
    lines = (FOLDER / f"{name}.txt").read_text().splitlines()
    return [(phrase, steps_of(label)) for phrase, label in (line.split(" => ") for line in lines)]


def steps_of(label):
    return None if label == "?" else [_step(*shlex.split(each)) for each in label.split("; ")]


def understood(phrase, world=DESK):
    try:
        return parse(phrase, world)
    except UnsureError:
        return None


def _step(intent, *slots):
    pairs = (each.split("=", 1) for each in slots)
    return Intent(
        intent, {name: json.loads(text) if text.isdigit() or text[0] == "[" else text for name, text in pairs}
    )
