"""Cutting speech into the pieces that are synthesised one by one. No I/O."""

import re
from collections.abc import Iterator

LONGEST_PIECE = 240
_SENTENCE_END = re.compile(
    r"(?<=[.!?…])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|No)\.)(?<!\bMrs\.)\s+(?![a-z])|(?<=[。！？])(?!$)\s*"
)
_JOINING = "and|but|or|so|because|which|that|when|while|after|before|if|with|without|for|from|to|in|on|at|by"
#: Where a speaker would take a breath, best first.
_BREAKS = (re.compile(r"[,;:] |[，、；]"), re.compile(rf" (?=(?:{_JOINING}) )"), re.compile(" "))
_SHORTEST_REST = 10


def pieces(paragraphs: list[str], opening: int) -> Iterator[str]:
    """Sentences, with long ones cut at a clause.

    Nothing is heard until the first is ready, so it has about `opening` characters. Each later one is made while
    those before it are heard, and so may be longer.
    """
    room = opening
    for paragraph in paragraphs:
        for rest in _SENTENCE_END.split(paragraph):
            while rest:
                cut = _cut(rest, room)
                yield rest[:cut].strip()
                rest, room = rest[cut:], min(LONGEST_PIECE, room + 3 * cut)


def _cut(sentence: str, room: int) -> int:
    if len(sentence) <= room + _SHORTEST_REST:
        return len(sentence)
    for breaks in _BREAKS:
        if places := [each.end() for each in breaks.finditer(sentence[: 2 * room], room // 4) if each.end() <= room]:
            return places[-1]
    # A word is kept whole, unless the script has no spaces.
    space = sentence.find(" ", room, 2 * room)
    return space + 1 if space > 0 else room
