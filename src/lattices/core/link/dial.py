"""Connecting to a process's private socket, starting the process when nobody listens."""

import _socket
import os

from lattices.core.link import home
from lattices.core.link.errors import LatticesError
from lattices.core.link.hello import HOST_VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

DAEMON = "lattices.core.daemon"
_LONGEST_ADDRESS = 103
#: With a heap for each thread, glibc keeps megabytes that the other threads cannot reuse.
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}


def at(address: str, action: "Callable[[str], None]") -> None:
    """Bind or connect to a socket's path, however long it is."""
    if len(os.fsencode(address)) <= _LONGEST_ADDRESS:
        action(address)
        return
    folder = os.open(os.path.dirname(address), os.O_RDONLY)
    try:
        action(f"/proc/self/fd/{folder}/{os.path.basename(address)}")
    finally:
        os.close(folder)


def running(name: str = "daemon") -> _socket.socket | None:
    """A connection to the process, or None when it is not running."""
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        at(home.path("run", f"{name}.sock"), connection.connect)
    except OSError:
        connection.close()
        return None
    return connection


def dial(name: str = "daemon", module: str = DAEMON, env: dict[str, str] | None = None) -> _socket.socket:
    """A connection to the process, which is started first if need be: with `env`, or else our own environment."""
    try:
        return running(name) or _start(name, module, env or dict(os.environ))
    except OSError as error:
        raise LatticesError(
            "cannot_start",
            f"Could not start the {name} process in {home.path()}: {error.strerror}.",
            "Check that the folder is yours and writable, or move it with LATTICES_HOME.",
        ) from error


def start_with_action() -> None:
    """For a first call that will need both: unless the daemon is running, start it and Action side by side."""
    if connection := running():
        connection.close()
        return
    import contextlib
    import threading

    def start(name: str, module: str) -> None:
        with contextlib.suppress(LatticesError):  # the call itself will say why
            dial(name, module).close()

    (beside := threading.Thread(target=start, args=("action", "lattices.core.helpers.action"))).start()
    start("daemon", DAEMON)
    beside.join()


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _start(name: str, module: str, env: dict[str, str]) -> _socket.socket:
    # The caller binds the socket and hands it to the new process as its standard input. Connections
    # queue until that process accepts them, so nobody polls, and the lock lets only one racer in.
    import fcntl
    import subprocess
    import sys

    run = home.folder("run")
    os.chmod(run, 0o700)
    with open(os.path.join(run, f"{name}.starting"), "w", opener=_private) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if connection := running(name):
            return connection
        address = os.path.join(run, f"{name}.sock")
        if os.path.lexists(address):
            os.unlink(address)
        listener, connection = _socket.socket(_socket.AF_UNIX), _socket.socket(_socket.AF_UNIX)
        try:
            at(address, listener.bind)
            os.chmod(address, 0o600)
            listener.listen(_socket.SOMAXCONN)
            at(address, connection.connect)
            log = os.path.join(home.folder("log"), f"{name}.log")
            inherited = {key: value for key, value in env.items() if key != HOST_VARIABLE}
            heap = _ONE_HEAP if name in ("daemon", "action") else {}
            with open(log, "a", opener=_private) as output:
                subprocess.run(
                    [sys.executable, "-m", module],
                    stdin=listener.fileno(),
                    stdout=output,
                    stderr=output,
                    cwd="/",
                    env={**inherited, "LATTICES_HOME": home.path(), **heap},
                    start_new_session=True,
                    check=False,
                )
        finally:
            listener.close()
        return connection
