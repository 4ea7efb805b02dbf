"""Activating an arrangement: finding its windows, opening the rest side by side, and placing them all."""

import asyncio
from dataclasses import dataclass, field, replace
from typing import Literal

from lattices.core.api import Derived, LatticesError, Model
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Pose, Window
from lattices.core.domains.desktop.stage import Stage
from lattices.core.domains.history.receipts import Receipt
from lattices.core.domains.layers import plans
from lattices.core.domains.layers.library import MOST_WINDOWS, Arrangement, Library
from lattices.core.domains.layers.plans import Evidence, Item
from lattices.core.domains.layers.shells import shown_in_terminals
from lattices.core.domains.layers.starting import Opening, Starter
from lattices.core.domains.layers.state import ACTIVE, BINDINGS, TAGS, ActiveLayer
from lattices.core.domains.terminals.survey import Survey
from lattices.core.domains.windows.placement import Region
from lattices.core.domains.windows.presets import Presets
from lattices.core.host.background import to_its_end

Mode = Literal["launch", "retile", "focus"]


class LayerItem(Model):
    """What became of one of a layer's windows. `frame` is as read back; in a dry run, as planned."""

    name: str
    status: Literal["launched", "placed", "raised", "running", "missing", "failed"]
    wid: int | None = None
    session: str | None = None
    frame: Rect | None = None
    note: str | None = None


class Activated(Model):
    """`verified` says that no item failed, and that every window is exactly where it was asked to be."""

    id: str
    label: str
    index: int | None
    verified: bool
    items: list[LayerItem]
    receipt: Receipt
    warnings: list[str] = []

    def __str__(self) -> str:
        changed = self.receipt.undoable or any(each.status == "launched" for each in self.items)
        state = " (dry run)" if self.receipt.status == "planned" else "" if changed else " (no change)"
        width = max((len(each.name) for each in self.items), default=0)
        lines = [
            f"  {each.status:8}  {each.name:{width}}  " + "  ".join(map(str, filter(None, (each.frame, each.note))))
            for each in self.items
        ]
        return "\n".join([self.receipt.summary + state, *map(str.rstrip, lines), *self.warnings])


