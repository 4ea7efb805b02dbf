"""Writing a file whole or not at all."""

import os
import secrets
from pathlib import Path

from lattices.core.link.errors import LatticesError


def output_path(path: Path, *suffixes: str) -> Path:
    """A file that a caller asked for, with its folder made. The suffix keeps a slip from overwriting another kind."""
    if not {path.suffix.lower(), path.resolve().suffix.lower()} <= set(suffixes):
        raise LatticesError("invalid_params", f"{path} is not a {suffixes[0]} file.", f"End its name in {suffixes[0]}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_atomically(path: Path, content: bytes, *, mode: int = 0o600, durable: bool = True) -> None:
    """Replace a file's content. A symbolic link keeps pointing at it, and an existing file keeps its mode.

    `durable` waits for the disk, so that a power cut leaves the old content or the new.
    """
    path = path.resolve()
    draft = path.with_name(f".lattices-{secrets.token_hex(6)}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if path.exists():
                os.fchmod(file.fileno(), path.stat().st_mode)
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
