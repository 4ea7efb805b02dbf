"""Typing into a tmux pane, and reading what came of it."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from typing import Annotated

import msgspec

from lattices.core.api import Call, LatticesError, verb
from lattices.core.api.models import RARE
from lattices.core.api.services import Services
from lattices.core.domains.agents.guarding import GuardedTerminals
from lattices.core.domains.computer.floor import Floors
from lattices.core.domains.computer.leases import Guard
from lattices.core.domains.computer.privacy import Privacy
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.history.receipts import Receipts
from lattices.core.domains.sessions.panes import is_idle
from lattices.core.domains.terminals.owners import persons_tmux
from lattices.core.domains.terminals.tmux import Tmux, typing
from lattices.core.domains.terminals.verbs import Captured, NamedPane

_BETWEEN_LOOKS = 0.03
_LINES = 40


class Sent(Captured):
    """The pane's last lines. `idle` says that its shell was waiting for input when they were read."""

    idle: bool

    def __str__(self) -> str:
        return self.text if self.idle else f"{self.text}\n(Not back at a shell's prompt. terminals.capture reads on.)"


@verb("terminals.send", changes=True, destructive=True, positional=("session", "pane", "text"))
async def send(
    call: Call,
    services: Services,
    guarded: GuardedTerminals,
    named: NamedPane,
    text: Annotated[str, msgspec.Meta(max_length=1000, pattern=r"^[^\x00]*$")],
    enter: Annotated[bool, RARE] = True,
    wait: Annotated[float, msgspec.Meta(ge=0, le=600)] = 3,
    lease: Annotated[str, RARE] | None = None,
) -> Sent:
    """Type a line into a tmux pane, attached or not, and read it. The person's panes need an attention lease.

    text: What to type.
    enter: Press Enter after it.
    wait: Seconds for the command to end.
    lease: A CLI lease's token.

    $ lattices terminals send api-4c1f0e shell "git status"
    """
    guarded.admit(call, [named.pane], "type there")
    shown = [await named.read(_LINES)]
    async with _admitted(call, services, named.tmux, lease) if call.outsider else contextlib.nullcontext():
        await named.tmux.run(*typing(named.pane.id, text, enter=enter))
    deadline = time.monotonic() + wait
    idle = False
    with contextlib.suppress(LatticesError, OSError):  # the line has closed its pane, and must not be sent again
        while True:  # a pane announces nothing
            await asyncio.sleep(_BETWEEN_LOOKS)
            was_idle = is_idle(named.pane)
            shown = [shown[0], shown[-1], await named.read(_LINES)]
            at_rest = shown[0] != shown[1] == shown[2]
            waits = was_idle and is_idle(named.pane)
            if (at_rest and (waits or not enter)) or time.monotonic() >= deadline:
                idle = waits
                break
    return Sent(shown[-1], named.pane.session, named.pane.id, named.pane.title, idle)


@contextlib.asynccontextmanager
async def _admitted(call: Call, services: Services, tmux: Tmux, lease: str | None) -> AsyncIterator[None]:
    """Only callers other than the person need a desktop for this, since a lease is a desktop's."""
    desk = await Desk.provide(call, services.get(Desks), services.get(Receipts), tmux.desktop)
    guard = await Guard.provide(Privacy(desk, services), services.get(Floors), lease)
    if call.agent and not tmux.desktop and not guard.supervised:  # the screen is a hidden desktop, but tmux is theirs
        raise persons_tmux(desk)
    guard.require_attention("work in a terminal")
    async with guard.acting(), guard.step(None, {}):
        yield
