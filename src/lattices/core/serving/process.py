"""The life of the daemon or a helper: take over the socket that `dial` bound, serve it, and end cleanly."""

import asyncio
import contextlib
import gc
import logging
import os
import resource
import signal
import socket
import sys
from collections.abc import Callable, Mapping
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from lattices import __version__
from lattices.core.api.lifetime import Lifetime
from lattices.core.api.router import Router
from lattices.core.api.services import Services
from lattices.core.api.verbs import Verb
from lattices.core.link import home, pidlock
from lattices.core.serving.connection import Connection

log = logging.getLogger(__name__)

_LOG_BYTES = 1 << 20
_KEPT_BLOCK = 3 << 19
_MOST_FILES = 16_384


def serve(
    name: str,
    verbs: Mapping[str, Verb],
    token: str | None = None,
    new_loop: Callable[[], asyncio.AbstractEventLoop] = asyncio.new_event_loop,
) -> None:
    listener = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.environ.pop("MALLOC_ARENA_MAX", None)  # it has had its effect, and is not for the programs that we start
    _start_log(name)
    pidlock.take_over(home.path("run", f"{name}.lock"))  # a predecessor has lost its socket, or is on its way out
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, _MOST_FILES), most))
    # Once a block of this size has been freed, glibc keeps twice as much for reuse. Or else each picture's buffers
    # go back to the kernel, and cost the next call hundreds of page faults.
    bytes(_KEPT_BLOCK)
    gc.freeze()
    gc.enable()
    new_loop().run_until_complete(_serve(name, listener, verbs, token))
    # Clients take the end of their connection to mean that the process has gone, so the two go together.
    os._exit(0)


def _start_log(name: str) -> None:
    handler = RotatingFileHandler(home.path("log", f"{name}.log"), "a", _LOG_BYTES, 1, "utf-8", errors="replace")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s", handlers=[handler])
    logging.raiseExceptions = False  # a full disk must not fail a call


def _log_unhandled(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Debian 12's Python 3.11.2 complains of every program that has ended before reading its input."""
    if not (isinstance(context.get("exception"), BrokenPipeError) and type(context.get("future")) is asyncio.Future):
        loop.default_exception_handler(context)


async def _serve(name: str, listener: socket.socket, verbs: Mapping[str, Verb], token: str | None) -> None:
    loop = asyncio.get_running_loop()
    if sys.version_info < (3, 12):  # later, this is the default; before, each running child costs a thread
        asyncio.set_child_watcher(watcher := asyncio.PidfdChildWatcher())
        watcher.attach_loop(loop)
    loop.set_exception_handler(_log_unhandled)
    services = Services()
    router, lifetime = services.get(Router), services.get(Lifetime)
    router.verbs = verbs
    for each in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(each, lifetime.ending.set)
    address = Path(home.path("run", f"{name}.sock"))
    ours = address.stat()
    if name == "daemon":
        await services.resume_residents()
    connections: set[Connection] = set()
    accept = partial(Connection, router, token, connections)
    server = await loop.create_unix_server(accept, sock=listener, backlog=socket.SOMAXCONN)
    log.info("%s %s started as process %d", name, __version__, os.getpid())

    await lifetime.ending.wait()
    with contextlib.suppress(FileNotFoundError):
        if os.path.samestat(address.stat(), ours):
            address.unlink()
    server.close()
    await services.close()
    for connection in list(connections):
        connection.see_off()
    log.info("%s stopped", name)
