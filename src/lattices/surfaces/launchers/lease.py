"""A launcher's hold on its agent's session, which it takes again whenever the daemon comes back."""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from lattices.core.link.dial import running
from lattices.core.link.errors import LatticesError
from lattices.core.link.hello import greeting, greeting_without_build
from lattices.core.link.line import Line, decode, request

_RETRY_AFTER = 1
#: Where a harness keeps its conversations.
_HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME")
#: The longest that an agent's start waits for a daemon that is starting, in seconds.
_PATIENCE = 5


def as_text(word: str) -> str:
    """An argument or a variable as JSON can carry it, whatever bytes it holds."""
    return os.fsencode(word).decode(errors="replace")


class Lease:
    def __init__(self, backend: str, label: str | None, id: str | None = None) -> None:
        self.id = id or os.urandom(8).hex()
        #: Set it before `keep`, to have Stop offered.
        self.on_stop: Callable[[], None] | None = None
        self._params: dict[str, Any] = {"lease": self.id, "backend": backend, "label": label, "pid": os.getpid()}
        self._line: Line | None = None
        self._tried = threading.Event()
        self._sending = threading.Lock()

    def keep(self) -> None:
        """Hold the lease from a thread. Returns once the first attempt has succeeded or failed."""
        threading.Thread(target=self._keep, daemon=True).start()
        self._tried.wait(_PATIENCE)

    def describe(self, words: list[str], about: dict[str, str]) -> None:
        """Before `keep`, say how the agent is launched, so that it can be resumed after a reboot."""
        variables = {name: as_text(os.environ[name]) for name in _HOMES if name in os.environ}
        self._params["launch"] = {"words": [as_text(each) for each in words], "variables": variables, "about": about}

    def report(self, session: str, state: str, pid: int) -> None:
        self._params["binding"] = {"sessionId": session, "state": state, "pid": pid}
        with contextlib.suppress(LatticesError, OSError):
            self._send()

    def _keep(self) -> None:
        while True:
            with contextlib.suppress(LatticesError, OSError):
                if line := self._connect():
                    with contextlib.closing(line):
                        self._line = line
                        self._send()
                        self._listen(line)
            self._line = None
            self._tried.set()
            time.sleep(_RETRY_AFTER)

    def _connect(self) -> Line | None:
        """Only the launch starts a daemon, so one that the person stops stays stopped."""
        if not self._tried.is_set():
            return Line.open(greeting("launcher"))
        line = Line(connection) if (connection := running()) else None
        if line:
            line.send(request(0, "daemon.hello", greeting_without_build("launcher")))
        return line

    def _send(self) -> None:
        with self._sending:
            if line := self._line:
                line.send(request(1, "agents.lease", self._params | {"stoppable": bool(self.on_stop)}))

    def _listen(self, line: Line) -> None:
        while True:
            message = decode(line.receive())
            self._tried.set()
            if message.get("method") == "agents.bound":
                self._params["binding"] = message["params"]
            elif message.get("method") == "agents.stopped" and self.on_stop:
                self.on_stop()
