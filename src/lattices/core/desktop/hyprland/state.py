"""Hyprland's account of itself, as a scene."""

from typing import Annotated, TypeVar

import msgspec

from lattices.core.api import LatticesError
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.replies import decoded
from lattices.core.desktop.scene import Display, Scene, Space, State, Window, readable, tagged_session

T = TypeVar("T")

QUESTION = "[[BATCH]]j/monitors;j/workspaces;j/clients;j/activewindow;j/getoption general:border_size"
#: Hyprland's numbers for the states that fill a display.
FILLING: dict[State, int] = {"maximized": 1, "fullscreen": 2}
#: Up to here workspace N is space N - 1, as on X11.
_NUMBERED = 100
_SCALE_STEPS = 120
_Address = Annotated[str, msgspec.Meta(pattern=r"^(0x)?[0-9a-f]{1,16}\Z")]


class _Workspace(msgspec.Struct):
    id: int
    name: str

    @property
    def space_id(self) -> int:
        if 0 < self.id <= _NUMBERED:
            return self.id - 1
        return _NUMBERED + 2 * abs(self.id) + (self.id < 0)


class _Monitor(msgspec.Struct, rename="camel"):
    id: int
    name: str
    x: int
    y: int
    width: int
    height: int
    scale: Annotated[float, msgspec.Meta(ge=0.05, le=100)]
    transform: int
    reserved: tuple[int, int, int, int]
    active_workspace: _Workspace
    special_workspace: _Workspace

    @property
    def frame(self) -> Rect:
        # The scale is told to two places. The real one is a step that leaves a whole number of logical pixels.
        near = round(self.scale * _SCALE_STEPS)
        steps = min((near, near - 1, near + 1), key=lambda each: bool(self.width * _SCALE_STEPS % each))
        w, h = (round(side * _SCALE_STEPS / steps) for side in (self.width, self.height))
        return Rect(self.x, self.y, *((h, w) if self.transform & 1 else (w, h)))


class _Client(
    msgspec.Struct,
    rename={"app": "class", "recency": "focusHistoryID", "stable_id": "stableId", "on_top": "overFullscreen"},
):
    address: _Address
    mapped: bool
    hidden: bool
    at: tuple[int, int]
    size: tuple[int, int]
    workspace: _Workspace
    floating: bool
    pinned: bool
    monitor: int
    app: str
    title: str
    pid: int
    fullscreen: int
    recency: int
    visible: bool = True
    on_top: bool = True
    stable_id: str = ""

    @property
    def state(self) -> State:
        if self.fullscreen:
            return "fullscreen" if self.fullscreen & FILLING["fullscreen"] else "maximized"
        return "normal" if self.floating else "tiled"


class _Active(msgspec.Struct):
    address: _Address = "0"


class _Option(msgspec.Struct, rename={"number": "int"}):
    number: int = 0


def wid_of(address: str) -> int:
    return int(address, 16)


def selector_of(space: Space) -> str:
    if space.id < _NUMBERED:
        return str(space.id + 1)
    if not (space.id - _NUMBERED) & 1:
        return str((space.id - _NUMBERED) // 2)
    return space.name if space.name.partition(":")[0] == "special" else f"name:{space.name}"


def scene_of(answer: bytes, session: str) -> tuple[Scene, int]:
    """The scene, and the width of the border that is drawn around a window."""
    parts = iter(answer.split(b"\n\n\n"))

    def take(kind: type[T]) -> T:
        return decoded(next(parts, b""), kind, "Hyprland", "It takes Hyprland 0.42 or later.")

    monitors = sorted(take(list[_Monitor]), key=lambda each: (each.x, each.y))
    if not monitors:
        raise LatticesError("no_desktop", "Hyprland has no monitor.", "Switch one on, or use a hidden desktop.")
    workspaces, clients = take(list[_Workspace]), [each for each in take(list[_Client]) if each.mapped]
    scene = Scene(active=wid_of(take(_Active).address) or None, spaces_on_demand=_NUMBERED)
    border = take(_Option).number
    special = {each.special_workspace.id for each in monitors}
    showing = special | {each.active_workspace.id for each in monitors}
    scene.spaces = [Space(each.space_id, each.name, each.id in showing) for each in workspaces]
    scene.spaces.sort(key=lambda each: each.id)
    for index, each in enumerate(monitors):
        left, top, right, bottom = each.reserved
        area = each.frame.grown(-left, -right, -top, -bottom)
        scene.displays.append(Display(index, each.name, each.frame, area, each.scale, each.active_workspace.space_id))
    displays = {each.id: index for index, each in enumerate(monitors)}
    for client, shows in _front_to_back(clients, showing, special):
        wid, content, title = wid_of(client.address), Rect(*client.at, *client.size), readable(client.title)
        frame = content if client.state == "fullscreen" else content.grown(*[border] * 4)
        place = (frame, displays.get(client.monitor, 0), (client.workspace.space_id,), shows, client.state)
        pid = client.pid if client.pid > 0 else None
        scene.windows.append(Window(wid, readable(client.app), pid, title, *place, tagged_session(title)))
        # An address is used again for another window. A stable id is not, but older versions have none.
        scene.keys[wid], scene.contents[wid] = f"{session}:{client.address}:{pid}:{client.stable_id}", content
    return scene, border


def _front_to_back(clients: list[_Client], showing: set[int], special: set[int]) -> list[tuple[_Client, bool]]:
    """Each with whether it shows. Hyprland lists floating windows from back to front."""
    filled = {each.workspace.id for each in clients if each.fullscreen}

    def shows(client: _Client) -> bool:
        above = client.fullscreen or client.pinned or (client.floating and client.on_top)
        in_sight = client.workspace.id in showing and (above or client.workspace.id not in filled)
        return bool(in_sight) and client.visible and not client.hidden

    def depth(client: _Client) -> tuple[bool, bool, bool, int]:
        floats = client.state == "normal"
        return not shows(client), client.workspace.id not in special, not floats, 0 if floats else client.recency

    from_front = clients[::-1]
    return [(each, shows(each)) for each in sorted(from_front, key=depth)]
