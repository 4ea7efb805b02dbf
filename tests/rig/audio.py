"""A real PulseAudio server whose speaker and microphone are null sinks, and the speech models that tests share."""

import array
import asyncio
import contextlib
import functools
import os
import subprocess
import threading
import time
import warnings
from pathlib import Path

from lattices.core.domains.voice.downloads import download
from lattices.core.domains.voice.speaking.piper import PiperModel, files_of
from rig.waiting import eventually

#: For the setting voice.models.
MODELS = Path(__file__).parents[2] / ".cache" / "models"
RATE = 16_000
_AUDIBLE = 300
_BLOCK = RATE // 200


def fetched(model):
    """The paths of a `ModelFiles` under MODELS. The first call in a checkout downloads them."""
    paths = [MODELS / model.repo / name for name in model.files]
    for name, path in zip(model.files, paths, strict=True):
        if not path.exists():
            # A warning, since pytest hides what a passing test prints.
            warnings.warn(f"Downloading {model.repo}/{name} into .cache/models", stacklevel=2)
            asyncio.run(download(model.repo, name, path, os.environ, lambda done, size: None))
    return paths


@functools.cache
def piper(voice):
    return PiperModel(*fetched(files_of(voice)))


def synthesised(text, voice="en_US-ljspeech-medium", rate=1, speaker=0):
    """16-bit mono samples of a Piper voice, and their sample rate."""
    return asyncio.run(piper(voice).synthesise(text, os.environ, rate, speaker)), piper(voice).sample_rate


class Recording:
    """What the speaker plays, as it plays: 16-bit mono at RATE."""

    def __init__(self, process):
        self.samples = bytearray()
        #: For each 5 ms that were audible: how many seconds into the recording, and `perf_counter` on their arrival.
        self.sounds = []
        self._process = process
        threading.Thread(target=self._read, daemon=True).start()
        eventually(lambda: self.samples)

    @property
    def seconds(self):
        return len(self.samples) / 2 / RATE

    @property
    def heard(self):
        """The seconds that were audible."""
        return len(self.sounds) * _BLOCK / RATE

    def silent_for(self, seconds):
        """Whether nothing is heard in the next so many seconds of the recording."""
        before, until = len(self.sounds), self.seconds + seconds
        eventually(lambda: self.seconds >= until)
        return len(self.sounds) == before

    def until_silent(self, seconds=0.3):
        eventually(lambda: self.silent_for(seconds))

    def _read(self):
        with self._process.stdout as stream:
            while len(block := stream.read(2 * _BLOCK)) == 2 * _BLOCK:
                if max(map(abs, array.array("h", block))) > _AUDIBLE:
                    self.sounds.append((self.seconds, time.perf_counter()))
                self.samples += block


class SoundServer:
    """The product speaks into `speaker` and listens on `mic`, which hears what is played into `feed`.

    It sets PULSE_SERVER, so make it inside a sandbox and before the first call.
    """

    def __init__(self, folder):
        self._socket = Path(folder) / "pulse.sock"
        self._children = []
        os.environ["PULSE_SERVER"] = f"unix:{self._socket}"
        self.env = dict(os.environ)
        self.start()

    def start(self):
        modules = (
            f"module-native-protocol-unix socket={self._socket} auth-anonymous=1",
            "module-null-sink sink_name=feed norewinds=1",
            "module-remap-source source_name=mic master=feed.monitor",
        )
        options = ("-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes")
        self._spawn("pulseaudio", *options, *(f"--load={each}" for each in modules))
        eventually(lambda: self._pactl("set-default-source", "mic").returncode == 0)
        self.plug()

    def pactl(self, *words):
        done = self._pactl(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def plug(self):
        self.pactl("load-module", "module-null-sink", "sink_name=speaker", "norewinds=1")
        self.pactl("set-default-sink", "speaker")

    def unplug(self, device="speaker"):
        """Take away `speaker`, `feed` or `mic`."""
        modules = self.pactl("list", "short", "modules").splitlines()
        self.pactl("unload-module", next(line.split()[0] for line in modules if f"_name={device} " in line))

    def record(self):
        options = ("--device=speaker.monitor", "--latency-msec=5", *self._format(RATE))
        return Recording(self._spawn("parec", *options, stdout=subprocess.PIPE))

    def say(self, samples, rate):
        """Play 16-bit mono samples into the microphone, and return when they have been played."""
        argv = ["pacat", "--device=feed", "--latency-msec=20", *self._format(rate)]
        subprocess.run(argv, input=samples, env=self.env, check=True)

    def playing(self):
        """How many streams are open to any sink."""
        return len(self.pactl("list", "short", "sink-inputs").splitlines())

    def microphone_open(self):
        mic = next(line.split()[0] for line in self.pactl("list", "short", "sources").splitlines() if "\tmic\t" in line)
        return any(line.split()[1] == mic for line in self.pactl("list", "short", "source-outputs").splitlines())

    def close(self):
        """End the server. `start` brings it back."""
        while self._children:
            child = self._children.pop()
            child.kill()
            child.wait()
        with contextlib.suppress(FileNotFoundError):
            self._socket.unlink()

    def _format(self, rate):
        return "--raw", "--format=s16le", "--channels=1", f"--rate={rate}"

    def _pactl(self, *words):
        return subprocess.run(["pactl", *words], env=self.env, capture_output=True, text=True, check=False)

    def _spawn(self, *argv, stdout=subprocess.DEVNULL):
        self._children.append(subprocess.Popen(argv, env=self.env, stdout=stdout, stderr=subprocess.DEVNULL))
        return self._children[-1]
