"""One turn at the microphone: show that it is open, hear an utterance, act on it, and say what came of it."""

import asyncio
import time
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from lattices.core.api import Call, Event, Events, LatticesError
from lattices.core.api.services import Services
from lattices.core.domains.intents.planning import Planner
from lattices.core.domains.voice.helper import Voice
from lattices.core.domains.voice.listening import ears
from lattices.core.domains.voice.listening.commands import Commands, Heard
from lattices.core.domains.voice.listening.signs import Sign, Signs, Tone
from lattices.core.phrases import World
from lattices.core.phrases.speech import Expected

Mode = Literal["command", "dictate", "transcribe"]
State = Literal["idle", "opening", "listening", "working"]

#: The seconds of silence that end an utterance. People stop to think in the middle of their own sentences.
PAUSES = {"command": 0.7, "dictate": 1.5, "transcribe": 1.5}
_INVITATIONS = {"command": "Say what to do.", "dictate": "What you say is typed.", "transcribe": "Speak now."}
_TONES: dict[str, Tone] = {"done": "done", "cancelled": "done", "confirm": "question"}


class VoiceListening(Event):
    """The microphone is about to open, is open (`listening`), has closed (`working`), or its turn is over."""

    event: ClassVar[str] = "voice.listening"

    state: State
    mode: Mode
    agent: str | None = None


@dataclass(eq=False)
class Turn:
    services: Services
    planner: Planner
    mode: Mode
    hold: bool = False
    #: Its caller waits in a terminal, which shows the sign if nothing else can.
    watched: bool = False
    #: The question that it is to answer.
    question: str = ""
    state: State = "opening"
    changed: float = 0
    #: The microphone has opened, or never will.
    begun: asyncio.Event = field(default_factory=asyncio.Event)
    _hearing: asyncio.Task[tuple[ears.Hearing, World]] | None = None
    _failure: LatticesError | None = None

    def __post_init__(self) -> None:
        self._hearing = asyncio.create_task(self._hear())
        self._running = asyncio.create_task(self._run())

    @property
    def call(self) -> Call:
        return self.planner.caller.call

    async def outcome(self) -> Heard:
        result = await asyncio.shield(self._running)
        if isinstance(result, LatticesError):
            raise result
        return result

    async def over(self) -> None:
        await asyncio.wait([self._running])

    def cancel(self, failure: LatticesError | None = None) -> None:
        """Close the microphone and drop the sound. What is already being done about it is finished."""
        if self._hearing and self._hearing.cancel():
            self._failure = failure

    async def _run(self) -> Heard | LatticesError:
        """A failure is returned, since nobody may be waiting."""
        signs = self.services.get(Signs)
        try:
            heard = await self._result()
            text = f"“{heard.text}”" if heard.text and self.mode == "command" else ""
            body = "\n".join([text, *heard.choices[:4]]).strip()
            await signs.show(self.call, Sign(_TONES.get(heard.status, "trouble"), heard.reply, body))
            return heard
        except LatticesError as error:
            await signs.show(self.call, Sign("trouble", error.message, error.hint))
            return error
        finally:
            self._enter("idle")

    async def _result(self) -> Heard:
        assert self._hearing
        await asyncio.wait([self._hearing])
        if self._failure:
            raise self._failure
        if self._hearing.cancelled():
            return Heard("cancelled", "Cancelled.")
        (hearing, world), self._hearing = self._hearing.result(), None
        if not hearing.readings:
            return Heard("silence", "Nothing was done." if self.question else "Nothing was heard.")
        text = hearing.readings[0].text
        if self.mode == "command":
            if hearing.cut_off:
                return Heard("unclear", f"That went on for over {ears.LONGEST} seconds. Nothing was done.", text)
            return await self.services.get(Commands).obey(self.planner, hearing.readings, world)
        cut_off = f" It was cut off after {ears.LONGEST} seconds." * hearing.cut_off
        if self.mode == "transcribe":
            return Heard(
                "done", f"{self.call.agent} was told: {text}{cut_off}" if self.call.agent else f"Heard.{cut_off}", text
            )
        return await self._type(text, cut_off)

    async def _type(self, text: str, remark: str) -> Heard:
        try:
            # The space keeps it apart from the next sentence. With no line break, a terminal runs nothing.
            await self.planner.caller.run("computer.type", {"text": " ".join(text.split()) + " "})
        except LatticesError as error:
            return Heard("failed", f"{error.message} This was not typed: {text}", text)
        return Heard("done", f"Typed.{remark}", text)

    async def _hear(self) -> tuple[ears.Hearing, World]:
        voice = self.services.get(Voice)
        self._enter("opening")
        world = await self.planner.surroundings.world(self.planner.caller) if self.mode == "command" else World()
        peer = self.call.peer
        if not peer.agent or peer.surface == "cli":  # the microphone stays open when the command has returned
            peer = replace(peer, pid=None, on_close=[])
        ready = await voice.run_for(Call(peer, self._tell_of_download), ears.prepare, False)
        await self._announce()
        expected = Expected.of(world) if self.mode == "command" else Expected()
        request = ears.Request(ready.microphone, expected, PAUSES[self.mode], self.hold)
        return await voice.run_for(Call(peer, self._follow), ears.hear, request), world

    async def _announce(self) -> None:
        """The sign goes up before the microphone opens, and with no sign it stays closed."""
        title = f"{self.call.agent} is listening" if self.call.agent else "Listening"
        sign = Sign("open", title, f"{self.question} Say yes or no." if self.question else _INVITATIONS[self.mode])
        signs = self.services.get(Signs)
        if await signs.hidden_by_lock():
            raise LatticesError("not_visible", "The screen is locked, so the microphone stays closed.", "Unlock it.")
        hint = "Run `lattices helpers install blink` or a notification daemon, or `lattices voice listen --wait`."
        unseen = LatticesError("not_visible", "Nothing on the screen can show that the microphone is open.", hint)
        if not await signs.show(self.call, sign) and not self.watched:
            raise unseen
        signs.on_lost = lambda: self.cancel(unseen)

    def _tell_of_download(self, bar: str) -> None:
        self.call.progress(bar)
        self.services.get(Signs).soon(self.call, Sign("working", "Getting ready to listen", bar))

    def _follow(self, phase: str) -> None:
        if phase == ears.OPENED:
            self._enter("listening")
            self.call.progress(f"● The microphone is open. {self.question or _INVITATIONS[self.mode]}")
        elif phase == ears.CLOSED:
            self._enter("working")
            self.services.get(Signs).soon(self.call, Sign("working", "Working it out"))

    def _enter(self, state: State) -> None:
        self.state, self.changed = state, time.monotonic()
        if state != "opening":
            self.begun.set()
        self.services.get(Events).emit(VoiceListening(state, self.mode, self.call.agent))
