"""Accepting TCP connections so that strangers cannot crowd out paired devices, or the daemon's other clients."""

import asyncio
import contextlib
import os
import socket
import ssl
from collections.abc import Callable

from lattices.core.api import LatticesError
from lattices.core.host.background import Background
from lattices.core.remote.addresses import user_at

MOST_CONNECTIONS = 256
_HANDSHAKE_SECONDS = 10
# The kernel's probes find a phone that has left the network, without waking this process.
_PROBES = {"TCP_KEEPIDLE": 30, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 3}

Address = tuple[str, int]


def give_up_after(connection: socket.socket, seconds: int) -> None:
    """Have the kernel end a connection whose other end has been silent this long, with or without data in flight."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    wanted = {"TCP_KEEPIDLE": max(1, seconds // 3), "TCP_KEEPINTVL": 1, "TCP_USER_TIMEOUT": seconds * 1000}
    for name in wanted.keys() & dir(socket):
        connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), wanted[name])


class Listener:
    """One address and port. Without TLS it serves only this user's own processes, and root's, unless `for_all`."""

    def __init__(self, host: str, port: int, tls: ssl.SSLContext | None) -> None:
        try:
            self._socket = socket.create_server((host, port), backlog=MOST_CONNECTIONS)
        except OSError as error:
            problem = os.strerror(error.errno or 0).lower()
            hint = "Choose another port with --port, or an address of this computer with --address."
            raise LatticesError("cannot_listen", f"Cannot listen on {host}:{port}: {problem}.", hint) from error
        self._socket.setblocking(False)
        self._tls = tls
        self.for_all = False
        #: The connections of this computer's other users.
        self.strangers: set[Address] = set()
        self.address: Address = self._socket.getsockname()
        self._connections: dict[Address, socket.socket] = {}
        self._trusted: set[Address] = set()
        self._tasks = Background()

    def serve(self, protocol: Callable[[], asyncio.Protocol]) -> None:
        asyncio.get_running_loop().add_reader(self._socket, self._accept, protocol)

    def trust(self, peer: Address) -> None:
        """Keep a connection that has shown its token when room is short."""
        self._trusted.add(peer)

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._socket)
        self._socket.close()
        for peer in list(self._connections):
            self._cut(peer)

    def _accept(self, protocol: Callable[[], asyncio.Protocol]) -> None:
        try:
            connection, peer = self._socket.accept()
        except OSError:
            return
        self._connections = {peer: each for peer, each in self._connections.items() if each.fileno() >= 0}
        self._trusted &= self._connections.keys()
        self.strangers &= self._connections.keys()
        self._connections[peer] = connection
        if len(self._connections) > MOST_CONNECTIONS:
            self._cut(next(each for each in self._connections if each not in self._trusted))
        self._tasks.start(self._admit(connection, peer, protocol))

    async def _admit(self, connection: socket.socket, peer: Address, protocol: Callable[[], asyncio.Protocol]) -> None:
        try:
            if not self._tls and await asyncio.to_thread(user_at, peer, self.address) not in (os.getuid(), 0, None):
                if not self.for_all:
                    raise PermissionError
                self.strangers.add(peer)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for name in _PROBES.keys() & dir(socket):
                connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), _PROBES[name])
            await asyncio.get_running_loop().connect_accepted_socket(
                protocol, connection, ssl=self._tls, ssl_handshake_timeout=_HANDSHAKE_SECONDS if self._tls else None
            )
        except OSError:  # browsers hang up on a certificate that they have not been told to accept
            connection.close()

    def _cut(self, peer: Address) -> None:
        # Its transport then reads the end, and closes it.
        with contextlib.suppress(OSError):
            self._connections.pop(peer).shutdown(socket.SHUT_RDWR)
