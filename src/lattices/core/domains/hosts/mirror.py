"""A host's agents as sessions of the local control plane, so that every surface shows and answers them."""

import itertools
import re
from functools import partial

import msgspec

from lattices.core.agents.models import ANSWERS, AgentInfo, AgentRequest, Answer, Card, Identity, State
from lattices.core.agents.plane import MOST_METADATA, Lease
from lattices.core.agents.sessions import Subscription
from lattices.core.api import LatticesError
from lattices.core.domains.agents.switchboard import Relay, Switchboard

_REQUEST_ID = re.compile(r"r[0-9a-f]{10}")


class Mirror:
    """One agent of a host."""

    def __init__(self, board: Switchboard, host: str, send: Relay, info: AgentInfo) -> None:
        self._board = board
        self._host = host
        self._send = send
        self._info = info
        self._identity = Identity(info.backend, f"{info.session_id}@{host}")
        self._lease = Lease(str(self._identity))
        self._controls: Subscription | None = None
        #: By the host's id. One that was answered here stays until the host says that it has ended.
        self._requests: dict[str, Subscription] = {}
        with board.changing() as now:
            board.plane.bind(self._lease, self._identity, now)
            board.plane.lease(self._lease)
        board.relays[self._identity] = lambda verb, params: send(verb, params | {"agent": info.id})

    def show(self, info: AgentInfo) -> None:
        before, self._info = self._info, info
        metadata = dict(itertools.islice(info.metadata.items(), MOST_METADATA - 2))
        metadata |= {"host": self._host, "label": f"{info.label}@{self._host}"}
        with self._board.changing() as now:
            session = self._board.plane.bind(self._lease, self._identity, now)
            is_news = before is info or (info.unread, info.since) != (before.unread, before.since)
            session.unread = info.unread if is_news else session.unread  # it may have been seen here
            session.metadata, session.message = metadata, info.message
            session.reported, session.lapsed = _reported(info), info.state == "waiting_for_reply"
            # The host's clock may differ from ours.
            session.since = min(info.since, now) if before is info else now if is_news else session.since
            session.pane = info.pane
        self._show_controls(info)
        self._show_requests(info)

    def end(self) -> None:
        self._board.relays.pop(self._identity, None)
        with self._board.changing():
            self._board.plane.release(self._lease)

    def _show_controls(self, info: AgentInfo) -> None:
        offered = tuple(each for each in info.actions if each not in ANSWERS)
        if self._controls:
            self._board.unsubscribe(self._controls)
        self._controls = Subscription(self._identity, offered)
        self._board.subscribe(self._controls, self._act)

    def _show_requests(self, info: AgentInfo) -> None:
        waiting = {each.id: each for each in info.requests}
        for ended in self._requests.keys() - waiting.keys():
            self._board.unsubscribe(self._requests.pop(ended))
        for request in (each for each in waiting.values() if each.id not in self._requests):
            # One id on both machines is easier on the person, but a host's id never displaces another's.
            free = _REQUEST_ID.fullmatch(request.id) and request.id not in self._board.plane.waiting
            subscription = Subscription(self._identity, tuple(request.actions), one_shot=True, scoped=True)
            subscription.request_id = request.id if free else None
            self._requests[request.id] = subscription
            self._board.subscribe(subscription, partial(self._answer, request.id), _card_of(request))

    async def _act(self, answer: Answer) -> None:
        await self._send(f"agents.{answer.action}", {"agent": self._info.id})

    async def _answer(self, request: str, answer: Answer) -> None:
        given = {"answers": answer.answers} if answer.action == "approve" else {"reason": answer.reason}
        try:
            await self._send(f"agents.{answer.action}", {"request": request, **given})
        except LatticesError as error:
            if error.code != "request_not_found" and self._lease.session and self._requests.pop(request, None):
                self._show_requests(self._info)  # it still waits there
            raise


def _reported(info: AgentInfo) -> State:
    """What the agent itself must have said, for the plane to reach the same state and offer the same actions."""
    if info.requests:
        return "running"
    return "error" if info.state == "waiting_for_reply" and "retry" in info.actions else info.state


def _card_of(request: AgentRequest) -> Card:
    return msgspec.convert(request, Card, from_attributes=True)
