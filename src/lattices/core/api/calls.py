"""Who is calling, and the call in hand."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from lattices.core.api.grants import Guest
from lattices.core.link.errors import LatticesError

T = TypeVar("T")


def tie(callback: T, *endings: list[T]) -> Callable[[], None]:
    """Add a callback to lists such as `on_close`. Gives what takes it out again, for when it has nothing to guard."""

    def untie() -> None:
        for ending in endings:
            if callback in ending:
                ending.remove(callback)

    for ending in endings:
        ending.append(callback)
    return untie


@dataclass(eq=False)
class Peer:
    """One connection. It is the person's unless its greeting names an agent."""

    notify: Callable[[str, object], None]
    pid: int | None = None
    agent: str | None = None
    surface: str = "rpc"
    cwd: str | None = None
    env: dict[str, str] = field(default_factory=dict)
    #: The other machine that its calls are for, or several with commas between.
    host: str | None = None
    gone: bool = False
    #: Set for a paired client, whose grant bounds all that it calls and hears.
    guest: Guest | None = None
    #: Ends the connection, after telling the client why.
    hang_up: Callable[[LatticesError], None] = lambda why: None
    #: Called, newest first, when the connection ends. For what may end sooner, add to it with `tie`.
    on_close: list[Callable[[], object]] = field(default_factory=list)

    @property
    def outsider(self) -> str | None:
        """Its agent, or else its paired client. What is private to the person is kept from both.

        A client chooses its own name, which another may have too.
        """
        return self.agent or (f"@{self.guest.name}:{self.guest.device}" if self.guest else None)

    def close(self) -> None:
        self.gone = True
        while self.on_close:
            self.on_close.pop()()


@dataclass
class Call:
    peer: Peer
    #: Tells a waiting caller what a long call is doing.
    progress: Callable[[str], None]
    method: str = ""
    #: Whether a verb that this one has called made a change.
    partly_done: bool = False

    @classmethod
    def by_nobody(cls, agent: str | None = None, surface: str = "rpc") -> "Call":
        """For what the daemon does on behalf of the person or an agent, with no connection behind it."""
        return cls(Peer(lambda method, params: None, agent=agent, surface=surface), lambda message: None)

    @property
    def agent(self) -> str | None:
        return self.peer.agent

    @property
    def outsider(self) -> str | None:
        return self.peer.outsider

    def require_person(self, to_do: str) -> None:
        if self.agent:
            raise LatticesError("person_only", f"Only the person may {to_do}.", "Ask them to do it.")

    def refuse_guest(self, to_do: str, hint: str = "Do it on the host itself.") -> None:
        if self.peer.guest:
            raise LatticesError("not_granted", f"No paired client may {to_do}.", hint)

    def path_to_write(self, text: str) -> Path:
        self.refuse_guest("name a file to write on the host", "Leave out `path`.")
        return self.path(text)

    def path(self, text: str) -> Path:
        """A path as the caller means it: `~` expanded, relative to their folder, symbolic links kept."""
        if "\0" in text:
            raise LatticesError("invalid_params", "A path cannot hold a NUL character.", "Remove it.")
        path = os.path.expanduser(text)
        if not os.path.isabs(path):
            path = os.path.join(self._folder(), path)
        return Path(os.path.normpath(path))

    def _folder(self) -> str:
        try:
            return self.peer.cwd or os.readlink(f"/proc/{self.peer.pid}/cwd")
        except OSError as error:
            raise LatticesError(
                "invalid_params", "The caller's folder is unknown.", "Give an absolute path."
            ) from error
