"""In the Voice helper: one utterance, from the microphone to its readings."""

import asyncio
import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from lattices.core.api import Call, Derived, Model, Service, job
from lattices.core.domains.voice.listening import microphone
from lattices.core.domains.voice.models import ModelFiles, Models, onnx_session
from lattices.core.domains.voice.speaking.queue import SpeechQueue
from lattices.core.host.audio import Audio
from lattices.core.host.settings import Setting, Settings
from lattices.core.phrases.speech import Expected, Reading

if TYPE_CHECKING:
    from lattices.core.hearing.moonshine import Moonshine
    from lattices.core.hearing.pauses import Utterance

Size = Literal["base", "tiny"]
RECOGNISER = Setting[Size](
    "voice.recogniser", Size, "base", "Moonshine's size: base, or tiny, which is quicker and mishears more."
)
#: What `hear` reports as progress.
OPENED, CLOSED = "opened", "closed"
LONGEST = 30
_PATIENCE = 8
#: Recognition starts this far into a pause, so that it is over when the pause turns out to be the end.
_HEAD_START = 0.24
#: People let go of a key a moment before their last word ends.
_TAIL = 0.12
#: A key that comes up sooner was tapped, not held.
_TAP = 0.4


def files_of(size: Size) -> ModelFiles:
    files = ("onnx/encoder_model.onnx", "onnx/decoder_model_merged_quantized.onnx", "tokenizer.json")
    return ModelFiles(f"moonshine-{size}", f"onnx-community/moonshine-{size}-ONNX", files)


def load(encoder: Path, decoder: Path, tokenizer: Path) -> "Moonshine":
    from lattices.core.hearing.moonshine import Moonshine

    return Moonshine(onnx_session(encoder, pooled=True), onnx_session(decoder, pooled=True), tokenizer.read_bytes())


class Request(Model):
    microphone: str
    expected: Expected
    #: The seconds of silence that end it.
    pause: float
    hold: bool


class Hearing(Model):
    readings: list[Reading]
    #: The time ran out while somebody was speaking.
    cut_off: bool = False


class Readiness(Model):
    """The microphone that would be opened, and the model that would listen."""

    microphone: str
    recogniser: str


class Switch(Service):
    """Whether the utterance in hand has been told to end."""

    released = False


@dataclass
class Ears(Derived):
    call: Call
    models: Models
    files: ModelFiles
    env: dict[str, str]
    switch: Switch
    queue: SpeechQueue

    @classmethod
    async def provide(
        cls, call: Call, models: Models, settings: Settings, audio: Audio, switch: Switch, queue: SpeechQueue
    ) -> Self:
        return cls(call, models, files_of(settings.get(RECOGNISER)), await audio.environment(call.peer), switch, queue)

    async def recognise(self, utterance: "Utterance", expected: Expected) -> list[Reading]:
        from lattices.core.hearing.beams import Search

        sound = utterance.sound()
        search = Search(await self.models.get(self.files, load), expected)
        try:
            return await asyncio.to_thread(search.readings, sound)
        finally:
            search.abandoned = True


@job
async def prepare(ears: Ears, fully: bool) -> Readiness:
    """Find the microphone and download the recogniser. With `fully`, also load that."""
    source = await microphone.default_source(ears.env)
    await ears.models.fetch(ears.files, ears.call.progress)
    if fully:
        await ears.models.get(ears.files, load)
    return Readiness(source, ears.files.name)


@job
async def release(switch: Switch) -> Model:
    """End the utterance in hand."""
    switch.released = True
    return Model()


@job
async def hear(ears: Ears, request: Request) -> Hearing:
    """Open the microphone for one utterance. The caller's going closes it."""
    from lattices.core.hearing.pauses import Utterance

    utterance, ears.switch.released = Utterance(), False
    guess = _Guess(ears, utterance, request.expected)
    loading = asyncio.create_task(ears.models.get(ears.files, load))
    try:
        with ears.queue.hushed():  # or what an agent has the speaker say would be taken for the person's words
            await _record(ears, request, utterance, guess, loading)
        ears.call.progress(CLOSED)
        await loading
        readings = await guess.current() if utterance.speech else []
        return Hearing(readings, utterance.seconds >= LONGEST)
    finally:
        loading.cancel()
        guess.drop()


async def _record(
    ears: Ears, request: Request, utterance: "Utterance", guess: "_Guess", loading: "asyncio.Task[Moonshine]"
) -> None:
    from lattices.core.hearing.moonshine import RATE
    from lattices.core.hearing.pauses import FRAME_BYTES

    held, until = request.hold, float(LONGEST)
    async with microphone.opened(ears.env, request.microphone, RATE, FRAME_BYTES) as frames:
        async for frame in frames:
            if not utterance.seconds:
                ears.call.progress(OPENED)
            utterance.add(frame)
            if ears.switch.released:
                tapped = held and utterance.seconds < _TAP
                held, until = False, until if tapped else min(until, utterance.seconds + _TAIL - utterance.pause)
                ears.switch.released = False
                if utterance.speech:
                    guess.current()
            over = utterance.pause >= request.pause if utterance.speech else utterance.seconds >= _PATIENCE
            if utterance.seconds >= until or (over and not held) or (loading.done() and loading.exception()):
                return
            if utterance.pause >= _HEAD_START:
                guess.current()


class _Guess:
    """The recognition of what has been said so far, begun anew when more is."""

    def __init__(self, ears: Ears, utterance: "Utterance", expected: Expected) -> None:
        self._ears = ears
        self._utterance = utterance
        self._expected = expected
        self._of = range(0)
        self._task: asyncio.Task[list[Reading]] | None = None

    def current(self) -> asyncio.Task[list[Reading]]:
        speech = self._utterance.speech
        # The edges shift by a frame or two as the room's level becomes known.
        if not self._task or abs(speech.start - self._of.start) + abs(speech.stop - self._of.stop) > 4:
            self.drop()
            self._of, self._task = speech, asyncio.create_task(self._ears.recognise(self._utterance, self._expected))
        return self._task

    def drop(self) -> None:
        if self._task and not self._task.cancel():
            with contextlib.suppress(asyncio.CancelledError):
                self._task.exception()
