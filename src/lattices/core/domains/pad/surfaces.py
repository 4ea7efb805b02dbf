"""The composite surface: one view goes to the web page, the MIDI pad and the speaker, and one path takes presses."""

import asyncio
import contextlib
from typing import Literal, cast

from lattices.core.agents.frame import ACTION_KEYS
from lattices.core.agents.models import AgentInfo, State
from lattices.core.api import Events, LatticesError, Model, Peer
from lattices.core.api.services import Resident
from lattices.core.domains.agents.switchboard import AgentsChanged, RequestEnded, Switchboard
from lattices.core.domains.pad.midi import MidiSurface, Wanted, usual_system
from lattices.core.domains.pad.runtime import Performance
from lattices.core.domains.pad.spare import SparePads
from lattices.core.domains.pad.speaker import Speaker
from lattices.core.host.configs import ConfigFile
from lattices.core.link import home
from lattices.core.pad.earcons import Earcon, earcon_for
from lattices.core.pad.experiences import PRETEND, Experience
from lattices.core.pad.fingers import Address
from lattices.core.pad.view import SELECT, PadDrawn, PadView, Press

_ANSWERS: dict[str, Earcon] = {"approved": "approve", "rejected": "reject"}


class Plan(Model, omit_defaults=False):
    """pad.json: what the next daemon opens."""

    version: Literal[1] = 1
    midi: Wanted | None = None
    earcons: bool = False


