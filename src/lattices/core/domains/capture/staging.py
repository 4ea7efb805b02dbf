"""The stage: chosen windows in front of a flat backdrop. canvas/backdrops.py draws it."""

import asyncio
import contextlib
from collections.abc import Callable
from functools import partial
from typing import Annotated, ClassVar, Literal

import msgspec

from lattices.core.api import Call, Event, Events, LatticesError, Model, Service, tie, verb
from lattices.core.api.models import RARE
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.hidden.registry import HiddenDesktops
from lattices.core.domains.computer.leases import Guard
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.windows.targets import Target, Wid

Colour = Annotated[str, msgspec.Meta(pattern=r"^#?[0-9A-Fa-f]{6}\Z")]
Mode = Literal["drape", "space"]
_FROM_THE_CLI = 1800


class Stage(Model):
    """`wids` are its subjects, front first. With no `bounds` the backdrop covers every display."""

    wids: list[int]
    color: str
    mode: Mode
    bounds: Rect | None = None
    desktop: str | None = None
    agent: str | None = None

    def __str__(self) -> str:
        return f"Staged {', '.join(map(str, self.wids))} on #{self.color}."


class StageChanged(Event):
    """A desktop's stage was set, or with no `stage` cleared."""

    event: ClassVar[str] = "capture.stageChanged"

    stage: Stage | None
    desktop: str | None = None


class Unstaged(Model):
    cleared: bool

    def __str__(self) -> str:
        return "Cleared the stage." if self.cleared else "Nothing was staged."


class WindowChoice(msgspec.Struct, forbid_unknown_fields=True):
    wid: Wid | None = None
    session: str | None = None
    app: str | None = None
    title: str | None = None


class Stages(Service):
    def __init__(self, events: Events, hidden: HiddenDesktops) -> None:
        self._events = events
        self._stages: dict[str, tuple[Stage, contextlib.ExitStack]] = {}
        hidden.on_close.append(self.clear)

    def all(self) -> list[Stage]:
        return [stage for stage, _ in self._stages.values()]

    def require_own(self, call: Call, desktop: str) -> None:
        if desktop in self._stages and self._stages[desktop][0].agent != call.agent:
            call.require_person("change another's stage")

    def set(self, call: Call, stage: Stage, seconds: float | None) -> None:
        desktop = stage.desktop or ""
        end: Callable[[], object] = partial(self.clear, desktop)
        held = contextlib.ExitStack()
        self._take_down(desktop)
        if call.peer.surface == "cli":
            seconds = seconds or _FROM_THE_CLI
        else:
            held.callback(tie(end, call.peer.on_close))
        if seconds:
            held.callback(asyncio.get_running_loop().call_later(seconds, end).cancel)
        self._stages[desktop] = stage, held
        self._events.emit(StageChanged(stage, stage.desktop))

    def clear(self, desktop: str) -> None:
        if self._take_down(desktop):
            self._events.emit(StageChanged(None, desktop or None))

    def _take_down(self, desktop: str) -> bool:
        stage, held = self._stages.pop(desktop, (None, None))
        if held:
            held.close()
        return stage is not None


@verb("capture.stage", changes=True, listing="rare")
async def stage(
    guard: Guard,
    stages: Stages,
    target: Target,
    subjects: Annotated[list[WindowChoice], msgspec.Meta(max_length=32), RARE] | None = None,
    color: Annotated[Colour, RARE] = "0e0d0a",
    bounds: Annotated[Rect, RARE] | None = None,
    mode: Annotated[Mode, RARE] = "drape",
    seconds: Annotated[float, msgspec.Meta(gt=0, le=86_400), RARE] | None = None,
) -> Stage:
    """Put windows above all others for a recording, until capture.unstage.

    subjects: Several windows, front first, each {wid}, {session} or {app, title}.
    color: The backdrop's, in hex.
    bounds: Where the backdrop goes; by default everywhere.
    mode: With either, the backdrop shows wherever a subject does.
    seconds: When it ends by itself; 1800 from the CLI.

    $ lattices capture stage --app mousepad
    """
    desk = guard.desk
    chosen = [await Target.provide(**msgspec.structs.asdict(each)) for each in subjects or ()]
    targets = [target, *chosen] if target.named or not chosen else chosen
    windows = list(dict.fromkeys([await each.window(desk) for each in targets]))
    stages.require_own(desk.call, desk.seat.name)
    for window in windows:
        await guard.see(window)
    async with guard.acting():
        for window in reversed(windows):
            await desk.change(f"Raised {window} for the stage", {}, focus=window)
    wids = [each.wid for each in windows]
    _require_in_front(desk, wids)
    staged = Stage(wids, color.removeprefix("#").lower(), mode, bounds, desk.seat.name or None, desk.call.agent)
    stages.set(desk.call, staged, seconds)
    return staged


def _require_in_front(desk: Desk, wids: list[int]) -> None:
    front = [each for each in desk.scene.windows if each.is_on_screen][: len(wids)]
    if others := [each for each in front if each.wid not in wids]:
        raise LatticesError("stage_obscured", f"{others[0]} stays above the stage.", "Minimise it, or stage it too.")


@verb("capture.unstage", changes=True, listing="rare")
async def unstage(desk: Desk, stages: Stages) -> Unstaged:
    """Clear a desktop's stage.

    $ lattices capture unstage
    """
    stages.require_own(desk.call, desk.seat.name)
    staged = any((each.desktop or "") == desk.seat.name for each in stages.all())
    stages.clear(desk.seat.name)
    return Unstaged(staged)
