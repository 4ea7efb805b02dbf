"""What takes the pad over for a while. Each is given the time, in seconds since it began."""

import bisect
import itertools

from lattices.core.agents.frame import SIDE, draw
from lattices.core.agents.models import AgentInfo
from lattices.core.pad.earcons import Earcon
from lattices.core.pad.fingers import Address
from lattices.core.pad.manifests import Actor, DemoManifest, PerformanceManifest
from lattices.core.pad.synth import Clip
from lattices.core.pad.view import SELECT, OnStage, PadView, Press

#: How a pretend agent's id begins. A real one's has a colon.
PRETEND = "demo/"
#: How long the Demo's last stage stays, in seconds.
CURTAIN = 4.0
ENDINGS = {"finished": "has ended", "stopped": "was stopped", "interrupted": "gave way to an agent that needs you"}


class Experience:
    #: When it is over, once that is known.
    ends_at: float | None = None
    soundtrack: Clip | None = None

    def __init__(self) -> None:
        #: Earcons that are due, with their slots. The caller empties it.
        self.sounds: list[tuple[Earcon, int | None]] = []

    def view(self, now: float) -> PadView:
        raise NotImplementedError

    def next_change(self, now: float) -> float | None:
        """When it has something else to show although nothing was pressed."""
        return self.ends_at

    def press(self, press: Press, now: float) -> None:
        """A key of any surface."""

    def strike(self, address: Address, now: float) -> None:
        """A key of the MIDI device, whatever it means."""


class Demo(Experience):
    def __init__(self, manifest: DemoManifest) -> None:
        super().__init__()
        self._title = manifest.title
        self._stages = {each.id: each for each in manifest.stages}
        self._enter(manifest.initial_stage, 0)

    def view(self, now: float) -> PadView:
        stage, prompt = self._stage, self._stage.prompt
        playing = OnStage(kind="demo", title=self._title, heading=prompt.eyebrow, text=prompt.title)
        playing.detail, playing.guide = prompt.detail, stage.guide_target.key if stage.guide_target else None
        labels = {each.slot: each.label for each in stage.view.sessions}
        playing.cast = list(map(labels.get, range(SIDE)))
        view = PadView.of(draw(list(map(self._pretend, stage.view.sessions)), overflow=False), playing)
        view.request = PRETEND + stage.id
        return view

    def press(self, press: Press, now: float) -> None:
        if press.key == SELECT:
            key = (press.agent or "").removeprefix(PRETEND)
        else:
            key = press.key if press.request == PRETEND + self._stage.id else ""
        way = next((each for each in self._stage.transitions if each.key == key), None)
        if not way:
            self.sounds.append(("unavailable", None))
            return
        if way.audio:
            self.sounds.append((way.audio, self._selected() if way.slot is None else way.slot))
        self._enter(way.next_stage, now)

    def _enter(self, stage: str, now: float) -> None:
        self._stage = self._stages[stage]
        if self._stage.enter_audio:
            self.sounds.append((self._stage.enter_audio, self._selected()))
        if self._stage.terminal:
            self.ends_at = now + CURTAIN

    def _selected(self) -> int | None:
        return next((each.slot for each in self._stage.view.sessions if each.selected), None)

    def _pretend(self, actor: Actor) -> AgentInfo:
        name, actions = f"{PRETEND}{actor.slot + 1}", self._stage.view.available_actions
        seat = (actor.slot, actor.accent, actor.selected)
        return AgentInfo(name, "demo", name, actor.label, actor.state, 0, *seat, False, actions, [])


class Show(Experience):
    """The cue is looked up by the time, so a late one delays no other."""

    def __init__(self, manifest: PerformanceManifest, soundtrack: Clip | None) -> None:
        super().__init__()
        self.ends_at, self.soundtrack = manifest.duration_ms / 1000, soundtrack
        self._manifest = manifest
        self._starts = [each / 1000 for each in itertools.accumulate([0, *(cue.duration_ms for cue in manifest.cues)])]
        self._lights = [f"#{bytes(each.rgb).hex()} {each.fallback}" for each in manifest.palette]

    def view(self, now: float) -> PadView:
        index = self._cue_at(now)
        cue, at_ms = self._manifest.cues[index], round(self._starts[index] * 1000)
        playing = OnStage(kind="show", title=self._manifest.title, heading=self._manifest.acts[cue.act])
        playing.text, playing.at_ms, playing.music = cue.caption, at_ms, self.soundtrack is not None
        view = PadView.dark(playing)
        rows = (cue.frame.top, cue.frame.right, *cue.frame.grid)
        view.top, view.right, *view.grid = ([self._lights[each] for each in row] for row in rows)
        return view

    def next_change(self, now: float) -> float | None:
        return self._starts[self._cue_at(now) + 1]

    def _cue_at(self, now: float) -> int:
        return min(bisect.bisect_right(self._starts, now), len(self._manifest.cues)) - 1
