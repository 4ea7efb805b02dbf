"""A change to one of the person's config files, and its way back."""

import hashlib
from pathlib import Path
from typing import Self

from lattices.core.api import Model
from lattices.core.host.files import write_atomically


class FileChange(Model):
    """`before` is None where there was no such file."""

    path: str
    before: bytes | None
    digest_after: str

    @classmethod
    def of(cls, path: Path, before: bytes | None, after: bytes) -> Self:
        return cls(str(path), before, hashlib.sha256(after).hexdigest())

    def edited_since(self) -> bool:
        path = Path(self.path)
        return not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != self.digest_after

    def revert(self) -> None:
        if self.before:
            write_atomically(Path(self.path), self.before)
        else:
            Path(self.path).resolve().unlink()
