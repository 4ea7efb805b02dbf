"""sway's tree, as a scene."""

from collections.abc import Iterator

import msgspec

from lattices.core.api import LatticesError
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.i3 import Box
from lattices.core.desktop.replies import decoded
from lattices.core.desktop.scene import Display, Scene, Space, State, Window, readable, tagged_session

_SCRATCHPAD = "__i3"
#: Up to here workspace N is space N - 1, as on X11, however many others there are.
_NUMBERED = 100
_FRONT_TO_BACK: dict[State, int] = {"fullscreen": 0, "normal": 1, "tiled": 2, "minimized": 3}


class _X11Properties(msgspec.Struct, rename={"app": "class"}):
    app: str | None = None


class Node(msgspec.Struct):
    id: int
    name: str | None
    rect: Box
    deco_rect: Box
    window_rect: Box
    focused: bool
    focus: list[int]
    nodes: list["Node"]
    floating_nodes: list["Node"]
    fullscreen_mode: int = 0
    scale: float = 1.0
    num: int = -1
    #: Only a window has one.
    shell: str | None = None
    visible: bool = False
    pid: int | None = None
    app_id: str | None = None
    window_properties: _X11Properties | None = None

    @property
    def by_focus(self) -> list["Node"]:
        order = {child: index for index, child in enumerate(self.focus)}
        return sorted(self.nodes, key=lambda each: order.get(each.id, len(order)))

    @property
    def content(self) -> Rect:
        if self.fullscreen_mode:
            return self.rect.rect
        inner = self.window_rect
        # A tab takes the place of the top border, which is counted all the same.
        top = 0 if self.deco_rect.height else inner.y
        return Rect(self.rect.x + inner.x, self.rect.y + top, inner.width, inner.height)


def scene_of(tree: bytes, session: str) -> Scene:
    root = decoded(tree, Node, "sway")
    outputs = [each for each in root.nodes if each.name != _SCRATCHPAD and each.nodes]
    if not outputs:
        raise LatticesError("no_desktop", "sway has no output.", "Switch one on, or use a hidden desktop.")
    outputs.sort(key=lambda each: (each.rect.x, each.rect.y))
    scene, places = Scene(spaces_on_demand=_NUMBERED), dict[int, tuple[int, tuple[int, ...]]]()
    for index, output in enumerate(outputs):
        showing = output.by_focus[0]
        for workspace in output.nodes:
            number = workspace.num - 1
            if not 0 <= number < _NUMBERED or any(each.id == number for each in scene.spaces):
                number = _NUMBERED + workspace.id
            places[workspace.id] = index, (number,)
            scene.spaces.append(Space(number, workspace.name or "", workspace is showing))
        area, (space,) = showing.rect.rect, places[showing.id][1]
        scene.displays.append(Display(index, output.name or "", output.rect.rect, area, output.scale, space))
    for workspace in (each for output in root.by_focus for each in output.by_focus):
        display, spaces = places.get(workspace.id, (0, ()))
        for node, state in _windows_of(workspace):
            scene.windows.append(_window(node, state if spaces else "minimized", display, spaces))
            scene.keys[node.id], scene.contents[node.id] = f"{session}:{node.id}", node.content
            scene.active = node.id if node.focused else scene.active
    scene.windows.sort(key=lambda each: (not each.is_on_screen, _FRONT_TO_BACK[each.state]))
    return scene


def _windows_of(workspace: Node) -> Iterator[tuple[Node, State]]:
    for floating in reversed(workspace.floating_nodes):
        yield from _within(floating, "normal")
    for tiled in workspace.by_focus:
        yield from _within(tiled, "tiled")


def _within(node: Node, state: State) -> Iterator[tuple[Node, State]]:
    state = "fullscreen" if node.fullscreen_mode else state
    if node.shell:
        yield node, state
    else:
        for child in node.by_focus:
            yield from _within(child, state)


def _window(node: Node, state: State, display: int, spaces: tuple[int, ...]) -> Window:
    title = readable(node.name or "")
    app = readable(node.app_id or (node.window_properties and node.window_properties.app) or "")
    pid = node.pid if node.pid and node.pid > 0 else None
    place = node.rect.rect, display, spaces, node.visible, state
    return Window(node.id, app, pid, title, *place, tagged_session(title), node.deco_rect.height)
