"""A Wayland connection that never blocks the event loop."""

import asyncio
import os
import socket
import struct
from collections import deque
from collections.abc import Callable
from typing import Any, Self, TypeVar

from lattices.core.api import LatticesError
from lattices.core.desktop import backends
from lattices.core.desktop.port import PATIENCE, Link, Seat, frozen, unsupported
from lattices.core.desktop.replies import not_understood
from lattices.core.desktop.wayland import wire
from lattices.core.desktop.wayland.wire import Interface

T = TypeVar("T")

_DISPLAY = Interface("wl_display", "sync:n get_registry:n", "error:ous delete_id:u")
_REGISTRY = Interface("wl_registry", "bind:usun", "global:usu global_remove:u")
_CALLBACK = Interface("wl_callback", events="done:u")
_MOST_DESCRIPTORS = 28  # in one message of libwayland's


class Proxy:
    """One of the compositor's objects. `on` has a handler for each event of interest, which owns any descriptor."""

    def __init__(self, connection: "Connection", number: int, interface: Interface) -> None:
        self.id = number
        self.interface = interface
        self.on: dict[str, Callable[..., object]] = {}
        self._connection = connection

    def send(self, request: str, *arguments: Any) -> None:
        """Queue a request. It leaves with the next `flush`, `wait` or `roundtrip`."""
        self._connection.queue(self.id, *self.interface.requests[request], arguments)

    def make(self, request: str, interface: Interface, *arguments: Any) -> "Proxy":
        """Queue a request that creates an object. The new object is left out of the arguments."""
        made, at = self._connection.adopt(interface), self.interface.requests[request][1].index("n")
        self.send(request, *arguments[:at], made, *arguments[at:])
        return made

    def destroy(self, request: str = "destroy") -> None:
        self.on.clear()
        self.send(request)


