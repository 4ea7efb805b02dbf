"""Opening the palette and the map. They act as the person, so only the person opens them."""

from typing import Annotated

import msgspec

from lattices.core.agents.models import AgentRequest
from lattices.core.api import Call, Model, job, verb
from lattices.core.api.services import Services
from lattices.core.desktop.scene import Scene
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.canvas.blink import Blink, Screen, on_start
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.hotkeys.holding import WARMERS, Hotkeys
from lattices.core.domains.palette.entries import Entry, of_agents, of_windows
from lattices.core.domains.palette.serving import Mapped

LONGEST_QUERY = 500


class PaletteState(Model):
    """Which of the two is open. `query` is what has been typed, and `rows` are the palette's, the chosen one first."""

    palette: bool
    map: bool
    query: str | None = None
    rows: list[str] = []


class Opening(Model):
    """What the palette shows at once."""

    requests: list[AgentRequest]
    entries: list[Entry]
    front: int | None


@job
async def state(services: Services) -> PaletteState:
    from lattices.core.blink.palette.panels import Panels

    return services.get(Panels).state()


@job
async def show(services: Services, opening: Opening, query: str | None) -> PaletteState:
    from lattices.core.blink.palette.panels import Panels

    return services.get(Panels).show_palette(opening, query)


@job
async def show_map(services: Services, mapped: Mapped) -> PaletteState:
    from lattices.core.blink.palette.panels import Panels

    return services.get(Panels).toggle_map(mapped)


@job
async def prepare(services: Services) -> PaletteState:
    from lattices.core.blink.palette.panels import Panels

    return services.get(Panels).prepare()


async def _start_blink(services: Services, call: Call) -> None:
    await (await services.get(Blink).screen(call)).run(prepare)


@on_start
async def _be_ready(services: Services, screen: Screen) -> None:
    if not screen.seat.name and services.get(Hotkeys).wanted:
        services.get(Blink).in_background(screen.run(prepare))


WARMERS.add(_start_blink)


def _opening(scene: Scene, board: Switchboard) -> Opening:
    front = scene.front
    return Opening(board.queue(), [*of_windows(scene), *of_agents(board.agents())], front.wid if front else None)


def _screen(blink: Blink, desk: Desk) -> Screen:
    blink.require()
    return blink.at(desk.seat)


@verb("palette.toggle", changes=True, who="person", backend="blink", listing="rare")
async def toggle(desk: Desk, blink: Blink, board: Switchboard) -> PaletteState:
    """Open the command palette, or close it: one box over windows, layers, projects, agents, intents and every verb.

    $ lattices palette toggle
    """
    return await _screen(blink, desk).run(show, _opening(desk.scene, board), None)


@verb("palette.open", changes=True, who="person", backend="blink", positional=("query",), listing="rare")
async def open_palette(
    desk: Desk, blink: Blink, board: Switchboard, query: Annotated[str, msgspec.Meta(max_length=LONGEST_QUERY)] = ""
) -> PaletteState:
    """Open the command palette with some words already typed.

    query: The words.

    $ lattices palette open layer
    """
    return await _screen(blink, desk).run(show, _opening(desk.scene, board), query)


@verb("palette.map", changes=True, who="person", backend="blink", listing="rare")
async def toggle_map(desk: Desk, blink: Blink) -> PaletteState:
    """Open the screen map, or close it: drag windows into place, and save them as a layer.

    $ lattices palette map
    """
    return await _screen(blink, desk).run(show_map, Mapped.of(desk.scene))


@verb("palette.status", who="person", backend="blink", listing="rare")
async def status(desk: Desk, blink: Blink) -> PaletteState:
    """See whether the palette or the map is open, and what the palette offers.

    $ lattices palette status
    """
    screen = blink.at(desk.seat)
    return await screen.run(state) if screen.running else PaletteState(False, False)
