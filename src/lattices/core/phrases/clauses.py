"""Grouping tokens into clauses: one act, what it is about, and where that is to go."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lattices.core.phrases.tokens import Token
from lattices.core.phrases.world import UnsureError

#: Acts that give way to any other in their clause, as "get" does in "get it out of the way". Weakest first.
_WEAK = ("", "put", "focus", "switch")


@dataclass
class Subject:
    words: list[str] = field(default_factory=list)
    #: Its marks and nouns: "all", "new", "it", "layer"…
    marks: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.words or self.marks)

    def __str__(self) -> str:
        return " ".join(self.words)[:100]


@dataclass
class Clause:
    #: The break before it.
    after: str = "then"
    act: str = ""
    manner: str = ""
    subjects: list[Subject] = field(default_factory=list)
    place: list[str] = field(default_factory=list)
    display: str = ""
    space: str = ""
    relation: str = ""
    verbs: list[str] = field(default_factory=list)
    fillers: list[str] = field(default_factory=list)
    #: Whether the place was said before the subject, as in "on the left put the editor".
    place_first: bool = False

    @property
    def has_destination(self) -> bool:
        return bool(self.place or self.display or self.space)

    @property
    def named(self) -> bool:
        return any(each.words for each in self.subjects)

    @property
    def empty(self) -> bool:
        return not (self.act or self.manner or self.subjects or self.has_destination or self.relation)

    def ends_before(self, token: Token) -> bool:
        """Speech has no commas: "firefox left slack right" is two clauses."""
        if token.kind == "act":
            return self.named and bool(self.act or self.has_destination)
        if token.kind == "word":
            return self.named and bool(self.place) and not self.place_first
        return token.kind == "place" and self.named and self.place_first

    def take(self, token: Token) -> None:
        match token.kind:
            case "act":
                self._take_act(token.meaning)
                self.verbs.append(token.text)
            case "manner":
                self.manner = token.meaning
            case "place":
                self.place_first = self.place_first or not (self.place or self.named)
                self.place.append(token.meaning)
            case "display" | "space":
                if getattr(self, token.kind):
                    raise UnsureError(f"Which {token.kind} do you mean?")
                setattr(self, token.kind, token.text)
            case "relation":
                self.relation = token.meaning
                self.subjects = [*(self.subjects or [Subject()]), Subject()]
            case "word":
                self._subject().words += token.text.split()
            case "noun" | "mark":
                self._subject().marks.add(token.meaning)
            case _:
                self.fillers.append(token.text)

    def _subject(self) -> Subject:
        self.subjects = self.subjects or [Subject()]
        return self.subjects[-1]

    def _take_act(self, act: str) -> None:
        if self.act in _WEAK:
            self.act = act if act not in _WEAK else max(self.act, act, key=_WEAK.index)
        elif act not in (*_WEAK, self.act) and (self.act, act) != ("list", "open"):
            raise UnsureError(f"Do you want to {self.act} or to {act}?")


def clauses_of(tokens: Iterable[Token]) -> list[Clause]:
    clauses: list[Clause] = []
    for piece in _pieces(tokens):
        if not (clauses and _joined(clauses[-1], piece)):
            if clauses:
                _inherit(clauses[-1], piece)
            clauses.append(piece)
    return clauses


def _pieces(tokens: Iterable[Token]) -> Iterator[Clause]:
    piece, first = Clause(), True
    for token in tokens:
        if token.meaning == "doubt":
            raise UnsureError(f"What should be done? I cannot follow “{token.text}” in a command.")
        # "The window with the docs" is one thing. "Swap this with that" is two.
        if token.meaning == "with" and not (piece.has_destination or piece.manner or piece.act in ("swap", "switch")):
            continue
        if token.kind == "break" and piece.empty:
            piece.after = "correction" if "correction" in (piece.after, token.meaning) else token.meaning
        elif token.kind == "break" or piece.ends_before(token):
            yield piece
            piece, first = Clause(token.meaning if token.kind == "break" else "then"), False
        if token.kind != "break":
            piece.take(token)
    if not piece.empty:
        yield piece
    elif piece.after == "correction" and not first:
        raise UnsureError("What should be done instead?")


def _joined(last: Clause, piece: Clause) -> bool:
    """Add a piece to the clause before it, if it goes on with that or corrects it."""
    if piece.after == "correction":
        if piece.act not in ("", "put"):
            vars(last).update(vars(piece), subjects=piece.subjects if piece.named else last.subjects)
            return True
        last.subjects = piece.subjects if piece.named else last.subjects
    elif _says_where(last, piece):
        last.act = last.act if last.act == "open" else "put"
    elif _lists_more(last, piece):
        last.subjects += piece.subjects
    else:
        return False
    for name in ("place", "display", "space", "manner", "relation"):
        setattr(last, name, getattr(piece, name) or getattr(last, name))
    return True


def _says_where(last: Clause, piece: Clause) -> bool:
    """As in "open slack and put it on the left"."""
    same_thing = all(not each.words and "this" not in each.marks for each in piece.subjects)
    clash = any(getattr(last, name) and getattr(piece, name) for name in ("place", "display", "space", "manner"))
    moves = piece.act in ("", "put", "tile") and (piece.has_destination or piece.manner in ("pair", "pile"))
    return bool(last.subjects) and last.act in ("", "put", "open") and same_thing and moves and not clash


def _lists_more(last: Clause, piece: Clause) -> bool:
    """As in "put slack and spotify on the right"."""
    if piece.act or piece.after == "then" or last.has_destination or not last.subjects:
        return False
    return last.act in ("", "put", "tile", "arrange") or not piece.has_destination


def _inherit(last: Clause, piece: Clause) -> None:
    """Fill in what a later clause leaves unsaid. It never falls back on the front window."""
    unnamed = not piece.subjects and piece.place and not piece.act
    if unnamed and last.place and len(last.subjects) == 2:
        piece.subjects = [last.subjects.pop()]  # "firefox and slack left and right"
    elif (unnamed and last.place) or (piece.relation and not all(each.words for each in piece.subjects)):
        raise UnsureError("Which window goes where?")
    elif not piece.subjects and piece.place:
        piece.subjects = last.subjects
    if last.place == ["maximize"] and last.place_first and not (piece.act or piece.manner or piece.has_destination):
        piece.place = last.place
    if not (piece.act or piece.manner):
        piece.act = "open" if last.act == "open" else "put"
    if [each.marks for each in piece.subjects if not each.words] == [{"it"}] and not piece.named:
        piece.subjects = last.subjects
