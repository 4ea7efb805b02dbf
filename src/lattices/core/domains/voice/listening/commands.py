"""What is done about words that were heard: carry them out, or ask first."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from lattices.core.api import Event, Events, Model, Service
from lattices.core.domains.intents.planning import Planner, present
from lattices.core.domains.intents.running import IntentsRan
from lattices.core.domains.voice.listening import wording
from lattices.core.phrases import Intent, World
from lattices.core.phrases.speech import NO, SURE, YES, Choice, Reading, choose, is_clear_yes
from lattices.core.phrases.tokens import words_of

#: A yes that comes later than this is about something else.
QUESTION_SECONDS = 30
Status = Literal["listening", "done", "planned", "confirm", "unclear", "cancelled", "silence", "failed"]


class Heard(Model):
    """What came of an utterance. With `confirm`, `actions` wait for a yes; with `unclear`, nothing was done."""

    status: Status
    #: What is shown and spoken.
    reply: str
    text: str = ""
    confidence: float | None = None
    actions: list[Intent] = []
    choices: list[str] = []
    ran: IntentsRan | None = None

    def __str__(self) -> str:
        lines = [f"“{self.text}”" if self.text else "", self.reply, *(f"  {each}" for each in self.choices)]
        return "\n".join(filter(None, lines))

    def fell_short(self) -> bool:
        return self.status in ("unclear", "failed", "silence")


class VoiceCommand(Event):
    """A spoken or simulated command was carried out. Dictation and words that were not understood send none."""

    event: ClassVar[str] = "voice.command"

    text: str
    confidence: float


@dataclass
class _Question:
    choice: Choice
    world: World
    until: float


class Commands(Service):
    def __init__(self, events: Events) -> None:
        self._events = events
        #: By who was asked and on which desktop, so that nobody answers for another.
        self._questions: dict[tuple[str | None, str | None], _Question] = {}

    async def obey(self, planner: Planner, readings: Sequence[Reading], world: World) -> Heard:
        asked = self._questions.pop(_asker(planner), None)
        text, words = readings[0].text, " ".join(words_of(readings[0].text))
        if asked and time.monotonic() < asked.until and YES.fullmatch(words):
            if not is_clear_yes(readings):
                return Heard("unclear", "That was no clear yes. Nothing was done.", text)
            return await self._run(planner, asked.choice, asked.world)
        if NO.fullmatch(words):
            return Heard("cancelled", "Cancelled.", text)
        if YES.fullmatch(words):
            return Heard("unclear", "No question is waiting. Say the command again.", text)
        heard = await self.consider(planner, readings, world)
        choice = Choice(heard.text, heard.confidence or 0, heard.actions)
        if heard.status == "confirm":
            now = time.monotonic()
            self._questions = {who: each for who, each in self._questions.items() if each.until > now}
            self._questions[_asker(planner)] = _Question(choice, world, now + QUESTION_SECONDS)
        return await self._run(planner, choice, world) if heard.status == "planned" else heard

    def withdraw(self, planner: Planner) -> None:
        """No later yes answers what this caller was asked."""
        self._questions.pop(_asker(planner), None)

    async def consider(self, planner: Planner, readings: Sequence[Reading], world: World) -> Heard:
        """What would be done, which changes nothing."""
        choice = await asyncio.to_thread(choose, readings, world)
        if not (choice.steps or choice.choices) and planner.endpoint.configured:
            plan = await planner.plan(choice.text)
            choice = Choice(choice.text, 0, plan.steps, plan.question or "", plan.choices)
        if not choice.steps:
            return Heard("unclear", choice.question, choice.text, choices=choice.choices)
        present(choice.steps, world)
        caller, to_do = planner.caller, wording.to_do(choice.steps, world)
        moves = [each for step in choice.steps for each in await caller.moves(step)]
        if any(caller.router.verbs[each.method].destructive for each in moves):
            return Heard("confirm", f"{to_do}? That cannot be undone.", choice.text, choice.confidence, choice.steps)
        if choice.confidence < SURE:
            return Heard("confirm", f"{to_do}?", choice.text, choice.confidence, choice.steps)
        return Heard("planned", f"{to_do}.", choice.text, choice.confidence, choice.steps)

    async def _run(self, planner: Planner, choice: Choice, world: World) -> Heard:
        actions = [{"intent": each.intent, "slots": each.slots} for each in choice.steps]
        ran: IntentsRan = await planner.caller.run("intents.run", {"actions": actions, "source": "voice"})
        self._events.emit(VoiceCommand(choice.text, choice.confidence))
        status: Status = "done" if ran.ok else "failed"
        return Heard(status, wording.done(ran, world), choice.text, choice.confidence, choice.steps, ran=ran)


def _asker(planner: Planner) -> tuple[str | None, str | None]:
    return planner.caller.call.agent, planner.caller.desktop
