"""Saving the desk as a layer."""

import asyncio
from typing import Any

import msgspec

from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.desktop.scene import Window
from lattices.core.domains.desktop.stage import Stage
from lattices.core.domains.history.files import FileChange
from lattices.core.domains.history.receipts import Receipt, Reversal
from lattices.core.domains.layers.files import Entry, Layer
from lattices.core.domains.layers.library import MOST_WINDOWS, Arrangement, Library, find, items_of
from lattices.core.domains.layers.plans import match
from lattices.core.domains.layers.recording import Recorder
from lattices.core.domains.layers.shells import shown_in_terminals
from lattices.core.domains.layers.starting import Starter, as_asked, trust_command
from lattices.core.domains.layers.state import ACTIVE, BINDINGS, ActiveLayer
from lattices.core.domains.layers.switching import memory_of
from lattices.core.domains.layers.verbs import Name
from lattices.core.domains.terminals.survey import Survey
from lattices.core.domains.windows.targets import Wid
from lattices.core.host import configs, edits
from lattices.core.host.files import write_atomically

#: The keys of an entry that saving again renews: what the window shows, and where it is.
_RECORDED = {"path", "session", "group", "app", "contenthint", "folder", "files"}
_RECORDED |= {"tile", "display", "monitor", "frame", "area", "state"}


class SavedWindow(Model):
    """`opens` is how it will be brought back: a project, a session, an app or a command line. Null if it cannot be."""

    wid: int
    name: str
    opens: str | None


class LayerSaved(Model):
    id: str
    path: str
    windows: list[SavedWindow]
    receipt: Receipt

    def __str__(self) -> str:
        unknown = "cannot be opened; give it a `launch` in the file"
        width = max(len(each.name) for each in self.windows)
        lines = [f"  {each.name:{width}}  {each.opens or unknown}" for each in self.windows]
        return "\n".join([f"{self.receipt.summary} in {self.path}", *lines])


@verb("layers.save", changes=True, positional=("name",))
async def save(
    stage: Stage,
    starter: Starter,
    library: Library,
    survey: Survey,
    name: Name,
    window_ids: list[Wid] | None = None,
    replace: bool = False,
) -> LayerSaved:
    """Record the windows on the screen as a layer, with their apps, sessions, folders and frames, to bring back later.

    name: The layer's id.
    window_ids: Only these.
    replace: Overwrite a layer of that name.

    $ lattices layers save web
    """
    desk = stage.desk
    showing = [each for each in desk.scene.windows if each.is_on_screen]
    windows = showing if window_ids is None else [desk.window(each) for each in dict.fromkeys(window_ids)]
    if not 0 < len(windows) <= MOST_WINDOWS:
        message = f"A layer holds 1 to {MOST_WINDOWS} windows, and there are {len(windows)}."
        raise LatticesError("invalid_params", message, "Arrange the desk first, or give windowIds.")
    await starter.read_apps()
    recorder = Recorder(survey, starter)
    recorded = {each: recorder.entry(each) for each in windows}
    async with stage.facts.turn("", str(library.workspace.path)):
        old = _overwritten(library, name, replace, desk.call)
        earlier = await _earlier_entries(old, recorded, recorder, stage) if old and not replace else {}
        saved, change = await _write(library, name, old, [(recorded[each], earlier.get(each)) for each in windows])
    for item in items_of((each, None) for each in recorded.values()):
        if item.entry.launch:
            await trust_command(stage.facts, as_asked(item.entry.launch, item.folder))
    layer = next(each for each in library.layers() if each.id == saved)
    bound = {item.id: stage.key(window) for item, window in zip(layer.items, windows, strict=True)}
    await stage.facts.put(desk.seat.name, BINDINGS, {layer.key: bound})
    await stage.put(ACTIVE, {"": ActiveLayer(layer.id, layer.label, layer.index)})
    draft = desk.receipts.draft(desk.call, f"Saved {layer.label}", mutations=[], desktop=desk.seat.name)
    receipt = await desk.receipts.record(draft, True, Reversal([], facts=stage.changes, file=change))
    listed = [
        SavedWindow(window.wid, item.name, _opens(item.entry) if recorder.can_open(item.entry) else None)
        for item, window in zip(layer.items, windows, strict=True)
    ]
    return LayerSaved(layer.id, str(library.workspace.path), listed, receipt)


def _opens(entry: Entry) -> str:
    what = entry.path or (entry.session and f"tmux session {entry.session}") or entry.launch or entry.app
    return " ".join([what or "", *entry.files, *([f"in {entry.folder}"] if entry.folder else [])])


def _overwritten(library: Library, name: str, replace: bool, call: Call) -> Layer | None:
    old = find(name, library.workspace.read().layers, lambda each: (each.id, each.label))
    if old and not replace and (call.outsider or not all(each.frame for each in old.projects)):
        hint = "Choose another name, or pass replace to overwrite it."
        raise LatticesError("already_exists", f"There is a layer {old.id}, and its entries would be lost.", hint)
    return old


async def _earlier_entries(
    old: Layer, recorded: dict[Window, Entry], recorder: Recorder, stage: Stage
) -> dict[Window, int]:
    """The index of the entry that surely stood for each window."""
    layer = Arrangement("layer", old.id, old.label, items_of((each, None) for each in old.projects))
    evidence = await memory_of(layer, stage)
    evidence.sessions, evidence.folders = shown_in_terminals(recorder.survey)
    return {
        window: layer.items.index(item)
        for item, window in match(layer.items, stage.desk.scene, evidence).items()
        if window in recorded
        and (
            item.session
            or evidence.remembered.get(item.id) == stage.key(window)
            or item.entry.content_hint == window.title
            or not recorder.can_open(recorded[window])
        )
    }


def _with_additions(entry: Entry, earlier: dict[str, Any]) -> dict[str, Any]:
    """The entry as recorded, with what the person may have added to it in the file."""
    added = {key: value for key, value in earlier.items() if key.casefold() not in _RECORDED}
    overruled = set(map(str.casefold, added))
    return {key: value for key, value in msgspec.to_builtins(entry).items() if key not in overruled} | added


async def _write(
    library: Library, name: str, old: Layer | None, entries: list[tuple[Entry, int | None]]
) -> tuple[str, FileChange]:
    """Put the layer in workspace.json, and return its id there. The file as it was is kept beside it."""
    path = library.workspace.path
    before = configs.read_bytes(path)
    layers, content = library.workspace.read().layers, before or b'{\n  "name": "workspace"\n}\n'
    layer = old or Layer(name, name, [entry for entry, _ in entries])
    if old:
        steps = ("layers", str(layers.index(old)), "projects")
        written = edits.value_at(path, content, steps) if old.projects else []
        projects = [entry if at is None else _with_additions(entry, written[at]) for entry, at in entries]
        content = edits.with_value(path, content, steps, projects)
    else:
        content = edits.with_value(path, content, ("layers", edits.END), layer)
    if len(content) > configs.LARGEST_FILE:
        raise configs.broken(path, 1, "with this layer the file would be too large to read")
    if before:
        await asyncio.to_thread(write_atomically, path.with_name(f"{path.name}.bak"), before)
    await asyncio.to_thread(write_atomically, path, content)
    return layer.id, FileChange.of(path, before, content)
