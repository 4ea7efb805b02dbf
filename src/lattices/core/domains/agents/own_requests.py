"""Lattices' own questions, such as an attention lease or an untrusted project file, in the agents' one queue."""

from functools import partial

from lattices.core.agents.models import ANSWERS, Answer, Card, Identity
from lattices.core.agents.sessions import Subscription
from lattices.core.api import Call
from lattices.core.api.services import Resident
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.approvals import Approvals, ApprovalsChanged, PendingApproval

OWN_BACKEND = "lattices"


class OwnRequests(Resident):
    """Each asker is listed for as long as it has a question open."""

    woken_by = (ApprovalsChanged.event,)

    def __init__(self, board: Switchboard, approvals: Approvals) -> None:
        self._board = board
        self._approvals = approvals
        self._queued: dict[str, Subscription] = {}

    def start(self) -> None:
        self._approvals.watchers.append(self._follow)

    def _follow(self) -> None:
        pending = {each.id: each for each in self._approvals.pending()}
        for closed in [self._queued.pop(each) for each in self._queued.keys() - pending.keys()]:
            self._board.unsubscribe(closed)
            if all(each.identity != closed.identity for each in self._queued.values()):
                self._board.plane.end(closed.identity)
        for approval in pending.values():
            if approval.id not in self._queued:
                self._enqueue(approval)

    def _enqueue(self, approval: PendingApproval) -> None:
        identity = Identity(OWN_BACKEND, approval.agent)
        known = (each.label for each in self._board.plane.sessions.values() if str(each.identity) == approval.agent)
        with self._board.changing() as now:
            self._board.plane.join(identity, now, {"label": next(known, approval.agent)})
        subscription = self._queued[approval.id] = Subscription(identity, ANSWERS, True, True, request_id=approval.id)
        card = Card(kind="attention", tool=approval.kind, summary=approval.summary)
        if approval.kind in ("project", "microphone"):
            card.kind = "trust" if approval.kind == "project" else "tool"
        self._board.subscribe(subscription, partial(self._deliver, approval.id), card)

    async def _deliver(self, approval: str, answer: Answer) -> None:
        # Only the person's verbs and surfaces reach the switchboard's answers.
        await self._approvals.answer(Call.by_nobody(), approval, answer.action == "approve")
