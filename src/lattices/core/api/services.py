"""What a handler can ask for besides its parameters."""

import contextlib
import glob
import logging
from collections import deque
from collections.abc import Iterator
from typing import Any, ClassVar, TypeVar, cast, get_type_hints

from lattices.core.api.registries import Hooks
from lattices.core.link import home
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


#: For `resumes_from`: every daemon finds this folder.
ALWAYS = ("run",)
_RESUMED: "Hooks[type[Resident]]" = Hooks("resumes from")
_WOKEN: "Hooks[type[Resident]]" = Hooks("woken by")


class Resident(Service):
    """A service that the daemon also makes unasked, when something that it must follow happens or is found."""

    #: Events, which it is made in time to hear; settings, once they are set; and services, as soon as they are made.
    woken_by: ClassVar[tuple[str | type[Service], ...]] = ()
    #: Patterns of files in the home. A new daemon that finds one makes it and awaits `resume` before the first call.
    resumes_from: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        for cause in cls.woken_by:
            _WOKEN.add(cls, cause if isinstance(cause, str) else cause.__name__)
        for pattern in cls.resumes_from:
            _RESUMED.add(cls, pattern)

    def start(self) -> None:
        """Begin, whatever it was made for. A failure here or in `resume` is logged, and the daemon goes on."""

    async def resume(self) -> None:
        """Take up what an earlier daemon left."""


class Derived:
    """An argument made anew for each call by the class's async `provide` classmethod.

    `provide` is read like a handler: its services are injected, and its other parameters become
    parameters of every verb that asks for the class. A dataclass with no `provide` is given its fields
    in the same way, except those that have a default.
    """


S = TypeVar("S", bound=Service)


@contextlib.contextmanager
def _logged(subject: str) -> Iterator[None]:
    try:
        yield
    except (LatticesError, OSError) as error:
        log.warning("%s did not start: %s", subject, error)


class Services(Service):
    def __init__(self) -> None:
        self._made: dict[type[Service], Service] = {Services: self}
        #: What would wake a resident. Only the daemon has any.
        self._causes: set[str] = set()
        self._hosts_residents = self._making = False
        self._new: deque[Service] = deque()

    def get(self, kind: type[S]) -> S:
        if kind not in self._made:
            self._make(kind)
        return cast(S, self._made[kind])

    def wake(self, cause: str) -> None:
        if cause in self._causes:
            self._causes.remove(cause)
            with _logged(f"What {cause} wakes"):
                for kind in _WOKEN.under(cause):
                    with _logged(kind.__name__):
                        self.get(kind)

    async def resume_residents(self) -> None:
        self._hosts_residents, self._causes = True, set(_WOKEN.names())
        found = [pattern for pattern in _RESUMED.names() if glob.glob(pattern, root_dir=home.path())]
        for kind in dict.fromkeys(kind for pattern in found for kind in _RESUMED.under(pattern)):
            with _logged(kind.__name__):
                await self.get(kind).resume()

    def _make(self, kind: type[Service]) -> None:
        needs: dict[str, Any] = get_type_hints(kind.__init__)
        needs.pop("return", None)
        nested, self._making = self._making, True
        try:
            self._made[kind] = made = kind(**{name: self.get(need) for name, need in needs.items()})
            self._new.append(made)
        finally:
            self._making = nested
            # Not sooner: what starts or wakes may ask for a service that is still being made.
            while self._new and not nested:
                self._begin(self._new.popleft())

    def _begin(self, service: Service) -> None:
        if self._hosts_residents and isinstance(service, Resident):
            with _logged(type(service).__name__):
                service.start()
        self.wake(type(service).__name__)

    def busy(self) -> bool:
        return any(service.busy() for service in self._others())

    async def close(self) -> None:
        self._hosts_residents, self._causes = False, set()
        for service in reversed(self._others()):
            try:
                await service.close()
            except Exception:
                log.exception("%s did not close", type(service).__name__)

    def _others(self) -> list[Service]:
        return [service for service in self._made.values() if service is not self]
