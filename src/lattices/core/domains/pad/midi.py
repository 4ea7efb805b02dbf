"""The MIDI surface: the daemon's end of the process that holds the ports."""

import asyncio
import contextlib
import importlib.util
import logging
import os
import sys
import time
from collections.abc import AsyncIterator, Callable
from subprocess import DEVNULL, PIPE
from typing import Any

import msgspec

from lattices.core.api import LatticesError, Model
from lattices.core.pad.catalogue import Catalogue
from lattices.core.pad.fingers import Address
from lattices.core.pad.lights import Layout, Lights
from lattices.core.pad.midi.messages import UNPLUGGED, Batch, Candidate, Match, Report, Search, Struck, System, Trouble
from lattices.core.pad.presses import Promises
from lattices.core.pad.profiles import Profile
from lattices.core.pad.view import SELECT, PadView, Press

log = logging.getLogger(__name__)

#: The seconds before each try after the process failed. Then it is given up, so that nothing wakes for ever.
_PAUSES = (0.1, 0.2, 0.5, 1, 1, 2, 2, 4, 8, 16, 32)
_TO_ANSWER, _TO_LEAVE = 10, 5
_MOST_UNSENT = 1 << 20
_DIED = Trouble(
    "midi_unavailable",
    "The MIDI process ended before it had listed the ports.",
    f"`{sys.executable} -c 'import rtmidi'` shows whether a library, such as libasound2, is missing.",
)
_report = msgspec.json.Decoder(Report).decode


class Wanted(Model):
    """Which pad. `profile` is an id or an absolute path, and what is left out is found by the ports' names."""

    system: System
    profile: str | None = None
    input: str | None = None
    output: str | None = None


class MidiStatus(Model):
    """`problem` says why no pad is connected now. One that was unplugged is taken again when it is back."""

    connected: bool
    profile: str | None = None
    input: str | None = None
    output: str | None = None
    problem: str | None = None

    def __str__(self) -> str:
        return f"{self.profile} on {self.input}" if self.connected else self.problem or "connecting"


def usual_system() -> System:
    return "jack" if "JACK" in os.environ.get("MIDO_BACKEND", "") else "alsa"


async def profiles_for(wanted: Wanted) -> list[Profile]:
    def load() -> list[Profile]:
        catalogue = Catalogue.load()
        entries = [catalogue.named(wanted.profile)] if wanted.profile else catalogue.entries.values()
        return [each.profile for each in entries]

    if not (importlib.util.find_spec("mido") and importlib.util.find_spec("rtmidi")):
        hint = f"Install the `midi` extra: uv pip install --python {sys.executable} mido python-rtmidi"
        raise LatticesError("midi_not_installed", "MIDI needs mido and python-rtmidi, which are not installed.", hint)
    return await asyncio.to_thread(load)


