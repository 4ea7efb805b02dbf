"""One address of the page, over HTTP.

Changes stream down one long response and calls are posted. A WebSocket would not do: on an iPhone,
accepting a self-signed certificate has covered HTTPS but not WebSockets.
"""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from typing import TypeVar

import msgspec
from aiohttp import web

from lattices.core.api import Call, Events, LatticesError, Peer
from lattices.core.api.router import Router
from lattices.core.host.background import to_its_end
from lattices.core.remote.certificates import Identity
from lattices.core.remote.devices import Device, Devices
from lattices.core.remote.guests import DECK, Guests
from lattices.core.remote.http import http_server
from lattices.core.remote.invitations import Invitations
from lattices.core.remote.listener import Listener
from lattices.core.remote.rates import Rate
from lattices.core.web import protocol
from lattices.core.web.arrivals import Arrival, arrival
from lattices.core.web.decks import Decks
from lattices.core.web.feed import Feed, Watcher, message
from lattices.core.web.files import HEADERS, build, files
from lattices.core.web.protocol import Answered, Greeting, Order, Paired, Pairing, Refused

T = TypeVar("T")

_STATUS = {
    "invalid_request": 400,
    "unpaired": 401,
    "pairing_refused": 401,
    "wrong_origin": 403,
    "not_allowed": 403,
    "not_found": 404,
    "message_too_large": 413,
    "rate_limited": 429,
    "too_many_pages": 429,
    "internal_error": 500,
}
_ALLOWED = {
    protocol.LOCAL: protocol.CALLS | protocol.ADMIN_CALLS,
    protocol.REMOTE: protocol.CALLS,
    DECK: protocol.DECK_CALLS,
}


