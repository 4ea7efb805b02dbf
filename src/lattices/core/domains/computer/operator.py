"""In the daemon: from a call to a window that the caller may use, and from a job's outcome to a result."""

import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from lattices.core.api import Derived, LatticesError, Model, job
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.port import Seat, window_closed
from lattices.core.desktop.scene import Scene, Window, is_terminal
from lattices.core.domains.canvas.blink import Blink
from lattices.core.domains.canvas.supervision import step_aside
from lattices.core.domains.computer.leases import Guard
from lattices.core.domains.computer.settling import Input, Outcome
from lattices.core.domains.computer.spots import Spot, Via, stale
from lattices.core.domains.computer.views import NEEDS_HANDS, Site, Views
from lattices.core.domains.terminals.owners import keep_from_persons_tmux
from lattices.core.domains.windows.targets import Target
from lattices.core.host.settings import Setting, Settings
from lattices.core.host.supervisor import Action
from lattices.core.outline import page

LANGUAGES = Setting[str](
    "computer.ocrLanguages", str, "eng", "The languages that OCR reads, as Tesseract names them: eng, or eng+deu."
)
#: How long a window that its app has announced, or given up, may take to reach or leave the desktop.
_WINDOW_LAG = 1
_DIALOG_BYTES = 3000


class Acted(Model):
    """`via` is how the target was found and `input` how it was worked. `changed` has a line for each element that
    changed (`~`), came (`+`) or went (`-`), and shows the windows in `opened`."""

    changed: str
    wid: int
    via: Via
    input: Input
    element: str | None = None
    opened: list[int] = []
    closed: bool = False

    def __str__(self) -> str:
        target = f"{self.element or f'window {self.wid}'} (by {self.via}, with {self.input})"
        return f"{target}\n{self.changed or 'Nothing was seen to change.'}"


@job
async def owner_of(views: Views, seat: Seat, ref: str) -> str | None:
    return views.owner(seat, ref)


@job
async def glance(views: Views, site: Site) -> str:
    async with views.open(site) as view:
        return page((await view.look()).nodes, _DIALOG_BYTES).text if view.tree else ""


@dataclass
class Operator(Derived):
    guard: Guard
    action: Action
    settings: Settings
    target: Target

    @classmethod
    async def provide(cls, target: Target, guard: Guard, action: Action, settings: Settings) -> Self:
        """The caller, at the window that they name."""
        return cls(guard, action, settings, target)

    @property
    def scene(self) -> Scene:
        return self.guard.desk.scene

    def site(self, window: Window, *, hands: bool = False) -> Site:
        if not (now := self.scene.window(window.wid)):
            raise window_closed(window)
        key, content = self.scene.keys[now.wid], self.scene.contents.get(now.wid)
        languages = self.settings.get(LANGUAGES)
        return Site(self.guard.desk.seat, now, key, content, languages, hands, self.guard.has_attention)

    async def window(self, spot: Spot, *, for_input: bool = False) -> Window:
        """The window named, or the one that a ref is in, or with neither the one at a point."""
        desk = self.guard.desk
        if spot.ref:
            key = await self.action.run(owner_of, desk.seat, spot.ref)
            owner = next((each for each in self.scene.windows if self.scene.keys[each.wid] == key), None)
            if not owner or (self.target.named and (await self.target.window(desk)).pid != owner.pid):
                raise stale(spot.ref)
            return owner
        window = await (self.guard.window_for_input(self.target) if for_input else self.target.window(desk))
        if spot.x is None or spot.y is None or spot.relative or self.target.named:
            return window
        return self.scene.at(round(spot.x), round(spot.y)) or window

    async def act(
        self, spot: Spot, params: dict[str, Any], work: Callable[[Site], Awaitable[Outcome]]
    ) -> tuple[Acted, Outcome]:
        """Run a job in the background if it can be, and otherwise with the window in front. Record it as a step."""
        window = await self.window(spot, for_input=True)
        if is_terminal(window):
            self.guard.require_attention("work in a terminal")
            await keep_from_persons_tmux(self.guard.desk, window)
        asked = {"app": window.app or None, "label": spot.label, **params}
        async with self.guard.acting(window), self.guard.step(window, asked) as step:
            before = self.scene
            outcome = await self._with_hands_if_needed(window, partial(self._past_the_hud, work))
            step.params |= outcome.replay
            step.summary = outcome.element or None
            if outcome.secret:
                step.withhold("text", "keys")
            return await self._result(window, before, outcome), outcome

    async def _past_the_hud(self, work: Callable[[Site], Awaitable[Outcome]], site: Site) -> Outcome:
        """The HUD steps aside when it lies where the pointer must go."""
        try:
            return await work(site)
        except LatticesError as error:
            if error.code != "window_covered" or not error.candidates:
                raise
            screen = self.guard.privacy.services.get(Blink).at(site.seat)
            if not await screen.run(step_aside, Rect(**error.candidates[0])):
                raise
        return await work(site)

    async def _with_hands_if_needed(self, window: Window, work: Callable[[Site], Awaitable[Outcome]]) -> Outcome:
        front = next((each.wid for each in self.scene.windows if each.is_on_screen), None)
        in_front = self.scene.active == front == window.wid
        try:
            return await work(self.site(window, hands=in_front and self.guard.has_attention))
        except LatticesError as error:
            if error.code != NEEDS_HANDS:
                raise
            self.guard.require_attention(error.message)
        await self.guard.desk.change(f"Focused {window}", {}, focus=window)
        return await work(self.site(window, hands=True))

    async def _result(self, window: Window, before: Scene, outcome: Outcome) -> Acted:
        def opened(scene: Scene) -> list[Window]:
            return [each for each in scene.windows if not before.window(each.wid) and each.pid == window.pid]

        def as_told(scene: Scene) -> bool:
            return bool(opened(scene) or not outcome.opened) and not (outcome.closed and scene.window(window.wid))

        self.guard.desk.scene = scene = await self.guard.desk.system.until(as_told, _WINDOW_LAG)
        closed = not scene.window(window.wid)
        lines = [f"- window {window.wid} closed: {window.title!r}"] if closed else []
        lines += [await self._introduce(each) for each in opened(scene)]
        changed = "\n".join(filter(None, [*lines, outcome.changed]))
        wids = [each.wid for each in opened(scene)]
        return Acted(changed, window.wid, outcome.via, outcome.input, outcome.element or None, wids, closed)

    async def _introduce(self, window: Window) -> str:
        said = f"+ window {window.wid} opened"
        with contextlib.suppress(LatticesError):
            await self.guard.see(window)
            said += f": {window.title!r}"
            said += "\n" + await self.action.run(glance, self.site(window))
        return said.rstrip()
