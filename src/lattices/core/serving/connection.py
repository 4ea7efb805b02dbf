"""One client's connection: JSON-RPC 2.0, a message a line, many in flight."""

import asyncio
import contextlib
import hmac
import logging
import select
import socket
import struct
from functools import partial
from typing import Any, cast

import msgspec

from lattices import __version__
from lattices.core.api import Call, LatticesError, Peer
from lattices.core.api.lifetime import Lifetime
from lattices.core.api.router import Router
from lattices.core.link.errors import not_run
from lattices.core.link.hello import BUILD, supersedes
from lattices.core.serving.tidying import Tidying

log = logging.getLogger(__name__)

LONGEST_MESSAGE = 8 << 20
MOST_UNREAD = 32 << 20
MOST_IN_FLIGHT = 256
_MESSAGES_A_TURN = 8
_FORM = 'Send one JSON object a line: {"jsonrpc":"2.0","id":1,"method":"api.schema","params":{}}.'

Id = int | float | str | None


class Request(msgspec.Struct):
    id: Id | msgspec.UnsetType = msgspec.UNSET
    method: Any = None
    params: Any = None


class Greeting(msgspec.Struct):
    build: list[int] = []
    surface: str | None = None
    agent: str | None = None
    cwd: str | None = None
    env: dict[str, str] = {}
    token: str = ""
    host: str | None = None


_decode = msgspec.json.Decoder(Request).decode
_encode = msgspec.json.Encoder().encode


