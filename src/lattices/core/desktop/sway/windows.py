"""Window commands on sway."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from lattices.core.desktop import backends, i3
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.mirror import Mirror
from lattices.core.desktop.port import Seat, unsupported
from lattices.core.desktop.scene import Pose, Scene, Window, display_of
from lattices.core.desktop.sway import BACKEND, tree
from lattices.core.desktop.wayland import picker
from lattices.core.desktop.wayland.client import Connection
from lattices.core.desktop.wayland.damage import Damage

#: sway itself waits 0.2 seconds for an app to take a new size.
_REDRAW = 0.3
_A_FRAME = 0.02


async def connect(seat: Seat) -> "SwayWindows":
    pid = backends.compositor_of(seat.env)
    path = _socket_of(seat, pid)
    wayland = await Connection.open(seat)
    with wayland.closing_on_error():
        system = SwayWindows(seat, path, wayland)
    try:
        await system.meet()
    except BaseException:
        system.close()
        raise
    return system


def _socket_of(seat: Seat, pid: int) -> Path:
    """SWAYSOCK may be missing, or name the socket of an earlier sway or of another."""
    named = [Path(seat.env["SWAYSOCK"])] if seat.env.get("SWAYSOCK") else []
    for path in (*named, *backends.runtime_folder(seat.env).glob("sway*.sock")):
        if backends.listener_of(path) == pid:
            return path
    raise unsupported(
        "be driven", "sway's IPC socket cannot be found", "Set SWAYSOCK, as `sway --get-socketpath` has it."
    )


class SwayWindows(Mirror):
    hears_everything = False

    def __init__(self, seat: Seat, path: Path, wayland: Connection) -> None:
        super().__init__()
        self.variables = {"SWAYSOCK": str(path)}
        self._seat = seat
        self._wayland = wayland
        self._damage = Damage(wayland)
        self._session = f"sway:{path.stat().st_mtime_ns}"
        self._version = ""
        self._tree = b""
        self._latest = Scene()
        #: The sizes that each window has been seen to accept.
        self._accepted: defaultdict[int, set[tuple[int, int]]] = defaultdict(set)
        self._ipc = i3.Ipc(str(path), ("window", "workspace"), self.changed)
        self._ipc.listening.add_done_callback(lambda _: self.close())

    async def meet(self) -> None:
        self._version = msgspec.json.decode(await self._ipc.request(i3.GET_VERSION))["human_readable"]

    @property
    def alive(self) -> bool:
        return self._wayland.alive

    @property
    def description(self) -> str:
        return f"Wayland with sway {self._version}"

    @property
    def capabilities(self) -> frozenset[str]:
        return BACKEND.window_abilities

    def close(self) -> None:
        self._ipc.close()
        self._wayland.close()
        self.ended()

    async def arrange(self, poses: Mapping[int, Pose]) -> None:
        before = self._latest
        moves = [(each, poses[each.wid]) for each in before.windows if each.wid in poses]
        commands = _commands(before, moves)
        if untried := {each.wid: frame for each, pose in moves if (frame := self._untried(each, pose))}:
            await self._try_sizes(commands, untried)
            # An app that was still answering an earlier request has undone ours, so it is asked once more.
            scene = await self.scene()
            if again := [each for each in scene.windows if untried.get(each.wid, each.frame) != each.frame]:
                commands = _commands(scene, [(each, poses[each.wid]) for each in again])
                await self._try_sizes(commands, {each.wid: untried[each.wid] for each in again})
        else:
            await self._ipc.run(commands)
        for window, pose in moves:
            if pose.frame and pose.state == "tiled":
                await self._ipc.run(i3.swaps(await self.scene(), window.wid, pose.frame, "con_id"))

    async def focus(self, wid: int) -> None:
        await self._ipc.run([f"[con_id={wid}] focus"])

    async def pick(self, on_ready: Callable[[], None]) -> int | None:
        point = await picker.next_click(self._seat, on_ready)
        window = point and (await self.scene()).at(*point)
        return window.wid if window else None

    async def _read(self) -> Scene:
        described = await self._ipc.request(i3.GET_TREE)
        if described != self._tree:
            self._latest, self._tree = tree.scene_of(described, self._session), described
            for closed in self._accepted.keys() - self._latest.keys.keys():
                del self._accepted[closed]
        return self._latest

    def _untried(self, window: Window, pose: Pose) -> Rect | None:
        """The frame that a window is to have, if the app may turn its size down."""
        if window.state == "normal":
            self._accepted[window.wid].add((window.frame.w, window.frame.h))
        frame = pose.frame if pose.state == "normal" else None
        return frame if frame and (frame.w, frame.h) not in self._accepted[window.wid] else None

    async def _try_sizes(self, commands: list[str], frames: dict[int, Rect]) -> None:
        # sway reports a size as soon as it has asked for it, and tells nobody when the app answers with another.
        # But it shows the windows in their new places only once their apps have answered.
        watched = next(iter(frames.values()))
        async with self._damage.watching(watched, whole=True) as shown:
            await self._ipc.run(commands)
            deadline = time.monotonic() + _REDRAW
            if await shown.after(shown.count, deadline):
                await shown.still(_A_FRAME, deadline)


def _commands(scene: Scene, moves: list[tuple[Window, Pose]]) -> list[str]:
    return [f"[con_id={each.wid}] {step}" for each, pose in moves for step in _steps(scene, each, pose)]


def _steps(scene: Scene, window: Window, pose: Pose) -> list[str]:
    steps = ["scratchpad show"] if window.state == "minimized" and pose.state != "minimized" else []
    steps += i3.steps_to_free(window, pose)
    if pose.state == "minimized":
        return [*steps, "move scratchpad"]
    if pose.frame and pose.state == "normal":
        steps.append(i3.step_to_frame(pose.frame))
        # Moving a window brings it to the workspace that its output shows.
        stays = display_of(pose.frame, scene.displays) == window.display
        space = pose.space or (stays and scene.pose(window).space)
        if space and not (window.is_on_screen and (space.id,) == window.space_ids):
            steps.append(i3.step_to_space(space))
    return steps
