"""What a handler can ask for besides its parameters."""

import logging
from typing import Any, TypeVar, cast, get_type_hints

from lattices.core.link.errors import LatticesError

log = logging.getLogger(__name__)


class Service:
    """State with one instance per process, made when first asked for.

    A handler asks for it by annotating a parameter with its class. So does another service's `__init__`.
    """

    def busy(self) -> bool:
        """Whether replacing this process would take something away from somebody."""
        return False

    async def close(self) -> None:
        """Let go of everything, as the process ends."""


class Resident(Service):
    """A service that the daemon makes and starts before its first call, because something else than a verb wakes it."""

    async def start(self) -> None:
        """Begin. A failure is logged, and the daemon goes on without it."""


class Derived:
    """An argument made anew for each call by the class's async `provide` classmethod.

    `provide` is read like a handler: its services are injected, and its other parameters become
    parameters of every verb that asks for the class. A dataclass with no `provide` is given its fields
    in the same way, except those that have a default.
    """


S = TypeVar("S", bound=Service)


class Services(Service):
    def __init__(self) -> None:
        self._made: dict[type[Service], Service] = {Services: self}

    def get(self, kind: type[S]) -> S:
        if kind not in self._made:
            needs: dict[str, Any] = get_type_hints(kind.__init__)
            needs.pop("return", None)
            self._made[kind] = kind(**{name: self.get(need) for name, need in needs.items()})
        return cast(S, self._made[kind])

    async def start_residents(self) -> None:
        for kind in Resident.__subclasses__():
            try:
                await self.get(kind).start()
            except (LatticesError, OSError) as error:
                log.warning("%s did not start: %s", kind.__name__, error)

    def busy(self) -> bool:
        return any(service.busy() for service in self._others())

    async def close(self) -> None:
        for service in reversed(self._others()):
            try:
                await service.close()
            except Exception:
                log.exception("%s did not close", type(service).__name__)

    def _others(self) -> list[Service]:
        return [service for service in self._made.values() if service is not self]