class Connection(asyncio.Protocol):
    def __init__(self, router: Router, token: str | None, all_open: set["Connection"]) -> None:
        self._all_open = all_open
        self._router = router
        self._lifetime = router.services.get(Lifetime)
        self._tidying = router.services.get(Tidying)
        self._token_due = token
        self._received = bytearray()
        self._skipping = False  # the rest of an oversized message
        self._sent_all = False  # the client has closed its sending side
        self._calls: dict[asyncio.Task[None], Request] = {}
        self._next_turn: asyncio.Handle | None = None
        self.peer = Peer(self._notify, hang_up=self._hang_up)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._lifetime.connections += 1
        self._all_open.add(self)
        if hasattr(socket, "SO_PEERCRED"):
            credentials = transport.get_extra_info("socket").getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            self.peer.pid = struct.unpack("3i", credentials)[0]

    def data_received(self, data: bytes) -> None:
        if self._skipping:
            _, newline, data = data.partition(b"\n")
            self._skipping = not newline
        self._received += data
        if b"\n" in data:
            self._start_calls()
        elif len(self._received) > LONGEST_MESSAGE:
            self._received.clear()
            self._skipping = True
            self._refuse_size()

    def eof_received(self) -> bool:
        """Finish the calls of a client that only stopped sending, as `nc` does. Drop those of one that has gone."""
        self._sent_all = True
        self._received += b"\n"
        self._start_calls()
        hung_up = select.poll()
        hung_up.register(self._transport.get_extra_info("socket"), select.POLLHUP)
        return bool(self._calls) and not hung_up.poll(0)

    def connection_lost(self, exc: Exception | None) -> None:
        self._lifetime.connections -= 1
        self._all_open.discard(self)
        for task, request in self._calls.items():
            if request.id is not msgspec.UNSET:
                task.cancel()
        self.peer.close()

    def see_off(self) -> None:
        """As the process ends, answer all that is unread and make later sends fail, so no call's fate is in doubt."""
        if self._transport.is_closing() or self._skipping:
            return
        with contextlib.suppress(OSError), self._transport.get_extra_info("socket").dup() as ours:
            ours.shutdown(socket.SHUT_RD)
            while data := ours.recv(1 << 16):
                self._received += data
        for line in filter(bytearray.strip, self._received.split(b"\n")[:-1]):
            self._accept(line)
        self._received.clear()

    def _start_calls(self) -> None:
        """Take a few messages and let the other clients have their turn, so that a flood slows only its sender."""
        self._next_turn = None
        for _ in range(_MESSAGES_A_TURN):
            end = self._received.find(b"\n") + 1
            if not end or len(self._calls) >= MOST_IN_FLIGHT or self._transport.is_closing():
                break
            line = self._received[:end]
            del self._received[:end]
            if end > LONGEST_MESSAGE:
                self._refuse_size()
            elif not line.isspace():
                self._accept(line)
            elif self._received[:1].isspace():  # a flood of empty lines takes one turn
                self._received = self._received.lstrip()
        if b"\n" in self._received:
            self._transport.pause_reading()
            if len(self._calls) < MOST_IN_FLIGHT and not self._transport.is_closing():
                self._next_turn = asyncio.get_running_loop().call_soon(self._start_calls)
        elif not self._sent_all:
            self._transport.resume_reading()

    def _accept(self, line: bytearray) -> None:
        try:
            request = _decode(line)
        except msgspec.ValidationError as error:
            return self._fail(None, LatticesError("invalid_request", f"The message is no request: {error}.", _FORM))
        except (ValueError, RecursionError) as error:
            return self._fail(None, LatticesError("parse_error", f"The message cannot be read: {error}.", _FORM))
        try:
            self._route(request)
        except LatticesError as error:
            self._fail(None if request.id is msgspec.UNSET else request.id, error)
        return None

    def _route(self, request: Request) -> None:
        if request.params is None:
            request.params = {}
        if not isinstance(request.method, str):
            raise LatticesError("invalid_request", "The message names no method.", _FORM)
        if not isinstance(request.params, dict):
            raise LatticesError("invalid_params", "Parameters go by name, in an object.", _FORM)
        if self._lifetime.ending.is_set():
            self._fail(request.id, not_run())
        elif request.method == "daemon.hello":
            self._greet(request)
        elif self._token_due:
            raise LatticesError("helper_unauthorized", "A helper needs its token.", "Call it through the daemon.")
        elif request.method == "$/cancel":
            for task, running in self._calls.items():
                if running.id == request.params.get("id"):
                    task.cancel()
        else:
            task = asyncio.create_task(self._answer(request))
            self._calls[task] = request
            self._lifetime.calls_in_flight += 1
            task.add_done_callback(self._finished)

    def _greet(self, request: Request) -> None:
        try:
            greeting = msgspec.convert(request.params, Greeting)
        except msgspec.ValidationError as error:
            # What follows a greeting that failed would run as the person's.
            self._fail(request.id, LatticesError("invalid_params", f"daemon.hello: {error}.", "Connect again."))
            self._transport.close()
            return
        if self._token_due and not hmac.compare_digest(greeting.token.encode(), self._token_due.encode()):
            raise LatticesError(
                "helper_unauthorized", "That is not this helper's token.", "Call it through the daemon."
            )
        self._token_due = None
        if guest := self.peer.guest:
            # Its build, folder and variables are another machine's, and its agents must not pass for ours.
            agent = greeting.agent and f"{greeting.agent[:200]}@{guest.name}"
            surface = greeting.surface if greeting.surface in ("cli", "mcp", "sdk") else None
            greeting = Greeting(surface=surface, agent=agent, cwd=self.peer.cwd)
        if supersedes(greeting.build) and not self._router.services.busy():
            log.info("Making way for a newer install")
            self._lifetime.ending.set()
            raise not_run()
        peer = self.peer
        peer.agent = peer.agent or greeting.agent or None
        peer.surface = greeting.surface or peer.surface
        peer.cwd, peer.env, peer.host = greeting.cwd, greeting.env, greeting.host
        self._reply(request.id, "result", {"version": __version__, "build": BUILD, "agent": peer.agent})

    async def _answer(self, request: Request) -> None:
        try:
            call = Call(self.peer, partial(self._progress, request.id))
            self._reply(request.id, "result", await self._router.run(request.method, request.params, call))
        except LatticesError as error:
            self._fail(request.id, error)

    def _finished(self, task: asyncio.Task[None]) -> None:
        request = self._calls.pop(task)
        self._lifetime.calls_in_flight -= 1
        self._tidying.call_finished()
        if task.cancelled():
            self._fail(request.id, LatticesError("cancelled", "The call was cancelled.", "Check what it had done."))
        elif error := task.exception():
            log.error("The reply to %s could not be sent", request.method, exc_info=error)
            self._fail(request.id, LatticesError("internal_error", f"The reply could not be sent: {error}.", ""))
        if len(self._calls) == MOST_IN_FLIGHT - 1 and not self._next_turn:
            self._start_calls()
        if self._sent_all and not self._calls:
            self._transport.close()

    def _progress(self, number: Id | msgspec.UnsetType, message: str) -> None:
        self._notify("$/progress", {"id": None if number is msgspec.UNSET else number, "message": message})

    def _hang_up(self, why: LatticesError) -> None:
        self._fail(None, why)
        self._transport.abort()

    def _refuse_size(self) -> None:
        message = f"A message may be {LONGEST_MESSAGE >> 20} MiB at most."
        self._fail(None, LatticesError("message_too_large", message, "Send less in one call."))

    def _fail(self, number: Id | msgspec.UnsetType, error: LatticesError) -> None:
        self._reply(number, "error", error.to_wire())

    def _reply(self, number: Id | msgspec.UnsetType, field: str, value: object) -> None:
        if number is not msgspec.UNSET:
            self._send({"jsonrpc": "2.0", "id": number, field: value})

    def _notify(self, method: str, params: object) -> None:
        self._send({"jsonrpc": "2.0", "method": method, "params": params})

    def _send(self, message: dict[str, object]) -> None:
        if self._transport.is_closing():
            return
        if self._transport.get_write_buffer_size() > MOST_UNREAD:
            log.warning("Dropped process %s, which left %d MiB unread", self.peer.pid, MOST_UNREAD >> 20)
            self._transport.abort()
        else:
            self._transport.write(_encode(message) + b"\n")
