"""Saying things, and moving about in what is being said."""

import asyncio
import textwrap
from functools import partial
from typing import Annotated

import msgspec

from lattices.core.api import Call, LatticesError, Model
from lattices.core.api.models import RARE
from lattices.core.domains.voice.declaring import voice_verb
from lattices.core.domains.voice.speaking.leases import SpeakerLeases
from lattices.core.domains.voice.speaking.pieces import pieces
from lattices.core.domains.voice.speaking.providers import Manner, ProviderName
from lattices.core.domains.voice.speaking.queue import Entry, JobState, QueueState, Speech, SpeechQueue
from lattices.core.domains.voice.speaking.takes import Take
from lattices.core.domains.voice.speaking.voices import VoiceName, Voices
from lattices.core.domains.voice.speaking.words import spoken
from lattices.core.host.audio import Audio, speaker

LONGEST_TEXT = 20_000
_SHOWN = 80
Offset = Annotated[float, msgspec.Meta(ge=-86_400, le=86_400)]


class Said(Model):
    """`queue` is how many texts wait. `note` says what holds this one back, or that the one before it failed."""

    id: str
    state: JobState
    job: Speech
    queue: int
    note: str | None = None

    def __str__(self) -> str:
        return "\n".join(filter(None, [f"{self.state.capitalize()}.", self.note]))


class Playing(Model):
    """The speaker after the call. `queue` is how many texts wait."""

    state: QueueState
    queue: int
    current: Speech | None = None

    @classmethod
    def of(cls, queue: SpeechQueue) -> "Playing":
        return cls(queue.state, len(queue.waiting), queue.current.info() if queue.current else None)

    def __str__(self) -> str:
        return f"{self.current} (at {self.current.position:.1f} s)" if self.current else "Nothing is being said."


@voice_verb("voice.say", positional=("text",), listing="common")
async def say(
    call: Call,
    queue: SpeechQueue,
    leases: SpeakerLeases,
    voices: Voices,
    audio: Audio,
    text: str,
    wait: bool = False,
    voice: Annotated[VoiceName, RARE] | None = None,
    provider: Annotated[ProviderName, RARE] | None = None,
    rate: Annotated[float, msgspec.Meta(ge=0.5, le=3), RARE] = 1,
    model: Annotated[str, msgspec.Meta(max_length=200), RARE] | None = None,
    instructions: Annotated[str, msgspec.Meta(max_length=4000), RARE] | None = None,
    lease: Annotated[str, RARE] | None = None,
) -> Said:
    """Say something out loud, in its turn.

    text: Markdown is fine.
    wait: Return once it has been said.
    voice: A name from voice.list; the selected one by default.
    provider: Who makes the sound; that of the voice by default.
    rate: The speed, where 1 is the voice's own.
    model: For openai, in place of the setting voice.model.
    instructions: For openai, how it should sound.
    lease: A CLI lease's token.

    $ lattices voice say "Build finished"
    $ lattices voice say "$(cat summary.md)" --voice en_US-john-medium --rate 1.3 --wait
    """
    async with queue.preparing[call.peer]:
        paragraphs, env = await _words(text), await audio.environment(call.peer)
        maker, voice = voices.meant(provider, voice)
        await speaker(env)
        await maker.prepare(voice, call.progress)
        synthesise = partial(maker.synthesise, manner=Manner(voice, rate, model, instructions))
        shown = textwrap.shorten(" ".join(paragraphs)[: 2 * _SHOWN], _SHOWN, placeholder="…")
        take, leased = Take(pieces(paragraphs, maker.opening), synthesise), bool(leases.held_by(call, lease))
        queue.add(entry := Entry(shown, maker.name, voice, call.agent, take, env, leased))
    note = _obstacle(entry, queue, leases)
    if wait:
        if note:
            call.progress(note)
        await entry.ended.wait()
        if entry.error:
            raise entry.error
    return Said(entry.id, entry.state, entry.info(), len(queue.waiting), None if wait else note or _mishap(call, queue))


async def _words(text: str) -> list[str]:
    if len(text) > LONGEST_TEXT:
        message = f"The text has {len(text):,} characters, and {LONGEST_TEXT:,} may be said at once."
        raise LatticesError("invalid_params", message, "Say a summary, or say it in parts.")
    if not (paragraphs := await asyncio.to_thread(spoken, text)):  # odd Markdown can take a second
        raise LatticesError("invalid_params", "The text holds nothing to say.", "Give some words.")
    return paragraphs


def _obstacle(entry: Entry, queue: SpeechQueue, leases: SpeakerLeases) -> str | None:
    if queue.state == "paused":
        return "Speech is paused until voice.resume."
    return f"{leases.holder.agent} holds the speaker." if leases.holder and not entry.leased else None


def _mishap(call: Call, queue: SpeechQueue) -> str | None:
    """A caller who does not wait would never learn of a failure."""
    last = next((each for each in queue.recent if each.agent == call.agent), None)
    return f"Your last text was not said. {last.error.message} {last.error.hint}" if last and last.error else None


@voice_verb("voice.pause")
async def pause(call: Call, queue: SpeechQueue, leases: SpeakerLeases, lease: str | None = None) -> Playing:
    """Hold the speech where it is, and the queue behind it.

    lease: A CLI lease's token.

    $ lattices voice pause
    """
    leases.admit(call, lease)
    queue.pause()
    return Playing.of(queue)


@voice_verb("voice.resume")
async def resume(call: Call, queue: SpeechQueue, leases: SpeakerLeases, lease: str | None = None) -> Playing:
    """Go on with paused speech.

    lease: A CLI lease's token.

    $ lattices voice resume
    """
    leases.admit(call, lease)
    queue.resume()
    return Playing.of(queue)


@voice_verb("voice.skip")
async def skip(call: Call, queue: SpeechQueue, leases: SpeakerLeases, lease: str | None = None) -> Playing:
    """Drop the rest of the text that is being said, and go on to the next.

    lease: A CLI lease's token.

    $ lattices voice skip
    """
    leases.admit(call, lease)
    queue.skip()
    return Playing.of(queue)


@voice_verb("voice.seek", positional=("seconds",))
async def seek(
    call: Call,
    queue: SpeechQueue,
    leases: SpeakerLeases,
    seconds: Annotated[float, msgspec.Meta(ge=0, le=86_400)] | None = None,
    by: Offset | None = None,
    lease: str | None = None,
) -> Playing:
    """Move to another moment of the text that is being said. Past its end, the next one begins.

    seconds: From its beginning.
    by: Seconds on from where it is, or back if negative.
    lease: A CLI lease's token.

    $ lattices voice seek 0
    $ lattices voice seek --by -5
    """
    if (seconds is None) == (by is None):
        raise LatticesError("invalid_params", "voice.seek takes either seconds or by.", "Give one of them.")
    leases.admit(call, lease)
    if not queue.current:
        raise LatticesError("not_speaking", "Nothing is being said.", "Say it again with voice.say.")
    queue.seek(queue.current.position + (by or 0) if seconds is None else seconds)
    return Playing.of(queue)
