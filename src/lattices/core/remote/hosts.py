"""What a host is, whichever way it is reached."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from lattices import __version__
from lattices.core.api import LatticesError, Service
from lattices.core.api.registries import Hooks
from lattices.core.remote.circuits import Circuit


class Host(ABC):
    """Another machine's daemon."""

    #: How it is reached, as hosts.list shows it.
    kind: ClassVar[str]

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    async def connect(self, greeting: dict[str, Any], env: Mapping[str, str]) -> Circuit:
        """A connection of one caller's own, which has greeted as that caller. `env` is the caller's, for credentials.

        When this raises, nothing has run.
        """

    async def close(self) -> None:
        """Let go of whatever is kept warm. A later `connect` starts afresh."""
        return


HOST_KINDS: "Hooks[type[HostKind]]" = Hooks("host kind")


class HostKind(Service, ABC):
    """A way to reach hosts that were made known beforehand. A name that no kind claims is given to SSH."""

    def __init_subclass__(cls) -> None:
        HOST_KINDS.add(cls)

    @abstractmethod
    def names(self) -> list[str]:
        """The hosts that it knows."""

    @abstractmethod
    def host(self, name: str) -> Host | None:
        """The same object for as long as the name means the same host."""

    @abstractmethod
    async def forget(self, name: str) -> None:
        """Drop what is kept of a host, if it is one of these."""


def require_version(host: str, theirs: str) -> None:
    """Verbs may differ between releases whose first two numbers do."""
    if theirs.split(".")[:2] != __version__.split(".")[:2]:
        message = f"{host} has Lattices {theirs[:40]}, and this machine has {__version__}."
        raise LatticesError("version_mismatch", message, "Install the same release on both.")
