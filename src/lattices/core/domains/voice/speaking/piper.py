"""Piper's voices on ONNX Runtime. Piper itself and espeak-ng are GPL, so espeak-ng is run as a program for phonemes."""

import asyncio
import re
import unicodedata
from pathlib import Path

import msgspec

from lattices.core.domains.voice.models import ModelFiles, onnx_session
from lattices.core.domains.voice.speaking.espeak import espeak
from lattices.core.host.programs import Environment

REPO = "rhasspy/piper-voices"
NAME = re.compile(r"(?P<locale>(?P<family>[a-z]{2,3})_[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>x_low|low|medium|high)")
_CLAUSE = re.compile(r"(.+?)(?:([,.:;!?])[,.:;!?\"')”’]*(?:\s+|$)|$)", re.DOTALL)
_LANGUAGE_SWITCH = re.compile(r"\([^)]*\)")


def files_of(voice: str) -> ModelFiles:
    """A name such as en_US-john-medium says where the hub keeps it. Any other can only be the person's own file."""
    named = NAME.fullmatch(voice)
    folder = "{family}/{locale}/{speaker}/{quality}/".format(**named.groupdict()) if named else ""
    return ModelFiles(voice, REPO, (f"{folder}{voice}.onnx.json", f"{folder}{voice}.onnx"))


class _Audio(msgspec.Struct):
    sample_rate: int


class _Espeak(msgspec.Struct):
    voice: str


class _Inference(msgspec.Struct):
    noise_scale: float = 0.667
    length_scale: float = 1
    noise_w: float = 0.8


class _Config(msgspec.Struct):
    audio: _Audio
    espeak: _Espeak
    phoneme_id_map: dict[str, list[int]]
    inference: _Inference = msgspec.field(default_factory=_Inference)
    num_speakers: int = 1


class PiperModel:
    def __init__(self, config: Path, weights: Path) -> None:
        self._config = msgspec.json.decode(config.read_bytes(), type=_Config)
        self._session = onnx_session(weights)
        if "input_lengths" not in {each.name for each in self._session.get_inputs()}:
            raise ValueError("it is no Piper voice")
        self.sample_rate = self._config.audio.sample_rate

    async def synthesise(self, text: str, env: Environment, rate: float = 1, speaker: int = 0) -> bytes:
        """16-bit mono samples. Cancelling it ends the model's run."""
        import numpy as np
        import onnxruntime  # type: ignore[import-untyped]

        ids, scales = self._ids(await self._phonemes(text, env)), self._config.inference
        inputs = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array([scales.noise_scale, scales.length_scale / rate, scales.noise_w], np.float32),
        } | ({"sid": np.array([speaker], np.int64)} if self._config.num_speakers > 1 else {})
        run = onnxruntime.RunOptions()
        try:
            wave = (await asyncio.to_thread(self._session.run, None, inputs, run))[0].ravel()
        finally:
            run.terminate = True
        return bytes((wave * (0.9 * 32767 / max(0.1, np.abs(wave).max()))).astype("<i2").tobytes())

    async def _phonemes(self, text: str, env: Environment) -> str:
        """The voices were trained with punctuation, which espeak-ng drops, so it is given a clause at a time."""
        clauses = []
        for words, mark in _CLAUSE.findall(text):
            sounds = (await espeak(words, env, "-q", "--ipa", "-v", self._config.espeak.voice)).decode(errors="ignore")
            clauses.append(" ".join(_LANGUAGE_SWITCH.sub("", sounds).split()) + mark)
        return unicodedata.normalize("NFD", " ".join(clauses))

    def _ids(self, phonemes: str) -> list[int]:
        known = self._config.phoneme_id_map
        spaced = "^_" + "".join(f"{each}_" for each in phonemes if each in known) + "$"
        return [number for each in spaced for number in known.get(each, ())]
