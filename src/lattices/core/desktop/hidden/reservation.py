"""Listening in the name of a server that has not been started, as a service manager does."""

import contextlib
import errno
import fcntl
import os
import socket
from pathlib import Path

#: Clear of the numbers that screens, SSH forwarding and xvfb-run count up from.
_DISPLAYS = range(300, 1000)
_SOCKETS = Path("/tmp/.X11-unix")
_FIRST_HANDED = 3
#: Runs a server with sd_listen_fds(3)'s variables. Only the new process knows its own id.
ACTIVATING = ("sh", "-c", 'LISTEN_FDS=$0 LISTEN_PID=$$ exec "$@"')


def listen(address: str, cleanup: contextlib.ExitStack) -> socket.socket:
    listener = cleanup.enter_context(socket.socket(socket.AF_UNIX))
    listener.bind(address)
    listener.listen()
    return listener


def display(cleanup: contextlib.ExitStack) -> tuple[int, list[socket.socket]]:
    """A free display's number, and its two sockets. Whoever binds the abstract one has the number."""
    with contextlib.suppress(FileExistsError):
        _SOCKETS.mkdir()
        _SOCKETS.chmod(0o1777)
    for number in _DISPLAYS:
        path = _SOCKETS / f"X{number}"
        with contextlib.suppress(OSError), contextlib.ExitStack() as attempt:
            abstract = listen(f"\0{path}", attempt)
            with socket.socket(socket.AF_UNIX) as probe:
                probe.setblocking(False)
                if probe.connect_ex(str(path)) not in (errno.ENOENT, errno.ECONNREFUSED):
                    continue  # a server in another network namespace
            path.unlink(missing_ok=True)
            named = listen(str(path), attempt)
            attempt.callback(path.unlink, missing_ok=True)
            cleanup.push(attempt.pop_all())
            return number, [abstract, named]
    raise OSError(f"no display number can be reserved in {_SOCKETS}")


def hand_over(listeners: list[socket.socket]) -> None:
    """In a new process, put the sockets where its server looks for them."""
    aside = [fcntl.fcntl(each, fcntl.F_DUPFD_CLOEXEC, _FIRST_HANDED + len(listeners)) for each in listeners]
    for number, copy in enumerate(aside, _FIRST_HANDED):
        os.dup2(copy, number)
