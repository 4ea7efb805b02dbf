"""What a paired client may call and hear. Pure: names go in, and yes or no comes out."""

import fnmatch
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec

from lattices.core.link.errors import LatticesError


class Preset(msgspec.Struct, forbid_unknown_fields=True):
    about: str
    names: list[str]


class Table(msgspec.Struct, forbid_unknown_fields=True):
    carriers: frozenset[str]
    never: list[str]
    presets: dict[str, Preset]


@cache
def table() -> Table:
    return msgspec.convert(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")), Table)


def _expanded(entries: Iterable[str]) -> set[str]:
    presets = table().presets
    return {name for each in entries for name in (_expanded(presets[each].names) if each in presets else [each])}


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, each) for each in patterns)


def is_grantable(name: str) -> bool:
    return name in table().presets["read"].names or not _matches(name, table().never)


class Grant:
    """Presets, names of verbs and events, and patterns such as `windows.*`."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self.entries = tuple(entries)
        self._names = _expanded(self.entries)
        self._patterns = [each for each in self._names if "*" in each]
        self.allows = cache(self._allows)

    def _allows(self, name: str, *, by_name_only: bool = False) -> bool:
        return (name in self._names or (not by_name_only and _matches(name, self._patterns))) and is_grantable(name)


@dataclass(eq=False)
class Guest:
    """A paired client, for as long as one connection of its lasts."""

    device: str
    name: str
    grant: Grant
    #: Takes a verb or event, whether it was allowed, and whether it changes anything.
    audit: Callable[[str, bool, bool], None]
    #: Ends what it holds beyond its connection.
    on_revoked: list[Callable[[], object]] = field(default_factory=list)

    def require(self, name: str, *, by_name_only: bool = False) -> None:
        if not (name in table().carriers or self.grant.allows(name, by_name_only=by_name_only)):
            self.audit(name, False, False)
            raise self.refusal(name)

    def refusal(self, name: str) -> LatticesError:
        if not is_grantable(name):
            return LatticesError("not_granted", f"No paired client may use {name}.", "Do it on the host itself.")
        hint = f"On the host, the person can run: lattices gateway grant {self.device} --add {name}"
        return LatticesError("not_granted", f"{self.name} has no grant for {name}.", hint)
