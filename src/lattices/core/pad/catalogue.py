"""The profiles that come with Lattices, and those in the user's folders."""

import itertools
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from lattices.core.api import LatticesError, suggest
from lattices.core.host import xdg
from lattices.core.link import home
from lattices.core.pad import documents
from lattices.core.pad.profiles import Profile

BUILT_IN = Path(__file__).with_name("devices")
MOST_FILES = 256


class Entry(NamedTuple):
    profile: Profile
    path: Path


def user_folders() -> list[Path]:
    """Ours, and then the places where Pad-Lattice looks."""
    config = xdg.config_folder(os.environ)
    listed = filter(os.path.isabs, os.environ.get("PAD_LATTICE_PROFILE_PATH", "").split(os.pathsep))
    return [Path(home.path("pad-profiles")), config / "pad-lattice" / "profiles", *map(Path, listed)]


@dataclass
class Catalogue:
    """A user's profile replaces the built-in one with its id. A broken file costs only itself."""

    entries: dict[str, Entry] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    #: Ids that several of the user's files claim, so that none of them is used.
    disputed: dict[str, list[Path]] = field(default_factory=dict)

    @classmethod
    def load(cls) -> Self:
        catalogue = cls()
        for folders in ([BUILT_IN], user_folders()):
            claims: dict[str, list[Entry]] = {}
            for entry in catalogue._read(folders):
                claims.setdefault(entry.profile.id, []).append(entry)
            for name, entries in claims.items():
                catalogue._admit(name, entries)
        return catalogue

    def named(self, name: str) -> Entry:
        """By its id, the last part of that, or the absolute path of a file."""
        if os.path.isabs(name):
            return Entry(documents.read(Path(name), Profile), Path(name))
        fitting = [each for each in (*self.entries, *self.disputed) if name in (each, each.rpartition("/")[2])]
        if not fitting:
            hint = suggest(name, self.entries, " ".join(["pad.profiles shows them.", *self.problems[:3]]))
            raise LatticesError("profile_not_found", f"There is no profile {name[:100]!r}.", hint, list(self.entries))
        if len(fitting) > 1:
            raise LatticesError("ambiguous_profile", f"{name!r} fits {' and '.join(fitting)}.", "Give the whole id.")
        if fitting[0] in self.disputed:
            raise LatticesError("ambiguous_profile", self._dispute(fitting[0]), "Remove one, or give it another id.")
        return self.entries[fitting[0]]

    def _read(self, folders: list[Path]) -> list[Entry]:
        found = itertools.chain.from_iterable(each.rglob("*.json") for each in folders)
        paths = sorted({Path(os.path.realpath(each)) for each in itertools.islice(found, MOST_FILES + 1)})
        if len(paths) > MOST_FILES:
            self.problems.append(f"The folders hold more than {MOST_FILES} files, and the rest were not read.")
        entries = []
        for path in paths[:MOST_FILES]:
            try:
                entries.append(Entry(documents.read(path, Profile), path))
            except LatticesError as error:
                self.problems.append(error.message)
        return entries

    def _admit(self, name: str, entries: list[Entry]) -> None:
        self.entries[name] = entries[0]
        if len(entries) > 1:
            del self.entries[name]
            self.disputed[name] = [each.path for each in entries]
            self.problems.append(self._dispute(name))

    def _dispute(self, name: str) -> str:
        return f"{' and '.join(map(str, self.disputed[name]))} have the same id, {name}."
