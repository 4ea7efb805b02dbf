"""Listing and activating layers, and assigning windows to them."""

import contextlib
from pathlib import Path
from typing import Annotated

import msgspec

from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks, chosen_desktop
from lattices.core.domains.desktop.stage import Stage
from lattices.core.domains.history.facts import Facts
from lattices.core.domains.history.receipts import Receipt, Receipts
from lattices.core.domains.layers import plans
from lattices.core.domains.layers.library import Arrangement, Kind, Library, choose, find, names_of
from lattices.core.domains.layers.session_layers import SESSION_LAYERS
from lattices.core.domains.layers.state import ACTIVE, TAGS
from lattices.core.domains.layers.switching import Activated, Mode, Switch, memory_of, others_of
from lattices.core.domains.windows.targets import Target

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
_HINT = "layers.list shows them, and layers.save makes one."
_STEPS = {"next": 1, "previous": -1}


class LayerInfo(Model):
    """`wids` are those of its windows that are open."""

    columns = "index id label active items"

    index: int
    id: str
    label: str
    kind: Kind
    active: bool
    project_count: int
    items: list[str]
    wids: list[int]


class LayerList(Model):
    """`active` is an index. `layouts` are those of grid.json. `warnings` name the file and line of a broken edit."""

    when_none = "No layers yet. Arrange your windows, then: lattices layers save NAME"

    layers: list[LayerInfo]
    active: int | None
    layouts: list[str] | None = None
    warnings: list[str] | None = None


class Assigned(Model):
    wid: int
    layer: str | None
    receipt: Receipt

    def __str__(self) -> str:
        return f"{self.receipt.summary}."


class LayerMap(Model):
    """By wid, the id of the layer that a window was assigned to."""

    windows: dict[str, str]

    def __str__(self) -> str:
        return "\n".join(f"{wid}  {layer}" for wid, layer in self.windows.items()) or "No window is assigned."


@verb("layers.list")
async def list_layers(
    call: Call, library: Library, facts: Facts, desks: Desks, receipts: Receipts, desktop: str | None = None
) -> LayerList:
    """See the layers, which are named arrangements of sessions and apps, and which is active.

    desktop: A hidden desktop's name.

    $ lattices layers list
    """
    layers, layouts = library.layers(), [each.id for each in library.layouts()]
    stage = None
    with contextlib.suppress(*[] if chosen_desktop(call, desktop) else [LatticesError]):
        stage = await Stage.provide(await Desk.provide(call, desks, receipts, desktop), facts)
    active = await facts.get(stage.desk.seat.name if stage else "", ACTIVE)
    current = next((each.index for each in layers if active and each.id == active.id), None)
    infos, warnings = [], library.warnings()
    for index, each in enumerate(layers):
        names, wids = [item.name for item in each.items], []
        try:
            wids = await _wids(each, stage) if stage else []
        except LatticesError as error:
            warnings.append(f"{each.label}: {error}")
        infos.append(LayerInfo(index, each.id, each.label, each.kind, index == current, len(names), names, wids))
    return LayerList(infos, current, layouts or None, warnings or None)


async def _wids(layer: Arrangement, stage: Stage) -> list[int]:
    found = plans.match(layer.items, stage.desk.scene, await memory_of(layer, stage))
    return [*dict.fromkeys(each.wid for each in (*found.values(), *await others_of(layer, stage)))]


@verb("layers.activate", changes=True, positional=("name",))
async def activate(
    switch: Switch, name: Name | None = None, index: int | None = None, mode: Mode = "launch", dry_run: bool = False
) -> Activated:
    """Switch to a project's whole desk: open what a layer lacks, then place and raise its windows. One undo reverts it.

    name: A layer's id or label, a grid.json layout, next or previous.
    index: Instead, from 0.
    mode: retile opens nothing; focus also moves nothing.
    dry_run: Plan without acting.

    $ lattices layers activate web
    $ lattices layer next --mode retile
    """
    if (name is None) == (index is None):
        raise LatticesError("invalid_params", "It is unclear which layer is meant.", "Give its name or its index.")
    layer = await _meant(switch, name or index or 0)
    launches = mode != "launch" or layer.kind not in ("layout", "session")
    return await switch.to(layer, mode if launches else "retile", dry_run=dry_run)


async def _meant(switch: Switch, name: str | int) -> Arrangement:
    library, stage = switch.library, switch.stage
    layers = library.layers()
    if isinstance(name, str):
        if found := find(name, layers, names_of):
            return found
        kept = [each.arrangement for each in (await stage.all(SESSION_LAYERS)).values()]
        if found := find(name, kept, names_of):
            return found
        if layers and name in _STEPS:
            active = await stage.get(ACTIVE)
            now = next((at for at, each in enumerate(layers) if active and each.id == active.id), None)
            return layers[0 if now is None else (now + _STEPS[name]) % len(layers)]
        here = stage.desk.call.peer.cwd
        if found := find(name, library.layouts(Path(here) if here else None), names_of):
            return found
    return choose("layer", name, layers, names_of, " ".join([*library.warnings(), _HINT]))


@verb("layers.switch", changes=True, positional=("name",), listing="rare")
async def switch_layer(
    switch: Switch, name: Name | None = None, index: int | None = None, mode: Mode = "launch"
) -> Activated:
    """Go to another layer. It is layers.activate under the name that hotkeys use.

    name: A layer's id or label, next or previous.
    index: Instead, from 0.
    mode: As for layers.activate.

    $ lattices layers switch next
    """
    return await activate(switch, name, index, mode)


@verb("layers.assign", changes=True, positional=("wid|app", "layer"), listing="rare")
async def assign(stage: Stage, library: Library, target: Target, layer: Name) -> Assigned:
    """Have a window come forward with a layer for as long as it is open, without editing any file.

    layer: Its id or label.

    $ lattices layers assign firefox web
    """
    chosen, window = choose("layer", layer, library.layers(), names_of, _HINT), await target.window(stage.desk)
    closed = dict.fromkeys((await stage.all(TAGS)).keys() - stage.windows.keys())
    await stage.put(TAGS, closed | {stage.key(window): chosen.id})
    return Assigned(window.wid, chosen.id, await stage.commit(f"Assigned {window} to {chosen.label}"))


@verb("layers.unassign", changes=True, positional=("wid|app",), listing="rare")
async def unassign(stage: Stage, target: Target) -> Assigned:
    """Take back layers.assign for a window.

    $ lattices layers unassign firefox
    """
    window = await target.window(stage.desk)
    await stage.put(TAGS, {stage.key(window): None})
    return Assigned(window.wid, None, await stage.commit(f"Unassigned {window}"))


@verb("layers.map", listing="rare")
async def map_layers(stage: Stage) -> LayerMap:
    """See which windows have been assigned to which layers.

    $ lattices layers map
    """
    tags = await stage.all(TAGS)
    return LayerMap({str(window.wid): tags[key] for key, window in stage.windows.items() if key in tags})
