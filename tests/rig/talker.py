"""Somebody at the microphone: a Piper voice, in a room with a little noise."""

import asyncio
import functools
import hashlib
import json
import os
import subprocess

import numpy as np

from lattices.core.domains.voice.listening import ears
from lattices.core.domains.voice.speaking.piper import PiperModel, files_of
from lattices.core.host.files import write_atomically
from rig.audio import MODELS, RATE, fetched

_KEPT = MODELS.parent / "spoken"
_NOISE = 60


@functools.cache
def _voice(name, steady):
    config, weights = fetched(files_of(name))
    if steady:
        content = json.loads(config.read_bytes()) | {"inference": {"noise_scale": 0, "noise_w": 0, "length_scale": 1.1}}
        write_atomically(config := _KEPT / f"{name}.json", json.dumps(content).encode())
    return PiperModel(config, weights)


def spoken(text, voice="en_US-ljspeech-medium", *, steady=False):
    """16-bit mono samples at RATE, kept under .cache. Piper never says a thing twice alike, unless it is `steady`."""
    path = _KEPT / f"{voice}-{hashlib.sha256(text.encode()).hexdigest()[:16]}{'-steady' * steady}.raw"
    if not path.exists():
        _KEPT.mkdir(parents=True, exist_ok=True)
        model = _voice(voice, steady)
        samples, raw = asyncio.run(model.synthesise(f"{text}.", os.environ)), ("-f", "s16le", "-ac", "1", "-ar")
        argv = ["ffmpeg", "-v", "error", *raw, str(model.sample_rate), "-i", "-", "-af", "volume=0.4", *raw, str(RATE)]
        write_atomically(path, subprocess.run([*argv, "-"], input=samples, capture_output=True, check=True).stdout)
    return path.read_bytes()


def in_a_room(samples, before=0.3, after=0.9, noise=_NOISE):
    sound = np.pad(np.frombuffer(samples, "<i2"), (int(before * RATE), int(after * RATE)))
    return (sound + np.random.default_rng(0).normal(0, noise, len(sound))).astype("<i2").tobytes()


def recogniser():
    """The default recogniser's files, which the first call in a checkout downloads."""
    return fetched(ears.files_of(ears.RECOGNISER.default))


def play_into_microphone(sound, samples):
    """The server is given it all at once, so that a busy machine leaves no gaps in it."""
    argv = ["pacat", "--device=feed", "--latency-msec=15000", "--raw", "--format=s16le", "--channels=1"]
    subprocess.run([*argv, f"--rate={RATE}"], input=samples, env=sound.env, check=True)
