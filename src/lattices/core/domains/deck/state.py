"""What a deck shows. Each part is read by a verb, with the caller's rights."""

import asyncio
import socket
import time
from typing import Any

from lattices.core.agents.slots import Accent
from lattices.core.api import LatticesError, Model, verb
from lattices.core.desktop.scene import Display, Space, Window
from lattices.core.domains.deck.buttons import Buttons, DeckButton
from lattices.core.domains.deck.hearing import Hearing
from lattices.core.domains.deck.telemetry import DeckTelemetry, sample
from lattices.core.domains.intents.declaring import Caller, Move
from lattices.core.domains.layers.verbs import LayerInfo

_RECENT = 5
_MOST_PROJECTS = 100


class DeckKey(Model):
    """One of the person's buttons. `obstacle` says why this caller cannot press it."""

    label: str
    icon: str | None
    color: Accent | None
    confirm: bool
    obstacle: str | None


class DeckCockpit(Model):
    """`problem` names the line of deck.json that cannot be read."""

    buttons: list[DeckKey]
    problem: str | None


class DeckTrackpad(Model):
    """`obstacle` says why this caller cannot perform the `trackpad` actions."""

    is_available: bool
    obstacle: str | None


class DeckDesktop(Model):
    frontmost: int | None
    displays: list[Display]


class DeckSession(Model):
    """A project. `panes` are the names of its panes, and `wid` is the terminal that shows it."""

    name: str
    path: str
    running: bool
    panes: list[str]
    wid: int | None = None


class DeckVoice(Model):
    """`state` is idle, opening, listening or working."""

    state: str
    speaking: bool
    last_command: str | None


class DeckChange(Model):
    summary: str
    timestamp: str


class DeckQuestion(Model):
    """An agent's request, which agents.approve answers."""

    id: str
    label: str
    summary: str


class DeckSnapshot(Model):
    """A part that the grant does not cover, or that cannot be read, is null, and `missing` says why.

    `layout` has the layers, `switcher` the windows from front to back, and `history` what can be undone.
    """

    updated_at: float
    host: str
    cockpit: DeckCockpit
    trackpad: DeckTrackpad
    telemetry: DeckTelemetry
    missing: dict[str, str]
    desktop: DeckDesktop | None
    switcher: list[Window] | None
    spaces: list[Space] | None
    layout: list[LayerInfo] | None
    sessions: list[DeckSession] | None
    voice: DeckVoice | None
    history: list[DeckChange] | None
    questions: list[DeckQuestion] | None


_SOURCES = {
    "switcher": Move("windows.list", {}),
    "front": Move("windows.get", {}),
    "spaces": Move("spaces.list", {}),
    "layout": Move("layers.list", {}),
    "history": Move("history.list", {"limit": _RECENT, "undoable": True}),
    "questions": Move("agents.list", {}),
}
_FROM_TMUX = {"projects": Move("projects.list", {}), "sessions": Move("sessions.list", {})}


def barred(caller: Caller, method: str) -> str | None:
    """Why the caller may not call a verb. Asking is no attempt, and so leaves nothing in the audit log."""
    try:
        found, _ = caller.router.resolve(method, {})
        if found.who == "person":
            caller.call.require_person(f"call {found.name}")
    except LatticesError as error:
        return str(error)
    guest = caller.call.peer.guest
    allowed = not guest or guest.grant.allows(found.name, by_name_only=found.by_name_only)
    return None if allowed or not guest else str(guest.refusal(found.name))


@verb("deck.snapshot", listing="rare")
async def snapshot(caller: Caller, buttons: Buttons, hearing: Hearing, sessions: bool = True) -> DeckSnapshot:
    """Read what a deck shows: windows, spaces, layers, projects, voice, the person's buttons and what can be undone.

    sessions: False leaves out the projects, which alone take a call to tmux.

    $ lattices deck snapshot --json
    """
    missing: dict[str, str] = {}

    async def read(part: str, source: Move) -> Any:
        try:
            if not (why := barred(caller, source.method)):
                return await caller.run(*source)
        except LatticesError as error:
            why = str(error)
        missing[part] = why
        return None

    tmux = [read(*each) for each in _FROM_TMUX.items() if sessions]
    projects, running = await asyncio.gather(*tmux) or (None, None)
    windows, front, spaces, layers, history, agents = [await read(*each) for each in _SOURCES.items()]
    if why := barred(caller, "voice.status"):
        missing["voice"] = why
    return DeckSnapshot(
        updated_at=time.time(),
        host=socket.gethostname(),
        cockpit=_cockpit(caller, buttons),
        trackpad=_trackpad(caller),
        telemetry=await asyncio.to_thread(sample),
        missing={part: why for part, why in sorted(missing.items()) if part != "front"},
        desktop=spaces and DeckDesktop(front and front.wid, spaces.displays),
        switcher=windows and windows.windows,
        spaces=spaces and spaces.spaces,
        layout=layers and layers.layers,
        sessions=running and _sessions(projects.projects if projects else [], running.sessions),
        voice=None if why else DeckVoice(hearing.state, hearing.speaking, hearing.last_command),
        history=history and [DeckChange(each.summary, each.timestamp) for each in history.receipts],
        questions=agents and [DeckQuestion(it.id, it.label, it.summary) for by in agents.agents for it in by.requests],
    )


def _sessions(projects: list[Any], running: list[Any]) -> list[DeckSession]:
    """Those that run come first."""
    names = {each.path: each.name for each in projects}
    live = [
        DeckSession(
            names.get(it.path) or it.path.rpartition("/")[2], it.path, True, [p.title for p in it.panes], it.wid
        )
        for it in running
        if it.path
    ]
    shown = {each.path for each in live}
    rest = [DeckSession(it.name, it.path, it.is_running, it.pane_names) for it in projects if it.path not in shown]
    return [*live, *rest[:_MOST_PROJECTS]]


def _trackpad(caller: Caller) -> DeckTrackpad:
    needed = "deck.perform", "mouse.summon", "computer.click", "computer.scroll"
    obstacle = next(filter(None, (barred(caller, each) for each in needed)), None)
    return DeckTrackpad(not obstacle, obstacle)


def _cockpit(caller: Caller, buttons: Buttons) -> DeckCockpit:
    try:
        known = buttons.by_label().values()
    except LatticesError as error:
        return DeckCockpit([], error.message)
    keys = [DeckKey(each.label, each.icon, each.color, each.confirm, _obstacle(caller, each)) for each in known]
    return DeckCockpit(keys, buttons.file.problem)


def _obstacle(caller: Caller, button: DeckButton) -> str | None:
    try:
        methods = ["deck.perform", *(each.method for each in button.moves())]
    except LatticesError as error:
        return str(error)
    return next(filter(None, (barred(caller, each) for each in methods)), None)
