"""The socket of Wire Protocol 1: run/pad.sock, or PAD_LATTICE_SOCKET. Every daemon listens on it."""

import asyncio
import contextlib
import os
import socket
import stat

from lattices.core.api import LatticesError
from lattices.core.api.services import ALWAYS, Resident, Services
from lattices.core.link import dial, home


class WireSocket(Resident):
    resumes_from = ALWAYS

    def __init__(self, services: Services) -> None:
        self._services = services
        self._address = os.environ.get("PAD_LATTICE_SOCKET") or home.path("run", "pad.sock")
        self._bound: os.stat_result | None = None

    async def resume(self) -> None:
        self._clear_stale()
        listener = socket.socket(socket.AF_UNIX)
        os.fchmod(listener.fileno(), 0o600)  # the file takes this mode as it is made
        dial.at(self._address, listener.bind)
        self._bound = os.stat(self._address)
        await asyncio.get_running_loop().create_unix_server(self._accept, sock=listener, backlog=socket.SOMAXCONN)

    async def close(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            if self._bound and os.path.samestat(self._bound, os.stat(self._address)):
                os.unlink(self._address)

    def _accept(self) -> asyncio.Protocol:
        from lattices.core.domains.agents.wire import WireServer

        return self._services.get(WireServer).accept()

    def _clear_stale(self) -> None:
        if not os.path.lexists(self._address):
            return
        with socket.socket(socket.AF_UNIX) as probe, contextlib.suppress(ConnectionRefusedError):
            dial.at(self._address, probe.connect)
            raise LatticesError("socket_in_use", f"Another program listens on {self._address}.", "Stop it.")
        if not stat.S_ISSOCK(os.lstat(self._address).st_mode):
            raise LatticesError("socket_in_use", f"{self._address} is no socket.", "Move it away.")
        os.unlink(self._address)
