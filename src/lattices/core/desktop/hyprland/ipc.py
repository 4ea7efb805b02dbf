"""Hyprland's two sockets: one answers a request for each connection, and the other sends a line for each event."""

import asyncio
import contextlib
import socket
from collections.abc import Callable
from pathlib import Path

from lattices.core.desktop import backends
from lattices.core.desktop.port import PATIENCE, Seat, frozen, unsupported
from lattices.core.host import xdg

_REQUESTS, _EVENTS = ".socket.sock", ".socket2.sock"


def folder_of(seat: Seat) -> Path:
    """HYPRLAND_INSTANCE_SIGNATURE may be missing, or be that of an earlier Hyprland or of another."""
    pid, instances = backends.compositor_of(seat.env), xdg.runtime_folder(seat.env) / "hypr"
    named = [instances / name] if (name := seat.env.get("HYPRLAND_INSTANCE_SIGNATURE")) else []
    for folder in (*named, *instances.glob("*")):
        if backends.listener_of(folder / _EVENTS) == pid:
            return folder
    raise unsupported("be driven", f"Hyprland has no socket in {instances}", "It takes Hyprland 0.42 or later.")


async def request(folder: Path, text: str) -> bytes:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        try:
            # Hyprland stands still from accepting a connection until it has the request, so nothing comes between.
            connection.connect(str(folder / _REQUESTS))
            connection.sendall(text.encode())
            connection.shutdown(socket.SHUT_WR)
            parts = []
            async with asyncio.timeout(PATIENCE):
                while part := await asyncio.get_running_loop().sock_recv(connection, 1 << 18):
                    parts.append(part)
        except (TimeoutError, BlockingIOError):
            raise frozen("Hyprland") from None
        except OSError:
            raise backends.gone() from None
    return b"".join(parts)


class Events:
    def __init__(self, folder: Path, on_event: Callable[[], None], on_end: Callable[[], None]) -> None:
        self._on_event, self._on_end = on_event, on_end
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.setblocking(False)
        if self._socket.connect_ex(str(folder / _EVENTS)):
            self._socket.close()
            raise backends.gone()
        asyncio.get_running_loop().add_reader(self._socket, self._hear)

    @property
    def alive(self) -> bool:
        self._hear()
        return self._socket.fileno() >= 0

    def close(self) -> None:
        if self._socket.fileno() >= 0:
            asyncio.get_running_loop().remove_reader(self._socket)
            self._socket.close()
            self._on_end()

    def _hear(self) -> None:
        heard = b""
        with contextlib.suppress(OSError):
            try:
                heard = self._socket.recv(1 << 16)
            except BlockingIOError:
                return
        if heard:
            self._on_event()
        else:
            self.close()
