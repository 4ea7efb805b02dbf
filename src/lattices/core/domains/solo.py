"""Solo: one window in the middle, and nothing else to look at."""

from typing import ClassVar

from lattices.core.api import Event, Model, verb
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Pose, Window
from lattices.core.domains.desktop.stage import Stage
from lattices.core.domains.history.facts import Topic
from lattices.core.domains.history.receipts import Receipt
from lattices.core.domains.windows.targets import Target

_MARGIN = 40


class SoloChanged(Event):
    """Solo was entered or left, also by an undo."""

    event: ClassVar[str] = "solo.changed"

    active: bool
    wid: int | None
    desktop: str | None = None


class _Soloist(Model):
    key: str
    wid: int
    before: Pose


class Solo(Model):
    """`frame` is the window's now, and `restoreTo` the one that it gets back."""

    active: bool
    wid: int | None = None
    frame: Rect | None = None
    restore_to: Rect | None = None
    receipt: Receipt | None = None

    def __str__(self) -> str:
        return f"Solo is on for window {self.wid}." if self.active else "Solo is off."


SOLO = Topic("solo", _Soloist, lambda solo, desktop: SoloChanged(bool(solo), solo.wid if solo else None, desktop))


def solo_frame(frame: Rect, area: Rect) -> Rect:
    w, h = min(frame.w, area.w), max(area.h // 2, area.h - 2 * _MARGIN)
    return Rect(area.x + (area.w - w) // 2, area.y + (area.h - h) // 2, w, h)


async def _restoring(stage: Stage) -> dict[Window, Pose]:
    """The solo window and its earlier pose. Empty when solo is off, or that window has closed."""
    solo = await stage.get(SOLO)
    return {stage.windows[solo.key]: solo.before} if solo and solo.key in stage.windows else {}


async def _state(stage: Stage, receipt: Receipt | None = None) -> Solo:
    for window, before in (await _restoring(stage)).items():
        return Solo(True, window.wid, window.frame, before.frame and window.frame_for(before.frame), receipt)
    return Solo(False, receipt=receipt)


async def _enter(stage: Stage, target: Target) -> Solo:
    window, poses = await target.window(stage.desk), await _restoring(stage)
    before = poses.get(window) or Pose(window.outline, window.state)
    await stage.put(SOLO, {"": _Soloist(stage.key(window), window.wid, before)})
    poses[window] = Pose(solo_frame(window.outline, stage.desk.display(window.display).visible_frame))
    return await _state(stage, await stage.commit(f"Entered solo with {window}", poses, [window]))


async def _exit(stage: Stage) -> Solo:
    poses = await _restoring(stage)
    if poses:
        # The window goes back before its way back is forgotten.
        async with stage.desk.system.turn:
            await stage.desk.system.arrange({each.wid: pose for each, pose in poses.items()})
    await stage.put(SOLO, {"": None})
    return await _state(stage, await stage.commit("Left solo", poses) if poses else None)


@verb("solo.enter", changes=True, positional=("wid|app",), listing="rare")
async def enter(stage: Stage, target: Target) -> Solo:
    """Give one window the middle of its screen at full height, to work on it alone. It is no lock.

    $ lattices solo enter
    """
    async with stage.turn("solo"):
        return await _enter(stage, target)


@verb("solo.exit", changes=True, listing="rare")
async def leave(stage: Stage) -> Solo:
    """End solo and give the window its frame back, also after the daemon has crashed.

    $ lattices solo exit
    """
    async with stage.turn("solo"):
        return await _exit(stage)


@verb("solo.toggle", changes=True, listing="rare")
async def toggle(stage: Stage) -> Solo:
    """Enter solo with the front window, or leave it. For a hotkey.

    $ lattices solo toggle
    """
    async with stage.turn("solo"):
        return await (_exit(stage) if await _restoring(stage) else _enter(stage, Target()))


@verb("solo.status", listing="rare")
async def status(stage: Stage) -> Solo:
    """See whether solo is on, and for which window.

    $ lattices solo status
    """
    return await _state(stage)
