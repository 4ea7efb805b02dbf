"""The kernel's table of TCP sockets. psutil would read all of it again for each process."""

import contextlib
import socket
import struct
from collections.abc import Iterator
from typing import NamedTuple

_LISTENING = 10
_SOCK_DIAG, _BY_FAMILY, _DUMP = 4, 20, 0x301
#: A netlink header and an inet_diag_req_v2; and a header and an inet_diag_msg, of which three fields are read.
_REQUEST, _HEADER, _ANSWER = struct.Struct("=IHH8xBBxxI48x"), struct.Struct("=IH"), struct.Struct("=20x2s2x16s44xI")


class Listener(NamedTuple):
    port: int
    is_on_every_address: bool
    inode: int


class TcpSocket(NamedTuple):
    """`local` and `remote` are ADDRESS:PORT in hexadecimal, as the kernel writes them."""

    local: str
    remote: str
    state: int
    uid: int
    inode: int


def tcp_sockets(mentioning: str) -> Iterator[TcpSocket]:
    """Those of IPv4 and IPv6 whose row holds this text. Passing over the others unparsed keeps a long table quick."""
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        with contextlib.suppress(FileNotFoundError), open(table) as rows:
            for fields in (row.split() for row in rows if mentioning in row):
                yield TcpSocket(fields[1], fields[2], int(fields[3], 16), int(fields[7]), int(fields[9]))


def listeners() -> list[Listener]:
    """Asked for over netlink: to write the table, the kernel walks every bucket of its connections, for 10 ms."""
    try:
        return [*_listeners_of(socket.AF_INET), *_listeners_of(socket.AF_INET6)]
    except (OSError, AttributeError):  # a kernel without sock_diag
        rows = (each for each in tcp_sockets(f" {_LISTENING:02X} ") if each.state == _LISTENING)
        return [Listener(int(each.local[-4:], 16), not each.local[:-5].strip("0"), each.inode) for each in rows]


def _listeners_of(family: int) -> Iterator[Listener]:
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _SOCK_DIAG) as kernel:
        kernel.send(_REQUEST.pack(_REQUEST.size, _BY_FAMILY, _DUMP, family, socket.IPPROTO_TCP, 1 << _LISTENING))
        while True:
            messages, at = kernel.recv(1 << 16), 0
            while at < len(messages):
                length, kind = _HEADER.unpack_from(messages, at)
                if kind != _BY_FAMILY:  # the end, which like an error holds a status
                    if status := struct.unpack_from("=i", messages, at + 16)[0]:
                        raise OSError(-status, "sock_diag")
                    return
                port, address, inode = _ANSWER.unpack_from(messages, at)
                yield Listener(int.from_bytes(port), not any(address), inode)
                at += (length + 3) & ~3