class Surfaces(Resident):
    woken_by = (Switchboard,)
    resumes_from = ("pad.json",)

    def __init__(self, board: Switchboard, events: Events, speaker: Speaker, spare: SparePads) -> None:
        self.midi = MidiSurface(self.view, self._struck)
        self.speaker = speaker
        self.plan = Plan()
        self._board = board
        self._events = events
        self._spare = spare
        self._file = ConfigFile(home.path("pad.json"), Plan)
        self._turn = asyncio.Lock()
        self._performance: Performance | None = None
        self._drawn: PadView | None = None
        self._states: dict[str, State] = {}

    @property
    def performance(self) -> Performance | None:
        return self._performance if self._performance and not self._performance.ended.done() else None

    def start(self) -> None:
        self._board.watchers.append(self._agents_changed)
        self._spare.watchers.append(self.redraw)
        self._events.listen(lambda _, ended: self._answered(ended), RequestEnded.event)

    async def resume(self) -> None:
        self.plan = self._file.read()
        await self._follow_plan()

    async def close(self) -> None:
        if self.performance:
            self.performance.end("stopped")
        await self.midi.close()

    def view(self) -> PadView:
        if playing := self.performance:
            view = playing.experience.view(playing.now)
        else:
            view = PadView.of(self._board.frame())
            view.add_spare(self._spare.lights)
        view.sounds = list(self.speaker.latest)
        return view

    def redraw(self) -> None:
        if (view := self.view()) != self._drawn:
            self._drawn = view
            if self.midi.link:
                self.midi.link.draw(view)
            self._events.emit(PadDrawn(view))

    async def press(self, press: Press, by: str) -> None:
        """Every surface's presses come here, once each."""
        pretend = (press.agent or "").startswith(PRETEND) and ":" not in (press.agent or "")
        # A press that was drawn for a real agent is still that agent's, and one for a pretend agent never is.
        if (playing := self.performance) and (pretend or not press.agent):
            playing.experience.press(press, playing.now)
            playing.advance()
            return
        try:
            if pretend or (press.key == SELECT and not press.agent):
                raise LatticesError("action_unavailable", "That key stands for no agent.", "Press one that is lit.")
            await self._obey(press, by)
        except LatticesError:
            self._sound("unavailable", None)
            raise

    async def open(self, peer: Peer, midi: Wanted | None = None, *, earcons: bool | None = None) -> None:
        """Open these beside what is open, and remember them. If one fails, all is as it was."""
        async with self._turn:
            plan = Plan(midi=midi or self.plan.midi, earcons=self.plan.earcons if earcons is None else earcons)
            try:
                if midi:
                    await self.midi.open(midi)
                if earcons:
                    await self.speaker.check(peer)
                await self._remember(plan)
            except BaseException:
                if midi:
                    await self.midi.close()
                raise
            finally:
                await self._follow_plan()

    async def disconnect(self) -> None:
        async with self._turn:
            await self._remember(Plan(earcons=self.plan.earcons))
            await self.midi.close()

    async def perform(self, experience: Experience, peer: Peer, sound: bool | None) -> Performance:
        """Play on every surface. A pad that is plugged in and not connected is borrowed until the end."""
        async with self._turn:
            self._require_calm()
            try:
                if not self.midi.status():
                    with contextlib.suppress(LatticesError):
                        await self.midi.open(Wanted(usual_system()))
                if sound:
                    await self.speaker.check(peer)
                self._require_calm()
            except BaseException:
                await self._follow_plan()
                raise
            if self.performance:
                self.performance.end("stopped")
            aloud = self.speaker.on if sound is None else sound
            playing = self._performance = Performance(experience, self.speaker, aloud, self.redraw)
            playing.ended.add_done_callback(lambda _: self._board.chore(self._give_back()))
            playing.advance()
            return playing

    async def _obey(self, press: Press, by: str) -> None:
        if press.key == SELECT:
            self.speaker.announce("session_selected", self._board.select(press.agent or "").slot)
        elif press.key in ACTION_KEYS:
            slot = self._slot_of(press.agent)
            await self._board.press(press.key, press.agent, press.request, by)
            if press.key in ("stop", "retry"):
                self._sound(cast(Earcon, press.key), slot)
        else:
            self._spare.press(press.key, by)

    def _struck(self, address: Address, press: Press | None) -> None:
        async def obey(press: Press) -> None:
            with contextlib.suppress(LatticesError):  # the pad has sounded it, and has nowhere to say more
                await self.press(press, "midi")

        if playing := self.performance:
            playing.experience.strike(address, playing.now)
            if press:
                playing.experience.press(press, playing.now)
            playing.advance()
        elif press:
            self._board.chore(obey(press))

    def _agents_changed(self, change: AgentsChanged) -> None:
        for agent in change.changed:
            before, self._states[agent.id] = self._states.get(agent.id), agent.state
            if self.performance and _needs_an_answer(agent, before):
                self.performance.end("interrupted")
            if earcon := earcon_for(before, agent):
                self.speaker.announce(earcon, agent.slot)
        for each in change.ended:
            self._states.pop(each, None)
        self.redraw()

    def _answered(self, ended: RequestEnded) -> None:
        if earcon := _ANSWERS.get(ended.decision.outcome):
            self.speaker.announce(earcon, self._slot_of(ended.decision.agent))

    def _slot_of(self, agent: str | None) -> int | None:
        return next(
            (each.slot for each in self._board.plane.slots.seated if each and str(each.identity) == agent), None
        )

    def _sound(self, name: Earcon, slot: int | None) -> None:
        self.speaker.announce(name, slot)
        self.redraw()

    def _require_calm(self) -> None:
        for each in self._board.plane.sessions.values():
            if each.state == "waiting_for_approval":
                raise LatticesError("agent_waiting", f"{each.label} is waiting for approval.", "Answer it first.")

    async def _remember(self, plan: Plan) -> None:
        await self._file.replace(plan)
        self.plan = plan

    async def _give_back(self) -> None:
        async with self._turn:
            if not self.plan.midi:
                await self._follow_plan()

    async def _follow_plan(self) -> None:
        self.speaker.on = self.plan.earcons
        if self.plan.midi:
            self.midi.resume(self.plan.midi)
        elif not self.performance:
            await self.midi.close()


def _needs_an_answer(agent: AgentInfo, before: State | None) -> bool:
    """One that was idle already has been seen to be."""
    return agent.state == "waiting_for_approval" or (agent.state == "waiting_for_reply" and before != agent.state)
