"""What is known of one X window, and the port's view of it."""

import os
import secrets
from dataclasses import dataclass, field
from typing import Any

from xcffib import xproto

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Display, Space, State, Window, display_of, readable, tagged_session
from lattices.core.desktop.x11.properties import ABSENT, Property

KEY = "_LATTICES_KEY"
PROPERTIES = (
    KEY,
    "WM_CLASS",
    "WM_CLIENT_MACHINE",
    "WM_NAME",
    "WM_NORMAL_HINTS",
    "_NET_WM_NAME",
    "_NET_WM_PID",
    "_NET_WM_STATE",
    "_NET_WM_DESKTOP",
    "_NET_WM_WINDOW_TYPE",
    "_NET_WM_STRUT",
    "_NET_WM_STRUT_PARTIAL",
    "_NET_FRAME_EXTENTS",
    "_GTK_FRAME_EXTENTS",
    "I3_FLOATING_WINDOW",
)
MAXIMIZED = ("_NET_WM_STATE_MAXIMIZED_VERT", "_NET_WM_STATE_MAXIMIZED_HORZ")
FULLSCREEN, HIDDEN, SHADED = "_NET_WM_STATE_FULLSCREEN", "_NET_WM_STATE_HIDDEN", "_NET_WM_STATE_SHADED"
_FURNITURE = tuple(f"_NET_WM_WINDOW_TYPE_{each}" for each in ("DOCK", "DESKTOP", "NOTIFICATION", "SPLASH"))
_OF_APPS = tuple(f"_NET_WM_WINDOW_TYPE_{each}" for each in ("NORMAL", "DIALOG", "UTILITY", "TOOLBAR", "MENU"))
ATOMS = (*PROPERTIES, *MAXIMIZED, FULLSCREEN, HIDDEN, SHADED, *_FURNITURE, *_OF_APPS)

_ON_EVERY_SPACE = 0xFFFFFFFF
_NOWHERE = Rect(0, 0, 0, 0)
_MIN_SIZE, _MAX_SIZE, _INCREMENTS, _ASPECT = 16, 32, 64, 128  # flags of WM_NORMAL_HINTS


@dataclass
class Client:
    wid: int
    atom: dict[str, int]
    properties: dict[str, Property] = field(default_factory=dict)
    key: str = ""
    pid: int | None = None
    mapped: bool = False
    #: WM_NORMAL_HINTS has changed since it was read.
    has_new_hints: bool = False
    #: The window manager's frame, when that is the only way to learn the decorations.
    parent: int | None = None
    inner: Rect = _NOWHERE
    #: The width of X's own border, which is all the decoration that some window managers give.
    border: int = 0
    outer: Rect | None = None
    #: The port's view, kept until something here or in the scene changes.
    window: Window | None = None

    def __getitem__(self, name: str) -> Property:
        return self.properties.get(name, ABSENT)

    # Each of these takes the server's reply, which is None for a window that has closed.

    def take_size(self, reply: Any) -> None:
        if reply:
            self.inner = Rect(self.inner.x, self.inner.y, reply.width, reply.height)
            self.border = reply.border_width

    def take_origin(self, reply: Any) -> None:
        if reply:
            self.inner = Rect(reply.dst_x, reply.dst_y, self.inner.w, self.inner.h)

    def take_outer(self, reply: Any) -> None:
        self.outer = Rect(reply.x, reply.y, reply.width, reply.height) if reply else None

    def take_mapping(self, reply: Any) -> None:
        self.mapped = bool(reply) and reply.map_state != xproto.MapState.Unmapped

    def take_owner(self, reply: Any) -> None:
        self.pid = next((each.value[0] for each in (reply.ids if reply else ()) if each.value), None)

    def take_key(self) -> str | None:
        """Adopt the key that the window carries, or make one and return it to be stored. It dies with the window."""
        if self.key:
            return None
        stored = self[KEY].text()
        self.key = stored or secrets.token_hex(8)
        return None if stored else self.key

    def has_state(self, name: str) -> bool:
        return self.atom[name] in self["_NET_WM_STATE"].numbers()

    @property
    def is_furniture(self) -> bool:
        """A window lists its types in order of preference, so the first that we know decides."""
        known = {self.atom[name]: name in _FURNITURE for name in (*_FURNITURE, *_OF_APPS)}
        return next((known[each] for each in self["_NET_WM_WINDOW_TYPE"].numbers() if each in known), False)

    @property
    def claimed_pid(self) -> int | None:
        """What the window says of itself, unless that is a process of another machine."""
        machine = self["WM_CLIENT_MACHINE"].text().partition(".")[0]
        return self["_NET_WM_PID"].number() if machine in ("", os.uname().nodename.partition(".")[0]) else None

    @property
    def frame(self) -> Rect:
        extents = self["_NET_FRAME_EXTENTS"]
        decorated = self.outer or self.inner.grown(*(extents.numbers(4)[:4] if extents.data else [self.border] * 4))
        return decorated.grown(*(-side for side in self["_GTK_FRAME_EXTENTS"].numbers(4)[:4]))

    def with_shadow(self, frame: Rect) -> Rect:
        return frame.grown(*self["_GTK_FRAME_EXTENTS"].numbers(4)[:4])

    def request_for(self, frame: Rect) -> Rect:
        """What to ask for so that the visible edge is `frame`: the outer corner, but the size without decorations."""
        corner, inner, now = self.with_shadow(frame), self.inner, self.frame
        return Rect(corner.x, corner.y, max(1, frame.w + inner.w - now.w), max(1, frame.h + inner.h - now.h))

    def refuses(self, size: Rect) -> bool:
        """Whether the window's own hints rule out this size."""
        flags, *_, least_w, least_h, most_w, most_h, step_w, step_h = self["WM_NORMAL_HINTS"].numbers(11)[:11]
        return bool(
            (flags & _MIN_SIZE and (size.w < least_w or size.h < least_h))
            or (flags & _MAX_SIZE and (size.w > most_w or size.h > most_h))
            or (flags & _INCREMENTS and max(step_w, step_h) > 1)
            or flags & _ASPECT
        )

    def view(self, displays: list[Display], spaces: list[Space], tiling: bool) -> Window:
        space = self["_NET_WM_DESKTOP"].number()
        everywhere = space is None or space == _ON_EVERY_SPACE
        ours = [each for each in spaces if everywhere or each.id == space]
        title = readable((self["_NET_WM_NAME"] if self["_NET_WM_NAME"].data else self["WM_NAME"]).text())
        instance, app, *_ = [*self["WM_CLASS"].text().split("\0"), ""]
        frame = self.frame
        return Window(
            wid=self.wid,
            app=readable(app or instance),
            pid=self.pid or self.claimed_pid,
            title=title,
            frame=frame,
            display=display_of(frame, displays),
            space_ids=tuple(each.id for each in ours),
            is_on_screen=self.mapped and not self.has_state(HIDDEN) and any(each.is_current for each in ours),
            state=self._state(tiling),
            lattices_session=tagged_session(title),
        )

    def _state(self, tiling: bool) -> State:
        if self.has_state(HIDDEN) and not self.has_state(SHADED) and not tiling:
            return "minimized"
        if self.has_state(FULLSCREEN):
            return "fullscreen"
        if tiling:
            return "normal" if self["I3_FLOATING_WINDOW"].data else "tiled"
        return "maximized" if all(self.has_state(name) for name in MAXIMIZED) else "normal"
