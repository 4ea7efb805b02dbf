"""The layers, groups and layouts that the person's files declare."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from lattices.core.api import LatticesError, Service, nearest
from lattices.core.api.spelling import did_you_mean
from lattices.core.domains.layers.files import Clause, Entry, Group, Rule, Workspace
from lattices.core.domains.layers.plans import Item, fold
from lattices.core.domains.projects.project import FILE, ProjectFile
from lattices.core.domains.windows.placement import Layout
from lattices.core.domains.windows.presets import Presets
from lattices.core.host.configs import ConfigFile
from lattices.core.link import home

T = TypeVar("T")
Kind = Literal["layer", "rule", "layout", "group", "session"]
Source = Callable[[], str] | None

MOST_WINDOWS = 200


@dataclass
class Arrangement:
    """Anything that can be activated: the windows that it names, and rules for more."""

    kind: Kind
    id: str
    label: str
    items: list[Item] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    #: Its place in layers.list.
    index: int | None = None
    #: By item, the key of the window that it was made from.
    pinned: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.id}"


class Library(Service):
    def __init__(self, presets: Presets) -> None:
        self.workspace = ConfigFile(home.path("workspace.json"), Workspace)
        self._rules = ConfigFile(home.path("layers.json"), list[Rule], empty=b"[]")
        self._grid = presets.file
        self._layers: tuple[object, object, list[Arrangement]] = (None, None, [])
        self._unread: dict[Path, str] = {}

    def layers(self) -> list[Arrangement]:
        """Those of workspace.json, and then those of layers.json."""
        workspace, rules = self.workspace.last_good(), self._optional(self._rules) or []
        if self._layers[0] is not workspace or self._layers[1] != rules:
            layers = [
                Arrangement("layer", each.id, each.label, items_of(self._entries(workspace, index)))
                for index, each in enumerate(workspace.layers)
            ]
            layers += [Arrangement("rule", each.id, each.name, clauses=each.match) for each in rules]
            for index, layer in enumerate(layers):
                layer.index = index
            self._layers = workspace, rules, layers
        return self._layers[2]

    def groups(self) -> list[Arrangement]:
        workspace = self.workspace.last_good()
        return [
            Arrangement("group", each.id, each.label, items_of(self._tabs(workspace, each)))
            for each in workspace.groups
        ]

    def layouts(self, project: Path | None = None) -> list[Arrangement]:
        """Those of grid.json, with a project's own on top."""
        grids = [self._optional(self._grid), ConfigFile(project / FILE, ProjectFile).read().grid if project else None]
        layouts = {name: layout for grid in grids if grid for name, layout in grid.layouts.items()}
        return [Arrangement("layout", name, name, items_of(_windows(layout))) for name, layout in layouts.items()]

    def warnings(self) -> list[str]:
        """What is wrong with the files, as of their last reading."""
        files = (self.workspace, self._rules, self._grid)
        return list(filter(None, (each.problem or self._unread.get(each.path) for each in files)))

    def _optional(self, file: ConfigFile[T]) -> T | None:
        """One file that has never been right must not take the others' layers away."""
        self._unread.pop(file.path, None)
        try:
            return file.last_good()
        except LatticesError as error:
            self._unread[file.path] = error.message
            return None

    def _entries(self, workspace: Workspace, index: int) -> Iterator[tuple[Entry, Source]]:
        entries = workspace.layers[index].projects
        own = {path_of(each.path) for each in entries if each.path}
        for position, entry in enumerate(entries):
            source = partial(self.workspace.where, ("layers", str(index), "projects", str(position)))
            group = find(entry.group, workspace.groups, lambda each: (each.id, each.label)) if entry.group else None
            if not group:
                yield entry, source
            for tab, _ in self._tabs(workspace, group) if group else ():
                if path_of(tab.path) in own:
                    continue
                tile, display = entry.tile or tab.tile, tab.display if entry.display is None else entry.display
                yield msgspec.structs.replace(tab, tile=tile, display=display), source

    def _tabs(self, workspace: Workspace, group: Group) -> Iterator[tuple[Entry, Source]]:
        for position, tab in enumerate(group.tabs):
            steps = ("groups", str(workspace.groups.index(group)), "tabs", str(position))
            yield tab, partial(self.workspace.where, steps)


def _windows(layout: Layout) -> Iterator[tuple[Entry, Source]]:
    for each in layout.windows:
        yield Entry(app=each.app, title=each.title, tile=each.tile, display=each.display and each.display - 1), None


def items_of(entries: Iterable[tuple[Entry, Source]]) -> list[Item]:
    items, seen = [], Counter[str]()
    for entry, source in entries:
        names = (entry.path, entry.session, entry.app, entry.title, entry.url, entry.launch)
        identity = repr((*names, entry.content_hint, entry.folder))
        seen[identity] += 1
        item = Item(f"{identity}{seen[identity]}", entry, path_of(entry.path), _real(path_of(entry.folder)), source)
        if entry.group:
            item.problem = f"There is no group {entry.group[:100]!r}, or it is inside another."
        elif not any(names):
            item.problem = "The entry needs a path, a group or an app."
        items.append(item)
    return items


def path_of(text: str | None) -> Path | None:
    """A path in a file. A relative one starts at the person's home folder."""
    if not text:
        return None
    path = os.path.normpath(os.path.join(Path.home(), os.path.expanduser(text.replace("\0", ""))))
    return Path(path if os.path.lexists(path) else unicodedata.normalize("NFC", path))


def _real(folder: Path | None) -> Path | None:
    """As a process reports its folder."""
    return folder and Path(os.path.realpath(folder))


def find(name: str, among: Sequence[T], names: Callable[[T], Sequence[str]]) -> T | None:
    """The one with this name, whatever its letter case. An id comes before a label."""
    fitting = [each for each in among if fold(name) in map(fold, names(each))]
    return min(fitting, key=lambda each: (name != names(each)[0], fold(name) != fold(names(each)[0])), default=None)


def choose(what: str, name: str | int, among: Sequence[T], names: Callable[[T], Sequence[str]], hint: str) -> T:
    """By name, or else by its index from 0."""
    if isinstance(name, str) and (found := find(name, among, names)):
        return found
    if str(name) in (indexes := list(map(str, range(len(among))))):
        return among[indexes.index(str(name))]
    near = nearest(str(name), [each for one in among for each in names(one)])
    message = f"There is no {what} {str(name)[:100]!r}."
    candidates = [names(each)[0] for each in among[:20]]
    raise LatticesError(f"{what}_not_found", message, did_you_mean(near, hint), candidates)


def names_of(arrangement: Arrangement) -> tuple[str, str]:
    return arrangement.id, arrangement.label
