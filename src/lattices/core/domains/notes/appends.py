"""The latest appends to a note, and which of them an editor's save has dropped by accident. Pure.

An editor saves its whole buffer, and so drops whatever was appended after it read the file. That looks much like a
deletion. Nobody deletes lines without having read them, but the reader need not have been the editor. So lines that
were read are judged by the save itself, and in doubt they are kept.
"""

import re
import zlib
from collections.abc import Iterable
from typing import Literal, NamedTuple, Self

import msgspec

from lattices.core.domains.notes.texts import NoteText

#: For so many seconds after an append, a save without it may be stale although some program has read the file.
DOUBT = 600
_MOST_APPENDS = 1000
_COMPARED = 2000


class Append(NamedTuple):
    text: str
    #: How often the note held the text once it was added.
    times: int
    at: float


class Dropped(NamedTuple):
    by_accident: list[str] = []
    on_purpose: list[str] = []


def _count(body: str, text: str) -> int:
    """How often a text stands on lines of its own."""
    whole, part = ("\n" + each.replace("\n", "\n\n") + "\n" for each in (body, text))
    return whole.count(part)


def _weight(*texts: str) -> int:
    """A checksum to which each line adds its part, wherever it stands."""
    return sum(zlib.crc32(line.strip()) for text in texts for line in text.encode().splitlines())


def _ends(body: str) -> str:
    return body if len(body) <= 2 * _COMPARED else f"{body[:_COMPARED]}\n{body[-_COMPARED:]}"


def _words(lines: Iterable[str]) -> list[set[str]]:
    return [set(re.findall(r"\w+", each)) for each in lines]


def _shows_in(text: str, lines: list[set[str]]) -> bool:
    """Whether a line of the text is among these, perhaps ticked or reworded."""
    return any(3 * len(ours & theirs) > 2 * len(ours) for ours in _words(_ends(text).split("\n")) for theirs in lines)


class Appends(msgspec.Struct):
    #: The start and the end of the body before the first of them.
    before: str
    had_front: bool
    #: Of the body as it was left.
    weight: int
    #: The checksum and length of the file's content as it was left.
    left: tuple[int, int] = (0, 0)
    added: list[Append] = []
    #: How many of the last ones no program has read.
    unread: int = 0
    version: Literal[1] = 1

    @classmethod
    def to(cls, text: NoteText) -> Self:
        return cls(_ends(text.body), bool(text.front), _weight(text.body))

    def add(self, body: str, texts: list[str], content: bytes, now: float) -> None:
        for text in texts:
            body += "\n" + text
            self.added.append(Append(text, _count(body, text), now))
        del self.added[:-_MOST_APPENDS]
        self.unread = min(self.unread + len(texts), len(self.added))
        self.weight += _weight(*texts)
        self.left = zlib.crc32(content), len(content)

    def stand_in(self, content: bytes) -> bool:
        return zlib.crc32(content[: self.left[1]]) == self.left[0]

    def forget_read(self) -> None:
        self.added = self._split()[1]

    def carry_over(self, content: bytes, text: NoteText) -> None:
        """After a change that was made in knowledge of them."""
        read, unread = ([each for each in part if _count(text.body, each.text) >= each.times] for part in self._split())
        self.added, self.unread = read + unread, len(unread)
        self.weight, self.left = _weight(text.body), (zlib.crc32(content), len(content))

    def dropped(self, saved: NoteText, when: float) -> Dropped:
        read, unread = self._split()
        doubtful = self._gone_without_trace(read, saved.body)
        certain = [each.text for each in unread if _count(saved.body, each.text) < each.times]
        texts = [each.text for each in doubtful]
        if not (bool(saved.front) if self.had_front else self._resembles(saved.body)):  # another file took its place
            return Dropped(on_purpose=texts + certain)
        changes_more = _weight(saved.body, *texts, *certain) != self.weight
        stale = changes_more and len(certain) == len(unread) and self._resembles(saved.body)
        old = sum(when - each.at > DOUBT for each in doubtful) if stale else len(texts)
        return Dropped(texts[old:] + certain, texts[:old])

    def _split(self) -> tuple[list[Append], list[Append]]:
        at = len(self.added) - self.unread
        return self.added[:at], self.added[at:]

    def _resembles(self, body: str) -> bool:
        old, new = set(self.before.split()), set(_ends(body).split())
        return 2 * len(old & new) >= len(old)

    def _gone_without_trace(self, appends: list[Append], body: str) -> list[Append]:
        """Only the last ones, since a buffer that has one append had those before it too."""
        kept = len(appends)
        while kept and _count(body, appends[kept - 1].text) < appends[kept - 1].times:
            kept -= 1
        known = "\n".join([self.before, *(each.text for each in appends[:kept])]).split("\n")
        new = _words(set(_ends(body).split("\n")).difference(known))
        traced = (at + 1 for at in reversed(range(kept, len(appends))) if _shows_in(appends[at].text, new))
        return appends[next(traced, kept) :]
