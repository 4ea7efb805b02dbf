"""The microphone, which is open exactly as long as one `parec` process runs."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from subprocess import DEVNULL, PIPE

from lattices.core.api import LatticesError
from lattices.core.host import programs
from lattices.core.host.programs import Environment

_STALLED_AFTER = 10


def _missing(why: str) -> LatticesError:
    hint = "Connect one and make it the default input. `pactl info` shows which that is."
    return LatticesError("no_audio_device", f"There is no microphone: {why}.", hint)


def _lost() -> LatticesError:
    return LatticesError(
        "audio_device_lost", "The microphone was lost.", "Nothing was done. Connect one and try again."
    )


async def default_source(env: Environment) -> str:
    """The name of the device that would be listened to."""
    pactl = programs.require("pactl", env)
    questions = (["get-default-source"], ["get-default-sink"], ["get-source-mute", "@DEFAULT_SOURCE@"])
    source, sink, mute = await asyncio.gather(*(programs.run([pactl, *each], env, timeout=5) for each in questions))
    if source.code:
        raise _missing("no sound server answers")
    # A server that has no microphone offers what the speaker plays, and an agent can make the speaker say anything.
    if (name := source.output.strip()) in ("", "@DEFAULT_SOURCE@", f"{sink.output.strip()}.monitor"):
        raise _missing("the sound server has no input device")
    if "yes" in mute.output:
        hint = "Unmute it: pactl set-source-mute @DEFAULT_SOURCE@ 0"
        raise LatticesError("microphone_muted", "The microphone is muted.", hint)
    return name


@contextlib.asynccontextmanager
async def opened(env: Environment, source: str, rate: int, frame_bytes: int) -> AsyncIterator[AsyncIterator[bytes]]:
    """Frames of 16-bit mono samples."""
    options = (f"--device={source}", f"--rate={rate}", "--client-name=Lattices", "--latency-msec=20")
    argv = (programs.require("parec", env), "--verbose", "--raw", "--format=s16le", "--channels=1", *options)
    process = await asyncio.create_subprocess_exec(*argv, env=env, stdin=DEVNULL, stdout=PIPE, stderr=PIPE)
    watching = asyncio.create_task(_end_when_moved(process))
    try:
        yield _frames(process, frame_bytes)
    finally:
        watching.cancel()
        with contextlib.suppress(ProcessLookupError):
            process.kill()


async def _frames(process: asyncio.subprocess.Process, size: int) -> AsyncIterator[bytes]:
    assert process.stdout
    while True:
        try:
            async with asyncio.timeout(_STALLED_AFTER):
                frame = await process.stdout.readexactly(size)
        except (asyncio.IncompleteReadError, TimeoutError):
            raise _lost() from None
        yield frame


async def _end_when_moved(process: asyncio.subprocess.Process) -> None:
    """The server moves the stream of an unplugged device to any other, which nobody chose."""
    assert process.stderr
    while said := await process.stderr.read(4096):
        if b"Stream moved" in said:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
