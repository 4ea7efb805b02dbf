"""Writing a file whole or not at all, and naming one."""

import os
import secrets
from pathlib import Path
from typing import BinaryIO

from lattices.core.link.errors import LatticesError


def output_path(path: Path, *suffixes: str) -> Path:
    """A file that a caller asked for, with its folder made. The suffix keeps a slip from overwriting another kind."""
    if not {path.suffix.lower(), path.resolve().suffix.lower()} <= set(suffixes):
        raise LatticesError("invalid_params", f"{path} is not a {suffixes[0]} file.", f"End its name in {suffixes[0]}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def private(path: str, flags: int) -> int:
    """An `opener` for a file that only its owner may read."""
    return os.open(path, flags, 0o600)


def open_terminal(tty: str) -> BinaryIO:
    """To ask a terminal about itself, without waiting for it or making it this process's own."""
    return open(os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK), "rb", buffering=0)


def draft_in(folder: Path) -> Path:
    """A hidden name for a file until it is whole."""
    return folder / f".lattices-{secrets.token_hex(6)}"


def write_atomically(path: Path, content: bytes, *, mode: int = 0o600, durable: bool = True) -> None:
    """Replace a file's content. A symbolic link keeps pointing at it, and an existing file keeps its mode.

    `durable` waits for the disk, so that a power cut leaves the old content or the new.
    """
    path = path.resolve()
    draft = draft_in(path.parent)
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


def shown(path: Path | str) -> str:
    """As text that can be sent and stored, which a file's name need not be."""
    return os.fsencode(path).decode(errors="replace")


def require_text(folder: Path) -> None:
    if shown(folder) != str(folder):
        raise LatticesError("invalid_params", f"The name of {shown(folder)} is not UTF-8.", "Rename the folder.")
