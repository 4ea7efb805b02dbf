"""Who may pair. Pure: the clock is passed in."""

import hmac
import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

from lattices.core.api import LatticesError
from lattices.core.remote.rates import Rate

FAILURES_A_MINUTE = 5
MOST_FAILURES = 20


def _new_pin() -> str:
    return f"{secrets.randbelow(10**6):06}"


@dataclass
class Invitation:
    """A long `code` for a link, and perhaps a `pin` to type instead. Whoever uses it gets the `grant`."""

    expires_at: float
    pin: str | None
    once: bool = True
    grant: tuple[str, ...] = ()
    #: The person has already said yes to whoever uses it.
    approved: bool = False
    code: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    failures: int = 0

    def matches(self, given: str) -> bool:
        return any(hmac.compare_digest(given.encode(), each.encode()) for each in (self.code, self.pin) if each)


class Invitations:
    """The open invitation of one listener."""

    def __init__(self) -> None:
        self._open: Invitation | None = None
        self._failures = Rate(FAILURES_A_MINUTE, 60)

    def invite(self, now: float, seconds: float, grant: Sequence[str] = (), *, typed: bool = True) -> Invitation:
        """Let one device in. Any earlier invitation ends."""
        self._open = Invitation(now + seconds, _new_pin() if typed else None, grant=tuple(grant))
        return self._open

    def hold_open(self, now: float, seconds: float) -> Invitation:
        """Let in whoever has the link. An earlier link that is still good stays good."""
        self._open = self.current(now) or Invitation(now, None, once=False)
        self._open.expires_at = now + seconds
        return self._open

    def current(self, now: float) -> Invitation | None:
        return self._open if self._open and now < self._open.expires_at else None

    def cancel(self) -> None:
        self._open = None

    def redeem(self, given: str, address: str, now: float) -> Invitation:
        """Return if the code or PIN is good. A refusal does not tell whether there is an invitation."""
        if wait := self._failures.wait(address, now):
            raise LatticesError("rate_limited", "Too many wrong codes.", f"Try again in {math.ceil(wait)} seconds.")
        invitation = self.current(now)
        if invitation and invitation.matches(given):
            if invitation.once:
                self.cancel()
            return invitation
        self._failures.count(address, now)
        if invitation and invitation.pin:
            invitation.failures += 1
            if invitation.failures >= MOST_FAILURES:
                self.cancel()
        raise LatticesError(
            "pairing_refused", "That code is wrong, used or expired.", "Ask the computer for a new one."
        )
