"""The guard that a verb passes before it looks at a window, acts on it, or takes the pointer, keyboard or focus."""

import contextlib
import re
from collections.abc import AsyncIterator
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from lattices.core.api import Derived, LatticesError
from lattices.core.api.models import RARE
from lattices.core.desktop.scene import Window, is_terminal
from lattices.core.domains.capture.screenshots import shoot
from lattices.core.domains.computer.floor import Floor, Floors, Lease, revoked
from lattices.core.domains.computer.privacy import Privacy
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.runs.store import Runs, Step
from lattices.core.domains.windows.targets import Target
from lattices.core.host.settings import Setting, Settings
from lattices.core.host.supervisor import Action

ATTENTION = Setting[Literal["ask", "allow", "never"]](
    "computer.attention",
    Literal["ask", "allow", "never"],
    "ask",
    "Whether agents may take your pointer, keyboard and focus: ask each time, allow, or never.",
)
#: How long a call with no lease waits in line for one.
IMPLICIT_PATIENCE = 10
_STEP_PICTURE_SIDE = 1280

# The lease of the call in hand, so that the steps of a batch do not wait for the batch itself.
_in_use: ContextVar[Lease | None] = ContextVar("lease", default=None)


@dataclass
class Guard(Derived):
    desk: Desk
    privacy: Privacy
    floor: Floor
    token: str | None

    @classmethod
    async def provide(cls, privacy: Privacy, floors: Floors, lease: Annotated[str, RARE] | None = None) -> Self:
        """The guard of the desk that a call means.

        lease: A CLI lease's token.
        """
        return cls(privacy.desk, privacy, floors.of(privacy.desk.seat.name), lease)

    @property
    def held(self) -> Lease | None:
        """The caller's lease on this desktop."""
        if (ours := _in_use.get()) and ours.floor is self.floor and ours.peer is self.desk.call.peer:
            return ours
        holder = self.floor.holder
        return holder if holder and holder.belongs_to(self.desk.call, self.token) else None

    @property
    def supervised(self) -> bool:
        """An agent on the person's own desktop."""
        return bool(self.desk.call.agent and not self.desk.seat.name)

    @property
    def has_attention(self) -> bool:
        """Whether the caller may take the pointer, keyboard and focus, and type into a terminal."""
        if not self.supervised:
            return True
        policy = self.privacy.services.get(Settings).get(ATTENTION)
        return policy == "allow" or (policy == "ask" and self.held is not None and self.held.mode == "attention")

    def require_attention(self, to_do: str = "take the pointer or keyboard") -> None:
        if not self.has_attention:
            hint = 'Ask for it with computer.lease and mode "attention", or work on a hidden desktop from desktop.open.'
            raise LatticesError("attention_required", f"You need the person's approval to {to_do}.", hint)

    async def see(self, window: Window | None = None) -> None:
        """Before observing. It needs no lease."""
        await self.privacy.see(window)

    async def window_for_input(self, target: Target) -> Window:
        """The person's front window changes under an agent's hands, so on their desktop it must name one."""
        if self.supervised and not target.named:
            hint = "Give wid, session, or app and title."
            raise LatticesError("target_required", "On the person's desktop, an agent names its window.", hint)
        return await target.window(self.desk)

    @contextlib.asynccontextmanager
    async def acting(self, window: Window | None = None, *, attention: bool = False) -> AsyncIterator[Lease]:
        """Around an act or a batch, and it nests. The body is cancelled the moment that the lease is revoked."""
        await self._admit(window, attention)
        lease, call = self.held, self.desk.call
        with contextlib.ExitStack() as cleanup:
            if not lease:
                lease = Lease(self.floor, call.peer, call.agent or "the person", call.method, implicit=True)
                waits = self.floor.holder is not None
                await self.floor.take(call, lease, IMPLICIT_PATIENCE)
                cleanup.callback(lease.end, "released")
                if waits:
                    self.desk.scene = await self.desk.system.scene()
                    await self._admit(window, attention)
            cleanup.callback(_in_use.reset, _in_use.set(lease))
            async with lease.in_use():
                yield lease

    @contextlib.asynccontextmanager
    async def step(self, window: Window | None, params: dict[str, Any], verb: str = "") -> AsyncIterator[Step]:
        """Record the body in the caller's run, with a picture. Terminals and denied apps keep their secrets."""
        services = self.privacy.services

        def secret(window: Window) -> bool:
            return is_terminal(window) or self.privacy.private.covers(window)

        async def picture(path: Path) -> None:
            scene = await self.desk.system.scene()
            shown = (scene.window(window.wid) if window else None) or (None if self.supervised else scene.front)
            if shown and shown.is_on_screen and not secret(shown):
                await self.see(shown)
                place = (self.desk.seat, shown.frame, shown.wid)
                await services.get(Action).run(shoot, *place, str(path), _STEP_PICTURE_SIDE)

        async with services.get(Runs).step(
            self.desk.call, params, verb=verb, picture=picture, picture_later=True
        ) as step:
            step.app, step.desktop = window.app if window else None, self.desk.seat.name or None
            private = True  # a failed act may not have learnt that its keys were a password
            try:
                yield step
                private = bool(window and secret(window))
            finally:
                if private:
                    spelt = any(len(key) == 1 for key in re.findall(r"[^\s,'\[\]]+", str(step.params.get("keys", ""))))
                    step.withhold("text", "value", *(["keys"] if spelt else []))

    async def _admit(self, window: Window | None, attention: bool) -> None:
        self.floor.admit(self.desk.call)
        if self.desk.call.agent in self.floor.stopped:
            raise revoked()
        if self.token and not self.held:
            raise LatticesError("lease_ended", "That lease has ended, or is another desktop's.", "Take a new one.")
        await self.see(window)
        if attention:
            self.require_attention()
