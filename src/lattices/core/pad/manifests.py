"""Demo Manifest 1, a graph of stages, and Performance Manifest 1, a timeline of frames."""

import wave
from array import array
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, get_args

from msgspec import Meta

from lattices.core.agents.frame import OFF
from lattices.core.agents.models import Action, State
from lattices.core.agents.slots import ACCENTS
from lattices.core.api import LatticesError
from lattices.core.pad.documents import EIGHT, Document, Fault, Part, Words
from lattices.core.pad.earcons import Earcon
from lattices.core.pad.synth import Clip

BUILT_IN = Path(__file__).with_name("programme")
LARGEST_SOUNDTRACK = 16 << 20
TOKENS = {
    *(OFF, "idle", "activity", "system:overflow"),
    *(f"state:{state}:{shade}" for state in get_args(State) for shade in ("primary", "summary")),
    *(f"action:{action}:enabled" for action in get_args(Action)),
    *(f"accent:{accent}:{shade}" for accent in ACCENTS for shade in ("selected", "unselected")),
}

Slot = Annotated[int, Meta(ge=0, le=7)]
Milliseconds = Annotated[int, Meta(ge=1, le=3_600_000)]
Index = Annotated[int, Meta(ge=0, le=4095)]
Rail = Annotated[list[Index], EIGHT]


class Prompt(Part):
    eyebrow: Words
    title: Words
    detail: Words


class Gesture(Part):
    event: Literal["select", "action"]
    slot: Slot | None
    action: Action | None

    @property
    def key(self) -> str:
        """An action, or a slot's number from 1."""
        return self.action or str((self.slot or 0) + 1)


class Transition(Gesture):
    next_stage: Words
    audio: Earcon | None


class Actor(Part):
    slot: Slot
    state: State
    selected: bool
    accent: Words
    label: Words


class Scene(Part):
    sessions: Annotated[list[Actor], Meta(max_length=8)]
    available_actions: list[Action]


class Stage(Part):
    id: Words
    prompt: Prompt
    guide_target: Gesture | None
    view: Scene
    transitions: Annotated[list[Transition], Meta(max_length=64)]
    enter_audio: Earcon | None
    terminal: bool

    def faults(self) -> Iterator[Fault]:
        actors, actions = self.view.sessions, self.view.available_actions
        slots = {each.slot for each in actors}
        if len(slots) < len(actors) or sum(each.selected for each in actors) > 1:
            yield "view.sessions", "Expected each in a slot of its own, and at most one selected"
        if len(set(actions)) < len(actions) or (actions and not any(each.selected for each in actors)):
            yield "view.available_actions", "Expected each action once, and only with a selected session"
        for index, actor in enumerate(actors):
            if actor.accent not in ACCENTS:
                yield f"view.sessions.{index}.accent", f"Expected one of {', '.join(ACCENTS)}"
        if self.terminal == bool(self.transitions):
            yield "transitions", "Expected none in a terminal stage, and some in any other"
        for index, each in enumerate(self.transitions):
            if each.event == "select" and (each.slot not in slots or each.action):
                yield f"transitions.{index}", "Expected the `slot` of a session, and no `action`"
            if each.event == "action" and (each.action not in actions or each.slot is not None):
                yield f"transitions.{index}", "Expected an available `action`, and no `slot`"
        if self.guide_target and self.guide_target.key not in [each.key for each in self.transitions]:
            yield "guide_target", "Expected one of the transitions"


class DemoManifest(Document):
    code = "invalid_manifest"

    schema_version: Literal[1]
    kind: Literal["demo"]
    id: Words
    title: Words
    initial_stage: Words
    stages: Annotated[list[Stage], Meta(min_length=1, max_length=64)]

    def faults(self) -> Iterator[Fault]:
        ids = [each.id for each in self.stages]
        if self.initial_stage not in ids:
            yield "initial_stage", "Expected the id of a stage"
        for index, stage in enumerate(self.stages):
            if stage.id in ids[:index]:
                yield f"stages.{index}.id", "Another stage has this id"
            yield from ((f"stages.{index}.{field}", problem) for field, problem in stage.faults())
            for at, each in enumerate(stage.transitions):
                if each.next_stage not in ids:
                    yield f"stages.{index}.transitions.{at}.next_stage", "Expected the id of a stage"
        reached = {self.initial_stage}
        for _ in self.stages:
            reached |= {way.next_stage for each in self.stages if each.id in reached for way in each.transitions}
        yield from ((f"stages.{at}", "Nothing leads to the stage") for at, one in enumerate(ids) if one not in reached)