@dataclass
class Switch(Derived):
    """One activation."""

    stage: Stage
    starter: Starter
    presets: Presets
    library: Library
    found: dict[Item, Window] = field(default_factory=dict)
    launched: set[Item] = field(default_factory=set)
    failures: dict[Item, str] = field(default_factory=dict)
    notes: dict[Item, str | None] = field(default_factory=dict)

    async def to(
        self, layer: Arrangement, mode: Mode, *, dry_run: bool = False, first: Item | None = None
    ) -> Activated:
        if len(layer.items) > MOST_WINDOWS:
            message = f"{layer.label} has more than {MOST_WINDOWS} windows."
            raise LatticesError("invalid_config", message, "Split it into several.")
        # A caller that goes away halfway must not leave windows moved without a receipt.
        return await to_its_end(self._to(layer, mode, dry_run, first))

    async def _to(self, layer: Arrangement, mode: Mode, dry_run: bool, first: Item | None) -> Activated:
        stage, desk = self.stage, self.stage.desk
        async with stage.turn(layer.key):
            self.failures = {each: each.problem for each in layer.items if each.problem}
            evidence = await self._find(layer)
            missing = [each for each in layer.items if each not in self.found and not each.problem]
            if missing and mode == "launch" and not dry_run:
                await self._launch(layer, missing, evidence)
            items = sorted(self.found, key=lambda each: each is not first)
            windows = [*dict.fromkeys([*map(self.found.__getitem__, items), *await others_of(layer, stage)])]
            poses = plans.gathered(windows, {} if mode == "focus" else await self._poses(), desk.scene)
            summary = f"{'Applied' if layer.kind == 'layout' else 'Activated'} {layer.label}"
            if dry_run:
                receipt = await desk.change(summary, poses, dry_run=True)
            else:
                await self._remember(layer)
                receipt = await stage.commit(summary, poses, windows)
        reports = [self._report(each, poses, dry_run) for each in layer.items]
        named = set(self.found.values())
        reports += [LayerItem(each.app, "raised", each.wid, frame=each.frame) for each in windows if each not in named]
        verified = receipt.verified and not self.failures
        warnings = self.library.warnings() + self.starter.warnings
        return Activated(layer.id, layer.label, layer.index, verified, reports, receipt, warnings)

    async def _find(self, layer: Arrangement) -> Evidence:
        """The window table is asked first. Only what it cannot tell is worth a look at tmux, processes and apps."""
        desk = self.stage.desk
        evidence = await memory_of(layer, self.stage)
        self.found = plans.match(layer.items, desk.scene, evidence)
        if missing := [each for each in layer.items if each not in self.found and not each.problem]:
            if any(each.session or each.folder for each in missing):
                evidence.sessions, evidence.folders = shown_in_terminals(await Survey.of(desk))
            if names := {each.entry.app for each in missing if each.entry.app}:
                await self.starter.read_apps()
                evidence.handles = {name: app.handles for name in names if (app := self.starter.app(name))}
            self.found = plans.match(layer.items, desk.scene, evidence)
        return evidence

    async def _launch(self, layer: Arrangement, missing: list[Item], evidence: Evidence) -> None:
        desk, keys = self.stage.desk, {item.id: self.stage.key(window) for item, window in self.found.items()}
        openings = await prepared(self.starter, self._each_project_once(missing), self.failures)
        if not openings:
            return
        sessions = dict(evidence.sessions)
        desk.call.progress(f"Opening {', '.join(each.name for each in openings)}")

        async def run(item: Item, opening: Opening) -> None:
            own = replace(desk)
            try:
                if window := await opening(own):
                    keys[item.id] = own.scene.keys[window.wid]
                    self.launched.add(item)
                    sessions.update({window.wid: item.session} if item.session else {})
            except LatticesError as error:
                self.failures[item] = str(error)

        await asyncio.gather(*map(run, openings, openings.values()), self._show_what_is_there())
        desk.scene = await desk.system.scene()
        # A running app that opened no window, as a browser opens a tab, is found in one that it had.
        for item in openings.keys() - self.launched - self.failures.keys():
            taken = set(keys.values())
            spare = (key for key, each in self.stage.windows.items() if key not in taken and _is_of(item, each))
            keys[item.id] = next(spare, "")
        self.found = plans.match(layer.items, desk.scene, replace(evidence, remembered=keys, sessions=sessions))
        for item in openings.keys() - self.found.keys():
            self.failures.setdefault(item, "It was started, but opened no window in time.")

    def _each_project_once(self, missing: list[Item]) -> list[Item]:
        taken = {each.project for each in self.found}
        for item in missing:
            if item.project and item.project in taken:
                self.failures[item] = "Another entry has this project's terminal, and only one is opened."
            taken.add(item.project)
        return [each for each in missing if each not in self.failures]

    async def _show_what_is_there(self) -> None:
        """Nobody should wait for the slowest app to see the others."""
        desk = self.stage.desk
        poses = await self._poses()
        async with desk.system.turn:
            await desk.system.arrange({each.wid: pose for each, pose in poses.items() if not pose.holds_for(each)})

    async def _poses(self) -> dict[Window, Pose]:
        desk, poses = self.stage.desk, {}
        own: dict[str | None, dict[str, Region]] = {}
        for item, window in self.found.items():
            display, self.notes[item] = plans.display_for(item.entry, window, desk.scene.displays)
            try:
                if item.entry.tile is not None and window.lattices_session not in own:
                    own[window.lattices_session] = await self.presets.of(desk, window)
                presets = own.get(window.lattices_session, {})
                if pose := plans.pose_for(item.entry, window, display, desk.scene, presets):
                    poses[window] = pose
            except LatticesError as error:
                self.failures[item] = str(error)
        return poses

    async def _remember(self, layer: Arrangement) -> None:
        stage = self.stage
        bound = {item.id: stage.key(window) for item, window in self.found.items()}
        alive = stage.windows.keys()
        spent = {key: None for key, each in (await stage.all(BINDINGS)).items() if alive.isdisjoint(each.values())}
        await stage.facts.put(stage.desk.seat.name, BINDINGS, {**spent, layer.key: bound or None})
        if layer.kind not in ("layout", "group"):
            await stage.put(ACTIVE, {"": ActiveLayer(layer.id, layer.label, layer.index)})

    def _report(self, item: Item, poses: dict[Window, Pose], dry_run: bool) -> LayerItem:
        was = self.found.get(item)
        now = self.stage.desk.scene.window(was.wid) if was else None
        if problem := self.failures.get(item):
            where = f"{item.source()}: " if item.source else ""
            return LayerItem(item.name, "failed", now.wid if now else None, item.session, note=where + problem)
        if not (was and now):
            return LayerItem(item.name, "missing", session=item.session)
        pose, note = poses[was], self.notes.get(item)
        if not dry_run and pose.frame and pose.state == "normal" and pose.frame != now.outline:
            note = f"{note or ''} The nearest to {now.frame_for(pose.frame)} that it allows.".lstrip()
        frame = now.frame_for(pose.frame) if dry_run and pose.frame else now.frame
        status: Literal["launched", "placed", "raised"] = "placed" if pose.frame else "raised"
        return LayerItem(item.name, "launched" if item in self.launched else status, now.wid, item.session, frame, note)


def _is_of(item: Item, window: Window) -> bool:
    return bool(item.entry.app) and not item.session and plans.app_word(item.entry.app) in plans.app_word(window.app)


async def prepared(starter: Starter, items: list[Item], failures: dict[Item, str]) -> dict[Item, Opening]:
    """How to open each item that can be. When the caller may not open one, none is opened."""
    openings, refusals = {}, []
    for item in items:
        try:
            openings[item] = await starter.prepare(item)
        except LatticesError as error:
            failures[item] = str(error)
            refusals += [error] if error.code == "approval_required" else []
    if refusals:
        messages, hints = (dict.fromkeys(getattr(each, part) for each in refusals) for part in ("message", "hint"))
        raise LatticesError("approval_required", " ".join(messages), " ".join(hints))
    return openings


async def memory_of(layer: Arrangement, stage: Stage) -> Evidence:
    bindings = await stage.all(BINDINGS)
    own = layer.pinned | bindings.pop(layer.key, {})
    return Evidence(own, frozenset(key for other in bindings.values() for key in other.values()))


async def others_of(layer: Arrangement, stage: Stage) -> list[Window]:
    """The windows that a layer has by rule or by assignment."""
    tags = await stage.all(TAGS) if layer.kind in ("layer", "rule") else {}
    windows = stage.windows

    def members() -> list[Window]:
        return [
            window
            for key, window in windows.items()
            if tags.get(key) == layer.id or any(each.fits(window) for each in layer.clauses)
        ]

    return await asyncio.to_thread(members) if layer.clauses else members()  # a regular expression may be slow
