"""What a deck can do, and doing it."""

import itertools
from typing import Any

from lattices import __version__
from lattices.core.api import Events, LatticesError, Model, nearest, verb
from lattices.core.domains.deck.actions import ACTIONS
from lattices.core.domains.deck.state import DeckSnapshot, barred
from lattices.core.domains.history.receipts import one_request
from lattices.core.domains.intents.declaring import Caller, Move
from lattices.core.remote.guests import DeckChanged


class DeckProduct(Model):
    name: str
    version: str


class DeckSecurity(Model):
    """`grant` is null for a caller on this computer, who needs none."""

    client: str | None
    grant: list[str] | None


class DeckAction(Model):
    """`payload` names what it takes. `obstacle` says why this caller cannot perform it."""

    id: str
    title: str
    payload: list[str]
    obstacle: str | None = None

    def __str__(self) -> str:
        return f"{self.id:26}{self.title:28}{' '.join(self.payload)}{'  (closed)' * bool(self.obstacle)}".rstrip()


class DeckPage(Model):
    id: str
    actions: list[DeckAction]


class DeckManifest(Model):
    """`capabilities` are the ids of the actions that this caller may perform."""

    product: DeckProduct
    security: DeckSecurity
    capabilities: list[str]
    pages: list[DeckPage]

    def __str__(self) -> str:
        return "\n".join(str(each) for page in self.pages for each in page.actions)


class DeckPerformed(Model):
    """`ok` is false when a step after the first failed, which `detail` explains; the earlier ones stand."""

    ok: bool
    summary: str
    detail: str | None
    suggested_actions: list[str]
    runtime_snapshot: DeckSnapshot | None = None

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.summary, self.detail)))

    def fell_short(self) -> bool:
        return not self.ok


@verb("deck.manifest", listing="rare")
async def manifest(caller: Caller) -> DeckManifest:
    """See the deck's actions, and which of them your grant allows.

    $ lattices deck manifest
    """
    pages = []
    for page, actions in itertools.groupby(ACTIONS.values(), lambda each: each.page):
        pages.append(DeckPage(page, []))
        for declared, _, needs in actions:
            payload = [name for name in declared.params.__struct_encode_fields__ if name != "desktop"]
            obstacle = barred(caller, "deck.perform") or barred(caller, needs)
            pages[-1].actions.append(
                DeckAction(declared.name, declared.signature.docstring.use_when, payload, obstacle)
            )
    guest = caller.call.peer.guest
    security = DeckSecurity(guest.name, list(guest.grant.entries)) if guest else DeckSecurity(None, None)
    allowed = [each.id for page in pages for each in page.actions if not each.obstacle]
    return DeckManifest(DeckProduct("Lattices", __version__), security, allowed, pages)


@verb("deck.perform", destructive=True, positional=("actionID", "payload"), listing="rare")
async def perform(
    caller: Caller,
    events: Events,
    actionID: str,
    payload: dict[str, Any] | None = None,
    pageID: str | None = None,
    snapshot: bool = True,
) -> DeckPerformed:
    """Do one of the deck's actions. All its steps are checked against your grant first, and one undo reverts them.

    payload: What the action takes.
    actionID: From deck.manifest.
    pageID: The page that the action must be on.
    snapshot: False leaves out runtimeSnapshot.

    $ lattices deck perform layout.placeFrontmost '{"placement": "left"}'
    $ lattices deck perform buttons.press '{"label": "Focus"}'
    """
    moves = await _moves(caller, actionID, pageID, payload or {})
    try:
        with one_request():
            results, problem = await _make(caller, moves)
    finally:
        events.emit(DeckChanged())
    receipts = [
        it for each in results for it in getattr(each, "receipts", None) or [getattr(each, "receipt", None)] if it
    ]
    title = (payload or {}).get("label") or ACTIONS[actionID].declared.signature.docstring.use_when
    summary = "; ".join(each.summary for each in receipts) or getattr(results[-1], "reply", title)
    suggested = ["history.undoLast"] * any(each.undoable for each in receipts)
    if moves[-1].method == "history.undo" and not problem:
        summary = str(results[-1])
    wanted = snapshot and not barred(caller, "deck.snapshot")
    return DeckPerformed(
        not problem, summary, problem, suggested, await caller.run("deck.snapshot") if wanted else None
    )


async def _moves(caller: Caller, name: str, page: str | None, payload: dict[str, Any]) -> list[Move]:
    if name not in ACTIONS or page not in (None, ACTIONS[name].page):
        near, where = nearest(name, ACTIONS.keys() - {name}), f" on the page {page[:100]!r}" if page else ""
        raise LatticesError("unknown_action", f"There is no action {name[:100]!r}{where}.", "See deck.manifest.", near)
    declared, _, needs = ACTIONS[name]
    caller.router.check_grant(caller.router.resolve(needs, {})[0], caller.call)
    given = declared.validate(caller.here(declared, payload))
    moves: list[Move] = await declared.signature.invoke(given, caller.call, caller.router.services)
    for each in moves:
        caller.router.admit(*each, caller.call)
    return moves


async def _make(caller: Caller, moves: list[Move]) -> tuple[list[Any], str | None]:
    """The results so far, and why it stopped. A failure before anything was done is raised."""
    results: list[Any] = []
    for each in moves:
        try:
            results.append(await caller.run(*each))
        except LatticesError as error:
            if not results:
                raise
            return results, f"Step {len(results) + 1} of {len(moves)} failed: {error}"
        if results[-1].fell_short():
            failed = [str(step) for step in getattr(results[-1], "steps", ()) if getattr(step, "error", None)]
            return results, failed[0] if failed else f"{each.method} did only part of its work."
    return results, None