class Dimensions(Part):
    grid: tuple[Literal[8], Literal[8]]
    top: Literal[8]
    right: Literal[8]


class Hue(Part):
    rgb: Annotated[list[Annotated[int, Meta(ge=0, le=255)]], Meta(min_length=3, max_length=3)]
    fallback: Words


class Picture(Part):
    grid: Annotated[list[Rail], EIGHT]
    top: Rail
    right: Rail


class Cue(Part):
    act: Index
    duration_ms: Milliseconds
    caption: Words | None
    frame: Picture


class Soundtrack(Part):
    asset: Words
    mime_type: Literal["audio/wav"]
    duration_ms: Milliseconds


class PerformanceManifest(Document):
    code = "invalid_manifest"

    schema_version: Literal[1]
    kind: Literal["performance"]
    id: Words
    title: Words
    dimensions: Dimensions
    duration_ms: Milliseconds
    acts: Annotated[list[Words], Meta(min_length=1, max_length=4096)]
    palette: Annotated[list[Hue], Meta(min_length=1, max_length=4096)]
    cues: Annotated[list[Cue], Meta(min_length=1, max_length=4096)]
    audio: Soundtrack

    def faults(self) -> Iterator[Fault]:
        if len(set(self.acts)) < len(self.acts):
            yield "acts", "Expected each name once"
        for index, hue in enumerate(self.palette):
            if hue.fallback not in TOKENS:
                yield f"palette.{index}.fallback", "Expected a light token, such as accent:sky:selected"
        for index, cue in enumerate(self.cues):
            if cue.act >= len(self.acts):
                yield f"cues.{index}.act", f"Expected the index of one of the {len(self.acts)} acts"
            rows = {"top": cue.frame.top, "right": cue.frame.right}
            for name, row in (rows | {f"grid.{y}": row for y, row in enumerate(cue.frame.grid)}).items():
                if max(row) >= len(self.palette):
                    yield f"cues.{index}.frame.{name}", f"Expected indexes of the {len(self.palette)} colours"
        total = sum(each.duration_ms for each in self.cues)
        for field, given in (("duration_ms", self.duration_ms), ("audio.duration_ms", self.audio.duration_ms)):
            if given != total:
                yield field, f"Expected {total}, the sum of the cues"
        asset = PurePosixPath(self.audio.asset)
        if asset.is_absolute() or ".." in asset.parts or not self.audio.asset.isprintable():
            yield "audio.asset", "Expected a path inside the manifest's folder"

    def soundtrack(self, manifest: Path) -> Clip:
        """The WAV beside the manifest, once it is known to fit."""
        path = manifest.parent / self.audio.asset
        try:
            if not path.is_file() or path.stat().st_size > LARGEST_SOUNDTRACK:
                raise ValueError(f"it is not a file of at most {LARGEST_SOUNDTRACK >> 20} MiB")
            clip = _clip_in(path)
            if abs((length := 500 * len(clip.samples) // clip.rate) - self.duration_ms) > 50:
                raise ValueError(f"it lasts {length} ms, and the cues {self.duration_ms}")
        except (OSError, ValueError, EOFError, RuntimeError, wave.Error) as error:
            message = f"{manifest}: {path.name} is no soundtrack ({str(error) or 'it is cut short'}) at `audio.asset`."
            raise LatticesError(self.code, message, "Give a PCM WAV file as long as the cues.") from None
        return clip


def _clip_in(path: Path) -> Clip:
    with path.open("rb") as file, wave.open(file) as sound:
        channels, width, rate = sound.getparams()[:3]
        if channels > 2 or width != 2 or not 8000 <= rate <= 96_000:
            raise ValueError("it is not one or two channels of 16 bits, at 8 to 96 kHz")
        samples = array("h", sound.readframes(min(sound.getnframes(), LARGEST_SOUNDTRACK)))
    if channels == 2:
        samples = array("h", ((left + right) // 2 for left, right in zip(samples[::2], samples[1::2], strict=True)))
    return Clip(samples.tobytes(), rate)
