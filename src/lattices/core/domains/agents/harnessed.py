"""One session of Codex or Claude Code: its hooks' events, its waiting hooks, and its pane."""

import asyncio
import contextlib
import mmap
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from lattices.core.agents import liberties
from lattices.core.agents.cards import card_for
from lattices.core.agents.harnesses import ClaudeStatus, HookEvent, in_codex_transcript, shortened, verdict
from lattices.core.agents.models import OUTCOMES, Answer, Card, Identity, State
from lattices.core.api import LatticesError
from lattices.core.domains.agents.pane_controls import PaneControls
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.agents.terminal import AgentTerminal, at_work, prompt_is_open
from lattices.core.domains.terminals.process_table import Process
from lattices.core.host.watches import Watches

RETRY_PROMPT = "Try again."
#: In seconds. On a busy machine, a resumed harness is slow to report its first prompt.
_TO_STOP, _TO_BEGIN, _TO_WIND_UP = 5, 45, 15
_TRANSCRIPT_TAIL = 1 << 18


@dataclass
class _WaitingHook:
    subject: tuple[object, ...]
    subagent: str | None
    asked_at: float


def _subject(card: Card) -> tuple[object, ...]:
    """What tells one tool call from another. A permission request carries no id of its call."""
    return card.tool, card.summary, card.diff


