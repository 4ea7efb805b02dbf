"""What the generated domains stand on."""

from collections.abc import Awaitable
from typing import Any, Protocol, TypeVar

import msgspec

from lattices import types

R = TypeVar("R")

#: The default of a required parameter that follows an optional one.
REQUIRED: Any = None
MOST_UNREAD_EVENTS = 10_000


class Calls(Protocol):
    def __call__(self, method: str, params: dict[str, Any], kind: type[R], /) -> R: ...


class AsyncCalls(Protocol):
    def __call__(self, method: str, params: dict[str, Any], kind: type[R], /) -> Awaitable[R]: ...


class Domain:
    def __init__(self, call: Calls) -> None:
        self._call = call


class AsyncDomain:
    def __init__(self, call: AsyncCalls) -> None:
        self._call = call


def given(params: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in params.items() if value is not None}


def result_of(raw: msgspec.Raw, kind: type[R]) -> R:
    return msgspec.json.decode(raw, type=kind)


def event_of(method: str | None, params: object) -> types.Event | None:
    kind = types.EVENTS.get(method or "")
    return msgspec.convert(params, kind) if kind else None
