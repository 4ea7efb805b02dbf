"""The two verbs that concern both speaking, which the helper does, and listening."""

import msgspec

from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.domains.voice.declaring import in_helper
from lattices.core.domains.voice.helper import Voice
from lattices.core.domains.voice.listening.listener import Listener
from lattices.core.domains.voice.listening.microphone import default_source
from lattices.core.domains.voice.listening.turns import State
from lattices.core.domains.voice.models import Models
from lattices.core.domains.voice.speaking.leases import SpeakerHolder, SpeakerLeases
from lattices.core.domains.voice.speaking.queue import QueueState, Speech, SpeechFailure, SpeechQueue
from lattices.core.domains.voice.speaking.voices import Choice, Voices
from lattices.core.host.audio import Audio, speaker


class SpeechStatus(Choice):
    """`speaker` is the output device, or else `problem` says why there is none. `recent` has the latest first."""

    state: QueueState
    queue: list[Speech]
    recent: list[Speech]
    loaded_models: list[str]
    current: Speech | None = None
    lease: SpeakerHolder | None = None
    speaker: str | None = None
    problem: SpeechFailure | None = None
    warning: str | None = None

    def __str__(self) -> str:
        lines = [f"{self.problem.message} {self.problem.hint}" if self.problem else f"Speaker: {self.speaker}"]
        lines.append(f"Voice: {self.preferred_voices.get(self.provider, 'the default')} ({self.provider})")
        lines += [self.warning] if self.warning else []
        lines += [f"{self.lease.agent} holds the speaker."] if self.lease else []
        lines += [str(each) for each in self.recent[:1] if each.error]
        return "\n".join([*lines, str(self.current or "Nothing is being said."), *map(str, self.queue)])


class VoiceHelper(Model):
    """The Voice helper. Without a `status`, `problem` says what keeps it from answering."""

    installed: bool
    authorized: bool
    reachable: bool
    speaking: bool
    status: SpeechStatus | None = None
    problem: SpeechFailure | None = None


class VoiceStatus(Model):
    """`listening` is whether the microphone is open. Without a `microphone`, `problem` says why there is none."""

    listening: bool
    state: State
    helper: VoiceHelper
    microphone: str | None = None
    problem: SpeechFailure | None = None
    #: What the person is being asked.
    question: str | None = None

    def __str__(self) -> str:
        problem = self.helper.problem
        if problem:
            return f"{problem.message} {problem.hint}"
        microphone = f"Microphone: {self.microphone}, {'open' if self.listening else 'closed'}"
        return f"{self.problem.message if self.problem else microphone}\n{self.helper.status}"


class SpeechStopped(Model):
    """`stopped` is how many texts were cut short or dropped."""

    stopped: int
    hint: str | None = None

    def __str__(self) -> str:
        return self.hint or ("Stopped." if self.stopped else "Nothing was being said.")


@in_helper("voice.status")
async def speech_status(
    call: Call, queue: SpeechQueue, leases: SpeakerLeases, voices: Voices, models: Models, audio: Audio
) -> SpeechStatus:
    device = problem = None
    try:
        device = await speaker(await audio.environment(call.peer))
    except LatticesError as error:
        problem = SpeechFailure.of(error)
    choice, waiting = voices.choice, [each.info() for each in queue.waiting]
    about = (choice.provider, choice.preferred_voices, queue.state, waiting, list(queue.recent), models.loaded)
    current = queue.current.info() if queue.current else None
    return SpeechStatus(*about, current, leases.holder, device, problem, voices.warning)


@in_helper("voice.stop")
async def stop_speech(call: Call, queue: SpeechQueue, leases: SpeakerLeases, lease: str | None = None) -> SpeechStopped:
    leases.admit(call, lease)
    return SpeechStopped(queue.stop())


async def _helper(call: Call, voice: Voice) -> VoiceHelper:
    try:
        speech = msgspec.json.decode(await voice.forward(call, "voice.status", {}), type=SpeechStatus)
    except LatticesError as error:
        refused = error.code == "helper_unauthorized"
        reachable = refused or not error.code.startswith(("helper_", "cannot_start"))
        return VoiceHelper(
            voice.installed(), reachable and not refused, reachable, False, None, SpeechFailure.of(error)
        )
    return VoiceHelper(True, True, True, speech.state == "speaking", speech)


@verb("voice.status", listing="rare")
async def status(call: Call, voice: Voice, listener: Listener, audio: Audio) -> VoiceStatus:
    """See what is being said and what waits, the chosen voices, who holds the speaker, and whether it is listening.

    $ lattices voice status
    """
    microphone = problem = None
    try:
        microphone = await default_source(await audio.environment(call.peer))
    except LatticesError as error:
        problem = SpeechFailure.of(error)
    helper, state = await _helper(call, voice), listener.state
    question = listener.turn.question if listener.turn and state != "idle" and not call.agent else None
    return VoiceStatus(state == "listening", state, helper, microphone, problem, question or None)


@verb("voice.stop", changes=True, backend=Voice.name, listing="rare")
async def stop(call: Call, voice: Voice, listener: Listener, lease: str | None = None) -> SpeechStopped:
    """Stop speaking at once, and empty the queue.

    lease: A CLI lease's token.

    $ lattices voice stop
    """
    result = msgspec.json.decode(await voice.forward(call, "voice.stop", {"lease": lease}), type=SpeechStopped)
    if listener.state == "listening" and not result.stopped:
        result.hint = "voice.stop stops speaking. To close the microphone, call voice.stopListening."
    return result
