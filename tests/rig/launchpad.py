"""A JACK server of a test's own, and a Launchpad on it that knows only Novation's side of the protocol."""

import contextlib
import fcntl
import functools
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from rig.waiting import eventually

#: By model: its byte in SysEx messages, its client's name, and its ports as ALSA names them. The first is for lights.
MODELS = {
    "pro-mk1": (0x10, "Launchpad Pro", ["Launchpad Pro Standalone Port", "Launchpad Pro Live Port"]),
    "pro-mk3": (0x0E, "Launchpad Pro MK3", ["Launchpad Pro MK3 LPProMK3 MIDI", "Launchpad Pro MK3 LPProMK3 DAW"]),
    "mini-mk3": (0x0D, "Launchpad Mini MK3", ["Launchpad Mini MK3 LPMiniMK3 MI", "Launchpad Mini MK3 LPMiniMK3 DA"]),
    "x": (0x0C, "Launchpad X", ["Launchpad X LPX MIDI In", "Launchpad X LPX DAW In"]),
}
APPROVE, REJECT, OVERFLOW, RETRY, STOP = 91, 92, 95, 97, 98
#: The top rail, and then each row with its key of the right rail: the order of the web page's lights.
KEYS = [*range(91, 99), *(10 * row + column for row in range(8, 0, -1) for column in range(1, 10))]
OFF, RED, AMBER, GREEN, BLUE = 0, 5, 9, 21, 45


def selector(slot):
    return 89 - 10 * slot


@functools.cache
def _server_name():
    """This process's alone. A machine has room for eight names, and one that a crash left is freed only by reuse."""
    for number in range(8):
        lock = os.open(f"/tmp/lattices-jack-{os.getuid()}-{number}.lock", os.O_CREAT | os.O_RDONLY)
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return f"lattices-test-{number}"
    raise AssertionError("JACK has room for eight servers")