class Harnessed:
    def __init__(self, identity: Identity, board: Switchboard, watches: Watches) -> None:
        self.identity = identity
        self.process: Process | None = None
        self.terminal: AgentTerminal | None = None
        self.transcript: str | None = None
        #: The launcher's lease that its hooks name.
        self.lease: str | None = None
        #: Lets go of what is watched.
        self.held = contextlib.ExitStack()
        self._board = board
        self._watches = watches
        self._hooks: dict[str, _WaitingHook] = {}
        self._allowed: Counter[tuple[object, ...]] = Counter()
        self._controls: PaneControls | None = None
        self._typing = asyncio.Lock()
        self._prompted, self._turn_ended = asyncio.Event(), asyncio.Event()
        #: Clear from Codex's Stop hook to the end of that turn, which waits for the person's own hooks too.
        self._wound_up = asyncio.Event()
        self._wound_up.set()
        #: Its latest result is one that an earlier daemon heard of.
        self.has_old_result = False
        self._last_prompt = ""
        self._permission_mode: str | None = None
        self._folder: str | None = None
        self._following = False
        self._status = ""
        self._read_to = 0

    @property
    def state(self) -> State | None:
        """As last reported; None once the session has ended."""
        session = self._board.plane.sessions.get(self.identity)
        return session.reported if session else None

    async def liberty(self, project: Path) -> liberties.Liberty:
        """What it may do unasked in a project."""
        if self.identity.backend == "claude":
            own = liberties.of_claude(self._permission_mode)
        else:
            own = liberties.of_codex(await asyncio.to_thread(_last_line, self.transcript or "", liberties.TURN_CONTEXT))
        at_home = self._folder and Path(os.path.realpath(project)).is_relative_to(os.path.realpath(self._folder))
        return "asks" if own == "edits" and not at_home else own

    def run_in(self, process: Process, terminal: AgentTerminal | None) -> None:
        self.process, self.terminal = process, terminal
        if terminal and terminal.pane:
            self._controls = PaneControls(self.identity, terminal, self._board, self._act)
            with contextlib.suppress(OSError):
                self.held.enter_context(self._controls.following(self._watches))

    def hear(self, event: HookEvent) -> None:
        if event.ends_prompts:
            self._allowed.clear()
            self._withdraw([key for key, each in self._hooks.items() if each.subagent == event.agent_id])
        elif event.hook_event_name.startswith("PostToolUse") and (self._hooks or self._allowed):
            self._ran(_subject(card_for(event.tool_name, event.arguments)))
        if event.prompt is not None and not event.agent_id:
            self._last_prompt = event.prompt
            self._prompted.set()
        self.transcript = self.transcript or event.transcript_path
        if not event.agent_id:
            self._folder = self._folder or event.cwd
            self._permission_mode = event.permission_mode or self._permission_mode
        if event.hook_event_name == "Stop" and self.identity.backend == "codex" and self._following:
            self._wound_up.clear()
        if state := event.state:
            self._report_for(event, state)

    def report(self, state: State, message: str | None = None) -> None:
        if state in OUTCOMES:
            self._turn_ended.set()
        if state == "cancelled":
            self._wound_up.set()
        elif state in OUTCOMES:
            self.has_old_result = False
        if self.state:
            with self._board.changing() as now:
                self._board.plane.report(self.identity, state, now, message=shortened(message))
            if self._controls:
                self._controls.look()
            self._follow()

    async def ask(self, event: HookEvent) -> dict[str, Any] | None:
        """Queue a permission request, and wait. None leaves the decision to the harness's own prompt."""
        card = card_for(event.tool_name, event.arguments)
        request, ended = self._board.ask(self.identity, card)
        self._hooks[request.id] = _WaitingHook(_subject(card), event.agent_id, request.asked_at)
        try:
            with self._minding_the_keyboard():
                decision = await ended
        except asyncio.CancelledError:
            if len(self._hooks) == 1:  # the harness ended its hook
                self._report_for(event, "running" if self._status == "busy" else "cancelled")
            raise
        finally:
            del self._hooks[request.id]
        if decision.outcome not in ("approved", "rejected"):
            return None
        self._allowed[_subject(card)] += decision.outcome == "approved"
        self._report_for(event, "running")
        return verdict(event, card, decision.outcome == "approved", decision.reason, decision.answers)

    def hand_back(self) -> None:
        """Let Codex show its own prompt, which it hides while a hook waits. Claude Code shows its own anyway."""
        if self.identity.backend == "codex":
            self._withdraw(list(self._hooks))

    async def reply(self, text: str | None) -> None:
        """Send a prompt through the pane; with None, have the last turn tried again."""
        async with self._typing:
            terminal = self._idle_terminal()
            # Until then Codex refuses its own commands, and a hook may yet send the turn on.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._wound_up.wait(), _TO_WIND_UP)
            draft = (await terminal.at_rest(_TO_STOP)).draft
            self._idle_terminal()
            # Claude Code puts a prompt that was stopped early back into its input line.
            if draft and not (self.state == "cancelled" and self._last_prompt.lstrip().startswith(draft)):
                message = "Something has been typed into the agent's input line and not sent."
                raise LatticesError("draft_in_terminal", message, "Send or clear it there first.")
            prompted = self._prompted = asyncio.Event()
            if draft and not text:
                await terminal.press("Enter")
            else:
                if draft:
                    await terminal.clear()
                await terminal.submit(text or RETRY_PROMPT)
            if not (text or "").startswith(("/", "!")):  # the harness's own commands start no turn
                await _obeyed(prompted, _TO_BEGIN, "The text was typed, but the agent has not started on it.")

    def _report_for(self, event: HookEvent, state: State) -> None:
        """A subagent that works on after its parent's turn must not reopen that turn: nothing would close it."""
        if not event.agent_id or self.state in ("running", "waiting_for_approval"):
            self.report(state, event.last_assistant_message)

    def _idle_terminal(self) -> AgentTerminal:
        if self._hooks or self.state == "waiting_for_approval":
            raise prompt_is_open()
        if not (self.terminal and self.terminal.pane):
            raise not_in_tmux()
        if self.state == "running":
            raise at_work()
        return self.terminal

    async def _act(self, answer: Answer) -> None:
        assert self.terminal
        if answer.action == "retry":
            return await self.reply(None)
        await self.terminal.input_line()
        ended = self._turn_ended = asyncio.Event()
        await self.terminal.press("Escape")
        return await _obeyed(ended, _TO_STOP, "Esc was sent, but the agent has not said that it stopped.")

    def _ran(self, subject: tuple[object, ...]) -> None:
        """A tool ran. Unless we allowed it, the person said Yes at the keyboard, which leaves its hook waiting."""
        if self._allowed[subject]:
            self._allowed[subject] -= 1
        else:
            self._withdraw([key for key, each in self._hooks.items() if each.subject == subject][:1])

    def _withdraw(self, requests: list[str]) -> None:
        for request in requests:
            self._board.withdraw(request, "terminal")

    def _minding_the_keyboard(self) -> contextlib.ExitStack:
        stack, typed = contextlib.ExitStack(), asyncio.Event()

        async def mind(terminal: AgentTerminal) -> None:
            with contextlib.suppress(LatticesError, OSError), self._watches.keys(terminal.tty, typed.set):
                present = await terminal.attended(typed=False)
                while not present:
                    await typed.wait()
                    typed.clear()
                    present = await terminal.attended(typed=True)
                self.hand_back()

        if (
            self.terminal
            and self.identity.backend == "codex"
            and "exec" not in (self.process.argv if self.process else ())
        ):
            stack.callback(asyncio.create_task(mind(self.terminal)).cancel)
        return stack

    def _follow(self) -> None:
        """Watch the file that tells what the hooks leave out. It may not exist until a later event."""
        if self._following or not self.process:
            return
        with contextlib.suppress(OSError):
            if self.identity.backend == "claude":
                folder = self.process.variable("CLAUDE_CONFIG_DIR") or f"{self.process.variable('HOME')}/.claude"
                status = Path(folder, "sessions", f"{self.process.pid}.json")
                self.held.enter_context(self._watches.writes(str(status), lambda: self._read_status(status)))
            elif transcript := self.transcript:
                self._read_to = os.stat(transcript).st_size
                self.held.enter_context(self._watches.writes(transcript, lambda: self._read_transcript(transcript)))
            self._following = self.identity.backend == "claude" or bool(self.transcript)

    def _read_status(self, path: Path) -> None:
        try:
            seen = msgspec.json.decode(path.read_bytes(), type=ClaudeStatus)
        except (OSError, ValueError):  # half written
            return
        session = self._board.plane.sessions.get(self.identity)
        if not session or seen.session_id != self.identity.session_id or seen.status == self._status:
            return
        was, self._status, at = self._status, seen.status, seen.status_updated_at / 1000
        if was == "waiting":
            self._withdraw([key for key, each in self._hooks.items() if each.asked_at < at])
        if session.requests or (at < session.since and was != "waiting"):
            return
        if seen.status == "idle" and self.state in ("running", "waiting_for_approval"):
            self.report("cancelled")
        elif seen.status == "busy" and was == "waiting" and self.state in ("waiting_for_approval", "cancelled"):
            self.report("running")

    def _read_transcript(self, path: str) -> None:
        try:
            with open(path, "rb") as file:
                start = file.seek(max(self._read_to, file.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL))
                lines, _, _ = file.read().rpartition(b"\n")
        except OSError:
            return
        self._read_to = start + len(lines)
        for state, message in filter(None, map(in_codex_transcript, lines.split(b"\n"))):
            if state in OUTCOMES:
                self._wound_up.set()
            if state == "error" or (state == "running" and self.state == "waiting_for_approval" and not self._hooks):
                self.report(state, message)


def _last_line(path: str, holding: bytes) -> bytes:
    with (
        contextlib.suppress(OSError, ValueError),
        open(path, "rb") as file,
        mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as text,
    ):
        text.seek(text.rfind(b"\n", 0, max(0, text.rfind(holding))) + 1)
        return text.readline()
    return b""


async def _obeyed(word: asyncio.Event, within: float, otherwise: str) -> None:
    try:
        await asyncio.wait_for(word.wait(), within)
    except TimeoutError:
        raise LatticesError("not_confirmed", otherwise, "Look at its terminal with agents.focus.") from None


def not_in_tmux() -> LatticesError:
    message = "Only Codex or Claude Code in a tmux pane can be typed to."
    return LatticesError("unsupported", message, "Start it inside tmux, or go to it with agents.focus.")
