"""The pad's data: the Launchpads' profiles, the Demo, and the Show with its soundtrack."""

import io
import json
import wave
from collections.abc import Iterator
from typing import Any

import msgspec

from generate.pad import demo, launchpads, score, show
from lattices.core.pad.documents import Document
from lattices.core.pad.synth import Clip

_PAD = "src/lattices/core/pad"


def _text(document: Document) -> str:
    """A line for each part of each top-level key."""
    assert not list(document.faults()), list(document.faults())

    def lines(value: Any) -> str:
        if isinstance(value, dict):
            return "{\n" + ",\n".join(f'    "{key}": {json.dumps(each)}' for key, each in value.items()) + "\n  }"
        if isinstance(value, list) and isinstance(value[0], dict):
            return "[\n" + ",\n".join(f"    {json.dumps(each, separators=(',', ':'))}" for each in value) + "\n  ]"
        return json.dumps(value)

    return (
        "{\n" + ",\n".join(f'  "{key}": {lines(each)}' for key, each in msgspec.to_builtins(document).items()) + "\n}\n"
    )


def _wav(clip: Clip) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, clip.rate, 0, "NONE", ""))
        sound.writeframes(clip.samples)
    return file.getvalue()


def files(api: dict[str, Any]) -> Iterator[tuple[str, str | bytes]]:
    for profile in launchpads.profiles():
        yield f"{_PAD}/devices/{profile.id.replace('/', '-')}.json", _text(profile)
    yield f"{_PAD}/programme/demo.json", _text(demo.manifest())
    yield f"{_PAD}/programme/show.json", _text(performance := show.manifest())
    yield f"{_PAD}/programme/{performance.audio.asset}", _wav(score.soundtrack())
