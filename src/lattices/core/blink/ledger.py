"""Telling Action where Blink's windows are, before they get there."""

import asyncio
import os

from lattices.core.desktop import overlays
from lattices.core.desktop.overlays import Overlay

#: A compositor fades a window out, so its place stays hidden from agents for this much longer.
_FADING = 0.5
_RETRY_AFTER = 1


class Ledger:
    def __init__(self) -> None:
        self._now: dict[object, Overlay] = {}
        self._fading: list[Overlay] = []
        self._retry: asyncio.TimerHandle | None = None
        self._publish()

    def note(self, window: object, overlay: Overlay | None) -> bool:
        """Record where a window is, or with None that it has gone. False when that was known."""
        if self._now.get(window) == overlay:
            return False
        if (old := self._now.pop(window, None)) and old.guarded:
            self._fading.append(Overlay(old.frame, guarded=True, solid=False))
            asyncio.get_running_loop().call_later(_FADING, self._faded)
        if overlay:
            self._now[window] = overlay
        self._publish()
        return True

    def _faded(self) -> None:
        self._fading.pop(0)
        self._publish()

    def _publish(self) -> None:
        if self._retry:
            self._retry.cancel()
        if not overlays.publish(os.environ.get("LATTICES_DESKTOP", ""), [*self._now.values(), *self._fading]):
            self._retry = asyncio.get_running_loop().call_later(_RETRY_AFTER, self._publish)
