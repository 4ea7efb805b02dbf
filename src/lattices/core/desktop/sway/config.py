"""Which chords a sway config binds."""

import contextlib
import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

_SYNONYMS = {"ctrl": "control", "alt": "mod1", "super": "mod4", "page_up": "prior", "page_down": "next"}


def identity(chord: str) -> frozenset[str]:
    words = chord.lower().split("+")
    return frozenset(_SYNONYMS.get(each, each) for each in words)


def bound_in(file: Path) -> set[frozenset[str]]:
    """The identities of the chords that a config, with what it includes, binds by name in the default mode."""
    found = set()
    blocks: list[list[str]] = []
    for words in _lines(file, {}, set()):
        if words[-1] == "{":
            blocks.append(words[:-1])
        elif words == ["}"]:
            blocks = blocks[:-1]
        else:
            command, *rest = (word for each in (*blocks, words) for word in each)
            if command == "bindsym":
                found |= set(map(identity, [each for each in rest if not each.startswith("--")][:1]))
    return found


def _lines(file: Path, variables: dict[str, str], seen: set[Path]) -> Iterator[list[str]]:
    text = ""
    if file.is_file() and file.resolve() not in seen:
        seen.add(file.resolve())
        with contextlib.suppress(OSError):
            text = file.read_text("utf-8-sig", "replace").replace("\\\n", "")
    for line in text.splitlines():
        words = re.sub(r"\$[\w-]+", lambda name: variables.get(name[0], name[0]), line).split()
        if words[2:] and words[0] == "set":
            variables[line.split()[1]] = " ".join(words[2:]).strip("\"'")
        elif words[1:] and words[0] == "include":
            pattern = os.path.expandvars(os.path.expanduser(" ".join(words[1:]).strip("\"'")))
            for each in sorted(glob.glob(pattern, root_dir=file.parent)):
                yield from _lines(file.parent / each, variables, seen)
        elif words and not words[0].startswith("#"):
            yield words
