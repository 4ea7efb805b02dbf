"""The pad's eight places and their colours. They are presentation: a session keeps its identity without one."""

import hashlib
from collections.abc import Iterable
from typing import Literal, get_args

from lattices.core.agents.models import Identity
from lattices.core.agents.sessions import Session

Accent = Literal["cyan", "magenta", "lime", "orange", "violet", "teal", "rose", "sky"]
ACCENTS: tuple[Accent, ...] = get_args(Accent)
MOST_REMEMBERED = 256


def _fingerprint(identity: Identity) -> str:
    return hashlib.sha256("\0".join(identity).encode()).hexdigest()


class Slots:
    def __init__(self) -> None:
        self.seated: list[Session | None] = [None] * len(ACCENTS)
        #: Preferred accents by hashed identity, the least recently used first.
        self.remembered: dict[str, str] = {}

    def seat(self, session: Session, selected: Session | None) -> Session | None:
        """Give a session a slot if one can be had. Returns the session that it displaced."""
        if session.slot is not None:
            return None
        displaced = None
        if all(self.seated):
            idle = [each for each in self.seated if each and each is not selected]
            idle = [each for each in idle if each.state != "waiting_for_approval"]
            if not idle:
                return None
            displaced = min(idle, key=lambda each: each.active_at)
            self.vacate(displaced)
        session.slot = self.seated.index(None)
        session.accent = self._accent_for(session.identity)
        self.seated[session.slot] = session
        return displaced

    def vacate(self, session: Session) -> None:
        if session.slot is not None:
            self.seated[session.slot] = None
        session.slot = session.accent = None

    def next_in_line(self, sessions: Iterable[Session]) -> Session | None:
        """Who gets a freed slot: those who wait for approval, then the most recent."""
        overflow = (each for each in sessions if each.slot is None)
        return max(overflow, key=lambda each: (each.state == "waiting_for_approval", each.active_at), default=None)

    def _accent_for(self, identity: Identity) -> str:
        taken = {each.accent for each in self.seated if each}
        free = [each for each in ACCENTS if each not in taken]
        key = _fingerprint(identity)
        preferred = self.remembered[key] = self.remembered.pop(key, free[0])
        if len(self.remembered) > MOST_REMEMBERED:
            del self.remembered[next(iter(self.remembered))]
        return preferred if preferred in free else free[0]
