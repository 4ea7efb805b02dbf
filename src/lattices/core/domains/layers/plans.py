"""Which window each entry of a layer means, and where it goes. Pure."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Display, Pose, Scene, Window
from lattices.core.domains.layers.files import Entry
from lattices.core.domains.projects.project import session_name
from lattices.core.domains.windows.placement import Region, frame_in, parse


def fold(text: str | None) -> str:
    """Text as it is compared. Files that come from a Mac spell accents as separate marks."""
    return unicodedata.normalize("NFC", text or "").casefold()


@lru_cache(4096)
def app_word(name: str | None) -> str:
    """An app's name without what differs between `Google Chrome` and `google-chrome`."""
    return re.sub(r"[\W_]+", "", fold(name))


@dataclass(eq=False)
class Item:
    """One window that a layer wants."""

    #: Stays the same while other entries come and go, and while this one is moved about.
    id: str
    entry: Entry
    project: Path | None = None
    folder: Path | None = None
    #: Where it is written, as in `workspace.json:7`.
    source: Callable[[], str] | None = None
    #: Why it can be neither found nor opened.
    problem: str | None = None

    @cached_property
    def session(self) -> str | None:
        return session_name(self.project) if self.project else self.entry.session

    @property
    def name(self) -> str:
        entry = self.entry
        app = " ".join(filter(None, (entry.app, entry.title)))
        names = (entry.label, self.project.name if self.project else "", entry.session, app, entry.url, entry.launch)
        return next(filter(None, names), entry.group or "?")


@dataclass
class Evidence:
    """What is known beyond the window table."""

    #: By item, the key of the window that it had last time.
    remembered: Mapping[str, str] = field(default_factory=dict)
    #: The keys of the windows that other layers had.
    elsewhere: frozenset[str] = frozenset()
    #: By wid, the session and the folder that a terminal shows. None when nobody has looked.
    sessions: Mapping[int, str] = field(default_factory=dict)
    folders: Mapping[int, str] | None = None
    #: By an app's name in an entry, what its desktop entry says that its windows may be called.
    handles: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass
class _Matcher:
    scene: Scene
    evidence: Evidence

    def remembered_and_titled(self, item: Item, window: Window) -> bool:
        return self.remembered(item, window) and fold(item.entry.title) in fold(window.title)

    def remembered(self, item: Item, window: Window) -> bool:
        return self.evidence.remembered.get(item.id) == self.scene.keys[window.wid]

    def same_title(self, item: Item, window: Window) -> bool:
        return self.in_title(item, window) and fold(item.entry.title or item.entry.content_hint) == fold(window.title)

    def in_title(self, item: Item, window: Window) -> bool:
        part = fold(item.entry.title or item.entry.content_hint)
        return bool(part) and self._of_app(item, window) and part in fold(window.title)

    def same_app(self, item: Item, window: Window) -> bool:
        return app_word(item.entry.app) == app_word(window.app) and self.in_app(item, window)

    def in_app(self, item: Item, window: Window) -> bool:
        """A saved window makes do with any of its app's, but not with one that has another purpose."""
        entry = item.entry
        spare = not (self.scene.keys[window.wid] in self.evidence.elsewhere or self.session_of(window))
        if not entry.app or entry.title or entry.files or (entry.frame and not spare):
            return False
        return self._of_app(item, window)

    def shows_session(self, item: Item, window: Window) -> bool:
        return self.session_of(window) == item.session

    def session_of(self, window: Window) -> str | None:
        return window.lattices_session or self.evidence.sessions.get(window.wid)

    def _of_app(self, item: Item, window: Window) -> bool:
        handles = map(app_word, self.evidence.handles.get(item.entry.app or "", ()))
        named = app_word(item.entry.app) in app_word(window.app) or app_word(window.app) in handles
        shown = (self.evidence.folders or {}).get(window.wid)
        return named and not (item.folder and shown and shown != str(item.folder))


def match(items: Sequence[Item], scene: Scene, evidence: Evidence) -> dict[Item, Window]:
    """Pair items with windows, surest first. No window serves two items."""
    tests = _Matcher(scene, evidence)

    def rank(window: Window) -> tuple[bool, ...]:
        return bool(tests.session_of(window)), scene.keys[window.wid] in evidence.elsewhere, not window.is_on_screen

    free = sorted(scene.windows, key=rank)
    found: dict[Item, Window] = {}
    sound = sorted((each for each in items if not each.problem), key=lambda each: -len(each.entry.title or ""))
    sessions, apps = [each for each in sound if each.session], [each for each in sound if not each.session]
    # A window's folder is known only from evidence, and without it any terminal would do.
    known = [each for each in apps if not each.folder or evidence.folders is not None]
    for group, test in (
        (sessions, tests.shows_session),
        (apps, tests.remembered_and_titled),
        (known, tests.same_title),
        (known, tests.in_title),
        (apps, tests.remembered),
        (known, tests.same_app),
        (known, tests.in_app),
    ):
        for item in group:
            if item not in found and (window := next((each for each in free if test(item, each)), None)):
                found[item] = window
                free.remove(window)
    return {each: found[each] for each in items if each in found}


def display_for(entry: Entry, window: Window | None, displays: list[Display]) -> tuple[Display, str | None]:
    """The display that an entry means and, when that one has gone, a note."""
    if named := next((each for each in displays if each.name == entry.monitor), None):
        return named, None
    index = (window.display if window else 0) if entry.display is None else entry.display
    if 0 <= index < len(displays):
        return displays[index], None
    return displays[0], f"Display {entry.monitor or index} is not connected, so it is on display 0."


def pose_for(
    entry: Entry, window: Window, display: Display, scene: Scene, presets: Mapping[str, Region]
) -> Pose | None:
    """None when the entry leaves its window where it is."""
    area = display.visible_frame
    if entry.tile is not None:
        return Pose(frame_in(area, parse(entry.tile, presets), window))
    if entry.frame:
        return Pose(_carried(entry.frame, entry.area, display), entry.state or "normal")
    if display.display_index != window.display:
        frame = _carried(window.outline, scene.displays[window.display].visible_frame, display)
        return Pose(frame, "maximized" if window.state == "maximized" else "normal")
    return None


def _carried(frame: Rect, old_area: Rect | None, display: Display) -> Rect:
    """A frame as it was, or else in the same proportions, when the work area is another."""
    area = display.visible_frame
    if old_area in (None, area) and (frame & area).area:
        return frame
    return Region.of(frame, old_area if old_area and old_area.area else area).within(area)


def gathered(windows: Sequence[Window], poses: Mapping[Window, Pose], scene: Scene) -> dict[Window, Pose]:
    """The poses, with every window shown and on a space that will be in view.

    Windows that are all on one other space stay there, since focusing the first brings that space into view.
    """
    apart = len({each.space_ids for each in windows}) > 1
    result = {}
    for window in windows:
        pose = poses.get(window) or Pose(None, "normal" if window.state == "minimized" else window.state)
        target = max(scene.displays, key=lambda each: (each.frame & (pose.frame or window.frame)).area)
        moves = apart or target.display_index != window.display
        if moves and target.current_space_id not in window.space_ids:
            pose = Pose(pose.frame, pose.state, scene.spaces[target.current_space_id])
        result[window] = pose
    return result