class Bridge:
    """One run of the process."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self.process, self._stdin, self._stdout = process, process.stdin, process.stdout

    @classmethod
    @contextlib.asynccontextmanager
    async def run(cls, wanted: Wanted, profiles: list[Profile], *, only_look: bool = False) -> AsyncIterator["Bridge"]:
        argv = (sys.executable, "-P", "-m", "lattices.core.pad.midi")
        process = await asyncio.create_subprocess_exec(*argv, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=1 << 22)
        bridge = cls(process)
        try:
            bridge.send(Search(wanted.system, list(map(_candidate, profiles)), wanted.input, wanted.output, only_look))
            yield bridge
        finally:
            bridge._stdin.close()
            try:
                await asyncio.wait_for(process.wait(), _TO_LEAVE)
            except TimeoutError:
                bridge._kill()

    def send(self, message: Search | Batch) -> None:
        if self._stdin.transport.get_write_buffer_size() > _MOST_UNSENT:
            self._kill()
        elif not self._stdin.is_closing():
            self._stdin.write(msgspec.json.encode(message) + b"\n")

    async def first(self) -> Report:
        try:
            async with asyncio.timeout(_TO_ANSWER):
                return await self.next() or _DIED
        except TimeoutError:
            self._kill()
            hint = "See that the MIDI system answers, and that no profile's port pattern runs for ever."
            return Trouble("midi_unavailable", f"The MIDI ports were not listed within {_TO_ANSWER} seconds.", hint)

    async def next(self) -> Report | None:
        """None once the process has ended."""
        while line := await self._stdout.readline():
            with contextlib.suppress(msgspec.DecodeError):  # a C library's remark
                report: Report = _report(line)
                return report
        await self.process.wait()
        return None

    def _kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()


def _candidate(profile: Profile) -> Candidate:
    said = profile.messages
    first, last = profile.encoded(said.startup + said.clear), profile.encoded(said.clear + said.shutdown)
    return Candidate(profile.id, profile.ports.input, profile.ports.output, first, last, profile.palette.off)


class Link:
    """A device, from being plugged in until it is unplugged."""

    def __init__(self, bridge: Bridge, profile: Profile, match: Match) -> None:
        self.profile, self.layout = profile, Layout(profile)
        self.input, self.output = match.inputs[0], match.outputs[0]
        self._bridge = bridge
        self._lights = Lights(profile)
        self._promises = Promises()
        self._view = PadView.dark()
        self._batch = 0
        self._settling: asyncio.TimerHandle | None = None

    def draw(self, view: PadView) -> None:
        self.rest()
        self._view, self._batch, now = view, self._batch + 1, time.monotonic()
        top, due = self._promises.keep(view, self._batch, now)
        messages = self._lights.change_to(self.layout.tokens(msgspec.structs.replace(view, top=top)))
        self._bridge.send(Batch(self._batch, messages))
        if due is not None:
            self._settling = asyncio.get_running_loop().call_at(due, self.draw, view)

    def meaning(self, address: Address, batch: int) -> Press | None:
        """An action key that was dark, or lit for something else, reaches nobody."""
        press = self.layout.meaning(address, self._view)
        if press and press.key in self.layout.actions and not self._promises.holds(press.key, batch):
            return Press(press.key)
        if press and press.key == SELECT:
            self._promises.chosen = None if press.agent == self._view.agent else press.agent
        return press

    def rest(self) -> None:
        if self._settling:
            self._settling.cancel()


class MidiSurface:
    def __init__(self, view: Callable[[], PadView], struck: Callable[[Address, Press | None], None]) -> None:
        self.link: Link | None = None
        self._view = view
        self._struck = struck
        self._problem: str | None = None
        self._keeping: asyncio.Task[None] | None = None

    def status(self) -> MidiStatus | None:
        if link := self.link:
            return MidiStatus(True, link.profile.id, link.input, link.output)
        return MidiStatus(False, problem=self._problem) if self._keeping else None

    async def open(self, wanted: Wanted) -> None:
        """Return once the pad is lit, or fail with nothing open."""
        profiles = await profiles_for(wanted)
        await self.close()
        first = asyncio.Future[Report]()
        self._keeping = asyncio.create_task(self._keep(wanted, profiles, first))
        try:
            await asyncio.wait(list[asyncio.Future[Any]]([first, self._keeping]), return_when=asyncio.FIRST_COMPLETED)
            if not first.done():
                await self._keeping  # for its error
            if isinstance(report := first.result(), Trouble):
                raise LatticesError(report.code, report.message, report.hint)
        except BaseException:
            await self.close()
            raise

    def resume(self, wanted: Wanted) -> None:
        """Take the pad whenever it is there. Nobody waits for that."""

        async def keep() -> None:
            try:
                await self._keep(wanted, await profiles_for(wanted), asyncio.Future())
            except LatticesError as error:
                self._problem = str(error)
                log.warning("The MIDI pad did not resume: %s", error)

        self._keeping = self._keeping or asyncio.create_task(keep())

    async def close(self) -> None:
        """Return once the pad is dark and in its normal mode."""
        if keeping := self._keeping:
            self._keeping = self._problem = None
            keeping.cancel()
            await asyncio.wait([keeping])

    async def _keep(self, wanted: Wanted, profiles: list[Profile], first: asyncio.Future[Report]) -> None:
        failures = 0
        while True:
            began = time.monotonic()
            async with Bridge.run(wanted, profiles) as bridge:
                await self._follow(bridge, profiles, first)
            if bridge.process.returncode == UNPLUGGED or time.monotonic() - began > _PAUSES[-1]:
                failures = 0
            elif failures == len(_PAUSES):
                self._problem = f"{self._problem} `lattices pad connect` tries again."
                log.warning("The MIDI pad was given up: %s", self._problem)
                return
            else:
                await asyncio.sleep(_PAUSES[failures])
                failures += 1

    async def _follow(self, bridge: Bridge, profiles: list[Profile], first: asyncio.Future[Report]) -> None:
        report: Report | None = await bridge.first()
        try:
            while report:
                match report:
                    case Struck() if self.link:
                        address = Address(report.status, report.number)
                        self._struck(address, self.link.meaning(address, report.batch))
                    case Match():
                        self.link = Link(bridge, next(each for each in profiles if each.id == report.profile), report)
                        self.link.draw(self._view())
                        self._problem = "The pad was lost."
                    case Trouble():
                        self._problem = f"{report.message} {report.hint}"
                if not first.done():
                    first.set_result(report)
                report = await bridge.next()
        finally:
            if self.link:
                self.link.rest()
            self.link = None
