"""Telling when speech began and when it ended. The sound is held here, in memory, and nowhere else."""

import numpy as np
import webrtcvad  # type: ignore[import-untyped]

from lattices.core.hearing.moonshine import RATE, Floats

FRAME = 0.02
_SAMPLES = int(RATE * FRAME)
FRAME_BYTES = 2 * _SAMPLES
#: Speech is this many times as loud as the room. WebRTC's detector alone takes a fan for a voice.
_OVER_THE_ROOM = 2.5
_QUIETEST = 30
#: Fewer frames in a row are a click or a key.
_SHORTEST = 5
#: Frames kept on each side, for the soft sounds that begin and end words.
_MARGIN = 12


class Utterance:
    def __init__(self) -> None:
        self._detector = webrtcvad.Vad(2)
        self._samples = bytearray()
        self._levels: list[float] = []
        self._voiced: list[bool] = []
        #: The frames from the first word to the last; empty until somebody speaks.
        self.speech = range(0)

    @property
    def seconds(self) -> float:
        return len(self._levels) * FRAME

    @property
    def pause(self) -> float:
        """The seconds since the last word."""
        return (len(self._levels) - self.speech.stop) * FRAME if self.speech else 0

    def add(self, frame: bytes) -> None:
        self._samples += frame
        self._levels.append(float(np.frombuffer(frame, "<i2").std()))
        self._voiced.append(self._detector.is_speech(frame, RATE))
        # All is judged again, since somebody who speaks at once shows how quiet the room is only later.
        levels = np.array(self._levels)
        heard = np.sort(levels[np.argmax(levels > 0) :])  # a device that is waking up gives zeros
        spoken = np.array(self._voiced) & (levels > max(_QUIETEST, _OVER_THE_ROOM * heard[len(heard) // 20]))
        ends = np.flatnonzero(np.convolve(spoken, np.ones(_SHORTEST, int)) == _SHORTEST)
        self.speech = range(ends[0] + 1 - _SHORTEST, ends[-1] + 1) if len(ends) else range(0)

    def sound(self) -> Floats:
        """The speech alone, at one loudness whatever the microphone's."""
        start, stop = max(0, self.speech.start - _MARGIN), self.speech.stop + _MARGIN
        sound = np.frombuffer(self._samples[start * FRAME_BYTES : stop * FRAME_BYTES], "<i2").astype(np.float32)
        sound -= sound.mean()
        return np.pad(sound * np.float32(0.5 / np.abs(sound).max()), _SAMPLES * 5)
