"""Holds one device's ports for the daemon, until the device is unplugged or the daemon goes.

It is a process of its own so that a crash or a hang in a MIDI library costs no agent its answer, and so that the pad
is cleared even when the daemon is killed.
"""

import contextlib
import os
import queue
import signal
import sys
import threading
import time
from typing import Any, NoReturn

import mido  # type: ignore[import-untyped]
import msgspec

from lattices.core.link.errors import LatticesError
from lattices.core.pad.fingers import Fingers
from lattices.core.pad.midi import plugs, ports
from lattices.core.pad.midi.messages import UNPLUGGED, Batch, Listing, Match, Report, Search, Struck, Trouble

_SYSTEMS = {"alsa": ("LINUX_ALSA", plugs.watch_alsa), "jack": ("UNIX_JACK", plugs.watch_jack)}
_TO_LEAVE = 4
_HINTS = {
    "alsa": "Run `sudo modprobe snd-seq`, and join the audio group. Under JACK, give --system jack.",
    "jack": "Start it, or give --system alsa.",
}


def report(what: Report) -> None:
    with contextlib.suppress(BrokenPipeError):
        os.write(1, msgspec.json.encode(what) + b"\n")


class Bridge:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._backend = mido.Backend(f"mido.backends.rtmidi/{_SYSTEMS[search.system][0]}")
        self._plugs: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._fingers = Fingers()
        self._turn = threading.Lock()
        self._closing = contextlib.ExitStack()
        self._settle: plugs.Settle = lambda: None
        self._input: Any = None
        self._output: Any = None
        self._farewell: list[bytes] = []
        self._off = self._batch = 0
        self._lit: set[bytes] = set()

    def follow_plugs(self) -> NoReturn:
        try:
            with self._turn:
                self._settle = _SYSTEMS[self._search.system][1](self._plugs.put, lambda: os._exit(1), self._closing)
            if self._search.only_look:
                report(self._survey())
                self.leave(0)
            self._await_unplugging(self._await_device())
        except LatticesError as error:
            report(Trouble(error.code, error.message, error.hint))
            self.leave(1)
        except Exception as error:
            system = self._search.system
            report(Trouble("midi_unavailable", f"{system.upper()} MIDI failed: {error}.", _HINTS[system]))
            self.leave(1)
        self.leave(UNPLUGGED)

    def send(self, batch: Batch) -> None:
        with self._turn:
            if self._output:
                self._lit.update(each[:2] for each in batch.messages if len(each) == 3)
                self._batch = batch.number
                self._write(batch.messages)

    def leave(self, status: int) -> NoReturn:
        """A JACK client that just vanishes stalls its server for seconds, so each is closed. Closing can hang."""
        signal.alarm(_TO_LEAVE)
        with self._turn:
            if self._input:
                self._input.close()
            if self._output:
                self._write([*(each + bytes([self._off]) for each in self._lit), *self._farewell])
                self._settle()  # what a port holds unread goes with it
                self._output.close()
            self._closing.close()
            os._exit(status)

    def _survey(self) -> Listing:
        with self._turn:
            devices = self._backend.module.get_devices(api=self._backend.api)  # each asking opens two clients
        inputs, outputs = ([each["name"] for each in devices if each[side]] for side in ("is_input", "is_output"))
        return ports.survey(self._search, inputs, outputs)

    def _await_device(self) -> Match:
        while isinstance(chosen := ports.choose(self._survey()), Trouble):
            report(chosen)
            self._plugs.get()
            while not self._plugs.empty():
                self._plugs.get()
        candidate = next(each for each in self._search.candidates if each.id == chosen.profile)
        with self._turn:
            self._output = self._backend.open_output(chosen.outputs[0])
            self._input = self._backend.open_input(chosen.inputs[0], callback=self._heard)
            self._farewell, self._off = candidate.last, candidate.off
            self._settle()  # what is sent before the connection is made goes nowhere
            self._write(candidate.first)
        report(chosen)
        return chosen

    def _await_unplugging(self, match: Match) -> None:
        """Listing the ports would miss a device that is back already, having forgotten its mode and its lights."""
        while True:
            gone = self._plugs.get()
            if gone and any(each.endswith(gone) for each in match.inputs + match.outputs):
                return

    def _write(self, messages: list[bytes]) -> None:
        now = time.monotonic()
        for each in messages:
            self._fingers.sent(each, now)
            self._output.send(mido.Message.from_bytes(each))

    def _heard(self, message: Any) -> None:
        if address := self._fingers.press_in(message.bytes(), time.monotonic()):
            report(Struck(*address, self._batch))


def main() -> None:
    if not (first := sys.stdin.buffer.readline()):
        return
    bridge = Bridge(msgspec.json.decode(first, type=Search))
    for each in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(each, lambda *_: sys.exit())
    threading.Thread(target=bridge.follow_plugs, daemon=True).start()
    try:
        for line in sys.stdin.buffer:
            bridge.send(msgspec.json.decode(line, type=Batch))
    finally:
        bridge.leave(0)


if __name__ == "__main__":
    main()
