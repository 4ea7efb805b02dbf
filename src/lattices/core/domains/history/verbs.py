"""Listing changes and walking back through them."""

import asyncio
from typing import Annotated, NoReturn

from lattices.core.api import Call, Count, LatticesError, Model, Service, verb
from lattices.core.api.models import RARE
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Pose, Window
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.history.facts import Facts
from lattices.core.domains.history.files import FileChange
from lattices.core.domains.history.receipts import MOST_IN_A_REQUEST, Receipt, Receipts, Reversal, Status
from lattices.core.domains.windows.targets import Wid
from lattices.core.host.background import to_its_end

#: Apps nudge their own size by a few pixels once they have laid themselves out. That is not somebody moving them.
_SLACK = 8
#: Nor is a terminal's rounding its size down to whole characters, which some do after the read-back.
_CHARACTER = 24


class History(Model):
    when_none = "No changes yet."

    receipts: list[Receipt]


class Undone(Model):
    """`receipt` is the change undone; `receipts` lists them all when there were several steps."""

    receipt: Receipt
    undo_of: str
    verified: bool
    receipts: list[Receipt] | None = None

    def __str__(self) -> str:
        verb = "Undid" if self.receipt.status == "undone" else "Would undo"
        lines = [f"{verb}: {each.summary}" for each in self.receipts or [self.receipt]]
        exact = self.verified or self.receipt.status != "undone"
        return "\n".join(lines if exact else [*lines, "Not everything went back exactly."])


class Undoer(Service):
    def __init__(self, receipts: Receipts, desks: Desks, facts: Facts) -> None:
        self._facts = facts
        self._receipts = receipts
        self._desks = desks
        #: Two undos at once must take two different receipts.
        self.turn = asyncio.Lock()

    async def revert(self, call: Call, receipt: Receipt, reversal: Reversal, force: bool) -> bool:
        """Put back the windows that are still open. True when the read-back agrees."""
        try:
            system = await self._desks.window_system(await self._desks.named(call, receipt.desktop))
        except LatticesError as error:
            if error.code != "desktop_not_found":
                raise
            await self._expire(receipt, "its desktop has closed")
        if reversal.file:
            await self._restore(receipt, reversal.file)
        async with system.turn:
            scene = await system.scene()
            wids = {key: wid for wid, key in scene.keys.items()}
            changes = {wids[each.key]: each for each in reversal.windows if each.key in wids}
            if not (changes or reversal.facts or reversal.file):
                await self._expire(receipt, "its window has closed")
            poses = {wid: scene.renumbered(each.before) for wid, each in changes.items() if each.before != each.after}
            for window in () if force else scene.windows:
                if window.wid in poses and _has_left(window, scene.renumbered(changes[window.wid].after)):
                    message = f"Did not undo “{receipt.summary}”: {window} has moved since."
                    raise LatticesError("current_frame_mismatch", message, "Pass force to undo it all the same.")
            await system.arrange(poses)
            refocus = wids.get(reversal.refocus or "")
            if stack := [*dict.fromkeys(filter(None, [refocus, *map(wids.get, reversal.stack)]))]:
                await system.bring_forward(stack)
            scene = await system.scene()
        restored = await self._facts.revert(reversal.facts, force)
        await self._receipts.retire(receipt, "undone")
        back = [
            each for each in scene.windows if each.wid in poses and scene.renumbered(poses[each.wid]).holds_for(each)
        ]
        whole = restored and len(changes) == len(reversal.windows)
        return whole and len(back) == len(poses) and refocus in (None, scene.active)

    async def _restore(self, receipt: Receipt, change: FileChange) -> None:
        """Not even by force, since the person's later edits would be lost."""
        async with self._facts.turn("", change.path):
            if change.edited_since():
                await self._expire(receipt, f"{change.path} has been edited since")
            await asyncio.to_thread(change.revert)

    async def _expire(self, receipt: Receipt, reason: str) -> NoReturn:
        await self._receipts.retire(receipt, "expired")
        message = f"Cannot undo “{receipt.summary}”: {reason}."
        raise LatticesError("cannot_undo", message, "Undo again to take back the change before it.")


def _has_left(window: Window, pose: Pose) -> bool:
    left, now = pose.frame, window.outline
    if left and 0 <= left.w - now.w <= _CHARACTER and 0 <= left.h - now.h <= _CHARACTER:
        pose = Pose(Rect(left.x, left.y, now.w, now.h), pose.state, pose.space)
    return not pose.holds_for(window, _SLACK)


