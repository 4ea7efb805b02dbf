"""Moments as people give them, and as they read them."""

import math
import re
import time
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Self

from lattices.core.api import Derived, LatticesError
from lattices.core.api.models import RARE

_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_AGO = re.compile(r"(\d+(?:\.\d+)?) ?(w(?:eek)?|d(?:ay)?|h(?:our|r)?|m(?:in(?:ute)?)?|s(?:ec(?:ond)?)?)s?(?: ago)?")


@dataclass
class Period(Derived):
    after: float = 0
    before: float = math.inf

    @classmethod
    async def provide(
        cls, after: str | float | None = None, before: Annotated[str | float, RARE] | None = None
    ) -> Self:
        """The time that a call is about.

        after: Such as 2h, or an ISO time.
        before: The same. A number is seconds since 1970.
        """
        return cls(0 if after is None else _moment(after), math.inf if before is None else _moment(before))

    @property
    def given(self) -> bool:
        return self.after != 0 or self.before != math.inf

    def holds(self, moment: float | None) -> bool:
        return not self.given or (moment is not None and self.after <= moment <= self.before)


def _moment(given: str | float) -> float:
    if not isinstance(given, str):
        return given
    if since := _AGO.fullmatch(given.strip().lower()):
        return time.time() - float(since[1]) * _SECONDS[since[2][0]]
    try:
        return float(given) if re.fullmatch(r"\d{9,}(\.\d+)?", given) else datetime.fromisoformat(given).timestamp()
    except (ValueError, OverflowError):
        hint = "Give how long ago, such as 30m, 2h or 3d, or a time such as 2030-01-31T09:00."
        raise LatticesError("invalid_params", f"{given[:100]!r} is no time.", hint) from None


def ago(timestamp: str) -> str:
    past = time.time() - datetime.fromisoformat(timestamp).timestamp()
    return next((f"{past // each:.0f}{unit} ago" for unit, each in _SECONDS.items() if past >= each), "now")


def written(moment: float) -> str:
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec="seconds")
