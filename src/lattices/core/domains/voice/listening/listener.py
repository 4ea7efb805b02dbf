"""Whose turn it is at the microphone, and the spoken reply that follows a turn."""

import asyncio
import contextlib
import time
from dataclasses import dataclass

from lattices.core.api import Call, Derived, LatticesError, Model, Service, job
from lattices.core.api.router import Router
from lattices.core.api.services import Services
from lattices.core.domains.intents.planning import Planner
from lattices.core.domains.voice.helper import Voice
from lattices.core.domains.voice.listening import ears
from lattices.core.domains.voice.listening.commands import Commands, Heard
from lattices.core.domains.voice.listening.turns import Mode, State, Turn
from lattices.core.domains.voice.speaking.leases import SpeakerLeases
from lattices.core.domains.voice.speaking.queue import SpeechQueue
from lattices.core.host.settings import Setting, Settings

REPLIES = Setting[bool]("voice.replies", bool, True, "Whether the result of a spoken command is also said aloud.")
#: For so many seconds after a turn ended by itself, stopping it gives its outcome.
_REMEMBERED = 60


@dataclass
class _Speaking(Derived):
    call: Call
    router: Router
    queue: SpeechQueue
    leases: SpeakerLeases


@job
async def say_now(speaking: _Speaking, text: str) -> Model:
    """A reply is said at once or not at all, and breaks off when its caller goes."""
    if not (speaking.queue.busy() or speaking.leases.holder):
        said = await speaking.router.run("voice.say", {"text": text}, speaking.call)
        if (entry := speaking.queue.current) and entry.id == said.id:
            try:
                await entry.ended.wait()
            finally:
                if speaking.queue.current is entry:
                    speaking.queue.skip()
    return Model()


class Listener(Service):
    def __init__(self, services: Services, voice: Voice, settings: Settings) -> None:
        self._services = services
        self._voice = voice
        self._settings = settings
        #: The latest, which may be over.
        self.turn: Turn | None = None
        #: The reply to the latest turn. It gives the turn that hears the answer, if it was a question.
        self._reply: asyncio.Task[Turn | None] | None = None

    @property
    def state(self) -> State:
        return self.turn.state if self.turn else "idle"

    def refuse_if_busy(self, call: Call) -> None:
        if call.agent and self.turn and self.state != "idle" and self.turn.call.agent != call.agent:
            message = f"The microphone is in use by {self.turn.call.agent or 'the person'}."
            raise LatticesError("microphone_busy", message, "Call again in a few seconds.")

    async def begin(self, planner: Planner, mode: Mode, *, hold: bool, watched: bool) -> Turn:
        """Returns once the microphone is open. Asking again for the same joins the turn; the person may cut in."""
        call = planner.caller.call
        while (turn := self.turn) and turn.state != "idle":
            self.refuse_if_busy(call)
            same = (turn.call.agent, turn.mode, turn.question) == (call.agent, mode, "")
            if call.agent or (same and turn.state != "working"):  # an agent's next turn takes another approval
                break
            if turn.state != "working":
                turn.cancel()
            await turn.over()
        else:
            self._interrupt()
            turn = self._start(Turn(self._services, planner, mode, hold, watched))
        try:
            await turn.begun.wait()
        except asyncio.CancelledError:
            turn.cancel()
            raise
        return turn

    async def to_its_end(self, turn: Turn) -> Heard:
        """The outcome of a turn, or of the answer to its question. A caller that goes takes the microphone along."""
        reply = self._reply
        try:
            heard = await turn.outcome()
            if heard.status == "confirm" and reply:
                await asyncio.wait([reply])
                if not reply.cancelled() and (answering := reply.result()):
                    return await self.to_its_end(answering)
            return heard
        except asyncio.CancelledError:
            turn.cancel()
            self._services.get(Commands).withdraw(turn.planner)
            if reply:
                reply.cancel()
            raise

    async def stop(self, call: Call, *, cancel: bool) -> Heard:
        turn = self.turn
        own = turn and turn.call.agent == call.agent
        if not turn or (turn.state == "idle" and (not own or time.monotonic() > turn.changed + _REMEMBERED)):
            return Heard("silence", "The microphone is closed.")
        # Another's words are neither run when they are half said, nor given away.
        if cancel or not own:
            self._interrupt()
            self._services.get(Commands).withdraw(turn.planner)
            if turn.state == "idle":
                return Heard("cancelled", "The microphone is closed.")
            turn.cancel()
            await turn.over()
            return await turn.outcome() if own else Heard("cancelled", "Cancelled.")
        await turn.begun.wait()
        if turn.state == "listening":
            await self._voice.run(ears.release)
        return await turn.outcome()

    def busy(self) -> bool:
        return self.state != "idle"

    async def close(self) -> None:
        self._interrupt()
        if self.turn:
            self.turn.cancel()
            await self.turn.over()

    def _interrupt(self) -> None:
        if self._reply:
            self._reply.cancel()

    def _start(self, turn: Turn) -> Turn:
        self.turn, self._reply = turn, asyncio.create_task(self._reply_to(turn))
        return turn

    async def _reply_to(self, turn: Turn) -> Turn | None:
        with contextlib.suppress(LatticesError):
            heard = await turn.outcome()
            if turn.mode != "command" or not heard.text:
                return None
            if self._settings.get(REPLIES):
                with contextlib.suppress(LatticesError):  # it has been shown, which must do where there is no speaker
                    await self._voice.run_for(turn.call, say_now, heard.reply)
            if heard.status == "confirm" and self.turn is turn:
                return self._start(Turn(self._services, turn.planner, "command", False, turn.watched, heard.reply))
        return None
