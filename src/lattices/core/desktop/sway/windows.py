"""Window commands on sway."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from lattices.core.desktop import backends, i3
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.mirror import Mirror
from lattices.core.desktop.port import Seat, unsupported
from lattices.core.desktop.scene import Pose, Scene, Space, Window
from lattices.core.desktop.sway import BACKEND, commands, tree
from lattices.core.desktop.sway.sizes import Sizes
from lattices.core.desktop.wayland import picker
from lattices.core.desktop.wayland.client import Connection
from lattices.core.desktop.wayland.damage import Damage
from lattices.core.host import xdg

#: sway itself waits 0.2 seconds for an app to take a new size.
_REDRAW = 0.3
_A_FRAME = 0.02


async def connect(seat: Seat) -> "SwayWindows":
    pid = backends.compositor_of(seat.env)
    path = socket_of(seat, pid)
    wayland = await Connection.open(seat)
    with wayland.closing_on_error():
        system = SwayWindows(seat, path, wayland)
    with system.closing_on_error():
        await system.meet()
    return system


def socket_of(seat: Seat, pid: int) -> Path:
    """SWAYSOCK may be missing, or name the socket of an earlier sway or of another."""
    named = [Path(seat.env["SWAYSOCK"])] if seat.env.get("SWAYSOCK") else []
    for path in (*named, *xdg.runtime_folder(seat.env).glob("sway*.sock")):
        if backends.listener_of(path) == pid:
            return path
    raise unsupported(
        "be driven", "sway's IPC socket cannot be found", "Set SWAYSOCK, as `sway --get-socketpath` has it."
    )


class SwayWindows(Mirror):
    hears_everything = False

    def __init__(self, seat: Seat, path: Path, wayland: Connection) -> None:
        super().__init__()
        # Older versions do not name themselves.
        self.variables = {"SWAYSOCK": str(path), "XDG_CURRENT_DESKTOP": seat.env.get("XDG_CURRENT_DESKTOP", "sway")}
        self._seat = seat
        self._wayland = wayland
        self._damage = Damage(wayland)
        self._session = f"sway:{path.stat().st_mtime_ns}"
        self._version = ""
        self._tree = b""
        self._latest = Scene()
        self._sizes = Sizes()
        self._ipc = i3.Ipc(str(path), ("window", "workspace"), self.changed)
        self._ipc.listening.add_done_callback(lambda _: self.close())

    async def meet(self) -> None:
        self._version = (await self._ipc.version()).human_readable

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
        untried = {each.wid: frame for each, pose in moves if (frame := self._untried(each, pose))}
        await self._run(commands.to_pose(before, moves), untried)
        if untried:
            await self._ask_again(before, poses, untried)
        for window, pose in moves:
            if pose.frame and pose.state == "tiled":
                await self._ipc.run(i3.swaps(await self.scene(), window.wid, pose.frame, "con_id"))

    async def focus(self, wid: int) -> None:
        await self._ipc.run([f"[con_id={wid}] focus"])

    async def bring_forward(self, wids: Sequence[int]) -> None:
        await self._ipc.run([f"[con_id={wid}] focus" for wid in reversed(wids)])

    async def show_space(self, space: Space) -> None:
        await self._ipc.run([commands.to_show(space)])

    async def pick(self, on_ready: Callable[[], None]) -> int | None:
        return await picker.window_clicked(self._seat, self, on_ready)

    async def _read(self) -> Scene:
        described = await self._ipc.request(i3.GET_TREE)
        if described != self._tree:
            self._latest, self._tree = tree.scene_of(described, self._session), described
            self._sizes.keep_only(self._latest.keys)
        return self._latest

    def _untried(self, window: Window, pose: Pose) -> Rect | None:
        """The frame that a window is to have, if the app may turn its size down."""
        if window.state == "normal":
            self._sizes.has(window.wid, window.outline)
        frame = pose.frame if pose.state == "normal" else None
        return frame if frame and not self._sizes.is_safe(window.wid, frame) else None

    async def _ask_again(self, before: Scene, poses: Mapping[int, Pose], untried: dict[int, Rect]) -> None:
        """An app that was still answering an earlier request is back at its old size, and gets ours once more."""
        now = await self.scene()
        missed = [each for each in now.windows if untried.get(each.wid, each.outline).size != each.outline.size]
        for window in missed:
            self._sizes.refused(window.wid)
        again = [each for each in missed if now.contents[each.wid].size == before.contents[each.wid].size]
        steps = commands.to_pose(now, [(each, poses[each.wid]) for each in again])
        await self._run(steps, {each.wid: untried[each.wid] for each in again})

    async def _run(self, steps: list[str], untried: dict[int, Rect]) -> None:
        if not untried:
            await self._ipc.run(steps)
            return
        # sway reports a size as soon as it has asked for it, and tells nobody when the app answers with another.
        # But it shows the windows in their new places only once their apps have answered.
        watched = next(iter(untried.values()))
        async with self._damage.watching(watched, whole=True) as shown:
            await self._ipc.run(steps)
            deadline = time.monotonic() + _REDRAW
            if await shown.after(shown.count, deadline):
                await shown.still(_A_FRAME, deadline)
