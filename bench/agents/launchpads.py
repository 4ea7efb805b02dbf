"""Each product on an emulated Launchpad of its own, through one JACK server."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import closing
from pathlib import Path

import psutil
from rig.harnesses import HOOK
from rig.launchpad import APPROVE, BLUE, GREEN, OFF, Jack
from rig.waiting import eventually

import lattices
from bench import peers
from bench.agents.pads import Pad
from bench.harness import Contender
from bench.workspace.footprint import wakeups
from lattices.core.pad.manifests import BUILT_IN
from lattices.core.pad.presses import SETTLE

#: Frames of 48 kHz: 0.67 ms, about what USB takes.
_PERIOD = 32
_IDLE_SECONDS = 3
_FRAME_MS = 1000 / 60
#: The second agent's dot.
_DOT = 78


class OnMidi(Pad):
    def __init__(self, name, jack, argv, address):
        self.name, self.argv, self.env = name, argv, dict(os.environ)
        self.device = jack.plug("mini-mk3", client=name)
        self._address, self._dark_at = address, 0

    def ready(self):
        eventually(lambda: os.path.exists(self._address))
        self.start_hook("SessionStart").communicate()
        self._wire = socket.socket(socket.AF_UNIX)
        self._wire.connect(self._address)

    def until_lit(self):
        self.device.shows({APPROVE: GREEN})

    def until_dark(self):
        self.device.shows({APPROVE: OFF, 88: BLUE + 2})
        self._dark_at = time.monotonic()

    def tap(self):
        self.device.press(APPROVE)

    def telling(self):
        """A client that is already connected reports a state."""
        states = (("running", BLUE + 2), ("user_typing", 39))

        def tell(sample):
            state, light = states[sample % 2]
            agent = {"backend": "bot", "session_id": "one"}
            self._wire.sendall(
                json.dumps({"protocol": 1, "type": "state", "state": state, "agent": agent}).encode() + b"\n"
            )
            self.device.shows({_DOT: light})

        return Contender(self.name, tell, lambda *_: True, lambda sample: time.sleep(0.005 + sample * 0.0073 % 0.01))

    def lighting(self, command="make deploy"):
        return Contender(self.name, lambda _: self.ask(), lambda *_: self.allowed(self.decide()), self._settle)

    def tapping(self):
        def before(sample):
            self._settle(sample)
            self.ask()
            time.sleep(0.01 + sample * 0.0073 % 0.03)  # uneven, so that a poll is met at every point of its cycle

        return Contender(self.name, lambda _: self.decide(), lambda _, printed: self.allowed(printed), before)

    def _settle(self, sample):
        time.sleep(max(0.02, self._dark_at + SETTLE + 0.01 - time.monotonic()))


def _port(name, direction):
    listed = subprocess.run(["jack_lsp", "-p", name, "LPMiniMK3 MI"], capture_output=True, text=True, check=True).stdout
    lines = listed.splitlines()
    pairs = zip(lines[::2], lines[1::2], strict=True)
    return next(port for port, kind in pairs if port.startswith(name) and port.endswith("MI") and direction in kind)


def _idle(bench, daemon, peer):
    (bridge,) = (each.pid for each in psutil.Process(daemon).children() if "lattices.core.pad.midi" in each.cmdline())

    def count():
        return [
            {each.name: wakeups(pid, each.name) for each in Path(f"/proc/{pid}/task").iterdir()}
            for pid in (daemon, bridge, peer)
        ]

    time.sleep(1)
    before = count()
    time.sleep(_IDLE_SECONDS)
    mine, midi, theirs = (
        sorted(now[each] - then.get(each, 0) for each in now) for now, then in zip(count(), before, strict=True)
    )
    # libjack runs a thread for each of the two ports, in C, once a period. ALSA has none.
    ours, work = sum(mine + midi[:-2]), f"Wakeups in {_IDLE_SECONDS} seconds with a pad lit, less JACK's two threads"
    bench.report(work, ours, f"Pad-Lattice {sum(theirs[:-2])}", "", "none", ours == 0)


def _show(bench, sdk, device):
    cues = json.loads((BUILT_IN / "show.json").read_text())["cues"]
    seen = len(device.received)
    sdk.pad.show(wait=True)
    times = [at for at, message in device.received[seen:] if message[0] == 0xF0]
    step = cues[0]["duration_ms"] / 1000
    errors = [abs((at - times[0] + step / 2) % step - step / 2) * 1000 for at in times]
    assert round((times[-1] - times[0]) / step) == max(
        at for at in range(1, len(cues)) if cues[at]["frame"] != cues[at - 1]["frame"]
    )
    work = f"The Show's {len(cues)} cues: the light that is furthest from its time"
    bench.report(work, f"{max(errors):.1f} ms", "", "", f"a frame, {_FRAME_MS:.1f} ms", max(errors) <= _FRAME_MS)


def run(bench):
    programs, address = peers.from_pypi("pad-lattice==0.1.0"), str(bench.home.parent / "peer.sock")
    with closing(Jack(_PERIOD)) as jack, jack.lent(), lattices.connect() as sdk:
        ours = OnMidi("Lattices", jack, [HOOK, "codex"], str(bench.home / "run/pad.sock"))
        sdk.pad.connect()
        theirs = OnMidi("Pad-Lattice", jack, [programs / "pad-lattice-hook", "--socket", address], address)
        argv = [programs / "pad-lattice", "daemon", "--no-greeting", "--socket", address]
        argv += ["--profile", "novation/launchpad/mini-mk3"]
        argv += ["--input", _port(theirs.name, "output"), "--output", _port(theirs.name, "input")]
        peer = subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            pads = (ours, theirs)
            for each in pads:
                each.ready()
            bench.compare(
                "MIDI: hook start to Approve lit", *(each.lighting() for each in pads), faster=3, samples=12, warmup=1
            )
            bench.compare(
                "MIDI: press to the hook's decision", *(each.tapping() for each in pads), faster=3, samples=12, warmup=1
            )
            work = "MIDI: a connected client's state to its light"
            bench.compare(work, *(each.telling() for each in pads), faster=3, samples=40)
            _idle(bench, sdk.daemon.status().pid, peer.pid)
            _show(bench, sdk, ours.device)
        finally:
            peer.send_signal(signal.SIGINT)
            peer.wait()
            sdk.pad.disconnect()
