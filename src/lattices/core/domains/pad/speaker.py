"""Sound on this computer's speaker, and the list of earcons that browsers play for themselves."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable

from lattices.core.api import LatticesError, Peer, Service
from lattices.core.host import audio
from lattices.core.host.background import Background
from lattices.core.pad.earcons import REPEAT, Earcon, sound_of
from lattices.core.pad.synth import Clip
from lattices.core.pad.view import EarconDue

log = logging.getLogger(__name__)

MOST_AT_ONCE = 4


class Speaker(Service):
    def __init__(self, system: audio.Audio) -> None:
        self.on = False
        #: Why the last sound was not heard.
        self.problem: str | None = None
        self.latest = deque[EarconDue](maxlen=MOST_AT_ONCE)
        self._system = system
        self._peer: Peer | None = None
        self._sounded: dict[tuple[Earcon, int | None], float] = {}
        self._playing = Background()
        # Starting from the clock keeps serials rising across a restart.
        self._serial = int(time.time() * 1000)

    async def check(self, peer: Peer) -> None:
        """Fail unless this caller's sound can be played, and from now on send ours where theirs goes."""
        await audio.speaker(await self._system.environment(peer))
        self._peer, self.problem = peer, None

    def announce(self, name: Earcon, slot: int | None, *, aloud: bool = False) -> None:
        now = time.monotonic()
        if now - self._sounded.get((name, slot), now - 1) < REPEAT:
            return
        self._sounded[name, slot], self._serial = now, self._serial + 1
        self.latest.append(EarconDue(self._serial, name, slot))
        if (self.on or aloud) and len(self._playing) < MOST_AT_ONCE:
            self.play(lambda: sound_of(name, slot), name)

    def play(self, clip: Callable[[], Clip], name: str) -> asyncio.Task[None]:
        """Cancelling the task is silence."""

        async def play() -> None:
            try:
                await audio.play(await self._system.environment(self._peer), *await asyncio.to_thread(clip), name)
                self.problem = None
            except (LatticesError, OSError) as error:
                if not self.problem:
                    log.warning("The pad's sound failed: %s", error)
                self.problem = str(error)

        return self._playing.start(play())

    async def close(self) -> None:
        self._playing.cancel()
        await self._playing.finished()
