"""Window commands on Hyprland."""

from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from lattices.core.desktop.hyprland import BACKEND, ipc, state
from lattices.core.desktop.hyprland.dispatchers import LUA_PROBE, Hyprlang, Lua, Syntax
from lattices.core.desktop.mirror import Mirror
from lattices.core.desktop.port import Seat
from lattices.core.desktop.scene import Pose, Scene, Space, Window, display_of
from lattices.core.desktop.wayland import picker


async def connect(seat: Seat) -> "HyprlandWindows":
    folder = ipc.folder_of(seat)
    about = msgspec.json.decode(await ipc.request(folder, "j/version"))
    return HyprlandWindows(seat, folder, about.get("version") or about.get("tag", ""))


class HyprlandWindows(Mirror):
    hears_everything = False

    def __init__(self, seat: Seat, folder: Path, version: str) -> None:
        super().__init__()
        self.variables = {"HYPRLAND_INSTANCE_SIGNATURE": folder.name}
        self._seat = seat
        self._folder = folder
        self._version = version
        self._answer = b""
        self._latest, self._border = Scene(), 0
        self._events = ipc.Events(folder, self.changed, self.ended)

    @property
    def alive(self) -> bool:
        return self._events.alive

    @property
    def description(self) -> str:
        return f"Wayland with Hyprland {self._version}"

    @property
    def capabilities(self) -> frozenset[str]:
        return BACKEND.window_abilities

    def close(self) -> None:
        self._events.close()

    async def arrange(self, poses: Mapping[int, Pose]) -> None:
        say, moved = await self._syntax(), [each for each in self._latest.windows if each.wid in poses]
        await self._dispatch([step for each in moved for step in self._steps(say, each, poses[each.wid])])

    async def focus(self, wid: int) -> None:
        await self._dispatch((await self._syntax()).focus(_selector(wid)))

    async def show_space(self, space: Space) -> None:
        # Asked for the workspace that it is on, Hyprland may go back to the one before.
        if not space.is_current:
            await self._dispatch((await self._syntax()).show(state.selector_of(space)))

    async def pick(self, on_ready: Callable[[], None]) -> int | None:
        return await picker.window_clicked(self._seat, self, on_ready)

    async def _read(self) -> Scene:
        answer = await ipc.request(self._folder, state.QUESTION)
        if answer != self._answer:
            (self._latest, self._border), self._answer = state.scene_of(answer, self._folder.name), answer
        return self._latest

    async def _syntax(self) -> Syntax:
        return Lua() if await ipc.request(self._folder, f"dispatch {LUA_PROBE}") == b"ok" else Hyprlang()

    async def _dispatch(self, steps: list[str]) -> None:
        """One at a time, since a batch is split at any `;` in a workspace's name. A refusal shows in the read-back."""
        for step in steps:
            await ipc.request(self._folder, f"dispatch {step}")

    def _steps(self, say: Syntax, window: Window, pose: Pose) -> list[str]:
        scene, it, steps = self._latest, _selector(window.wid), []
        focused = _selector(scene.active) if scene.active else None
        space = pose.space
        if not space and pose.frame and (display := display_of(pose.frame, scene.displays)) != window.display:
            space = scene.space(scene.displays[display].current_space_id)
        if window.state in state.FILLING and pose.state not in state.FILLING:
            steps += say.fullscreen(it, 0, focused)
        if space and (space.id,) != window.space_ids:
            steps += say.send(it, state.selector_of(space))
        if pose.state == "tiled":
            steps += say.float(it, False)
        elif pose.state == "normal" and pose.frame:
            steps += say.float(it, True) + say.frame(it, pose.frame.grown(*[-self._border] * 4))
        elif pose.state in state.FILLING and pose.state != window.state:
            steps += say.fullscreen(it, state.FILLING[pose.state], focused)
        return steps


def _selector(wid: int) -> str:
    return f"address:{wid:#x}"
