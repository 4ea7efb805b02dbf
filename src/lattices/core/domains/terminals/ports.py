"""The TCP ports that are listened on. psutil would read the kernel's whole table again for each process."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping

_LISTEN = "0A"


def _listeners() -> Iterator[tuple[str, str, int]]:
    """Each one's inode, address as the kernel writes it, and port."""
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        with contextlib.suppress(FileNotFoundError), open(table) as rows:
            listeners = (row.split() for row in rows if f" {_LISTEN} " in row)
            yield from ((each[9], each[1][:-5], int(each[1][-4:], 16)) for each in listeners if each[3] == _LISTEN)


def listening() -> dict[str, int]:
    """By the name that the socket has among a process's files."""
    return {f"socket:[{inode}]": port for inode, _, port in _listeners()}


def on_every_address() -> set[int]:
    return {port for _, address, port in _listeners() if not address.strip("0")}


def ports_of(pids: Iterable[int], sockets: Mapping[str, int]) -> list[int]:
    files = set()
    for pid in pids if sockets else ():
        with contextlib.suppress(OSError):
            for descriptor in os.listdir(f"/proc/{pid}/fd"):
                with contextlib.suppress(FileNotFoundError):
                    files.add(os.readlink(f"/proc/{pid}/fd/{descriptor}"))
    return sorted({port for name, port in sockets.items() if name in files})
