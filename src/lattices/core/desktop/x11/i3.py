"""i3's IPC. EWMH cannot float or tile a window, nor say what each output's bar leaves free."""

import asyncio
import struct
from collections.abc import Callable
from typing import Any

import msgspec

from lattices.core.api import LatticesError
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Pose, Window
from lattices.core.desktop.x11.connection import PATIENCE

_HEADER = struct.Struct("=6sII")
_RUN_COMMAND, _GET_WORKSPACES, _SUBSCRIBE = 0, 1, 2
Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]


async def _exchange(stream: Stream, kind: int, payload: str) -> Any:
    stream[1].write(_HEADER.pack(b"i3-ipc", len(payload.encode()), kind) + payload.encode())
    return await _read(stream[0])


async def _read(reader: asyncio.StreamReader) -> Any:
    _, length, _ = _HEADER.unpack(await reader.readexactly(_HEADER.size))
    return msgspec.json.decode(await reader.readexactly(length))


class Ipc:
    def __init__(self, path: str, on_workspace_change: Callable[[], None]) -> None:
        self._path = path
        self._listening = asyncio.create_task(self._listen(on_workspace_change))

    async def visible_workspaces(self) -> dict[str, Rect]:
        return {
            each["name"]: Rect(*(each["rect"][key] for key in ("x", "y", "width", "height")))
            for each in await self._request(_GET_WORKSPACES, "")
            if each["visible"]
        }

    async def run(self, commands: list[str]) -> None:
        """i3 has redrawn by the time it answers. A command that it refuses shows in the read-back."""
        if commands:
            await self._request(_RUN_COMMAND, "; ".join(commands))

    def close(self) -> None:
        self._listening.cancel()

    async def _request(self, kind: int, payload: str) -> Any:
        try:
            async with asyncio.timeout(PATIENCE):
                stream = await asyncio.open_unix_connection(self._path)
                try:
                    return await _exchange(stream, kind, payload)
                finally:
                    stream[1].close()
        except (OSError, EOFError) as error:
            raise LatticesError("desktop_frozen", "i3 does not answer.", "Call again when it responds.") from error

    async def _listen(self, on_change: Callable[[], None]) -> None:
        try:
            stream = await asyncio.open_unix_connection(self._path)
            try:
                await _exchange(stream, _SUBSCRIBE, '["workspace", "output"]')
                while await _read(stream[0]):
                    on_change()
            finally:
                stream[1].close()
        except (OSError, EOFError):
            pass  # a restarted i3 announces itself on the root window, and gets a new Ipc


def commands_to_free(window: Window, pose: Pose) -> list[str]:
    """What lets a window take a pose: on the right workspace, out of full screen, floating if it is to have a frame."""
    steps = []
    if window.state == "fullscreen" and pose.state != "fullscreen":
        steps.append("fullscreen disable")
    if pose.frame and pose.state == "normal" and window.state != "normal":
        steps.append("floating enable")
    if pose.space and (pose.space.id,) != window.space_ids:
        name = pose.space.name.replace("\\", "\\\\").replace('"', '\\"')
        steps.append(f'move --no-auto-back-and-forth container to workspace "{name}"')
    if pose.state == "tiled" and window.state != "tiled":
        steps.append("floating disable")
    if pose.state == "fullscreen":
        steps.append("fullscreen enable")
    return [f"[id={window.wid}] {step}" for step in steps]


def commands_to_frame(wid: int, frame: Rect) -> list[str]:
    return [f"[id={wid}] resize set {frame.w} px {frame.h} px, move absolute position {frame.x} px {frame.y} px"]
