"""Loopback stand-ins for a speech API and for Hugging Face."""

import contextlib
import hashlib
import io
import itertools
import threading
import wave

import numpy as np

from rig.audio import RATE
from rig.loopback import Handler, LoopbackServer

#: The speech API says these words, each as a tone of its own, so a recording tells what was heard and in what order.
PITCHES = {"one": 400, "two": 600, "three": 800, "four": 1000, "five": 1200, "long": 1400}
_WINDOW = RATE // 50


def words_in(samples):
    """The tones of a recording. One that is broken off and taken up again counts once."""
    windows = np.frombuffer(bytes(samples[: len(samples) // (2 * _WINDOW) * 2 * _WINDOW]), "<i2").reshape(-1, _WINDOW)
    named = {pitch: word for word, pitch in PITCHES.items()}
    each = [named.get(50 * int(np.abs(np.fft.rfft(window)).argmax())) for window in windows]
    steady = [word for word, run in itertools.groupby(each) if word and len(list(run)) > 1]
    return [word for word, _ in itertools.groupby(steady)]


class _Server(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.asked = []


class _Handler(Handler):
    def do_GET(self):
        with contextlib.suppress(ConnectionError):
            self.server.answer(self)

    do_POST = do_GET


class SpeechApi(_Server):
    """A word lasts a quarter of a second, and "long" a minute. "Late" is answered when `go_on` is set."""

    def __init__(self):
        super().__init__()
        self.go_on = threading.Event()

    def answer(self, request):
        asked = request.json()
        self.asked.append(asked | {"path": request.path, "key": request.headers["Authorization"]})
        words = asked["input"].lower().strip(".").split()
        if "late" in words:
            self.go_on.wait(30)
        if "refuse" in words:
            request.reply(429, b'{"error": {"message": "Slow down"}}')
        else:
            request.reply(200, b"<html>" if "garble" in words else self._wav(words))

    def _wav(self, words):
        with wave.open(content := io.BytesIO(), "wb") as file:
            file.setparams((1, 2, 24_000, 0, "NONE", ""))
            for word in filter(PITCHES.get, words):
                times = np.arange(24_000 * (60 if word == "long" else 0.25)) / 24_000
                file.writeframes((8000 * np.sin(2 * np.pi * PITCHES[word] * times)).astype("<i2").tobytes())
        return content.getvalue()


class Hub(_Server):
    """Serves a folder as the hub does: a redirect that carries the checksum, and then ranges of the file."""

    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        #: The connection breaks after so many bytes of an answer.
        self.cut = None

    def answer(self, request):
        path = self._folder / request.path.replace("/resolve/main", "").removeprefix("/stored").lstrip("/")
        if not path.exists():
            return request.reply(404)
        content = path.read_bytes()
        if not request.path.startswith("/stored"):
            checksum = f'"{hashlib.sha256(content).hexdigest()}"'
            return request.reply(302, headers={"Location": f"/stored{request.path}", "X-Linked-Etag": checksum})
        start = int(request.headers.get("Range", "bytes=0-")[6:-1])
        self.asked.append((path.suffix, start))
        return request.reply(206 if start else 200, content[start:], cut=self.cut)
