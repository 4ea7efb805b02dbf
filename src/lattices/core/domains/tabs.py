"""Tab stacks: windows of any apps that share one place on the screen."""

import secrets
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import msgspec

from lattices.core.api import Derived, Event, LatticesError, Model, verb
from lattices.core.desktop.scene import Pose, Window
from lattices.core.domains.desktop.stage import Stage
from lattices.core.domains.history.facts import Topic
from lattices.core.domains.history.receipts import Receipt
from lattices.core.domains.layers.library import MOST_WINDOWS, choose
from lattices.core.domains.layers.plans import gathered
from lattices.core.domains.layout.grids import cells
from lattices.core.domains.windows.moving import Placer
from lattices.core.domains.windows.placement import Placement
from lattices.core.domains.windows.targets import Wid

StackMode = Literal["tabs", "grid"]
Wids = Annotated[list[Wid], msgspec.Meta(min_length=1, max_length=MOST_WINDOWS)]


class TabsChanged(Event):
    """A tab stack was made, changed or dissolved. tabs.list has the news."""

    event: ClassVar[str] = "tabs.changed"

    desktop: str | None = None


class Tab(Model):
    wid: int
    app: str
    title: str

    def __str__(self) -> str:
        return f"{self.app} {self.wid}"


class Stack(Model):
    """In the mode `tabs` its members lie on top of each other; in `grid` they share the place out."""

    columns = "id name mode placement selected_index members"

    id: str
    name: str
    mode: StackMode
    placement: str | dict[str, Any]
    selected_index: int
    members: list[Tab]


class StackList(Model):
    when_none = "No tab stacks. `lattices tabs stack WID WID` makes one."

    stacks: list[Stack]
    active_id: str | None


class StackChanged(Stack):
    columns = ""

    verified: bool
    receipt: Receipt

    def __str__(self) -> str:
        marks = [f"{'>' if at == self.selected_index else ' '} {at}" for at in range(len(self.members))]
        return "\n".join([f"{self.receipt.summary}.", *map("{}  {}".format, marks, self.members)])


class _Kept(Model):
    """Windows are known by key."""

    id: str
    name: str
    mode: StackMode
    placement: str | dict[str, Any]
    display: int
    members: list[str]
    selected: str


_STACKS = Topic("tab stack", _Kept, lambda _, desktop: TabsChanged(desktop))
_ACTIVE = Topic("active tab stack", str)


@dataclass
class Stacks(Derived):
    stage: Stage
    placer: Placer

    async def open(self) -> list[_Kept]:
        """The stacks that have a window left."""
        return [each for each in (await self.stage.all(_STACKS)).values() if self.windows(each)]

    async def active(self) -> _Kept | None:
        stacks, active = await self.open(), await self.stage.get(_ACTIVE)
        return next((each for each in stacks if each.id == active), stacks[-1] if stacks else None)

    async def named(self, name: str | None) -> _Kept:
        hint = "tabs.list shows them, and tabs.stack makes one."
        if name is not None:
            return choose("stack", name, await self.open(), lambda each: (each.id, each.name), hint)
        if active := await self.active():
            return active
        raise LatticesError("stack_not_found", "There is no tab stack.", hint)

    def windows(self, stack: _Kept) -> list[Window]:
        return list(filter(None, map(self.stage.windows.get, stack.members)))

    def keys(self, wids: list[int]) -> list[str]:
        return [self.stage.key(self.stage.desk.window(wid)) for wid in dict.fromkeys(wids)]

    def view(self, stack: _Kept) -> Stack:
        windows = self.windows(stack)
        selected = next((at for at, each in enumerate(windows) if self.stage.key(each) == stack.selected), 0)
        members = [Tab(each.wid, each.app, each.title) for each in windows]
        return Stack(stack.id, stack.name, stack.mode, stack.placement, selected, members)

    async def show(self, summary: str, stack: _Kept) -> StackChanged:
        """Store a stack, taking its windows from any other, and lay it out."""
        scene, windows = self.stage.desk.scene, self.windows(stack)
        slot = await self.placer.frame(
            None, stack.placement, stack.display if stack.display < len(scene.displays) else 0
        )
        frames = cells(len(windows), slot) if stack.mode == "grid" else [slot] * len(windows)
        stack.members = list(map(self.stage.key, windows))
        others = await self.stage.all(_STACKS)
        for other in others.values():
            other.members = [each for each in other.members if each not in stack.members]
        kept = {name: each if self.windows(each) else None for name, each in others.items()}
        await self.stage.put(_STACKS, kept | {stack.id: stack})
        await self.stage.put(_ACTIVE, {"": stack.id})
        poses = gathered(windows, dict(zip(windows, map(Pose, frames), strict=True)), scene)
        front = sorted(windows, key=lambda each: self.stage.key(each) != stack.selected)
        return self.changed(stack, await self.stage.commit(summary, poses, front))

    def changed(self, stack: _Kept, receipt: Receipt) -> StackChanged:
        return StackChanged(**msgspec.structs.asdict(self.view(stack)), verified=receipt.verified, receipt=receipt)


