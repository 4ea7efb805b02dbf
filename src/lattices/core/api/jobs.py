"""The part of a verb that runs in a helper."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

import msgspec

from lattices.core.api.registries import Registry
from lattices.core.api.verbs import Verb

P = ParamSpec("P")
R = TypeVar("R")


#: What a helper's router serves.
JOBS = Registry[Verb]("job")


class Job(Generic[P, R]):
    def __init__(self, declared: Verb) -> None:
        self.name = declared.name
        self._declared = declared

    def params(self, *args: P.args, **kwargs: P.kwargs) -> msgspec.Struct:
        named = dict(zip(self._declared.signature.parameters, args, strict=False))
        return self._declared.params(**named, **kwargs)

    @cached_property
    def decode(self) -> Callable[[msgspec.Raw], R]:
        return msgspec.json.Decoder(self._declared.signature.result).decode


def job(handler: Callable[Concatenate[Any, P], Awaitable[R]]) -> Job[P, R]:
    """Declare a function that a helper runs: `await action.run(function, …)`.

    The helper injects the first parameter, a service or derived argument. The rest cross the socket.
    """
    name = f"{handler.__module__}.{handler.__name__}"
    JOBS[name] = Verb(name, handler, listing="internal")
    return Job(JOBS[name])