class Connection(Link):
    def __init__(self, connected: socket.socket) -> None:
        #: The interface and version of each global, by its number.
        self.globals: dict[int, tuple[str, int]] = {}
        self._socket = connected
        self._loop = asyncio.get_running_loop()
        self._failure: LatticesError | None = None
        self._objects: dict[int, Proxy] = {}
        self._last_id = 0
        self._free_ids: list[int] = []
        self._waiting: set[asyncio.Future[Any]] = set()
        self._incoming, self._outgoing = b"", bytearray()
        self._received: deque[int] = deque()
        self._enclosed: list[int] = []
        self._display = self.adopt(_DISPLAY)
        self._display.on = {"error": self._refused, "delete_id": self._forget}
        self._registry = self._display.make("get_registry", _REGISTRY)
        self._registry.on = {
            "global": self._note_global,
            "global_remove": lambda number: self.globals.pop(number, None),
        }
        connected.setblocking(False)
        self._loop.add_reader(connected, self._receive)

    @classmethod
    async def open(cls, seat: Seat, connected: socket.socket | None = None) -> Self:
        """A connection that knows the compositor's globals."""
        if not connected:
            connected = socket.socket(socket.AF_UNIX)
            connected.settimeout(1)
            if connected.connect_ex(str(backends.wayland_socket(seat.env))):
                connected.close()
                raise backends.gone()
        self = cls(connected)
        with self.closing_on_error():
            await self.roundtrip()
        return self

    @property
    def alive(self) -> bool:
        self._receive()
        return not self._failure

    def close(self) -> None:
        self._fail(backends.gone())

    def offers(self, name: str) -> int | None:
        """The number of the first global with this interface."""
        return next((number for number, (each, _) in self.globals.items() if each == name), None)

    def bind(
        self, interface: Interface, version: int = 1, *, to: str = "be driven", number: int | None = None
    ) -> Proxy:
        """A global, at this version or the latest before it. `to` says what cannot be done without it."""
        number = number or self.offers(interface.name)
        if number is None:
            raise unsupported(to, f"its compositor does not offer {interface.name}", "Use a hidden desktop.")
        return self._registry.make("bind", interface, number, interface.name, min(version, self.globals[number][1]))

    def adopt(self, interface: Interface, number: int | None = None) -> Proxy:
        """A proxy for a new object: the compositor's, given its id, or else one of ours."""
        if number is None and not self._free_ids:
            self._last_id += 1
            self._free_ids.append(self._last_id)
        proxy = Proxy(self, number or self._free_ids.pop(), interface)
        self._objects[proxy.id] = proxy
        return proxy

    def queue(self, sender: int, opcode: int, signature: str, arguments: tuple[Any, ...]) -> None:
        if not self._failure:
            self._outgoing += wire.encode(sender, opcode, signature, arguments, self._enclosed)
            if len(self._enclosed) >= _MOST_DESCRIPTORS // 2:
                self.flush()

    def flush(self) -> None:
        if self._failure or not self._outgoing:
            return
        try:
            del self._outgoing[: socket.send_fds(self._socket, [self._outgoing], self._enclosed)]
            while self._enclosed:
                os.close(self._enclosed.pop())
        except BlockingIOError:
            pass
        except OSError:
            self._receive()  # it may have said why
            self.close()
        if self._outgoing and not self._failure:
            self._loop.add_writer(self._socket, self._resume)

    async def wait(self, answer: asyncio.Future[T], timeout: float | None = PATIENCE) -> T:
        """A future's result, unless the connection ends or the compositor is silent."""
        self.flush()
        if self._failure:
            raise self._failure
        self._waiting.add(answer)
        try:
            async with asyncio.timeout(timeout):
                return await answer
        except TimeoutError:
            raise frozen("The compositor") from None
        finally:
            self._waiting.discard(answer)

    async def roundtrip(self) -> None:
        """Return when the compositor has handled all that was sent, and its events up to then have been heard."""
        done: asyncio.Future[int] = self._loop.create_future()
        self._display.make("sync", _CALLBACK).on["done"] = lambda serial: resolve(done, serial)
        await self.wait(done)

    def _resume(self) -> None:
        self._loop.remove_writer(self._socket)
        self.flush()

    def _receive(self) -> None:
        while not self._failure:
            try:
                data, descriptors, *_ = socket.recv_fds(self._socket, 1 << 16, _MOST_DESCRIPTORS)
            except BlockingIOError:
                return
            except OSError:
                data, descriptors = b"", []
            if not data:
                self.close()
                return
            self._received += descriptors
            self._incoming += data
            self._dispatch()

    def _dispatch(self) -> None:
        while len(self._incoming) >= wire.HEADER.size:
            sender, word = wire.HEADER.unpack_from(self._incoming)
            size, opcode = max(word >> 16, wire.HEADER.size), word & 0xFFFF
            if len(self._incoming) < size:
                return
            body, self._incoming = self._incoming[wire.HEADER.size : size], self._incoming[size:]
            proxy = self._objects.get(sender)
            if not proxy or opcode >= len(proxy.interface.events):
                continue
            event, signature = proxy.interface.events[opcode]
            try:
                arguments = wire.decode(signature, body, self._received)
            except (struct.error, IndexError):
                self._fail(not_understood("The compositor", f"{proxy.interface.name}.{event} is cut short"))
                return
            if handler := proxy.on.get(event):
                handler(*arguments)
            elif "h" in signature:
                os.close(arguments[signature.index("h")])

    def _note_global(self, number: int, name: str, version: int) -> None:
        self.globals[number] = name, version

    def _forget(self, number: int) -> None:
        if self._objects.pop(number, None):
            self._free_ids.append(number)

    def _refused(self, _object: int, _code: int, reason: str) -> None:
        self._fail(LatticesError("desktop_refused", f"The compositor refused a request: {reason}.", "Call again."))

    def _fail(self, failure: LatticesError) -> None:
        if self._failure:
            return
        self._failure = failure
        self._loop.remove_reader(self._socket)
        self._loop.remove_writer(self._socket)
        self._socket.close()
        for descriptor in (*self._received, *self._enclosed):
            os.close(descriptor)
        for answer in self._waiting:
            if not answer.done():
                answer.set_exception(failure)


def resolve(answer: asyncio.Future[T], value: T) -> None:
    """Answer a future whose waiter may have gone."""
    if not answer.done():
        answer.set_result(value)
