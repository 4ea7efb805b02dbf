"""The system's espeak-ng."""

import re

from lattices.core.api import LatticesError
from lattices.core.host import programs
from lattices.core.host.programs import Environment

# It takes [[…]] for phonemes and control characters for commands.
_NOT_TEXT = re.compile(r"[\[\]\x00-\x1f]")


async def espeak(text: str, env: Environment, *options: str) -> bytes:
    argv = [programs.require("espeak-ng", env), "--stdin", "-b", "1", *options]
    code, output, errors = await programs.run_raw(argv, env, feed=_NOT_TEXT.sub(" ", text).encode() + b"\n", timeout=30)
    if code:
        message = f"espeak-ng failed: {errors.decode(errors='replace').strip()[-200:] or f'it ended with {code}'}"
        raise LatticesError("speech_failed", message, "Try another voice from voice.list.")
    return output
