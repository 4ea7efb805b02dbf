"""The speaker, through PulseAudio's own tools, which PipeWire serves too.

Sound is played by a `pacat` process, since killing one is silence at once whatever state its server is in.
"""

import asyncio
import contextlib
import os
import re
from collections.abc import AsyncIterator
from subprocess import DEVNULL, PIPE

from lattices.core.api import LatticesError, Peer, Service
from lattices.core.host import programs, xdg
from lattices.core.host.login import Login
from lattices.core.host.programs import Environment

#: What a sound server offers in place of a device when it has none.
_DUMMY = "auto_null"
_LATENCY_MS = 40
_STALLED_AFTER = 10
_DEVICE = re.compile(r"(?:Connected|Stream moved) to device (\S+)")
_TIME = re.compile(r"Time: ([\d.]+) sec")
_COMPLAINT = re.compile(r".*(?:failure|failed|error).*")


def no_device(why: str) -> LatticesError:
    hint = "Connect a speaker, and see that PipeWire or PulseAudio runs: `pactl info`."
    return LatticesError("no_audio_device", f"There is no speaker: {why}.", hint)


def _lost(why: str) -> LatticesError:
    return LatticesError("audio_device_lost", f"The speaker was lost: {why}.", "Connect one and call again.")


class Audio(Service):
    def __init__(self, login: Login) -> None:
        self._login = login

    async def environment(self, peer: Peer | None = None) -> dict[str, str]:
        """What pacat, parec and pactl need to find the person's sound server, even for a caller that was stripped."""
        env = await self._login.environment()
        env["XDG_RUNTIME_DIR"] = str(xdg.runtime_folder(env))
        for known in (os.environ, peer.env if peer else {}):
            env |= {name: value for name, value in known.items() if name.startswith("PULSE_")}
        return env | {"LC_ALL": "C.UTF-8", "LANGUAGE": ""}


async def speaker(env: Environment) -> str:
    """The name of the device that sound goes to, or `no_audio_device`."""
    programs.require("pacat", env)
    asked = await programs.run([programs.require("pactl", env), "get-default-sink"], env, timeout=5)
    if asked.code:
        raise no_device("no sound server answers")
    if (name := asked.output.strip()) in ("", "(null)", "@DEFAULT_SINK@", _DUMMY):
        raise no_device("the sound server has no output device")
    return name


class Playback:
    """One stream of 16-bit mono samples."""

    def __init__(self, process: asyncio.subprocess.Process, env: Environment, rate: int) -> None:
        #: The seconds that have been heard.
        self.played = 0.0
        self._process = process
        self._env = env
        self._rate = rate
        self._written = 0.0
        self._device: str | None = None

    @classmethod
    @contextlib.asynccontextmanager
    async def open(cls, env: Environment, rate: int, name: str) -> AsyncIterator["Playback"]:
        """The body's end waits until all is heard. Cancelling it is silence, and the device's loss interrupts it."""
        options = (f"--rate={rate}", f"--latency-msec={_LATENCY_MS}", "--client-name=Lattices", f"--stream-name={name}")
        argv = (programs.require("pacat", env), "--verbose", "--raw", "--format=s16le", "--channels=1", *options)
        process = await asyncio.create_subprocess_exec(*argv, env=env, stdin=PIPE, stdout=DEVNULL, stderr=PIPE)
        playback = cls(process, env, rate)
        try:
            async with asyncio.TaskGroup() as group:
                following = group.create_task(playback._follow())
                yield playback
                assert process.stdin
                process.stdin.close()
                async with playback._patience():
                    await asyncio.wait([following])
        except ExceptionGroup as errors:  # not `except*`, which before Python 3.11.4 wraps what is raised in it
            if all(isinstance(each, LatticesError) for each in errors.exceptions):
                raise errors.exceptions[0] from None
            raise
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.kill()

    async def write(self, samples: bytes) -> None:
        """Returns while the last seconds of them are still to be heard."""
        assert self._process.stdin
        self._written += len(samples) / 2 / self._rate
        if not self._process.stdin.is_closing():
            self._process.stdin.write(samples)
        with contextlib.suppress(ConnectionError):  # pacat has ended, and `_follow` is about to say why
            async with self._patience():
                await self._process.stdin.drain()

    @contextlib.asynccontextmanager
    async def _patience(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._written - self.played + _STALLED_AFTER):
                yield
        except TimeoutError:
            raise _lost("it stopped taking sound") from None

    async def _follow(self) -> None:
        """Read pacat's running commentary to its end."""
        assert self._process.stderr
        complaint, unread = "pacat ended", ""
        while said := await self._process.stderr.read(4096):
            *lines, unread = re.split(r"[\r\n]", unread + said.decode(errors="replace"))
            for line in lines:
                if time := _TIME.search(line):
                    self.played = min(float(time[1]), self._written)
                elif device := _DEVICE.search(line):
                    await self._arrive_at(device[1])
                elif _COMPLAINT.match(line):
                    complaint = line.strip()
        assert self._process.stdin
        if await self._process.wait() or not self._process.stdin.is_closing():
            raise _lost(complaint) if self._device else no_device(complaint)
        self.played = self._written

    async def _arrive_at(self, device: str) -> None:
        """Sound may be moved to another device, but what was meant for unplugged headphones is not for the room."""
        previous, self._device = self._device, device
        if previous:
            listed = await programs.run(["pactl", "list", "short", "sinks"], self._env)
            if previous not in listed.output.split():
                raise _lost(f"{previous} was unplugged")
        if device == _DUMMY:
            raise no_device("the sound server has no output device")


async def play(env: Environment, samples: bytes, rate: int, name: str) -> None:
    """Play 16-bit mono samples to their end."""
    async with Playback.open(env, rate, name) as playback:
        await playback.write(samples)
