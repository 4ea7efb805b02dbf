"""Groups: the sessions and apps of one topic, started and ended together."""

import asyncio

from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.domains.agents.guarding import GuardedTerminals
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.desktop.stage import Stage
from lattices.core.domains.history.receipts import Receipt, Receipts
from lattices.core.domains.layers.library import Arrangement, Library, choose, names_of
from lattices.core.domains.layers.plans import Item
from lattices.core.domains.layers.starting import Opening, Starter
from lattices.core.domains.layers.switching import Activated, LayerItem, Switch, prepared
from lattices.core.domains.sessions.panes import kill_sessions
from lattices.core.domains.sessions.session import SessionLog
from lattices.core.domains.terminals.tmux import Tmux
from lattices.core.domains.windows.presets import Presets


class GroupInfo(Model):
    """`running` lists those of its sessions that are."""

    id: str
    label: str
    tabs: list[str]
    running: list[str]


class GroupList(Model):
    when_none = "No groups. They are declared under `groups` in workspace.json."

    groups: list[GroupInfo]
    warnings: list[str] | None = None


class GroupKilled(Model):
    id: str
    sessions: list[str]
    verified: bool
    receipt: Receipt | None = None

    def __str__(self) -> str:
        return f"Killed {', '.join(self.sessions)}." if self.sessions else f"No session of {self.id} is running."


def _named(library: Library, name: str) -> Arrangement:
    return choose("group", name, library.groups(), names_of, "groups.list shows them.")


@verb("groups.list", listing="rare")
async def list_groups(library: Library, tmux: Tmux) -> GroupList:
    """See the groups of workspace.json, and which of their sessions are running.

    $ lattices groups
    """
    groups, live = library.groups(), (await tmux.inventory()).sessions
    infos = [
        GroupInfo(each.id, each.label, [tab.name for tab in each.items], [*filter(live.__contains__, _sessions(each))])
        for each in groups
    ]
    return GroupList(infos, library.warnings() or None)


def _sessions(group: Arrangement) -> list[str]:
    return [*dict.fromkeys(each.session for each in group.items if each.session)]


@verb("groups.launch", changes=True, positional=("id", "tab"), listing="rare")
async def launch(
    starter: Starter,
    library: Library,
    desks: Desks,
    receipts: Receipts,
    presets: Presets,
    id: str,
    tab: str | int | None = None,
    attach: bool | None = None,
) -> Activated:
    """Start all the sessions and apps of a group, and raise their windows.

    id: The group's id or label.
    tab: The label, or index from 0, of the tab to put in front.
    attach: False only starts the sessions. By default windows open if there is a desktop.

    $ lattices group shop
    $ lattices tab shop api
    """
    group = _named(library, id)
    first = None if tab is None else choose("tab", tab, group.items, lambda each: [each.name], "See groups.list.")
    try:
        desk = None if attach is False else await Desk.provide(starter.call, desks, receipts, starter.tmux.desktop)
    except LatticesError:
        if attach:
            raise
        desk = None
    if not desk:
        return await _unseen(group, starter, receipts)
    return await Switch(await Stage.provide(desk, starter.facts), starter, presets, library).to(
        group, "launch", first=first
    )


async def _unseen(group: Arrangement, starter: Starter, receipts: Receipts) -> Activated:
    failures = {each: each.problem for each in group.items if each.problem}
    openings = await prepared(starter, [each for each in group.items if each.session and not each.problem], failures)

    running = (await starter.tmux.inventory()).sessions

    async def run(item: Item, opening: Opening) -> None:
        try:
            await opening(None)
        except LatticesError as error:
            failures[item] = str(error)

    await asyncio.gather(*map(run, openings, openings.values()))
    items = [LayerItem(each.name, "missing", session=each.session, note=failures.get(each)) for each in group.items]
    for item in items:
        if item.note or item.session:
            item.status = "failed" if item.note else "running" if item.session in running else "launched"
    summary = f"Launched the sessions of {group.label}"
    receipt = await receipts.note(starter.call, summary, verified=not failures, desktop=starter.tmux.desktop)
    return Activated(group.id, group.label, None, not failures, items, receipt)


@verb("groups.kill", destructive=True, positional=("id",), listing="rare")
async def kill(
    call: Call, library: Library, tmux: Tmux, log: SessionLog, guarded: GuardedTerminals, id: str
) -> GroupKilled:
    """End every session of a group, and all that runs in them. Its apps stay open.

    id: The group's id or label.

    $ lattices groups kill shop
    """
    group, live = _named(library, id), (await tmux.inventory()).sessions
    doomed = {name: live[name] for name in _sessions(group) if name in live}
    if not doomed:
        return GroupKilled(group.id, [], True)
    await kill_sessions(call, tmux, guarded, list(doomed.values()))
    now = await tmux.inventory()
    gone = doomed.keys().isdisjoint(now.sessions)
    return GroupKilled(group.id, list(doomed), gone, await log.record(call, tmux, "Killed", group.label, now, gone))
