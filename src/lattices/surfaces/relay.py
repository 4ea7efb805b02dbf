"""`lattices relay`: what ssh runs on a host. It joins the circuits on its standard streams to the daemon there.

It ends when the other machine falls silent, and its connections' leases and browser claims end with it.
"""

import asyncio
import contextlib
import os
import socket
import sys
from typing import Any

from lattices import __version__
from lattices.core.host.background import Background
from lattices.core.link.dial import running
from lattices.core.link.errors import LatticesError
from lattices.core.link.frames import BANNER, FOLLOWER, HEARTBEAT, LONGEST_FRAME, RELAYED, frame, read_frames
from lattices.core.link.hello import greeting
from lattices.core.link.line import Line, decode, encode


class Relay:
    def __init__(self, output: asyncio.StreamWriter) -> None:
        self._output = output
        #: What each circuit has sent and the daemon has not been given yet. An empty message ends it.
        self._circuits: dict[int, asyncio.Queue[bytes]] = {}
        self._tasks = Background()

    def take(self, number: int, message: bytes) -> None:
        if not number:
            self._output.write(HEARTBEAT)
        elif number in self._circuits:
            self._circuits[number].put_nowait(message)
        elif message and "method" not in (theirs := decode(message)):
            self._circuits[number] = asyncio.Queue()
            self._tasks.start(self._carry(number, theirs))

    async def _carry(self, number: int, theirs: dict[str, Any]) -> None:
        try:
            if theirs.get("surface") == FOLLOWER and not running():
                raise LatticesError("not_running", "The daemon is not running.", "Any call starts it.")
            line = await asyncio.to_thread(Line.open, _greeting_for(theirs))
            daemon = socket.socket(fileno=line.socket.detach())
            reader, writer = await asyncio.open_unix_connection(sock=daemon, limit=LONGEST_FRAME)
            answering = asyncio.create_task(self._answers(number, reader))
            while (message := await self._circuits[number].get()) and not writer.is_closing():
                writer.write(message + b"\n")
            writer.close()
            await answering
        except LatticesError as error:
            self._output.write(frame(number, encode({"jsonrpc": "2.0", "id": None, "error": error.to_wire()})))
        del self._circuits[number]
        self._output.write(frame(number))

    async def _answers(self, number: int, reader: asyncio.StreamReader) -> None:
        with contextlib.suppress(asyncio.IncompleteReadError, asyncio.LimitOverrunError, ConnectionError):
            while True:
                self._output.write(frame(number, await reader.readuntil()))
                await self._output.drain()
        self._circuits[number].put_nowait(b"")


def _greeting_for(theirs: dict[str, Any]) -> dict[str, Any]:
    """The caller says who it is. The build, the folder and the display are this machine's."""
    ours = greeting("relay", theirs.get("agent"))
    return ours | {"surface": theirs.get("surface"), "env": theirs.get("env", {}) | ours["env"] | {RELAYED: "1"}}


async def _serve() -> None:
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    pipe, flow = await loop.connect_write_pipe(lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), sys.stdout)
    output = asyncio.StreamWriter(pipe, flow, None, loop)
    output.write(BANNER + __version__.encode() + b"\n")
    await read_frames(reader, Relay(output).take)
    os._exit(0)  # at once, whatever a connection is waiting for


def serve() -> int:
    os.chdir(os.environ.get("HOME") or "/")
    asyncio.run(_serve())
    return 0
