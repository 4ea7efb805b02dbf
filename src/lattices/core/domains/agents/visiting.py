"""Going to an agent's terminal, and typing to it from afar."""

import contextlib
import re

from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.desktop.scene import Window
from lattices.core.domains.agents.answering import OneAgent, Words
from lattices.core.domains.agents.harnessed import not_in_tmux
from lattices.core.domains.agents.hooks import Harnesses
from lattices.core.domains.agents.reach import admit_to_agent
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.agents.terminal import AgentTerminal
from lattices.core.domains.apps.emulators import TERMINAL, emulator
from lattices.core.domains.apps.launching import open_window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks, chosen_desktop
from lattices.core.domains.history.receipts import Receipts
from lattices.core.domains.terminals.process_table import Process
from lattices.core.domains.terminals.survey import Survey
from lattices.core.domains.terminals.tmux import Pane
from lattices.core.host.settings import Settings

_TO_OPEN = 15
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class AgentFocused(Model):
    """Where the agent is shown. `wid` is null where there is no window, as over SSH."""

    agent: str
    wid: int | None
    pane: str | None
    verified: bool


@verb("agents.focus", changes=True, who="person", positional=("agent",))
async def focus(
    call: Call,
    board: Switchboard,
    harnesses: Harnesses,
    desks: Desks,
    receipts: Receipts,
    settings: Settings,
    agent: str,
) -> AgentFocused:
    """Go to an agent: raise its terminal window and its tmux pane, opening a terminal if none shows it.

    A request that Codex is waiting on goes back to its own prompt there.

    agent: Its id, label, or number on the pad.

    $ lattices agents focus api
    """
    session = board.find(agent)
    harnessed = harnesses.sessions.get(session.identity)
    terminal = harnessed.terminal if harnessed else None
    if not terminal and session.terminal:
        terminal = AgentTerminal.of(Process.read(session.terminal), call, desks)
    if not terminal:
        raise LatticesError(
            "no_terminal", f"{session.label} runs in no terminal that is known.", "Answer it from here."
        )
    survey = await terminal.survey()
    pane, window = survey.pane_of(terminal.pid), survey.window_of(terminal.pid)
    desk = None
    with contextlib.suppress(LatticesError):
        desk = await Desk.provide(call, desks, receipts, chosen_desktop(terminal.call, None))
    if pane:
        await survey.tmux.run(("select-window", "-t", pane.id), ("select-pane", "-Z", "-t", pane.id))
        window = window or await _show(pane, survey, desk, settings.get(TERMINAL))
    elif not (desk and window):
        raise LatticesError("window_not_found", f"No window shows {session.label}.", f"It is on {terminal.tty}.")
    verified = not (desk and window) or (await desk.change(f"Focused {window}", {}, focus=window)).verified
    with board.changing(), contextlib.suppress(LatticesError):
        board.plane.see(session)
        board.select(str(session.identity))
    if harnessed:
        harnessed.hand_back()
    return AgentFocused(str(session.identity), window.wid if window else None, pane.id if pane else None, verified)


async def _show(pane: Pane, survey: Survey, desk: Desk | None, terminal_setting: str) -> Window | None:
    """Show a session that no window shows: in a new terminal, or with no desktop in an attached client."""
    attach = survey.tmux.attaching(pane.socket, pane.session_id)
    if desk and desk.seat.name == (survey.tmux.desktop or ""):
        return await open_window(desk, emulator(terminal_setting, await desk.environment()) + attach, bool, _TO_OPEN)
    if not survey.inventory.clients:
        hint = f"Run: tmux -S {pane.socket} attach -t '{pane.id}'"
        raise LatticesError("no_desktop", "No terminal is attached to its tmux, and none can be opened.", hint)
    if not pane.clients:
        await survey.tmux.run(("switch-client", "-t", pane.id))
    return None


def as_prompt(text: str) -> str:
    if not (text := text.replace("\r\n", "\n").strip()) or _CONTROL.search(text):
        raise LatticesError("invalid_params", "A prompt must be text, with no control characters.", "Retype it.")
    return text


@verb("agents.reply", changes=True, who="person", positional=("agent", "text"))
async def reply(call: Call, board: Switchboard, harnesses: Harnesses, agent: str, text: Words) -> OneAgent:
    """Send an idle agent its next prompt, through its tmux pane.

    Nothing is typed while it works, asks for approval, or has a draft in its input line.

    agent: Its id, label, or number on the pad.
    text: The prompt. It may have several lines.

    $ lattices agents reply api "Yes, and add a test"
    """
    session, text = board.find(agent), as_prompt(text)
    admit_to_agent(call, board, session.identity)
    if session.identity in board.relays:
        await board.relays[session.identity]("agents.reply", {"text": text})
    elif session.identity in harnesses.sessions:
        await harnesses.sessions[session.identity].reply(text)
    else:
        raise not_in_tmux()
    return OneAgent(board.plane.describe(session))
