"""Session layers: made from open windows by a call rather than in a file. They have nothing to do with tmux."""

import secrets
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from lattices.core.api import Derived, LatticesError, Model, verb
from lattices.core.desktop.scene import Window
from lattices.core.domains.desktop.stage import Stage
from lattices.core.domains.history.facts import Topic
from lattices.core.domains.history.receipts import Receipt
from lattices.core.domains.layers import plans
from lattices.core.domains.layers.files import Entry
from lattices.core.domains.layers.library import MOST_WINDOWS, Arrangement, choose, find
from lattices.core.domains.layers.plans import Item
from lattices.core.domains.layers.state import ACTIVE, BINDINGS
from lattices.core.domains.layers.switching import Activated, Switch, memory_of
from lattices.core.domains.windows.moving import Placer
from lattices.core.domains.windows.targets import Wid

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
MOST_LAYERS = 200
_SUBJECT = "session layers"


class WindowWish(Model, forbid_unknown_fields=True):
    """A window by `wid`, or by `app` and part of its title, and where it is to go."""

    wid: Wid | None = None
    app: str | None = None
    content_hint: str | None = None
    tile: str | dict[str, Any] | None = None
    display: int | None = None


class WindowRef(Model):
    """When its window closes, a reference waits for another of that app with the hint in its title."""

    id: str
    app: str
    content_hint: str | None
    wid: int | None
    tile: str | dict[str, Any] | None = None
    display: int | None = None

    def __str__(self) -> str:
        return f"{self.app} {self.wid or '(closed)'} [{self.id}]"


class SessionLayer(Model):
    id: str
    name: str
    windows: list[WindowRef]


class SessionLayerList(Model):
    when_none = "No session layers. `lattices sessions layers create NAME` makes one."

    layers: list[SessionLayer]
    active_index: int | None


class SessionLayerChanged(SessionLayer):
    receipt: Receipt

    def __str__(self) -> str:
        return "\n".join([f"{self.receipt.summary}.", *(f"  {each}" for each in self.windows)])


class Cleared(Model):
    receipt: Receipt

    def __str__(self) -> str:
        return f"{self.receipt.summary}."


class Kept(SessionLayer):
    #: By reference, the key of the window that it was made from.
    keys: dict[str, str]

    @property
    def arrangement(self) -> Arrangement:
        items = [
            Item(each.id, Entry(app=each.app, title=each.content_hint, tile=each.tile, display=each.display))
            for each in self.windows
        ]
        return Arrangement("session", self.id, self.name, items, pinned=self.keys)


SESSION_LAYERS = Topic("session layer", Kept)


@dataclass
class Shelf(Derived):
    stage: Stage
    placer: Placer

    async def layers(self) -> list[Kept]:
        return list((await self.stage.all(SESSION_LAYERS)).values())

    async def named(self, *names: str | int | None) -> Kept:
        """The layer that the first of these parameters to be given means."""
        name = next((each for each in names if each is not None), None)
        if name is None:
            raise LatticesError("invalid_params", "No layer was named.", "Give its name or its id.")
        return choose("layer", name, await self.layers(), _names, "sessions.layers.list shows them.")

    async def require_free(self, name: str, layer: Kept | None = None) -> None:
        other = find(name, await self.layers(), _names)
        if other and other != layer:
            raise LatticesError("already_exists", f"There is a session layer {other.name!r}.", "Choose another name.")

    async def view(self, layer: Kept) -> SessionLayer:
        arrangement = layer.arrangement
        found = plans.match(arrangement.items, self.stage.desk.scene, await memory_of(arrangement, self.stage))
        wids = {item.id: window.wid for item, window in found.items()}
        refs = [msgspec.structs.replace(each, wid=wids.get(each.id)) for each in layer.windows]
        return SessionLayer(layer.id, layer.name, refs)

    async def add(self, layer: Kept, wishes: list[WindowWish]) -> None:
        held = {each.wid: each.id for each in (await self.view(layer)).windows if each.wid}
        for wish in wishes:
            window = None if wish.wid is None else self.stage.desk.window(wish.wid)
            if not (window or wish.app):
                raise LatticesError("invalid_params", "A window is not named.", "Give its wid or its app.")
            if wish.tile is not None:
                await self.placer.frame(window, wish.tile, wish.display)
            ref = _reference(wish, window, held.get(wish.wid or 0) or secrets.token_hex(4))
            layer.windows = list(({each.id: each for each in layer.windows} | {ref.id: ref}).values())
            if window:
                layer.keys[ref.id], held[window.wid] = self.stage.key(window), ref.id
        if len(layer.windows) > MOST_WINDOWS:
            raise LatticesError("invalid_params", f"A layer holds at most {MOST_WINDOWS} windows.", "Make another.")

    async def store(self, summary: str, layer: Kept) -> SessionLayerChanged:
        await self.stage.put(SESSION_LAYERS, {layer.id: layer})
        windows = (await self.view(layer)).windows
        return SessionLayerChanged(layer.id, layer.name, windows, await self.stage.commit(summary))

    async def discard(self, summary: str, layers: list[Kept]) -> Cleared:
        ids, active = [each.id for each in layers], await self.stage.get(ACTIVE)
        await self.stage.put(SESSION_LAYERS, dict.fromkeys(ids))
        await self.stage.put(BINDINGS, dict.fromkeys(each.arrangement.key for each in layers))
        if active and active.id in ids:
            await self.stage.put(ACTIVE, {"": None})
        return Cleared(await self.stage.commit(summary))


