"""What the palette lists. All that it shows is worked out here, but for the verbs."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lattices.core.agents.models import AgentInfo, AgentRequest
from lattices.core.agents.wording import STATE_WORDS, one_line
from lattices.core.api import Call, LatticesError, Model
from lattices.core.api.router import Router
from lattices.core.desktop.scene import Scene
from lattices.core.domains.apps.verbs import AppList
from lattices.core.domains.hotkeys.holding import Hotkeys
from lattices.core.domains.layers.verbs import LayerList
from lattices.core.domains.projects.listing import ProjectList
from lattices.core.domains.windows.placement import NAMES

_LONGEST = 200
_COMMANDS: tuple[tuple[str, str, str, dict[str, Any]], ...] = (
    ("Screen map", "Drag windows into place", "palette.map", {}),
    ("Undo", "Take back the last change to windows", "history.undo", {}),
    ("Distribute windows", "Arrange all on the screen in a grid", "layout.distribute", {}),
    ("Solo", "Show only the front window, or all again", "solo.toggle", {}),
    ("Next layer", "", "layers.switch", {"name": "next"}),
    ("Previous layer", "", "layers.switch", {"name": "previous"}),
    ("Stop agents", "End every lease at once", "computer.revoke", {}),
    ("New note", "Pin it, and type", "canvas.jot", {}),
    ("Settings", "", "ui.settings", {}),
    ("Hotkeys", "See which keys are held", "hotkeys.list", {}),
)


class Entry(Model):
    """A row, and the call that it makes. `also` has more words by which it is found, and `keys` is its hotkey."""

    kind: str
    title: str
    detail: str = ""
    method: str = ""
    params: dict[str, Any] = {}
    also: str = ""
    keys: str = ""
    #: It can lose work, and so takes more than Enter.
    careful: bool = False

    @property
    def key(self) -> str:
        """The same for two rows that do the same."""
        return f"{self.kind == 'verb'} {self.method} {sorted(self.params.items())}"


def brief(text: str) -> str:
    return one_line(text[:_LONGEST])


def of_request(request: AgentRequest) -> Entry:
    return Entry("request", brief(request.label), brief(request.summary), "", {"request": request.id}, "agent waiting")


def of_agents(agents: list[AgentInfo]) -> Iterator[Entry]:
    for each in (each for each in agents if each.can_focus):
        yield Entry("agent", brief(each.label), STATE_WORDS[each.shown], "agents.focus", {"agent": each.id}, "agent")


def of_windows(scene: Scene) -> Iterator[Entry]:
    """The front one comes last, since the person is already there."""
    for each in sorted(scene.windows, key=lambda each: each.wid == scene.active):
        yield Entry("window", brief(each.title or each.app), each.app, "windows.focus", {"wid": each.wid}, each.app)


async def of_stock(call: Call, router: Router, hotkeys: Hotkeys) -> list[Entry]:
    """What seldom changes. A part that cannot be read is left out."""
    found: list[Entry] = []
    for method, entries_of in (("layers.list", _layers), ("projects.list", _projects), ("apps.list", _apps)):
        with contextlib.suppress(LatticesError):
            found += entries_of(await router.run(method, {}, call))
    first = sum(each.kind == "layer" for each in found)
    found[first:first] = [Entry("command", *each) for each in _COMMANDS]
    found += (
        Entry("tile", f"Tile {name.replace('-', ' ')}", "", "windows.place", {"placement": name}) for name in NAMES
    )
    for each in found:
        if each.kind in ("command", "tile", "layer"):
            each.keys = hotkeys.held_for(each.method, each.params) or ""
    return found


def _layers(listed: LayerList) -> Iterator[Entry]:
    for each in listed.layers:
        yield Entry(
            "layer", brief(each.label), brief(", ".join(each.items)), "layers.activate", {"name": each.id}, "layer"
        )
    for name in listed.layouts or ():
        yield Entry("layer", brief(name), "", "layers.activate", {"name": name}, "layout")


def _projects(listed: ProjectList) -> Iterator[Entry]:
    home = str(Path.home())
    for each in sorted(listed.projects, key=lambda each: not each.is_running):
        name, at = brief(each.name), {"path": each.path}
        where = brief(each.path.replace(home, "~", 1)) + " · running" * each.is_running
        yield Entry("project", name, where, "sessions.launch", at, "launch attach")
        yield Entry("task", f"Start an agent in {name}", "", "agents.start", {"project": each.path}, "new task")
        if each.is_running:
            session = {"name": each.session_name}
            yield Entry("session", f"Sync {name}", "Bring back its missing panes", "sessions.sync", at)
            yield Entry("session", f"Restart {name}", "Its first pane's command", "sessions.restart", at, careful=True)
            yield Entry("session", f"Kill {name}", "End all that runs in it", "sessions.kill", session, careful=True)


def _apps(listed: AppList) -> Iterator[Entry]:
    return (
        Entry("app", brief(each.name), "", "apps.open", {"app": each.app}, f"open {each.app}") for each in listed.apps
    )
