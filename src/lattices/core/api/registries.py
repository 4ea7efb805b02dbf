"""What the domains declare, found without importing them all.

index.tsv, which scripts/generate writes, says which module declares what. A registry imports that module when the
entry is first wanted, so a process holds only the code that it has used.
"""

import gc
import importlib
import inspect
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Generic, TypeVar

from lattices.core.link import hello
from lattices.core.link.errors import LatticesError

T = TypeVar("T")

INDEX_FILE = os.path.join(os.path.dirname(__file__), "index.tsv")
#: A registry's title, a name in it and the module that declares that, for all that this process has imported.
DECLARED: list[tuple[str, str, str]] = []
#: The same for everything that is installed, by title and name.
INDEX: dict[str, dict[str, list[str]]] = defaultdict(dict)

with open(INDEX_FILE, encoding="utf-8") as _file:
    for _title, _name, _module in (line.split("\t") for line in _file.read().splitlines()):
        INDEX[_title].setdefault(_name, []).append(_module)


def _importing() -> str:
    """The module whose top level is running."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return str(frame.f_globals["__name__"]) if frame else ""


def blame_upgrade(error: Exception) -> None:
    """Raise if the install has changed under this process, whose old code need not fit what it has read since."""
    if hello.reinstalled():
        raise LatticesError(
            "upgrade_pending",
            "Lattices was upgraded while its daemon was busy, and the old daemon cannot do this.",
            "Call again once the work in hand has ended, or run: lattices daemon stop",
        ) from error


def _import(module: str) -> None:
    gc.collect()  # what is frozen is never collected
    gc.disable()  # code is never garbage, so looking through it would only slow this import and pause later calls
    try:
        importlib.import_module(module)
        gc.freeze()
    except Exception as error:
        blame_upgrade(error)
        raise
    finally:
        gc.enable()


class Hooks(Generic[T]):
    """What modules add under a name, in one order whichever of them was imported first."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._added: dict[str, dict[str, list[T]]] = {}

    def add(self, entry: T, name: str = "") -> T:
        module = _importing()
        DECLARED.append((self._title, name, module))
        self._added.setdefault(name, {}).setdefault(module, []).append(entry)
        return entry

    def names(self) -> list[str]:
        return list(INDEX[self._title] | self._added)

    def has(self, name: str) -> bool:
        return name in self._added or name in INDEX[self._title]

    def under(self, name: str = "") -> list[T]:
        listed = INDEX[self._title].get(name, [])
        for module in listed:
            if module not in self._added.get(name, ()):
                _import(module)
        added = self._added.get(name, {})
        return [entry for module in dict.fromkeys((*listed, *added)) for entry in added.get(module, ())]


class Registry(Mapping[str, T]):
    """One entry for each name. Listing or testing names imports nothing; `values` and `items` import all."""

    def __init__(self, title: str) -> None:
        self._hooks = Hooks[T](title)
        self._loaded: dict[str, T] = {}

    def __setitem__(self, name: str, entry: T) -> None:
        self._loaded[name] = self._hooks.add(entry, name)

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded and not self._hooks.under(name) and name in self:
            blame_upgrade(KeyError(name))  # it has moved to another module
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._hooks.has(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._hooks.names())

    def __len__(self) -> int:
        return len(self._hooks.names())
