"""The kernel's table of TCP sockets. psutil would read all of it again for each process."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

LISTENING = "0A"


class TcpSocket(NamedTuple):
    """`local` and `remote` are ADDRESS:PORT in hexadecimal, as the kernel writes them."""

    local: str
    remote: str
    state: str
    uid: int
    inode: int

    @property
    def port(self) -> int:
        return int(self.local[-4:], 16)

    @property
    def is_on_every_address(self) -> bool:
        return not self.local[:-5].strip("0")


def tcp_sockets(mentioning: str) -> Iterator[TcpSocket]:
    """Those of IPv4 and IPv6 whose row holds this text. Passing over the others unparsed keeps a long table quick."""
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        with contextlib.suppress(FileNotFoundError), open(table) as rows:
            for fields in (row.split() for row in rows if mentioning in row):
                yield TcpSocket(fields[1], fields[2], fields[3], int(fields[7]), int(fields[9]))
