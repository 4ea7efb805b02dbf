"""A backend's picture of its desktop at one moment."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from lattices.core.api import FrozenModel
from lattices.core.desktop.geometry import Rect

State = Literal["normal", "maximized", "fullscreen", "minimized", "tiled"]

#: The app of Blink's windows.
BLINK = "lattices-blink"
LONGEST_TITLE = 1024
_SESSION_TAG = re.compile(r"\[lattices:([^\]\s]+)]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_TERMINAL = re.compile(
    r".*term(inal|inator|inology)?\d*([.-].*)?|.*rxvt.*|(.*\.)?(kitty|alacritty|konsole|foot(client)?|ghostty|ptyxis"
    r"|tilix|guake|yakuake|tilda|sakura|kgx|console|blackbox|contour|rio|warp|tabby|hyper|st(-256color)?)",
    re.IGNORECASE,
)


def readable(title: str) -> str:
    return _CONTROL.sub(" ", title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1] + "…")


def tagged_session(title: str) -> str | None:
    tag = _SESSION_TAG.search(title)
    return tag[1] if tag else None


class Window(FrozenModel):
    """An app's window. `frame` is its visible outer edge: with its title bar, without its shadow.

    On sway `frame` is the container's `rect`, and a title bar of the height `titleBar` stands above it.
    """

    columns = "wid app title frame display space_ids state"

    wid: int
    app: str
    pid: int | None
    title: str
    frame: Rect
    display: int
    space_ids: tuple[int, ...]
    is_on_screen: bool
    state: State = "normal"
    lattices_session: str | None = None
    title_bar: int = 0

    @property
    def outline(self) -> Rect:
        """All that it covers."""
        return self.outline_for(self.frame)

    def outline_for(self, frame: Rect) -> Rect:
        return frame.grown(0, 0, self.title_bar, 0) if self.title_bar else frame

    def frame_for(self, outline: Rect) -> Rect:
        return outline.grown(0, 0, -self.title_bar, 0) if self.title_bar else outline

    def __str__(self) -> str:
        return f"{self.app or 'window'} {self.wid}"


def is_terminal(window: Window) -> bool:
    return bool(window.lattices_session or _TERMINAL.fullmatch(window.app))


class Display(FrozenModel):
    """A monitor. `visibleFrame` is its work area: what panels leave free."""

    columns = "display_index name frame visible_frame current_space_id"

    display_index: int
    name: str
    frame: Rect
    visible_frame: Rect
    scale: float
    current_space_id: int


class Space(FrozenModel):
    """A virtual desktop or workspace."""

    columns = "id name is_current"

    id: int
    name: str
    is_current: bool
    #: What tells it from the others, on a desktop that changes both ids and names as spaces come and go.
    key: str | None = None


class Pose(FrozenModel):
    """All that it takes to put a window somewhere, or back. With no frame or space, that stays as it is."""

    #: The window's outline.
    frame: Rect | None
    state: State = "normal"
    space: Space | None = None

    def holds_for(self, window: Window, slack: int = 0) -> bool:
        framed = not self.frame or self.state == "tiled" or self.frame.distance_to(window.outline) <= slack
        return framed and self.state == window.state and (not self.space or self.space.id in window.space_ids)


@dataclass
class Scene:
    #: Front to back.
    windows: list[Window] = field(default_factory=list)
    displays: list[Display] = field(default_factory=list)
    spaces: list[Space] = field(default_factory=list)
    active: int | None = None
    #: Each window's key: unlike its wid, never given to another window, and unchanged by a restart of the daemon.
    keys: dict[int, str] = field(default_factory=dict)
    #: On Wayland, where apps do not know their own place: each window's area inside the compositor's decorations.
    contents: dict[int, Rect] = field(default_factory=dict)
    #: Spaces with an id below this come to be when a window is sent there.
    spaces_on_demand: int = 0

    def window(self, wid: int | None) -> Window | None:
        return next((each for each in self.windows if each.wid == wid), None)

    def at(self, x: int, y: int) -> Window | None:
        """The window that shows at a point."""
        return next((each for each in self.windows if each.is_on_screen and each.outline.contains(x, y)), None)

    @property
    def front(self) -> Window | None:
        showing = [each for each in self.windows if each.is_on_screen]
        return next((each for each in showing if each.wid == self.active), showing[0] if showing else None)

    @property
    def current_space_id(self) -> int:
        """The space on the display of the front window."""
        return self.displays[self.front.display if self.front else 0].current_space_id

    def of_apps(self) -> "Scene":
        """Without Blink's windows, which nobody lists, arranges or names as a target."""
        theirs = [each for each in self.windows if each.app != BLINK]
        return self if len(theirs) == len(self.windows) else replace(self, windows=theirs)

    def renumbered(self, pose: Pose) -> Pose:
        """The pose with its space's present id. Some desktops renumber spaces as they come and go."""
        was = pose.space
        namesakes = [each for each in self.spaces if was and (each.key or each.name) == (was.key or was.name)]
        return Pose(pose.frame, pose.state, namesakes[0]) if len(namesakes) == 1 else pose

    def space(self, number: int) -> Space | None:
        unmade = Space(number, str(number + 1), False) if 0 <= number < self.spaces_on_demand else None
        return next((each for each in self.spaces if each.id == number), unmade)

    def pose(self, window: Window) -> Pose:
        space = next((each for each in self.spaces if (each.id,) == window.space_ids), None)
        return Pose(window.outline, window.state, space)


def display_of(frame: Rect, displays: list[Display]) -> int:
    """The display that holds most of a frame."""
    return max(displays, key=lambda each: (each.frame & frame).area).display_index
