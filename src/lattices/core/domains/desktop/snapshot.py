"""The whole workspace in one call."""

from lattices.core.api import Model, verb
from lattices.core.desktop.scene import Display, Window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.history.facts import Facts
from lattices.core.domains.layers.state import ACTIVE, ActiveLayer
from lattices.core.domains.sessions.listing import Session, sessions_of
from lattices.core.domains.terminals.survey import Survey


class Snapshot(Model):
    """`permissions` lists what this desktop lets Lattices do. `desktop` names a hidden one."""

    desktop: str | None
    backend: str
    permissions: list[str]
    frontmost: Window | None
    active_layer: ActiveLayer | None
    current_space_id: int
    displays: list[Display]
    windows: list[Window]
    sessions: list[Session]


@verb("desktop.snapshot")
async def snapshot(desk: Desk, survey: Survey, facts: Facts) -> Snapshot:
    """Get your bearings in one call: the front window, layer, displays, windows and sessions. No pixels.

    $ lattices desktop snapshot
    """
    scene = desk.scene
    return Snapshot(
        desktop=desk.seat.name or None,
        backend=desk.system.description,
        permissions=sorted(desk.system.capabilities),
        frontmost=scene.front,
        active_layer=await facts.get(desk.seat.name, ACTIVE),
        current_space_id=scene.current_space_id,
        displays=scene.displays,
        windows=scene.windows,
        sessions=await sessions_of(survey),
    )
