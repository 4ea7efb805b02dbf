"""Wire Protocol 1, which Pad-Lattice's clients speak."""

import asyncio
from typing import cast

import msgspec

from lattices.core.agents import wire
from lattices.core.agents import wire_replies as replies
from lattices.core.agents.frame import VISUAL_PROTOCOL
from lattices.core.agents.models import Answer
from lattices.core.agents.plane import Lease, Preview
from lattices.core.agents.sessions import Session, Subscription
from lattices.core.api import LatticesError, Service
from lattices.core.domains.agents.switchboard import Switchboard
from lattices.core.domains.pad.surfaces import Surfaces

MOST_UNREAD = 4 << 20


class WireServer(Service):
    def __init__(self, board: Switchboard, surfaces: Surfaces) -> None:
        self.board = board
        self._surfaces = surfaces
        self.clients: set[_Client] = set()
        #: Who shows a preview, and its id.
        self.previewer: tuple[_Client, str] | None = None

    def accept(self) -> asyncio.Protocol:
        return _Client(self)

    def status(self) -> replies.StatusReply:
        plane, agents, playing = self.board.plane, self.board.agents(), self._surfaces.view().playing
        surfaces = [replies.SurfaceStatus("web", "virtual/browser", VISUAL_PROTOCOL, "browser", "browser")]
        if link := self._surfaces.midi.link:
            surfaces.insert(0, replies.SurfaceStatus("midi", link.profile.id, VISUAL_PROTOCOL, link.input, link.output))
        return replies.StatusReply(
            profile=surfaces[0].profile,
            visual_protocol=VISUAL_PROTOCOL,
            input=surfaces[0].input,
            output=surfaces[0].output,
            surfaces=surfaces,
            selected=replies.named(plane.selected.identity) if plane.selected else None,
            overflow_count=sum(each.slot is None for each in agents),
            activity_motion=False,
            audio_feedback=self._surfaces.speaker.on,
            experience=playing.kind if playing and playing.kind != "test" else None,
            preview_active=plane.preview is not None,
            session_ttl=plane.ttl,
            sessions=[replies.SessionStatus(**replies.standing(each), metadata=each.metadata) for each in agents],
        )


class _Client(asyncio.Protocol):
    """A connection holds at most one subscription, one lease and the preview."""

    def __init__(self, server: WireServer) -> None:
        self._server = server
        self._board = server.board
        self._plane = server.board.plane
        self._received = b""
        self._subscription: Subscription | None = None
        self.lease: Lease | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._server.clients.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._server.clients.remove(self)
        self._subscribe(None)
        with self._board.changing():
            if self.lease:
                self._plane.release(self.lease)
            if self._server.previewer and self._server.previewer[0] is self:
                self._plane.preview = self._server.previewer = None

    def data_received(self, data: bytes) -> None:
        *lines, self._received = (self._received + data).split(b"\n")
        endless = len(self._received) > wire.LONGEST_MESSAGE
        for line in [*lines, self._received] if endless else lines:
            try:
                if line.strip() or len(line) > wire.LONGEST_MESSAGE:
                    with self._board.changing() as now:
                        self._obey(wire.parse(line), now)
            except LatticesError as error:
                self.send(replies.Refusal(error.code, error.message))
        if endless:
            self._transport.close()

    def send(self, reply: replies.Reply) -> None:
        if self._transport.get_write_buffer_size() > MOST_UNREAD:
            self._transport.abort()
        elif not self._transport.is_closing():
            self._transport.write(msgspec.json.encode(reply) + b"\n")

    def _obey(self, command: wire.Command, now: float) -> None:
        match command:
            case wire.Report():
                self._report(command, now)
            case wire.End():
                self._plane.end(command.identity)
            case wire.Subscribe():
                self._subscribe(command)
            case wire.Hold():
                self._hold(command, now)
            case wire.Show():
                if self._plane.preview and self._server.previewer != (self, command.preview_id):
                    raise LatticesError("preview_conflict", "Another preview is showing.")
                self._plane.preview = Preview(command.state, now + command.ttl)
                self._server.previewer = self, command.preview_id
                self.send(replies.PreviewAck(command.preview_id, command.state))
            case wire.Unshow():
                if self._server.previewer != (self, command.preview_id):
                    raise LatticesError("preview_not_owned", "This connection shows no such preview.")
                self._plane.preview = self._server.previewer = None
                self.send(replies.PreviewEndAck(command.preview_id))
            case wire.Status():
                self.send(self._server.status())
            case wire.Ping():
                self.send(replies.Pong())

    def _report(self, command: wire.Report, now: float) -> None:
        for client in list(self._server.clients) if command.lease_id else ():
            if client.lease and client.lease.id == command.lease_id:
                bound = self._plane.bind(client.lease, command.identity, now)
                client.send(replies.LeaseBound(command.lease_id, self._acknowledgement(bound)))
        session = self._plane.report(command.identity, command.state, now, command.agent_metadata)
        if command.reply:
            self.send(self._acknowledgement(session))

    def _subscribe(self, command: wire.Subscribe | None) -> None:
        if self._subscription:
            self._board.unsubscribe(self._subscription)
        if not command:
            return

        def deliver(answer: Answer) -> None:
            agent = replies.named(command.identity)
            self.send(replies.Pressed(answer.action, agent, command.request_id or msgspec.UNSET))

        actions = tuple(command.actions)
        self._subscription = Subscription(command.identity, actions, bool(command.one_shot), bool(command.request_id))
        self._board.subscribe(self._subscription, deliver)

    def _hold(self, command: wire.Hold, now: float) -> None:
        old, self.lease = self.lease, Lease(command.lease_id, command.metadata or {})
        self._plane.lease(self.lease)
        kept = old.session.identity if old and old.session and old.id == command.lease_id else None
        try:
            identity = command.identity if command.agent else kept
            bound = self._acknowledgement(self._plane.bind(self.lease, identity, now)) if identity else msgspec.UNSET
        finally:
            if old:
                self._plane.release(old)
        self.send(replies.LeaseAck(command.lease_id, bound))

    def _acknowledgement(self, session: Session) -> replies.StateAck:
        scene = None if session.slot is None else session.slot + 1
        return replies.StateAck(**replies.standing(self._plane.describe(session)), scene=scene)
