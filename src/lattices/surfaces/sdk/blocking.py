"""The blocking client: `lattices.connect()`, and what `lattices.windows` and the other domains call through."""

import contextlib
import itertools
import os
import select
import threading
import time
from collections import deque
from collections.abc import Iterator
from typing import Any, Self, TypeVar, cast

from lattices import types
from lattices.core.link.errors import RETIRING, LatticesError
from lattices.core.link.hello import chosen_host, greeting, working_folder
from lattices.core.link.line import Line
from lattices.core.link.messages import Message, decode_message, encode_request
from lattices.surfaces.sdk.domain import MOST_UNREAD_EVENTS, event_of, given, result_of
from lattices.surfaces.sdk.verbs import Domains

R = TypeVar("R")


class Client(Domains):
    """One connection, made on first use and again if the daemon restarts. Threads take turns on it."""

    def __init__(self, agent: str | None = None, host: str | None = None) -> None:
        super().__init__(self._call)
        self._agent = agent
        self._host = chosen_host(host)
        self._line: Line | None = None
        self._folder: str | None = None
        self._numbers = itertools.count(1)
        self._subscription: list[str] = []
        self._turn = threading.RLock()
        self._events: deque[types.Event] = deque(maxlen=MOST_UNREAD_EVENTS)

    def call(self, method: str, params: dict[str, Any] | None = None) -> dict[str, Any]:
        """Call any verb or old name, with the parameters and result as they are on the wire."""
        return self._call(method, params or {}, dict)

    def listen(self, *events: str, timeout: float | None = None) -> Iterator[types.Event]:
        """Subscribe now, and then yield each event. With a timeout, stop after that many seconds."""
        self._subscription = self.events.subscribe(events or None).events
        return self._hear(None if timeout is None else time.monotonic() + timeout)

    def close(self) -> None:
        if self._line:
            self._line.close()
            self._line = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _call(self, method: str, params: dict[str, Any], kind: type[R]) -> R:
        with self._turn:
            reply = self._exchange(method, given(params))
            if reply.error and reply.error["data"]["code"] == RETIRING:
                self.close()
                reply = self._exchange(method, given(params))
        return result_of(reply.unwrap(), kind)

    def _exchange(self, method: str, params: dict[str, Any]) -> Message:
        number = next(self._numbers)
        line = self._send(encode_request(number, method, params))
        try:
            while (message := self._receive(line)).method or message.id not in (number, None):
                pass
        except KeyboardInterrupt:
            line.send(encode_request(None, "$/cancel", {"id": number}))
            raise
        return message

    def _send(self, message: bytes) -> Line:
        folder, self._folder = self._folder, working_folder()
        if self._line:
            try:
                moved = folder != self._folder
                self._line.send(
                    (encode_request(None, "daemon.hello", greeting("sdk", self._agent, self._host)) if moved else b"")
                    + message
                )
            except LatticesError:
                self.close()  # the daemon had gone before the call was sent
        if not self._line:
            renewal = (
                encode_request(None, "events.subscribe", {"events": self._subscription}) if self._subscription else b""
            )
            self._line = Line.open(greeting("sdk", self._agent, self._host), renewal + message)
        return self._line

    def _receive(self, line: Line) -> Message:
        try:
            message = decode_message(line.receive())
        except LatticesError:
            self.close()
            raise
        if event := event_of(message.method, message.params):
            self._events.append(event)
        return message

    def _hear(self, deadline: float | None) -> Iterator[types.Event]:
        while True:
            while self._events:
                yield self._events.popleft()
            if not self._line:
                self.events.subscribe(self._subscription)
                continue
            left = None if deadline is None else max(0, deadline - time.monotonic())
            if not self._line.has_message() and not select.select([self._line.socket], [], [], left)[0]:
                return
            with self._turn, contextlib.suppress(LatticesError):
                self._receive(self._line)


def connect(*, agent: str | None = None, host: str | None = None) -> Client:
    """A connection of your own. With `agent`, its calls are that agent's rather than the person's.

    With `host`, they run on that machine.
    """
    return Client(agent, host)


_shared = threading.local()


def _own() -> Client:
    """This thread's client. A forked process makes its own."""
    if getattr(_shared, "pid", None) != os.getpid():
        _shared.pid, _shared.client = os.getpid(), Client()
    return cast(Client, _shared.client)


def call(method: str, params: dict[str, Any] | None = None) -> dict[str, Any]:
    """Call any verb or old name, with the parameters and result as they are on the wire."""
    return _own().call(method, params)


def listen(*events: str, timeout: float | None = None) -> Iterator[types.Event]:
    """Subscribe now, and then yield each event. With a timeout, stop after that many seconds."""
    return _own().listen(*events, timeout=timeout)


DOMAINS = Domains(lambda method, params, kind: _own()._call(method, params, kind))


def exported(name: str) -> object:
    """An attribute of the `lattices` module."""
    names = {each.__name__: each for each in (Client, LatticesError, call, connect, listen)} | vars(DOMAINS)
    if name not in names:
        raise AttributeError(f"module 'lattices' has no attribute {name!r}")
    return names[name]
