"""A window system run by a script of ours inside the compositor, which reports what changes and takes orders."""

import contextlib
from abc import abstractmethod
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

from lattices.core.api import Model
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.mirror import Mirror
from lattices.core.desktop.scene import Display, Pose, Scene, Space, State, Window, display_of, readable, tagged_session
from lattices.core.host.pulse import Pulse

#: How long an app gets to answer with a new size, and then to amend its answer.
_ANSWERING, _AMENDING = 1.5, 0.15


class WindowFacts(Model):
    wid: int
    key: str
    app: str
    pid: int
    title: str
    frame: Rect
    content: Rect
    #: Empty when it is on every space.
    spaces: tuple[int, ...]
    showing: bool
    state: State


class DisplayFacts(Model):
    name: str
    frame: Rect
    visible_frame: Rect
    scale: float


class Report(Model):
    """The whole desktop, except that only the windows which changed are described."""

    changed: list[WindowFacts]
    #: Front to back.
    order: list[int]
    active: int | None
    displays: list[DisplayFacts]
    #: The name of each, and its key if it has one.
    spaces: list[tuple[str, str | None]]
    space: int
    #: Those of the followed windows that have drawn since the last report.
    drew: list[int]


class Scripted(Mirror):
    def __init__(self) -> None:
        super().__init__()
        self._facts: dict[int, WindowFacts] = {}
        self._windows: dict[int, Window] = {}
        self._latest = Scene()
        self._followed: dict[Pulse, int] = {}

    @abstractmethod
    async def _order(self, action: str, **arguments: Any) -> Any:
        """Have the script do something, and return when its report of that has been heard."""

    async def begin(self) -> None:
        """Return when the first report is in."""
        with self.closing_on_error():
            await self._order("watch")

    async def arrange(self, poses: Mapping[int, Pose]) -> None:
        # A state keeps to the display that the window is on, so the frame comes first.
        framing = {
            each.wid: Pose(pose.frame, "normal", pose.space)
            for each in self._latest.windows
            if (pose := poses.get(each.wid)) and pose.frame and pose.state != "normal" and pose.frame != each.frame
        }
        if framing:
            await self._pose(framing)
        await self._pose({wid: _without_frame(pose) for wid, pose in poses.items()})

    async def focus(self, wid: int) -> None:
        await self._order("focus", wid=wid)
        await self.until(lambda scene: scene.active == wid or not scene.window(wid), _ANSWERING)

    async def bring_forward(self, wids: Sequence[int]) -> None:
        await self._order("restack", wids=wids)
        for wid in wids[:1]:
            await self.focus(wid)

    async def show_space(self, space: Space) -> None:
        await self._order("show", space=space.id)

    async def takes_input(self, wid: int, point: tuple[int, int] | None = None) -> bool:
        """Whether a click at the point, or with none a key, would go to this window or a popup of its app."""
        return bool(await self._order("takes", wid=wid, point=point))

    @contextlib.asynccontextmanager
    async def drawing(self, wid: int) -> AsyncIterator[Pulse]:
        pulse = Pulse()
        self._followed[pulse] = wid
        try:
            await self._order("follow", wids=list(self._followed.values()))
            yield pulse
        finally:
            del self._followed[pulse]
            if self.alive:
                await self._order("follow", wids=list(self._followed.values()))

    async def _read(self) -> Scene:
        return self._latest

    def _hear(self, report: Report) -> None:
        displays = [
            Display(index, each.name, each.frame, each.visible_frame, each.scale, report.space)
            for index, each in enumerate(report.displays)
        ]
        spaces = [Space(index, name, index == report.space, key) for index, (name, key) in enumerate(report.spaces)]
        if (displays, spaces) != (self._latest.displays, self._latest.spaces):
            self._windows.clear()
        for facts in report.changed:
            self._facts[facts.wid] = facts
            self._windows.pop(facts.wid, None)
        self._facts = {wid: self._facts[wid] for wid in report.order}
        self._windows = {
            wid: self._windows.get(wid) or _window(facts, displays, spaces) for wid, facts in self._facts.items()
        }
        self._latest = Scene(
            list(self._windows.values()),
            displays,
            spaces,
            report.active if report.active in self._facts else None,
            {wid: facts.key for wid, facts in self._facts.items()},
            {wid: facts.content & facts.frame for wid, facts in self._facts.items()},
        )
        self._show(self._latest)
        self._stale = False
        for pulse, wid in self._followed.items():
            if wid in report.drew:
                pulse.beat()

    async def _pose(self, poses: Mapping[int, Pose]) -> None:
        """Ask, and once more for a window that missed its place, as one may that left a state or chose another size."""
        for _ in range(2):
            before = self._windows
            await self._order("pose", poses=[{"wid": wid, **_spelled(pose)} for wid, pose in poses.items()])
            await self._answered(poses, before)
            poses = {
                wid: Pose(Rect(pose.frame.x, pose.frame.y, *window.frame.size))
                for wid, pose in poses.items()
                if (window := self._windows.get(wid)) and pose.frame and _misplaced(window, before.get(wid), pose.frame)
            }
            if not poses:
                return

    async def _answered(self, poses: Mapping[int, Pose], before: Mapping[int, Window]) -> None:
        """A Wayland app picks its own size, and nothing says that it has: only the change itself shows."""

        def answered(window: Window) -> bool:
            pose, was = self._latest.renumbered(poses[window.wid]), before.get(window.wid, window)
            resized = window.frame.size != was.frame.size
            if pose.state in ("maximized", "fullscreen"):
                display = self._latest.displays[window.display]
                return window.state == pose.state and window.frame in (display.frame, display.visible_frame)
            return pose.holds_for(window) or (window.state == pose.state and resized)

        await self.until(lambda scene: all(answered(each) for each in scene.windows if each.wid in poses), _ANSWERING)
        await self.settle({wid: self._latest.renumbered(pose) for wid, pose in poses.items()}, _AMENDING)


def _window(facts: WindowFacts, displays: list[Display], spaces: list[Space]) -> Window:
    return Window(
        wid=facts.wid,
        app=readable(facts.app),
        pid=facts.pid if facts.pid > 0 else None,
        title=readable(facts.title),
        frame=facts.frame,
        display=display_of(facts.frame, displays) if displays else 0,
        space_ids=facts.spaces or tuple(each.id for each in spaces),
        is_on_screen=facts.showing,
        state=facts.state,
        lattices_session=tagged_session(facts.title),
    )


def _without_frame(pose: Pose) -> Pose:
    return pose if pose.state == "normal" else Pose(None, pose.state, pose.space)


def _spelled(pose: Pose) -> dict[str, object]:
    return {"frame": pose.frame, "state": pose.state, "space": pose.space.id if pose.space else None}


def _misplaced(window: Window, was: Window | None, wanted: Rect) -> bool:
    """Never one that has yet to answer, since asking for its present size would take back the request."""
    answered = window.frame.size == wanted.size or (was and window.frame.size != was.frame.size)
    return bool(answered) and (window.frame.x, window.frame.y) != (wanted.x, wanted.y)
