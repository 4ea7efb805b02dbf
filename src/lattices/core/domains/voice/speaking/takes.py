"""The sound of one text, made a piece ahead of the listener and kept so that it can be heard again."""

import asyncio
import io
import wave
from collections.abc import Awaitable, Callable, Iterator
from typing import NamedTuple, Self

from lattices.core.api import LatticesError

_AUDIBLE = 200
_MARGIN = 0.02
_PAUSES = dict.fromkeys(".!?…。！？", 0.35) | dict.fromkeys(",;:，、；", 0.18)


class Sound(NamedTuple):
    #: 16-bit mono.
    samples: bytes
    rate: int

    @classmethod
    def from_wav(cls, content: bytes) -> Self:
        """Raises ValueError for what is not 16-bit WAV."""
        try:
            with wave.open(io.BytesIO(content)) as file:
                frames, form = file.readframes(len(content)), file.getparams()
        except (wave.Error, EOFError, RuntimeError) as error:
            raise ValueError("what came is not WAV") from error
        if form.sampwidth != 2 or not 4000 <= form.framerate <= 192_000:
            raise ValueError("what came is not 16-bit sound")
        first_channel = memoryview(frames)[: len(frames) & ~1].cast("h")[:: form.nchannels]
        return cls(first_channel.tobytes(), form.framerate)

    def paced(self, piece: str) -> bytes:
        """With the pause that the piece's punctuation asks for, in place of whatever silence it came with."""
        samples, margin = memoryview(self.samples).cast("h"), int(_MARGIN * self.rate)
        start = next((at for at, each in enumerate(samples) if abs(each) > _AUDIBLE), len(samples))
        end = next((at for at in reversed(range(start, len(samples))) if abs(samples[at]) > _AUDIBLE), start)
        pause = _PAUSES.get(piece.rstrip("\"')”’")[-1:], 0)
        return samples[max(0, start - margin) : end + margin].tobytes() + bytes(2 * int(pause * self.rate))


Synthesiser = Callable[[str], Awaitable[Sound]]


class Take:
    def __init__(self, pieces: Iterator[str], synthesise: Synthesiser) -> None:
        #: Samples a second. Known after the first `read`.
        self.rate = 0
        self._pieces = pieces
        self._synthesise = synthesise
        self._made = bytearray()
        self._making: asyncio.Task[LatticesError | None] | None = None

    async def read(self, start: float) -> bytes:
        """Up to a second of sound, from so many seconds in. Nothing at the end."""
        while self._offset(start) >= len(self._made):
            if not (making := self._making or self._make_next()):
                return b""
            if failure := await asyncio.shield(making):
                raise failure
        if len(self._made) < self._offset(start + 5) and not self._making:
            self._make_next()
        return bytes(self._made[self._offset(start) : self._offset(start + 1)])

    def discard(self) -> None:
        if self._making:
            self._making.cancel()
        self._made.clear()

    def _offset(self, seconds: float) -> int:
        return 2 * round(seconds * self.rate)

    def _make_next(self) -> asyncio.Task[LatticesError | None] | None:
        if piece := next(self._pieces, None):
            self._making = asyncio.create_task(self._make(piece))
        return self._making

    async def _make(self, piece: str) -> LatticesError | None:
        """A failure waits until the listener gets to it."""
        try:
            sound = await self._synthesise(piece)
        except LatticesError as error:
            return error
        if self.rate not in (0, sound.rate):
            return LatticesError("speech_failed", "The voice changed its sample rate midway.", "Try another voice.")
        self.rate = sound.rate
        self._made += sound.paced(piece)
        self._making = None
        return None