class Jack:
    """It is synchronous, so that a client that is late on a busy machine loses no message."""

    def __init__(self, period=256):
        self._period, self._pads = period, []
        self._variables = dict.fromkeys(("JACK_NO_START_SERVER", "JACK_NO_AUDIO_RESERVATION"), "1")
        self._variables |= {"JACK_DEFAULT_SERVER": _server_name(), "MIDO_BACKEND": "mido.backends.rtmidi/UNIX_JACK"}
        self._env = {"PATH": os.environ["PATH"]} | self._variables
        self.start()

    def start(self):
        # One at a time: a client's socket is named without its server, so two servers' clients take each other's.
        self._alone = open(f"/tmp/lattices-jack-{os.getuid()}.lock", "w")  # noqa: SIM115
        fcntl.flock(self._alone, fcntl.LOCK_EX)
        argv = ["jackd", "--no-realtime", "--sync", "--port-max", "64", "--name", _server_name()]
        argv += ["-d", "dummy", "-r", "48000", "-p", str(self._period)]
        self._server = subprocess.Popen(argv, env=self._env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        eventually(lambda: subprocess.run(["jack_lsp"], env=self._env, capture_output=True).returncode == 0)

    @contextlib.contextmanager
    def lent(self):
        """Lead a sandbox's programs to it, from before its first call. Afterwards nothing is plugged in."""
        os.environ.update(self._variables)
        try:
            yield self
        finally:
            while self._pads:
                self._pads.pop().unplug()

    def plug(self, model="mini-mk3", **options):
        self._pads.append(Launchpad(self._env, model, **options))
        return self._pads[-1]

    @contextlib.contextmanager
    def delaying(self, port):
        """Meanwhile the device that has this port reads it late in each cycle."""
        argv = [sys.executable, Path(__file__).with_name("slow_client.py"), port]
        with subprocess.Popen(argv, env=self._env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as slow:
            assert slow.stdout.readline() == b"ready\n"
            yield

    def close(self):
        """End the server. `start` brings it back."""
        self._server.terminate()
        self._server.wait()
        self._alone.close()


class Launchpad:
    """`lights` has a palette number, or red, green and blue, for each key. Only programmer mode takes them."""

    def __init__(self, env, model, client=None, echo=False):
        self._number, usual, ports = MODELS[model]
        self.programmer = False
        self.lights = dict.fromkeys(KEYS, OFF)
        #: Every message, with `perf_counter` at its arrival.
        self.received = []
        #: What the device would not have understood.
        self.refused = []
        self._ready = False
        self._news = threading.Condition()
        argv = [sys.executable, Path(__file__).with_name("midi_cable.py"), client or usual, str(int(echo)), *ports]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._cable = subprocess.Popen(argv, env=env, bufsize=1, text=True, **pipes)
        threading.Thread(target=self._read, daemon=True).start()
        self.until(lambda: self._ready)

    def until(self, holds):
        with self._news:
            assert self._news.wait_for(holds, 20), dict(self.lights)
        assert not self.refused

    def shows(self, lights):
        """Wait for these keys to have these colours."""
        self.until(lambda: lights.items() <= self.lights.items())

    def send(self, *messages):
        self._cable.stdin.write(json.dumps(list(map(list, messages))) + "\n")

    def down(self, key):
        return (0x90 if 11 <= key <= 88 and 1 <= key % 10 <= 8 else 0xB0, key, 127)

    def press(self, key):
        self.send(self.down(key), (*self.down(key)[:2], 0))

    def unplug(self):
        if self._cable.poll() is None:
            self._cable.stdin.close()
            self._cable.wait()

    def _read(self):
        for line in self._cable.stdout:
            with self._news:
                self._news.notify_all()
                if line == "ready\n":
                    self._ready = True
                    continue
                arrived, message = json.loads(line)
                self.received.append((arrived, message))
                if not (
                    self._sysex(message[6:-1])
                    if message[:6] == [0xF0, 0, 0x20, 0x29, 2, self._number]
                    else self._light(message)
                ):
                    self.refused.append(message)

    def _light(self, message):
        if self.programmer and message[0] in (0x90, 0xB0):
            self.lights[message[1]] = message[2]
            return True
        return False

    def _sysex(self, data):
        first_generation = self._number == 0x10
        match data:
            case [0x0E, 0 | 1 as mode] if not first_generation:
                self.programmer = bool(mode)
            case [0x21, 0 | 1 as standalone] if first_generation:
                self.programmer &= bool(standalone)
            case [0x2C | 0x22, layout] if first_generation:
                self.programmer = data == [0x2C, 3] or (self.programmer and layout == 3)
            case [0x0B, *groups] if first_generation and self.programmer and len(groups) <= 4 * 78:
                return self._rgb([groups[at : at + 4] for at in range(0, len(groups), 4)], 63)
            case [0x03, *groups] if not first_generation and self.programmer and set(groups[::5]) == {3}:
                return self._rgb([groups[at + 1 : at + 5] for at in range(0, len(groups), 5)], 127)
            case _:
                return False
        return True

    def _rgb(self, groups, highest):
        self.lights.update((key, tuple(levels)) for key, *levels in groups)
        return all(len(each) == 4 and max(each[1:]) <= highest for each in groups)


def connected(jack, lattices, model="mini-mk3", **options):
    """A pad that is showing that no agent is selected."""
    pad = jack.plug(model, **options)
    lattices.pad.connect()
    pad.until(lambda: len(pad.received) > len(KEYS) and pad.lights[54] != OFF)
    return pad


def press_until(pad, key, done):
    """A key that is struck again at once is taken for a faulty one, so this presses at a person's pace."""
    for _ in range(40):
        pad.press(key)
        deadline = time.monotonic() + 0.5
        eventually(lambda: done() or time.monotonic() > deadline)  # noqa: B023
        if done():
            return
    raise AssertionError(f"Key {key} did nothing")
