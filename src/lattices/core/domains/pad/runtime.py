"""Playing one experience: its clock, its timer and its sounds."""

import asyncio
from collections.abc import Callable
from typing import Literal

from lattices.core.domains.pad.speaker import Speaker
from lattices.core.pad.experiences import Experience

#: `interrupted`: an agent needed the pad.
Ending = Literal["finished", "stopped", "interrupted"]


class Performance:
    def __init__(self, experience: Experience, speaker: Speaker, aloud: bool, changed: Callable[[], None]) -> None:
        self.experience = experience
        self.ended = asyncio.Future[Ending]()
        self._speaker = speaker
        self._aloud = aloud
        self._changed = changed
        self._loop = asyncio.get_running_loop()
        self._began = self._loop.time()
        self._timer: asyncio.TimerHandle | None = None
        clip = experience.soundtrack
        self._music = speaker.play(lambda: clip, "Show") if clip and aloud else None

    @property
    def now(self) -> float:
        return self._loop.time() - self._began

    def advance(self) -> None:
        """Show and sound what is due, and wake for what comes next."""
        experience, now = self.experience, self.now
        if self._timer:
            self._timer.cancel()
        if experience.ends_at is not None and now >= experience.ends_at:
            self.end("finished")
            return
        while experience.sounds:
            self._speaker.announce(*experience.sounds.pop(0), aloud=self._aloud)
        if (due := experience.next_change(now)) is not None:
            self._timer = self._loop.call_at(self._began + due, self.advance)
        self._changed()

    async def attend(self) -> Ending:
        """Wait for the end. It comes at once if the one who waits is cancelled."""
        try:
            return await asyncio.shield(self.ended)
        finally:
            self.end("stopped")

    def end(self, how: Ending) -> None:
        if self.ended.done():
            return
        self.ended.set_result(how)
        if self._timer:
            self._timer.cancel()
        if self._music and how != "finished":
            self._music.cancel()
        self._changed()
