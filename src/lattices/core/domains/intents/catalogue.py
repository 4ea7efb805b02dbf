"""The intents."""

from collections.abc import Sequence
from typing import Any

from lattices.core.api import Count, LatticesError, suggest
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.intents.declaring import Caller, Move, intent, move
from lattices.core.domains.layout.kinds import AppType
from lattices.core.domains.layout.spaces import SpaceChoice, chosen_space
from lattices.core.domains.windows.placement import Placement
from lattices.core.domains.windows.targets import Target, Wid


@intent
async def tile_window(
    target: Target,
    position: Placement,
    display: int | None = None,
    selection: list[Wid] | None = None,
    present: bool = False,
) -> list[Move]:
    """Put a window, by default the front one, at a position.

    position: A placement: left, top-right, center-third, maximize, 3x2:1,2…
    display: From 0.
    selection: Instead, these windows share the position.
    present: Also bring it to this space and raise it.

    $ put firefox on the left
    $ editor left two thirds, slack right third
    """
    if selection:
        return await distribute(region=position, selection=selection, display=display)
    placing = move("windows.place", **vars(target), placement=position, display=display)
    return [move("windows.present", **vars(target)), placing] if present else [placing]


@intent
async def focus(target: Target) -> list[Move]:
    """Go to a window.

    $ show me the api terminal
    """
    return [move("windows.focus", **vars(_named(target)))]


@intent
async def launch(
    caller: Caller,
    project: str | None = None,
    app: str | None = None,
    position: Placement | None = None,
    display: int | None = None,
) -> list[Move]:
    """Start a project's session, or open an app.

    project: Its name or folder.
    app: Instead, an installed app.
    position: Where its window goes.
    display: From 0, for an app.

    $ start the billing project
    $ open thunderbird on the right
    """
    if bool(project) == bool(app):
        raise LatticesError("invalid_params", "launch takes either project or app.", "Give one of them.")
    if not project:
        placement = "center" if display is not None and position is None else position
        return [move("apps.open", app=app, placement=placement, display=display)]
    if display is not None:
        hint = "Launch it, and then move its terminal."
        raise LatticesError("invalid_params", "A project cannot be launched on a given display.", hint)
    if "/" not in project and project not in (".", "..", "~"):
        projects = (await caller.run("projects.list")).projects
        project = _only("project", project, [(each.path, each.name) for each in projects], "projects.list")
    return [move("sessions.launch", path=project, placement=position)]


@intent
async def kill(caller: Caller, session: str) -> list[Move]:
    """End a session and all that runs in it.

    session: Its whole name, or its project's.

    $ kill the api session
    """
    running = (await caller.run("tmux.list")).sessions
    if not any(each.name == session for each in running):
        known = [(each.name, each.path.rpartition("/")[2]) for each in running if each.path]
        session = _only("session", session, known, "sessions.list")
    return [move("sessions.kill", name=session)]


@intent
async def switch_layer(layer: str | int) -> list[Move]:
    """Activate a layer.

    layer: Its name, next, previous, or its index from 0.

    $ switch to the review layer
    """
    return [Move("layers.activate", {"name" if isinstance(layer, str) else "index": layer})]


@intent
async def create_layer(name: str, capture_visible: bool = True) -> list[Move]:
    """Save the windows on the screen as a layer.

    name: What to call it.
    capture_visible: False makes an empty session layer instead.

    $ save this layout as debugging
    """
    return [move("layers.save" if capture_visible else "sessions.layers.create", name=name)]


@intent
async def search(query: str) -> list[Move]:
    """Search windows, projects, sessions and what has been on the screen.

    query: The words to find.

    $ where did I see connection refused
    """
    return [move("search.query", query=query)]


@intent
async def distribute(
    app: str | None = None,
    type: AppType | None = None,
    region: Placement | None = None,
    selection: list[Wid] | None = None,
    display: int | None = None,
) -> list[Move]:
    """Arrange windows in a grid; by default all on the screen.

    app: Only this app's.
    type: Only this kind of app's.
    region: The position that they share.
    selection: Only these windows.
    display: Gather them on this one, from 0.

    $ tile everything
    $ put the terminals on the right
    """
    return [move("layout.distribute", app=app, type=type, region=region, windowIds=selection, display=display)]


@intent
async def swap(wid_a: Wid, wid_b: Wid) -> list[Move]:
    """Give two windows each other's place.

    wid_a: One window.
    wid_b: The other.

    $ swap firefox and slack
    """
    return [move("windows.swap", wid=wid_a, other=wid_b)]


@intent
async def hide(target: Target) -> list[Move]:
    """Minimise a window, by default the front one.

    $ get spotify out of the way
    """
    return [move("windows.hide", **vars(target))]


@intent
async def highlight(target: Target) -> list[Move]:
    """Point a window out.

    $ where is obsidian
    """
    return [move("windows.highlight", **vars(target))]


@intent
async def move_to_display(target: Target, display: int, position: Placement | None = None) -> list[Move]:
    """Send a window to another display.

    display: From 0.
    position: Where on it.

    $ move slack to the second monitor
    """
    return [move("windows.move", **vars(target), display=display, placement=position)]


@intent
async def move_to_space(desk: Desk, target: Target, space: SpaceChoice) -> list[Move]:
    """Send a window to another space.

    space: Its id, next or previous.

    $ send slack to workspace 3
    """
    return [move("windows.move", **vars(target), spaceId=chosen_space(desk, space).id)]


@intent
async def switch_space(space: SpaceChoice) -> list[Move]:
    """Go to another space.

    space: Its id, next or previous.

    $ next workspace
    """
    return [move("spaces.switch", space=space)]


@intent
async def solo(target: Target) -> list[Move]:
    """Give one window the middle of the screen.

    $ solo the editor
    """
    return [move("solo.enter", **vars(target))]


@intent
async def end_solo() -> list[Move]:
    """End solo.

    $ exit solo
    """
    return [move("solo.exit")]


@intent
async def list_windows() -> list[Move]:
    """List the open windows.

    $ what windows are open
    """
    return [move("windows.list")]


@intent
async def list_sessions() -> list[Move]:
    """List the running sessions.

    $ list my sessions
    """
    return [move("sessions.list")]


@intent
async def scan() -> list[Move]:
    """Read the screen's text into the index now.

    $ scan the screen
    """
    return [move("ocr.scan")]


@intent
async def find_mouse() -> list[Move]:
    """Say where the pointer is.

    $ where's my mouse
    """
    return [move("mouse.find")]


@intent
async def summon_mouse() -> list[Move]:
    """Bring the pointer to the middle of the screen.

    $ summon the mouse
    """
    return [move("mouse.summon")]


@intent
async def undo(steps: Count = 1) -> list[Move]:
    """Take back the latest change.

    steps: How many changes.

    $ put it back
    """
    return [move("history.undo", steps=steps)]


def _named(target: Target) -> Target:
    if not target.named:
        raise LatticesError("invalid_params", "focus names no window.", "Give app, title, session or wid.")
    return target


def _only(sort: str, name: str, known: Sequence[tuple[Any, str]], listing: str) -> str:
    """The id of the one thing that has this name."""
    found = [str(key) for key, called in known if called.casefold() == name.casefold()]
    if len(found) > 1:
        raise LatticesError(
            "ambiguous_target", f"Several {sort}s are called {name[:100]!r}.", "Name one of these.", found
        )
    if not found:
        hint = suggest(name, [called for _, called in known], f"{listing} shows them.")
        raise LatticesError(f"{sort}_not_found", f"There is no {sort} {name[:100]!r}.", hint)
    return found[0]
