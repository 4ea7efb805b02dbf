"""Who holds an exclusive thing, and who is next. No I/O, and no clock: the time is passed in."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

T = TypeVar("T")
Change = Literal["granted", "expired", "gave_up"]


@dataclass
class _Place(Generic[T]):
    claimant: T
    #: When a waiter gives up, or the holder's lease expires.
    until: float | None
    term: float | None


class LeaseQueue(Generic[T]):
    """The first in line holds the lease. Each method returns what it caused, in order."""

    def __init__(self) -> None:
        self._line: list[_Place[T]] = []

    @property
    def holder(self) -> T | None:
        return self._line[0].claimant if self._line else None

    @property
    def waiting(self) -> list[T]:
        return [place.claimant for place in self._line[1:]]

    @property
    def expires(self) -> float | None:
        return self._line[0].until if self._line else None

    @property
    def next_deadline(self) -> float | None:
        """When `advance` next has something to do."""
        return min((place.until for place in self._line if place.until is not None), default=None)

    def join(self, claimant: T, now: float, *, patience: float, term: float | None = None) -> list[tuple[T, Change]]:
        """Get in line for at most `patience` seconds. A lease with a `term` expires unless it is renewed."""
        changes = self.advance(now)
        self._line.append(_Place(claimant, now + patience, term))
        return changes + (self._grant(now) if len(self._line) == 1 else self.advance(now))

    def leave(self, claimant: T, now: float) -> list[tuple[T, Change]]:
        """Give the lease back, or stop waiting for it."""
        if self.holder is not claimant:
            self._line = [place for place in self._line if place.claimant is not claimant]
            return self.advance(now)
        changes = self._drop_impatient(now)
        del self._line[0]
        return changes + self._grant(now)

    def renew(self, now: float, term: float | None) -> None:
        """Start the holder's term again. With None, it lasts until the holder leaves."""
        self._line[0].until = None if term is None else now + term

    def advance(self, now: float) -> list[tuple[T, Change]]:
        if self.expires is not None and self.expires <= now:
            holder = self._line[0].claimant
            return [(holder, "expired"), *self.leave(holder, now)]
        return self._drop_impatient(now)

    def _drop_impatient(self, now: float) -> list[tuple[T, Change]]:
        gone = [place for place in self._line[1:] if place.until is not None and place.until <= now]
        self._line = [place for place in self._line if not any(place is each for each in gone)]
        return [(place.claimant, "gave_up") for place in gone]

    def _grant(self, now: float) -> list[tuple[T, Change]]:
        if not self._line:
            return []
        self.renew(now, self._line[0].term)
        return [(self._line[0].claimant, "granted")]
