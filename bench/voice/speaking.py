"""From a call to sound at the speaker, and to silence, as a recording of that speaker has them."""

import contextlib
import statistics
import subprocess
import time

import psutil
from rig.audio import MODELS, SoundServer, synthesised
from rig.sandbox import LATTICES
from rig.waiting import eventually

import lattices
from bench.harness import Contender, Timing

VOICE = "en_US-ljspeech-medium"
TEXTS = (
    "The migration finished on the staging database without errors, and all of the integration tests pass. "
    "Two queries became slower after the new index was added, so I have opened a ticket and will look at them "
    "tomorrow before lunch.",
    "I could not reproduce the crash that you described with the sample file from the report because the parser "
    "rejects it earlier than expected and the logs from the production server were rotated before anyone had "
    "made a private copy.",
    "Good morning! Three pull requests are waiting for your review. The oldest one changes how invoices are rounded, "
    "and finance has asked for it twice. The nightly build was green, though it took eleven minutes longer than it "
    "usually does.",
)
LONG = " ".join(TEXTS * 25)


class Speaker:
    def __init__(self, client, recording):
        self.client = client
        self.recording = recording

    def hush(self, sample=None):
        self.client.voice.stop()
        self.recording.until_silent(0.1)

    def first_audio(self, text, voice):
        before = len(self.recording.sounds)
        self.client.voice.say(text, voice=voice)
        deadline = time.monotonic() + 20
        while len(self.recording.sounds) == before and time.monotonic() < deadline:
            time.sleep(0.001)
        return len(self.recording.sounds) > before

    def contender(self, texts, voice):
        def act(sample):
            return self.first_audio(texts[sample % len(texts)], voice)

        return Contender("Lattices", act, lambda sample, heard: self.hush() or heard)

    def silence_after(self, stop, samples=12):
        """Until the last sound has arrived. The text has no pauses for a stop to hide in."""
        times = []
        for _ in range(samples):
            assert self.first_audio("a" + " la" * 70, "en-us")
            self.recording.silent_for(0.15)
            start = time.perf_counter()
            stop()
            self.recording.until_silent(0.15)
            times.append(max(0, self.recording.sounds[-1][1] - start) * 1000)
        return Timing(statistics.median(times), max(times))


def run(bench):
    assert all(len(text.split()) == 40 for text in TEXTS)
    with contextlib.closing(SoundServer(bench.home.parent)) as sound, lattices.connect() as client:
        client.settings.set("voice.models", str(MODELS))
        speaker = Speaker(client, sound.record())
        whole = Contender(
            "the same model, whole, not played",
            lambda sample: synthesised(TEXTS[sample % len(TEXTS)], VOICE),
            lambda sample, made: len(made[0]) > 10 * 2 * made[1],
        )
        synthesised("Ready.", VOICE)
        ours = speaker.contender(TEXTS, VOICE)
        bench.compare("First audio of a 40-word text, Piper", ours, whole, faster=3, samples=9, warmup=1)
        bench.compare("The same of 3,000 words", speaker.contender([LONG], VOICE), samples=5, warmup=1)
        bench.compare("First audio of a 40-word text, espeak-ng", speaker.contender(TEXTS, "en-us"), samples=12)

        def by_cli():
            subprocess.run([LATTICES, "voice", "stop"], capture_output=True, check=True)

        for surface, stop in (("SDK", client.voice.stop), ("CLI", by_cli)):
            took = speaker.silence_after(stop)
            bench.report(f"`voice.stop` to silence ({surface})", took, target="within 100 ms", met=took.p95 <= 100)

        helper = psutil.Process(client.daemon.status().helpers["voice"].pid)
        loaded = helper.memory_info().rss
        client.settings.set("voice.unloadAfter", 0.2)
        client.voice.select(VOICE)
        eventually(lambda: not client.voice.status().helper.status.loaded_models)
        sizes = f"{loaded / 1e6:.0f} MB, {helper.memory_info().rss / 1e6:.0f} MB"
        bench.report("The Voice helper with a Piper voice loaded, and once idle", sizes)
