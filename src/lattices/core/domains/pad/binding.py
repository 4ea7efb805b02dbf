"""Binding the spare pads."""

from typing import Any

import msgspec

from lattices.core.agents.slots import Accent
from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.domains.bindings import Binder, signed
from lattices.core.domains.pad.spare import NAMES, Label, SpareBinding, SparePads, require_spare
from lattices.core.domains.pad.surfaces import Surfaces
from lattices.core.host import edits


class SpareState(Model):
    """`state` is free, ready, or why the pad does nothing."""

    key: str
    does: str | None
    author: str | None
    state: str


class SpareList(Model):
    path: str
    pads: list[SpareState]
    warning: str | None = None


@verb("pad.spare", listing="rare")
async def list_spare(spare: SparePads, surfaces: Surfaces) -> SpareList:
    """See the pad's spare keys, and what each is bound to.

    $ lattices pad spare
    """
    await spare.refresh()
    link, states = surfaces.midi.link, {key: SpareState(key, None, None, "free") for key in NAMES}
    for key, each in spare.file.last_good().pads.items():
        taken = f"{link.profile.name} uses this key itself" if link and not link.layout.spare(key) else None
        states[key] = SpareState(key, each.does, each.author, spare.obstacle(key, each) or taken or "ready")
    return SpareList(str(spare.file.path), list(states.values()), spare.file.problem)


@verb("pad.bind", changes=True, positional=("key", "verb", "params"), listing="rare")
async def bind(
    call: Call,
    spare: SparePads,
    surfaces: Surfaces,
    binder: Binder,
    key: str,
    verb: str,
    params: dict[str, Any] | None = None,
    label: Label | None = None,
    colour: Accent | None = None,
) -> SpareList:
    """Bind a spare pad to any verb, such as a layer or a tiling. It runs with your rights.

    key: As pad.spare shows them; or a key outside the device's profile, as cc80 or note5.
    verb: What a press runs.
    params: Its parameters.
    label: What the web page calls it.
    colour: Of its light, which is bright while its layer is the active one.

    $ lattices pad bind bottom1 layers.activate '{"name": "web"}' --colour lime
    """
    require_spare(key)
    if (link := surfaces.midi.link) and key not in NAMES and not link.layout.spare(key):
        raise LatticesError("pad_not_spare", f"{link.profile.name} uses {key} itself.", "pad.spare shows free ones.")
    action = {"type": verb} | ({"params": params} if params else {})
    given = {"action": action, "label": label, "colour": colour}
    written = signed(call, {name: value for name, value in given.items() if value})
    binder.admit(msgspec.convert(written, SpareBinding))
    await _put(call, spare, key, written)
    return await list_spare(spare, surfaces)


@verb("pad.unbind", changes=True, positional=("key",), listing="rare")
async def unbind(call: Call, spare: SparePads, surfaces: Surfaces, key: str) -> SpareList:
    """Free a spare pad.

    key: As pad.spare shows it.

    $ lattices pad unbind bottom1
    """
    if key not in spare.file.read().pads:
        raise LatticesError("pad_not_bound", f"Nothing is bound to {key[:40]!r}.", "pad.spare shows what is.")
    await _put(call, spare, key, None)
    return await list_spare(spare, surfaces)


async def _put(call: Call, spare: SparePads, key: str, written: dict[str, Any] | None) -> None:
    async with spare.file.writing:
        pads = spare.file.read().pads
        if key in pads and pads[key].author != call.agent:
            call.require_person(f"change {key}, which is not yours")
        await edits.save(spare.file, (["pads", key], written))
