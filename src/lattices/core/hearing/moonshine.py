"""Moonshine, an encoder and a decoder in ONNX, whose cost grows with the length of what was said."""

from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

RATE = 16_000
START, END = 1, 2


def _bytes_of(piece: str) -> bytes:
    return bytes.fromhex(piece[3:5]) if piece.startswith("<0x") else piece.replace("▁", " ").encode()


class Moonshine:
    def __init__(self, encoder: Any, decoder: Any, tokenizer: bytes) -> None:
        """From two ONNX Runtime sessions and the content of tokenizer.json."""
        if "use_cache_branch" not in {each.name for each in decoder.get_inputs()}:
            raise ValueError("it is not Moonshine's merged decoder")
        self.encoder, self.decoder = encoder, decoder
        vocabulary = msgspec.json.decode(tokenizer)["model"]["vocab"]
        self._pieces = {token: _bytes_of(piece) for piece, token in vocabulary.items() if token > END}

    def text(self, tokens: Iterable[int]) -> str:
        return b"".join(self._pieces.get(each, b"") for each in tokens).decode(errors="ignore").lstrip()


class Decoding:
    """Several continuations of one utterance, advanced together a token at a time."""

    def __init__(self, model: Moonshine, sound: Floats) -> None:
        self._decoder = model.decoder
        [self._encoded] = model.encoder.run(None, {"input_values": sound[np.newaxis]})
        caches = [each for each in self._decoder.get_inputs() if each.name.startswith("past_key_values")]
        self._past = {each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32) for each in caches}
        self._begun = False

    def step(self, parents: list[int], tokens: list[int]) -> Floats:
        """Add each token to a row of the step before. Gives a row for each: the log-probability of every next token."""
        for name, cache in self._past.items():
            # What is kept of the sound is the same in every row, so it is copied only when their number changes.
            if ".decoder." in name or len(cache) != len(parents):
                self._past[name] = cache[parents]
        given = {
            "input_ids": np.array(tokens)[:, np.newaxis],
            "encoder_hidden_states": self._encoded.repeat(len(tokens), 0),
            "use_cache_branch": np.array([self._begun]),
        }
        logits, *present = self._decoder.run(None, given | self._past)
        for name, cache in zip(self._past, present, strict=True):
            if ".decoder." in name or not self._begun:
                self._past[name] = cache
        self._begun = True
        scores: Floats = logits[:, -1] - logits[:, -1].max(axis=1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
        return scores