class Door:
    """Without TLS it is the administrator's, on loopback, and a reverse proxy's. With TLS it is for paired phones."""

    def __init__(self, host: str, port: int, tls: Identity | None, router: Router, feed: Feed) -> None:
        self._listener = Listener(host, port, tls.context if tls else None)
        self.fingerprint = tls.fingerprint if tls else None
        self.host, self.port = self._listener.address
        self.invitations = Invitations()
        #: For phones behind the proxy, whom the administrator's link must not let in.
        self.proxy_invitations = Invitations()
        self.proxy: str | None = None
        self._secure = bool(tls)
        scheme, names, unsaid = ("https", [host], ":443") if tls else ("http", [host, "localhost"], ":80")
        self.url = f"{scheme}://{self.host}:{self.port}/"
        self._origins = {f"{scheme}://{name}:{self.port}".removesuffix(unsaid) for name in names}
        self._router = router
        self._devices = router.services.get(Devices)
        self._events = router.services.get(Events)
        self._feed = feed
        self._decks = router.services.get(Decks)
        self._guests = router.services.get(Guests)
        self._calls = Rate(protocol.CALLS_A_SECOND, 1)
        self._routes = {"/feed": self._stream, "/call": self._call, "/leave": self._leave}
        self._listener.serve(http_server(self._respond))

    def close(self) -> None:
        self._listener.close()

    def stand_behind(self, proxy: str | None) -> None:
        """A proxy may run as another user, such as www-data."""
        if proxy != self.proxy:
            self.proxy_invitations.cancel()
            for watcher in [each for each in self._feed.watchers if each.proxied]:
                watcher.drop()
        self.proxy, self._listener.for_all = proxy, bool(proxy)

    def _arrival(self, request: web.BaseRequest) -> Arrival:
        stranger = _transport(request).get_extra_info("peername") in self._listener.strangers
        return arrival(request, self._origins, self.proxy, stranger=stranger)

    def _kind(self, request: web.BaseRequest) -> str:
        return protocol.REMOTE if self._secure or self._arrival(request).proxied else protocol.LOCAL

    async def _respond(self, request: web.BaseRequest) -> web.StreamResponse:
        try:
            return await self._route(request)
        except LatticesError as error:
            return _refusal(error)

    async def _route(self, request: web.BaseRequest) -> web.StreamResponse:
        self._arrival(request)  # which refuses another origin
        if request.method in ("GET", "HEAD") and (file := files().get(request.path)):
            return web.Response(body=file.content, headers=file.headers)
        path = request.path.removeprefix(protocol.DECK_PATH)
        if request.method == "POST" and path == "/pair":
            return await (self._pair if path == request.path else self._pair_deck)(request)
        if request.method == "POST" and (route := self._routes.get(path)):
            return await route(request, await self._device(request))
        raise LatticesError("not_found", "There is nothing here.", "The page is at /.")

    async def _pair(self, request: web.BaseRequest) -> web.Response:
        pairing, address = await _body(request, Pairing), self._arrival(request).address
        now, invitations = time.time(), self.proxy_invitations if self._arrival(request).proxied else self.invitations
        was_open = invitations.current(now)
        try:
            invitations.redeem(pairing.code, address, now)
        finally:
            if was_open and not invitations.current(now):
                self._events.emit(protocol.PadChanged())
        return _json(Paired(await self._devices.add(pairing.name, self._kind(request), address)))

    async def _pair_deck(self, request: web.BaseRequest) -> web.Response:
        pairing, address = await _body(request, Pairing), self._arrival(request).address
        grant = self._guests.redeem(DECK, pairing.code, address).grant
        return _json(Paired(await self._guests.pair(pairing.name, DECK, address, grant)))

    async def _device(self, request: web.BaseRequest) -> Device:
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        kind = DECK if request.path.startswith(protocol.DECK_PATH) else self._kind(request)
        if not (device := await self._devices.holding(token, kind)):
            raise LatticesError("unpaired", "This browser is not paired.", "Pair it again.")
        self._listener.trust(_transport(request).get_extra_info("peername"))
        return device

    async def _call(self, request: web.BaseRequest, device: Device) -> web.Response:
        order, now = await _body(request, Order), time.monotonic()
        if self._calls.wait(device.id, now):
            raise LatticesError("rate_limited", "Too many calls at once.", "Wait a second.")
        self._calls.count(device.id, now)
        if order.method not in _ALLOWED[device.kind]:
            raise LatticesError("not_allowed", "This page may not do that.", "Do it on the computer itself.")
        # A phone that loses its signal must not leave a reply half typed.
        return await to_its_end(self._run(order, request))

    async def _run(self, order: Order, request: web.BaseRequest) -> web.Response:
        try:
            # Asked again, since it may have been revoked while its body was arriving.
            with self._visit(await self._device(request), request) as (peer, _):
                return _json(Answered(await self._router.run(order.method, order.params, Call(peer, lambda _: None))))
        except LatticesError as error:
            return _refusal(error)

    @contextlib.contextmanager
    def _visit(self, device: Device, request: web.BaseRequest) -> Iterator[tuple[Peer, Feed]]:
        if device.kind == DECK:
            with self._decks.visit(device, self._arrival(request).address) as visit:
                yield visit.peer, visit.feed
        else:
            peer = Peer(lambda *_: None, surface="web" if device.kind == protocol.LOCAL else f"web ({device.name})")
            with contextlib.closing(peer):
                yield peer, self._feed

    async def _leave(self, request: web.BaseRequest, device: Device) -> web.Response:
        await self._devices.revoke([device])
        return _json({})

    async def _stream(self, request: web.BaseRequest, device: Device) -> web.StreamResponse:
        with self._visit(device, request) as (_, feed):
            return await self._follow(request, device, feed)

    async def _follow(self, request: web.BaseRequest, device: Device, feed: Feed) -> web.StreamResponse:
        if len(feed.watchers) >= protocol.MOST_PAGES:
            raise LatticesError("too_many_pages", f"{protocol.MOST_PAGES} pages are open.", "Close one.")
        admin = device.kind == protocol.LOCAL
        watcher = Watcher(device, admin, _transport(request), proxied=self._arrival(request).proxied)
        response = web.StreamResponse(
            headers=HEADERS | {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
        )
        feed.join(watcher)
        try:
            await response.prepare(request)
            await response.write(message(Greeting(protocol.Hello(protocol.VERSION, build(), admin, device.id))))
            await self._devices.saw(device, self._arrival(request).address)
            self._events.emit(protocol.PadChanged())
            while True:
                await response.write(await watcher.take())
        finally:
            feed.leave(watcher)
            self._events.emit(protocol.PadChanged())


def _transport(request: web.BaseRequest) -> asyncio.Transport:
    if not request.transport:
        raise ConnectionResetError
    return request.transport


async def _body(request: web.BaseRequest, kind: type[T]) -> T:
    if request.content_length is None:
        raise LatticesError("invalid_request", "The body's length is unknown.", "Send Content-Length.")
    if request.content_length > protocol.LONGEST_BODY:
        raise LatticesError("message_too_large", f"A body may be {protocol.LONGEST_BODY >> 10} KiB.", "Send less.")
    try:
        return msgspec.json.decode(await request.read(), type=kind)
    except (ValueError, RecursionError) as error:
        raise LatticesError("invalid_request", f"The body cannot be read: {error}.", "Send JSON in UTF-8.") from None


def _refusal(error: LatticesError) -> web.Response:
    return _json(Refused(error.data()), _STATUS.get(error.code, 409))


def _json(data: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(data), status=status, headers=HEADERS, content_type="application/json")
