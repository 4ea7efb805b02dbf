"""i3's IPC and commands, which are sway's too. EWMH cannot float or tile a window, nor say what a bar leaves free."""

import asyncio
import struct
from collections.abc import Callable, Sequence

import msgspec

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import PATIENCE, frozen
from lattices.core.desktop.replies import decoded
from lattices.core.desktop.scene import Pose, Scene, Window

_HEADER = struct.Struct("=6sII")
_RUN_COMMAND, _GET_WORKSPACES, _SUBSCRIBE, GET_TREE, _GET_VERSION = 0, 1, 2, 4, 7
Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Box(msgspec.Struct, gc=False):
    x: int
    y: int
    width: int
    height: int

    @property
    def rect(self) -> Rect:
        return Rect(self.x, self.y, self.width, self.height)


class _Workspace(msgspec.Struct):
    name: str
    rect: Box
    visible: bool


class Version(msgspec.Struct):
    human_readable: str
    loaded_config_file_name: str = ""


async def _exchange(stream: Stream, kind: int, payload: bytes) -> bytes:
    stream[1].write(_HEADER.pack(b"i3-ipc", len(payload), kind) + payload)
    return await _read(stream[0])


async def _read(reader: asyncio.StreamReader) -> bytes:
    _, length, _ = _HEADER.unpack(await reader.readexactly(_HEADER.size))
    return await reader.readexactly(length)


class Ipc:
    """`on_change` is called once the events have been subscribed to, and then for each."""

    def __init__(self, path: str, events: Sequence[str], on_change: Callable[[], None]) -> None:
        self._path = path
        self._idle: list[Stream] = []
        #: The event that `on_change` is called for.
        self.event = b"{}"
        #: Ends when the window manager does.
        self.listening = asyncio.create_task(self._listen(events, on_change))

    async def request(self, kind: int, payload: str = "") -> bytes:
        stream = self._idle.pop() if self._idle else None
        try:
            async with asyncio.timeout(PATIENCE):
                stream = stream or await asyncio.open_unix_connection(self._path, limit=1 << 20)
                answer = await _exchange(stream, kind, payload.encode())
        except BaseException as error:
            if stream:
                stream[1].close()
            if isinstance(error, OSError | EOFError):
                raise frozen("The window manager") from error
            raise
        self._idle.append(stream)
        return answer

    async def version(self) -> Version:
        return decoded(await self.request(_GET_VERSION), Version, "The window manager")

    async def visible_workspaces(self) -> dict[str, Rect]:
        listed = decoded(await self.request(_GET_WORKSPACES), list[_Workspace], "i3")
        return {each.name: each.rect.rect for each in listed if each.visible}

    async def run(self, commands: list[str]) -> None:
        """A command that is refused shows in the read-back."""
        if commands:
            await self.request(_RUN_COMMAND, "; ".join(commands))

    def close(self) -> None:
        self.listening.cancel()
        while self._idle:
            self._idle.pop()[1].close()

    async def _listen(self, events: Sequence[str], on_change: Callable[[], None]) -> None:
        try:
            stream = await asyncio.open_unix_connection(self._path)
            try:
                await _exchange(stream, _SUBSCRIBE, msgspec.json.encode(events))
                while True:
                    on_change()
                    self.event = await _read(stream[0])
            finally:
                stream[1].close()
        except (OSError, EOFError):
            pass


def _quoted(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def steps_to_free(window: Window, pose: Pose, quoted: Callable[[str], str] = _quoted) -> list[str]:
    """What lets a window take a pose: on the right workspace, out of full screen, floating if it is to have a frame."""
    steps = []
    if window.state == "fullscreen" and pose.state != "fullscreen":
        steps.append("fullscreen disable")
    if pose.frame and pose.state == "normal" and window.state != "normal":
        steps.append("floating enable")
    if pose.space and (pose.space.id,) != window.space_ids:
        steps.append(step_to_space(quoted(pose.space.name)))
    if pose.state == "tiled" and window.state != "tiled":
        steps.append("floating disable")
    if pose.state == "fullscreen":
        steps.append("fullscreen enable")
    return steps


def step_to_space(quoted_name: str) -> str:
    return f"move --no-auto-back-and-forth container to workspace {quoted_name}"


def step_to_frame(frame: Rect) -> str:
    return f"resize set {frame.w} px {frame.h} px, move absolute position {frame.x} px {frame.y} px"


def swaps(scene: Scene, wid: int, frame: Rect, known_by: str) -> list[str]:
    """A window is tiled beside the one last used. These commands take it along its row or column to its old tile."""
    window = scene.window(wid)
    if not window or window.state != "tiled":
        return []
    way = window.outline | frame
    passed = [
        each
        for each in scene.windows
        if (each.state, each.space_ids, each.is_on_screen) == ("tiled", window.space_ids, True)
        and not (each.frame & window.frame).area
        and (each.frame & way).area * 2 > each.frame.area
    ]
    passed.sort(key=lambda each: abs(each.frame.x - window.frame.x) + abs(each.frame.y - window.frame.y))
    return [f"[{known_by}={wid}] swap container with {known_by} {each.wid}" for each in passed]
