"""The map of every desktop."""

import contextlib

from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.desktop.hidden.registry import HiddenDesktops
from lattices.core.desktop.port import Seat
from lattices.core.desktop.scene import Display, Space, Window
from lattices.core.domains.desktop.desks import Desks


class MappedDesktop(Model):
    """A desktop. The person's own has the empty name, and `agent` is a hidden one's owner."""

    name: str
    agent: str | None
    displays: list[Display]
    spaces: list[Space]


class MappedWindow(Model):
    desktop: str
    active: bool
    window: Window


class WorkspaceMap(Model):
    """Every desktop, and their windows from front to back."""

    desktops: list[MappedDesktop]
    windows: list[MappedWindow]


@verb("pad.workspace", who="person", listing="rare")
async def workspace(call: Call, desks: Desks, hidden: HiddenDesktops) -> WorkspaceMap:
    """Read the windows of your desktop and of every hidden one, as the web page maps them.

    $ lattices pad workspace --json
    """
    # Not through `Desks.named`: being looked at must not keep an abandoned desktop open.
    owners = [(Seat(each.name, each.env), each.agent) for each in hidden.all()]
    with contextlib.suppress(LatticesError):
        owners.insert(0, (await desks.named(call, None), None))
    mapped = WorkspaceMap([], [])
    for seat, agent in owners:
        with contextlib.suppress(LatticesError):
            scene = await (await desks.window_system(seat)).scene()
            mapped.desktops.append(MappedDesktop(seat.name, agent, scene.displays, scene.spaces))
            mapped.windows += [MappedWindow(seat.name, each.wid == scene.active, each) for each in scene.windows]
    return mapped