def _names(layer: Kept) -> tuple[str, str]:
    return layer.id, layer.name


def _reference(wish: WindowWish, window: Window | None, ref_id: str) -> WindowRef:
    app, title = (window.app, window.title) if window else (wish.app or "", None)
    return WindowRef(ref_id, app, wish.content_hint or title, None, wish.tile, wish.display)


@verb("sessions.layers.list", listing="rare")
async def list_layers(shelf: Shelf) -> SessionLayerList:
    """See the session layers: sets of windows that were put together by calls rather than in workspace.json.

    $ lattices sessions layers list
    """
    layers, active = await shelf.layers(), await shelf.stage.get(ACTIVE)
    index = next((index for index, each in enumerate(layers) if active and each.id == active.id), None)
    return SessionLayerList([await shelf.view(each) for each in layers], index)


@verb("sessions.layers.create", changes=True, positional=("name", "windowIds"), listing="rare")
async def create(
    shelf: Shelf, name: Name, window_ids: list[Wid] | None = None, windows: list[WindowWish] | None = None
) -> SessionLayerChanged:
    """Make a session layer of some windows, to bring them forward together later. It never opens anything.

    name: What to call it.
    window_ids: Its windows.
    windows: More of them, with places.

    $ lattices sessions layers create review 4194307 6291459
    """
    async with shelf.stage.turn(_SUBJECT):
        await shelf.require_free(name)
        if len(await shelf.layers()) >= MOST_LAYERS:
            raise LatticesError("too_many_layers", f"There are {MOST_LAYERS} session layers.", "Delete some.")
        layer = Kept(secrets.token_hex(4), name, [], {})
        await shelf.add(layer, [*map(WindowWish, window_ids or ()), *(windows or ())])
        return await shelf.store(f"Created the session layer {name}", layer)


@verb("sessions.layers.assign", changes=True, positional=("layerName", "windowIds"), listing="rare")
async def assign(
    shelf: Shelf,
    layer_name: str | None = None,
    layer_id: str | None = None,
    wid: Wid | None = None,
    window_ids: list[Wid] | None = None,
    window: WindowWish | None = None,
) -> SessionLayerChanged:
    """Add windows to a session layer.

    layer_name: The layer.
    layer_id: Instead, its id.
    wid: A window.
    window_ids: Several.
    window: One with a place, or one that is not open yet.

    $ lattices sessions layers assign review 4194307
    """
    wishes = [*map(WindowWish, [*([] if wid is None else [wid]), *(window_ids or ())]), *([window] if window else ())]
    async with shelf.stage.turn(_SUBJECT):
        layer = await shelf.named(layer_id, layer_name)
        await shelf.add(layer, wishes or [WindowWish()])
        return await shelf.store(f"Added to the session layer {layer.name}", layer)


@verb("sessions.layers.remove", changes=True, positional=("layerName", "refId"), listing="rare")
async def remove(
    shelf: Shelf, ref_id: str, layer_name: str | None = None, layer_id: str | None = None
) -> SessionLayerChanged:
    """Take a window out of a session layer. It stays open.

    ref_id: The id of its reference, from sessions.layers.list.
    layer_name: The layer.
    layer_id: Instead, its id.

    $ lattices sessions layers remove review 9f2c41d0
    """
    async with shelf.stage.turn(_SUBJECT):
        layer = await shelf.named(layer_id, layer_name)
        layer.windows.remove(choose("window", ref_id, layer.windows, lambda each: [each.id], "See its references."))
        return await shelf.store(f"Removed a window from the session layer {layer.name}", layer)


@verb("sessions.layers.switch", changes=True, positional=("name",), listing="rare")
async def switch_to(shelf: Shelf, switch: Switch, name: str | None = None, index: int | None = None) -> Activated:
    """Place and raise a session layer's windows.

    name: Its name or id.
    index: Instead, from 0.

    $ lattices sessions layers switch review
    """
    return await switch.to((await shelf.named(name, index)).arrangement, "retile")


@verb("sessions.layers.rename", changes=True, positional=("oldName", "name"), listing="rare")
async def rename(shelf: Shelf, name: Name, old_name: str | None = None, id: str | None = None) -> SessionLayerChanged:
    """Give a session layer another name.

    name: The new one.
    old_name: The layer.
    id: Instead, its id.

    $ lattices sessions layers rename review audit
    """
    async with shelf.stage.turn(_SUBJECT):
        layer = await shelf.named(id, old_name)
        await shelf.require_free(name, layer)
        summary, layer.name = f"Renamed the session layer {layer.name} to {name}", name
        return await shelf.store(summary, layer)


@verb("sessions.layers.delete", changes=True, positional=("name",), listing="rare")
async def delete(shelf: Shelf, name: str | None = None, id: str | None = None) -> Cleared:
    """Forget a session layer. Its windows stay open.

    name: The layer.
    id: Instead, its id.

    $ lattices sessions layers delete review
    """
    async with shelf.stage.turn(_SUBJECT):
        layer = await shelf.named(id, name)
        return await shelf.discard(f"Deleted the session layer {layer.name}", [layer])


@verb("sessions.layers.clear", changes=True, listing="rare")
async def clear(shelf: Shelf) -> Cleared:
    """Forget every session layer. Their windows stay open.

    $ lattices sessions layers clear
    """
    async with shelf.stage.turn(_SUBJECT):
        return await shelf.discard("Cleared the session layers", await shelf.layers())
