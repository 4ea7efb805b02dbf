"""Many connections over one pipe, between a daemon and the relay on another machine.

The relay opens with a line of BANNER and its version. After that a line is a circuit's number, a space and a
message. A circuit's first message is its greeting, and an empty one ends it. Circuit 0 is the heartbeat.
"""

import asyncio
from collections.abc import Callable

BANNER = b"lattices-relay-1 "
HEARTBEAT = b"0 \n"
#: Seconds between heartbeats, and the seconds of silence after which either end gives the link up.
BEAT, SILENCE = 2, 10
LONGEST_FRAME = 64 << 20
#: The surface of the connection that follows a host's agents. It starts no daemon, so that one can stay stopped.
FOLLOWER = "remote"
#: Among the variables of a greeting that came through `lattices relay`.
RELAYED = "LATTICES_RELAYED"


def frame(circuit: int, message: bytes = b"\n") -> bytes:
    return b"%d %b" % (circuit, message)


async def read_frames(reader: asyncio.StreamReader, take: Callable[[int, bytes], None]) -> None:
    """Pass on each frame, until the pipe ends, falls silent or carries something else."""
    received = bytearray()
    while len(received) <= LONGEST_FRAME and (chunk := await _next_chunk(reader)):
        received += chunk
        if b"\n" in chunk:
            *lines, received = received.split(b"\n")
            for line in lines:
                number, _, message = bytes(line).partition(b" ")
                if not number.isdigit() or len(number) > 18:
                    return
                take(int(number), message)


async def _next_chunk(reader: asyncio.StreamReader) -> bytes:
    # Counted in beats, so that a stall of this process is not taken for the other's silence.
    for _ in range(SILENCE // BEAT):
        try:
            async with asyncio.timeout(BEAT):
                return await reader.read(1 << 20)
        except TimeoutError:
            continue
        except ConnectionError:
            break
    return b""
