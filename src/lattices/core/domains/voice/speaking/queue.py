"""The one queue of speech, and the task that plays its head."""

import asyncio
import contextlib
import logging
import secrets
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from lattices.core.api import Event, Events, LatticesError, Model, Peer, Service
from lattices.core.domains.voice.speaking.leases import SpeakerHolder, SpeakerLeases
from lattices.core.domains.voice.speaking.providers import ProviderName
from lattices.core.domains.voice.speaking.takes import Take
from lattices.core.host.audio import Playback
from lattices.core.host.locks import Locks
from lattices.core.host.programs import Environment

log = logging.getLogger(__name__)

Ending = Literal["done", "stopped", "skipped", "failed"]
JobState = Literal["queued", "speaking", "paused"] | Ending
QueueState = Literal["idle", "speaking", "paused"]
_MOST_OF_ONE_CALLER = 100
_MOST_QUEUED = 500
_RECENT = 10


class SpeechFailure(Model):
    code: str
    message: str
    hint: str

    @classmethod
    def of(cls, error: LatticesError) -> "SpeechFailure":
        return cls(error.code, error.message, error.hint)


class Speech(Model):
    """One text in the queue. `text` is its beginning, and `position` the seconds of it that have been heard."""

    id: str
    state: JobState
    text: str
    provider: ProviderName
    voice: str
    position: float
    agent: str | None = None
    error: SpeechFailure | None = None

    def __str__(self) -> str:
        error = f"\n  {self.error.message} {self.error.hint}" if self.error else ""
        return f"{self.state.capitalize()}{f' for {self.agent}' if self.agent else ''}: {self.text}{error}"


class VoiceChanged(Event):
    """Speech was queued, began, paused, moved or ended, or the speaker's lease changed hands."""

    event: ClassVar[str] = "voice.changed"

    state: QueueState
    queued: int
    current: Speech | None = None
    ended: Speech | None = None
    lease: SpeakerHolder | None = None


@dataclass(eq=False)
class Entry:
    text: str
    provider: ProviderName
    voice: str
    agent: str | None
    take: Take
    env: Environment
    #: Said by the holder of the lease, so nothing holds it back.
    leased: bool
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    state: JobState = "queued"
    error: LatticesError | None = None
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    #: Where its playback began, or will.
    start: float = 0
    playback: Playback | None = None

    @property
    def position(self) -> float:
        return self.start + (self.playback.played if self.playback else 0)

    def info(self) -> Speech:
        failure = SpeechFailure.of(self.error) if self.error else None
        about = (self.id, self.state, self.text, self.provider, self.voice)
        return Speech(*about, round(self.position, 2), self.agent, failure)


class SpeechQueue(Service):
    def __init__(self, events: Events, leases: SpeakerLeases) -> None:
        self.current: Entry | None = None
        self.waiting: list[Entry] = []
        self.recent = deque[Speech](maxlen=_RECENT)
        #: Held while a caller's text is made ready, so that those sent together are queued in their order.
        self.preparing = Locks[Peer]()
        self._events = events
        self._leases = leases
        self._playing: asyncio.Task[None] | None = None
        self._hushes = 0
        leases.on_change = self._go_on

    @property
    def state(self) -> QueueState:
        return "idle" if not self.current else "paused" if self.current.state == "paused" else "speaking"

    def add(self, entry: Entry) -> None:
        own = sum(each.agent == entry.agent for each in self.waiting)
        if own >= _MOST_OF_ONE_CALLER or len(self.waiting) >= _MOST_QUEUED:
            message = f"{len(self.waiting)} texts are waiting to be said, {own} of them yours."
            raise LatticesError("queue_full", message, "Wait for them, or empty the queue with voice.stop.")
        self.waiting.append(entry)
        self.waiting.sort(key=lambda each: not each.leased)
        self._go_on()

    def stop(self) -> int:
        """Silence it and empty it. Returns how many texts that ended."""
        dropped = [*filter(None, [self.current]), *self.waiting]
        self._halt()
        self.current, self.waiting = None, []
        for entry in dropped:
            self._close(entry, "stopped")
            self._announce(entry)
        return len(dropped)

    def pause(self) -> None:
        if self.current and self.current.state == "speaking":
            self._halt()
            self.current.state = "paused"
            self._announce()

    def resume(self) -> None:
        if self.current and self.current.state == "paused":
            self.current.state = "speaking"
            self._go_on()

    def skip(self) -> None:
        self._halt()
        self._finish("skipped")

    def seek(self, position: float) -> None:
        assert self.current
        self._halt()
        self.current.start = max(0, position)
        self._go_on()

    @contextlib.contextmanager
    def hushed(self) -> Iterator[None]:
        """Nothing is played meanwhile, whoever asks. What was being said then goes on."""
        self._hushes += 1
        self._halt()
        try:
            yield
        finally:
            self._hushes -= 1
            if self.current:
                self._go_on()

    def busy(self) -> bool:
        return bool(self.current or self.waiting)

    async def close(self) -> None:
        playing = self._playing
        self.stop()
        if playing:
            await asyncio.wait([playing])

    def _go_on(self, ended: Entry | None = None) -> None:
        if not self.current and self.waiting and (self.waiting[0].leased or not self._leases.holder):
            self.current = self.waiting.pop(0)
            self.current.state = "speaking"
        if self.current and self.current.state == "speaking" and not (self._playing or self._hushes):
            self._playing = asyncio.create_task(self._speak(self.current))
        self._announce(ended)

    def _halt(self) -> None:
        if self._playing:
            self._playing.cancel()
            self._playing = None
        if self.current:
            self.current.start, self.current.playback = self.current.position, None

    async def _speak(self, entry: Entry) -> None:
        failure = None
        try:
            await self._play(entry)
        except LatticesError as error:
            failure = error
        except Exception as error:
            log.exception("Speech failed")
            message = f"Speech failed with {type(error).__name__}."
            failure = LatticesError("speech_failed", message, "`lattices diagnostics list` has the trace.")
        if self._playing is asyncio.current_task():  # it may have failed in the moment that it was halted
            self._playing, entry.error = None, failure
            self._finish("failed" if failure else "done")

    async def _play(self, entry: Entry) -> None:
        at = entry.start
        if sound := await entry.take.read(at):
            async with Playback.open(entry.env, entry.take.rate, "Speech") as playback:
                entry.playback = playback
                while sound:
                    await playback.write(sound)
                    at += len(sound) / 2 / entry.take.rate
                    sound = await entry.take.read(at)

    def _finish(self, ending: Ending) -> None:
        if entry := self.current:
            self.current = None
            self._close(entry, ending)
            if entry.leased:
                self._leases.renew()
            self._go_on(entry)

    def _close(self, entry: Entry, ending: Ending) -> None:
        entry.state = ending
        entry.take.discard()
        entry.ended.set()
        self.recent.appendleft(entry.info())

    def _announce(self, ended: Entry | None = None) -> None:
        current, last = (each.info() if each else None for each in (self.current, ended))
        self._events.emit(VoiceChanged(self.state, len(self.waiting), current, last, self._leases.holder))
