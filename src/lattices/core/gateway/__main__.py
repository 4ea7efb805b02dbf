"""Started by gateway.start with ADDRESS and PORT. It prints one reply, saying where it listens or why not."""

import asyncio
import os
import signal
import sys
from pathlib import Path

import msgspec

from lattices.core.api import LatticesError
from lattices.core.gateway.protocol import Listening
from lattices.core.gateway.server import Gateway
from lattices.core.host.files import write_atomically
from lattices.core.link import home, pidlock
from lattices.core.remote.certificates import identity
from lattices.core.remote.listener import Listener


def _reply(**fields: object) -> None:
    """Whoever started us reads until the pipes close."""
    os.write(1, msgspec.json.encode(fields))
    log = os.open(home.path("log", "gateway.log"), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    for stream in (1, 2):
        os.dup2(log, stream)


async def _serve(address: str, port: int) -> None:
    try:
        tls = await identity("gateway")
        listener = Listener(address, port, tls.context)
    except LatticesError as error:
        return _reply(error=error.to_wire())
    ending = asyncio.Event()
    for each in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(each, ending.set)
    pidlock.take_over(home.path("run", "gateway.lock"))  # only now, so that a failure leaves the old one serving
    listening = Listening(*listener.address, tls.fingerprint.replace(":", "").lower())
    write_atomically(Path(home.path("run", "gateway.json")), msgspec.json.encode(listening), durable=False)
    Gateway(listener)
    _reply(result=listening)
    await ending.wait()
    return None


if __name__ == "__main__" and os.fork() == 0:
    os.chdir("/")
    asyncio.new_event_loop().run_until_complete(_serve(sys.argv[1], int(sys.argv[2])))
    os._exit(0)