@verb("history.list")
async def list_receipts(
    receipts: Receipts,
    limit: Count = 20,
    type: str | None = None,
    source: str | None = None,
    wid: Wid | None = None,
    session: str | None = None,
    status: Status | None = None,
    undoable: bool | None = None,
    request_id: Annotated[str, RARE] | None = None,
) -> History:
    """See the receipts of workspace changes, newest first: what changed, who did it, and whether it can be undone.

    limit: How many.
    type: Only this verb's, such as windows.place.
    source: Only those from cli, sdk, mcp or rpc.
    wid: Only those that moved this window.
    session: Only this session's.
    status: Only those with this status.
    undoable: Only those that can, or cannot, be undone.
    request_id: Only those of one intents.run.

    $ lattices history list --limit 5
    """
    found = await receipts.find(
        limit, wid, action=type, source=source, session=session, status=status, undoable=undoable, requestId=request_id
    )
    return History([receipt for receipt, _ in found])


@verb("history.undo", changes=True, positional=("receiptId",))
async def undo(
    call: Call,
    receipts: Receipts,
    undoer: Undoer,
    receipt_id: str | None = None,
    wid: Wid | None = None,
    steps: Count = 1,
    force: bool = False,
    dry_run: bool = False,
    request_id: Annotated[str, RARE] | None = None,
) -> Undone:
    """Take back the latest change to windows. Call it again to go further back. An agent undoes only its own.

    All that one intents.run did is one change. Opening and closing apps, sessions and desktops cannot be undone,
    and their receipts say so.

    receipt_id: This change rather than the latest.
    wid: The latest change to this window.
    steps: How many changes.
    force: Even if a window has been moved since.
    dry_run: Only say which change it would be.
    request_id: What this intents.run did.

    $ lattices history undo
    $ lattices history undo --steps 3
    """
    async with undoer.turn:
        if receipt_id:
            found = await _named(call, receipts, receipt_id)
        else:
            found = await _latest(call, receipts, wid, steps, request_id)
        verified = not dry_run
        for done, (receipt, reversal) in enumerate([] if dry_run else found):
            assert reversal
            try:
                verified &= await to_its_end(undoer.revert(call, receipt, reversal, force))
            except LatticesError as error:
                if done:
                    error.message = f"Undid {done} of {len(found)} changes. {error.message}"
                raise
    undone = [receipt for receipt, _ in found]
    return Undone(undone[0], undone[0].receipt_id, verified, undone if len(undone) > 1 else None)


async def _named(call: Call, receipts: Receipts, receipt_id: str) -> list[tuple[Receipt, Reversal | None]]:
    found = await receipts.find(1, receiptId=receipt_id)
    if not found:
        raise LatticesError("receipt_not_found", f"There is no receipt {receipt_id[:100]!r}.", "See history.list.")
    receipt = found[0][0]
    if receipt.agent != call.agent:
        call.require_person("undo somebody else's change")
    if not receipt.undoable:
        reason = f"{receipt.action} has no reverse" if receipt.status == "ok" else f"it is already {receipt.status}"
        raise LatticesError("cannot_undo", f"Cannot undo “{receipt.summary}”: {reason}.", "See history.list.")
    return found


async def _latest(
    call: Call, receipts: Receipts, wid: int | None, steps: int, request_id: str | None
) -> list[tuple[Receipt, Reversal | None]]:
    if found := await receipts.find(steps, wid, agent=call.agent, undoable=True, requestId=request_id):
        if not any(receipt.request_id for receipt, _ in found):
            return found
        found = await receipts.find(
            steps * MOST_IN_A_REQUEST, wid, agent=call.agent, undoable=True, requestId=request_id
        )
        changes = [receipt.request_id or receipt.receipt_id for receipt, _ in found]
        newest = {*[*dict.fromkeys(changes)][:steps]}
        return [each for each, change in zip(found, changes, strict=True) if change in newest]
    latest = await receipts.find(1, wid, agent=call.agent, status="ok", requestId=request_id)
    detail = f" “{latest[0][0].summary}” cannot be undone." if latest else ""
    raise LatticesError("nothing_to_undo", f"There is nothing to undo.{detail}", "history.list shows past changes.")
