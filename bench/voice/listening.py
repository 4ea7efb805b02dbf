"""From the last sound of a command, played into a real sound server, to the window in its place."""

import contextlib
import os
import statistics
import subprocess
import time

import numpy as np
from rig.audio import MODELS, RATE, Recording, SoundServer
from rig.desktop import Desktop
from rig.talker import recogniser, spoken
from rig.waiting import eventually

import lattices
from bench.harness import Timing
from bench.voice.understanding import cut_out, readings
from lattices.core.domains.voice.listening import ears

SAMPLES = 4
PLACES = {"left": 0, "right": 960}


def _timing(times):
    return Timing(1000 * statistics.median(times), 1000 * max(times))


def _trimmed(samples):
    sound = np.frombuffer(samples, "<i2")
    return sound[: np.flatnonzero(np.abs(sound) > 300)[-1]].tobytes()


def run(bench):
    said = {side: _trimmed(spoken(f"put firefox on the {side}", steady=True)) for side in PLACES}
    model = ears.load(*recogniser())
    with contextlib.ExitStack() as stack:
        sound = stack.enter_context(contextlib.closing(SoundServer(bench.home.parent)))
        desktop = stack.enter_context(contextlib.closing(Desktop(bench.home.parent)))
        os.environ["DISPLAY"] = desktop.display
        firefox, client = desktop.open_window(app="firefox"), stack.enter_context(lattices.connect())
        client.settings.set("voice.models", str(MODELS))
        client.settings.set("voice.replies", False)
        client.voice.reconnect()
        client.voice.listen()
        client.voice.stop_listening(cancel=True)
        argv = ["parec", "--device=feed.monitor", "--latency-msec=5", "--raw", "--channels=1", f"--rate={RATE}"]
        room = Recording(recorder := subprocess.Popen([*argv, "--format=s16le"], stdout=subprocess.PIPE))
        stack.callback(recorder.kill)
        opening, alone, whole, moved = [], [], [], {False: [], True: []}
        watcher = stack.enter_context(lattices.connect())
        events = watcher.listen("voice.listening")
        for sample in range(2 * SAMPLES):
            side, hold = list(PLACES)[sample % 2], sample >= SAMPLES
            start = time.perf_counter()
            client.voice.listen(hold=hold)
            opening.append(time.perf_counter() - start)
            sound.say(said[side], RATE)
            if hold:
                client.voice.stop_listening()
            next(each for each in events if each.state == "working")
            closed = time.perf_counter()
            eventually(lambda side=side: desktop.frame_of(firefox).x == PLACES[side])
            now, last_sound = time.perf_counter(), room.sounds[-1][1]
            moved[hold].append(now - (last_sound if hold else closed))
            whole += [] if hold else [now - last_sound]
            client.voice.stop_listening()
            alone.append(_recognised_in(model, said[side]))
    own = _timing(alone)
    bench.report("voice.listen to the microphone open and shown", _timing(opening))
    bench.report("A command's last sound to window moved, with the pause that ends it", _timing(whole))
    works = ("The same from the end of that pause", "The same from the last sound, when a held key is let go at it")
    for work, ours in zip(works, map(_timing, moved.values()), strict=True):
        ratio = ours.median / own.median
        bench.report(work, ours, f"the recogniser alone {own}", f"{ratio:.2f}× its time", "at most 1.5×", ratio <= 1.5)


def _recognised_in(model, samples):
    sound = cut_out(samples + bytes(RATE))
    start = time.perf_counter()
    readings(model, sound)
    return time.perf_counter() - start
