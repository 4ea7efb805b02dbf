"""Where refs come from."""

from pathlib import Path

from lattices.core.host.files import write_atomically
from lattices.core.link import home

_AT_ONCE = 1000


class Refs:
    """Numbers are reserved on disk, so that a ref from before a restart never names another element."""

    def __init__(self, name: str) -> None:
        self._file = Path(home.folder("run"), name)
        stored = self._file.read_text() if self._file.exists() else ""
        self._last = self._reserved = int(stored) if stored.isdecimal() else 0

    def mint(self) -> str:
        self._last += 1
        if self._last > self._reserved:
            self._reserved += _AT_ONCE
            write_atomically(self._file, str(self._reserved).encode(), durable=False)
        return f"e{self._last}"

    def forget(self) -> None:
        """Nobody who was given these refs is left."""
        self._file.unlink(missing_ok=True)
