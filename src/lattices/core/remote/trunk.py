"""The near end of a pipe that carries many circuits. `link/frames.py` has the format."""

import asyncio
import itertools
from collections.abc import Callable
from typing import Any

from lattices.core.link.frames import BEAT, HEARTBEAT, frame, read_frames
from lattices.core.link.line import encode
from lattices.core.remote.circuits import Circuit


class Trunk:
    def __init__(self, host: str, reader: asyncio.StreamReader, write: Callable[[bytes], None]) -> None:
        self._host = host
        self._write = write
        self._numbers = itertools.count(1)
        self._circuits: dict[int, Circuit] = {}
        self._beat()
        #: Finishes when the pipe has ended or fallen silent. Cancel it to give the pipe up.
        self.carrying = asyncio.create_task(read_frames(reader, self._take))
        self.carrying.add_done_callback(self._ended)

    def open(self, greeting: dict[str, Any]) -> Circuit:
        """It waits for nothing: the greeting travels with the first call."""
        number = next(self._numbers)
        unsent = [frame(number, encode(greeting))]

        def send(message: bytes) -> None:
            self._write((unsent.pop() if unsent else b"") + frame(number, message))

        def hang_up() -> None:
            del self._circuits[number]
            self._write(frame(number))

        self._circuits[number] = Circuit(self._host, send, hang_up)
        return self._circuits[number]

    def _take(self, number: int, message: bytes) -> None:
        if number not in self._circuits:
            return
        if message:
            self._circuits[number].received(message)
        else:
            self._circuits.pop(number).lose()

    def _beat(self) -> None:
        self._write(HEARTBEAT)
        self._next_beat = asyncio.get_running_loop().call_later(BEAT, self._beat)

    def _ended(self, _: object) -> None:
        self._next_beat.cancel()
        while self._circuits:
            self._circuits.popitem()[1].lose()
