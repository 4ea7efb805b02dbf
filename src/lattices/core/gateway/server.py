"""TLS and WebSockets in front of the daemon. Who a client is and what it may do is decided there."""

import asyncio
import contextlib
import socket
import time
from collections.abc import AsyncIterator
from functools import cache
from typing import Any, TypeVar

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web

from lattices import __version__
from lattices.core.api import LatticesError
from lattices.core.gateway import protocol
from lattices.core.gateway.protocol import Knock, Paired, Welcome
from lattices.core.link.dial import dial
from lattices.core.link.errors import RETIRING, lost
from lattices.core.link.line import ATTEMPTS
from lattices.core.link.messages import decode_message, encode_request
from lattices.core.remote.http import http_server
from lattices.core.remote.listener import Listener, give_up_after
from lattices.core.remote.rates import Rate

T = TypeVar("T")
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_LONGEST_REPLY = 1 << 28
_TURNED_AWAY_A_MINUTE = 60


class _Numbered(msgspec.Struct):
    id: Any = None


@cache
def _rate(most: int) -> Rate:
    return Rate(most, 1)


class Gateway:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._strangers = Rate(_TURNED_AWAY_A_MINUTE, 60)
        listener.serve(http_server(self._respond))

    async def _respond(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.method == "POST":
            try:
                return _json({"result": await self._pair(request)}, 200)
            except LatticesError as error:
                return _json({"error": error.data()}, 403)
        # aiohttp refuses a message of exactly its limit.
        client = web.WebSocketResponse(max_msg_size=protocol.LONGEST_MESSAGE + 1, compress=False, timeout=1)
        if not client.can_prepare(request):
            hint = f"Open a WebSocket at /v{protocol.VERSION}."
            return _json({"error": LatticesError("invalid_request", "This is a Lattices gateway.", hint).data()}, 426)
        with contextlib.suppress(ConnectionError):
            await client.prepare(request)
            try:
                await self._carry(request, client)
            except LatticesError as error:
                await _refuse(client, None, error)
            await client.close(code=WSCloseCode.GOING_AWAY)
        return client

    async def _pair(self, request: web.BaseRequest) -> Paired:
        _check_version(request, "/pair")
        try:
            if (request.content_length or protocol.LONGEST_KNOCK) >= protocol.LONGEST_KNOCK:
                raise ValueError(f"it needs a Content-Length under {protocol.LONGEST_KNOCK}")
            knock = msgspec.json.decode(await request.read(), type=Knock)
        except (ValueError, RecursionError) as error:
            raise LatticesError("invalid_request", f"The body cannot be read: {error}.", "Send {code, name}.") from None
        async with self._asking(request, "gateway.knock", msgspec.to_builtins(knock), Paired) as (paired, _):
            return paired

    async def _carry(self, request: web.BaseRequest, client: web.WebSocketResponse) -> None:
        _check_version(request, "")
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        given = {"token": token[:200] if token.isascii() else ""}
        async with self._asking(request, "gateway.enter", given, Welcome) as (welcome, (reader, writer)):
            if not request.transport:
                return
            self._listener.trust(request.transport.get_extra_info("peername"))
            give_up_after(request.transport.get_extra_info("socket"), welcome.link_timeout)
            await client.send_frame(encode_request(None, "gateway.welcome", welcome)[:-1], WSMsgType.TEXT)
            both = [
                asyncio.create_task(_inward(client, writer, welcome)),
                asyncio.create_task(_outward(reader, client)),
            ]
            try:
                for done in (await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED))[0]:
                    done.result()
            finally:
                for each in both:
                    each.cancel()

    @contextlib.asynccontextmanager
    async def _asking(
        self, request: web.BaseRequest, method: str, params: dict[str, Any], kind: type[T]
    ) -> AsyncIterator[tuple[T, Streams]]:
        """A connection to the daemon, once it has said yes. Until then it has our rights, and stays ours."""
        address = request.remote or ""
        if self._strangers.wait(address, time.monotonic()):
            raise LatticesError("rate_limited", "This address was turned away too often.", "Try again in a minute.")
        for _ in range(ATTEMPTS):
            daemon = socket.socket(fileno=(await asyncio.to_thread(dial)).detach())
            reader, writer = await asyncio.open_unix_connection(sock=daemon, limit=_LONGEST_REPLY)
            try:
                writer.write(encode_request(0, method, params | {"address": address}))
                if answer := await self._answer(reader, address):
                    yield msgspec.json.decode(answer, type=kind), (reader, writer)
                    return
            finally:
                writer.transport.abort()
        raise lost("daemon")

    async def _answer(self, reader: asyncio.StreamReader, address: str) -> msgspec.Raw | None:
        """None when the daemon was on its way out."""
        try:
            return decode_message(await reader.readuntil()).unwrap()
        except (asyncio.IncompleteReadError, ConnectionError):
            return None
        except LatticesError as error:
            if error.code == RETIRING:
                return None
            if error.code != "too_many_connections":
                self._strangers.count(address, time.monotonic())
            raise


def _check_version(request: web.BaseRequest, suffix: str) -> None:
    if request.path != f"/v{protocol.VERSION}{suffix}":
        message = f"The host runs Lattices {__version__}, whose gateway speaks version {protocol.VERSION} only."
        raise LatticesError("version_mismatch", message, "Install the same Lattices on both machines.")


async def _inward(client: web.WebSocketResponse, daemon: asyncio.StreamWriter, welcome: Welcome) -> None:
    rate = _rate(welcome.calls_per_second)
    with contextlib.suppress(ConnectionError):
        async for message in client:
            if message.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
                return
            data = message.data.encode() if message.type is WSMsgType.TEXT else message.data
            if early := rate.wait(welcome.client, time.monotonic()):
                if (number := _number_of(data)) is not None:
                    await _refuse(client, number, _too_hasty(welcome.calls_per_second))
                    continue
                # Its sender would never learn of a refusal, and without its greeting an agent passes for the person.
                await asyncio.sleep(early)
            rate.count(welcome.client, time.monotonic())
            # JSON may be spread over lines, but one message must not become two.
            daemon.write(data.replace(b"\n", b" ") + b"\n")
            await daemon.drain()


async def _outward(daemon: asyncio.StreamReader, client: web.WebSocketResponse) -> None:
    with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            await client.send_frame((await daemon.readuntil())[:-1], WSMsgType.TEXT)


def _number_of(data: bytes) -> object:
    try:
        return msgspec.json.decode(data, type=_Numbered).id
    except (ValueError, RecursionError):
        return None


def _too_hasty(most: int) -> LatticesError:
    message = f"A client may make {most} calls a second, so this one was not run."
    return LatticesError("rate_limited", message, "Wait a second, or use a batch.")


async def _refuse(client: web.WebSocketResponse, number: object, error: LatticesError) -> None:
    await client.send_frame(
        msgspec.json.encode({"jsonrpc": "2.0", "id": number, "error": error.to_wire()}), WSMsgType.TEXT
    )


def _json(data: object, status: int) -> web.Response:
    return web.Response(body=msgspec.json.encode(data), status=status, content_type="application/json")
