"""Lighting Stop, Retry and Reply for as long as keys sent to an agent's tmux pane would reach it."""

import asyncio
import contextlib
import signal
from collections.abc import Awaitable, Callable, Iterator

from lattices.core.agents.models import Answer, Identity
from lattices.core.agents.sessions import Subscription
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.agents.terminal import AgentTerminal
from lattices.core.host.watches import Watches

#: The seconds between looks after a key. A harness takes a moment to give up its terminal, or to take it back.
_PAUSES = (0.2, 0.4, 1, 4)


class PaneControls:
    def __init__(
        self, identity: Identity, terminal: AgentTerminal, board: Switchboard, act: Callable[[Answer], Awaitable[None]]
    ) -> None:
        self._identity = identity
        self._terminal = terminal
        self._board = board
        self._act = act
        self._lit: Subscription | None = None
        self._pauses: Iterator[float] = iter(())
        self._next_look: asyncio.TimerHandle | None = None

    @contextlib.contextmanager
    def following(self, watches: Watches) -> Iterator[None]:
        """Only its parent is told that a process was suspended or resumed, but Ctrl-Z and `fg` are keys."""
        try:
            # Not by the usual signal: Codex would take typing to any agent for a key at its own prompt.
            with watches.keys(self._terminal.tty, self._typed, by=signal.SIGWINCH):
                yield
        finally:
            if self._next_look:
                self._next_look.cancel()

    def look(self) -> None:
        session = self._board.plane.sessions.get(self._identity)
        if not session or self._terminal.takes_keys() == bool(self._lit):
            return
        if self._lit:
            self._board.unsubscribe(self._lit)
            self._lit = session.pane = None
        else:
            self._lit, session.pane = Subscription(self._identity, ("stop", "retry")), self._terminal.pane
            self._board.subscribe(self._lit, self._pressed)

    async def _pressed(self, answer: Answer) -> None:
        self.look()  # it may have been suspended by a signal from elsewhere
        await self._act(answer)

    def _typed(self) -> None:
        self._pauses = iter(_PAUSES)
        if not self._next_look:
            self._look_later()

    def _look_later(self) -> None:
        pause = next(self._pauses, None)
        self._next_look = asyncio.get_running_loop().call_later(pause, self._look_again) if pause else None

    def _look_again(self) -> None:
        self._look_later()
        self.look()