@verb("tabs.list", listing="rare")
async def list_stacks(stacks: Stacks) -> StackList:
    """See the tab stacks: windows of any apps that share one place on the screen.

    $ lattices tabs list
    """
    active = await stacks.active()
    return StackList(list(map(stacks.view, await stacks.open())), active.id if active else None)


@verb("tabs.stack", changes=True, positional=("windowIds",), listing="rare")
async def create(
    stacks: Stacks,
    window_ids: Wids,
    name: Annotated[str, msgspec.Meta(min_length=1, max_length=200)] | None = None,
    placement: Placement = "top-left",
) -> StackChanged:
    """Put windows of any apps on top of each other in one place, as tabs.

    window_ids: The first is shown, and decides the display.
    name: What to call the stack.
    placement: As for windows.place.

    $ lattices tabs stack 4194307 6291459 --name docs --placement right
    """
    async with stacks.stage.turn("tabs"):
        keys, first = stacks.keys(window_ids), stacks.stage.desk.window(window_ids[0])
        stack = _Kept(secrets.token_hex(4), name or first.app, "tabs", placement, first.display, keys, keys[0])
        return await stacks.show(f"Stacked {stack.name}", stack)


@verb("tabs.add", changes=True, positional=("windowIds",), listing="rare")
async def add(stacks: Stacks, window_ids: Wids, id: str | None = None) -> StackChanged:
    """Add windows to a tab stack, and show the first of them.

    window_ids: The windows.
    id: The stack's id or name; by default the one last used.

    $ lattices tabs add 8388611
    """
    async with stacks.stage.turn("tabs"):
        stack, keys = await stacks.named(id), stacks.keys(window_ids)
        stack.members, stack.selected = [*dict.fromkeys(stack.members + keys)], keys[0]
        return await stacks.show(f"Added to {stack.name}", stack)


@verb("tabs.select", changes=True, positional=("index",), listing="rare")
async def select(
    stacks: Stacks, index: int | None = None, window_id: Wid | None = None, id: str | None = None
) -> StackChanged:
    """Show another tab of a stack; by default the next.

    index: From 0.
    window_id: Instead, its window.
    id: The stack's id or name; by default the one that has that window, or the one last used.

    $ lattices tabs select 1
    """
    async with stacks.stage.turn("tabs"):
        holders = [each.id for each in await stacks.open() if any(w.wid == window_id for w in stacks.windows(each))]
        stack = await stacks.named(id or next(iter(holders), None))
        windows = stacks.windows(stack)
        if index is None and window_id is None:
            index = (stacks.view(stack).selected_index + 1) % len(windows)
        wanted = str(window_id) if index is None else index
        window = choose("tab", wanted, windows, lambda each: [str(each.wid)], "tabs.list shows the members.")
        stack.selected = stacks.stage.key(window)
        return await stacks.show(f"Selected {window} in {stack.name}", stack)


@verb("tabs.layout", changes=True, positional=("mode",), listing="rare")
async def layout(
    stacks: Stacks, mode: Literal["tabs", "grid", "toggle"] = "toggle", id: str | None = None
) -> StackChanged:
    """Spread a stack's windows out side by side within its place, or pile them up again.

    mode: grid spreads them, and tabs piles them.
    id: The stack's id or name; by default the one last used.

    $ lattices tabs layout grid
    """
    async with stacks.stage.turn("tabs"):
        stack = await stacks.named(id)
        stack.mode = ("grid" if stack.mode == "tabs" else "tabs") if mode == "toggle" else mode
        return await stacks.show(f"Laid out {stack.name} as {stack.mode}", stack)


@verb("tabs.unstack", changes=True, positional=("id",), listing="rare")
async def unstack(stacks: Stacks, id: str | None = None) -> StackChanged:
    """Dissolve a tab stack. Its windows stay open, where they are.

    id: The stack's id or name; by default the one last used.

    $ lattices tabs unstack docs
    """
    async with stacks.stage.turn("tabs"):
        stack = await stacks.named(id)
        await stacks.stage.put(_STACKS, {stack.id: None})
        return stacks.changed(stack, await stacks.stage.commit(f"Unstacked {stack.name}"))
