"""The TCP ports that are listened on."""

import contextlib
import os
from collections.abc import Iterable, Mapping

from lattices.core.host.sockets import listeners


def listening() -> dict[str, int]:
    """By the name that the socket has among a process's files."""
    return {f"socket:[{each.inode}]": each.port for each in listeners()}


def on_every_address() -> set[int]:
    return {each.port for each in listeners() if each.is_on_every_address}


def ports_of(pids: Iterable[int], sockets: Mapping[str, int]) -> list[int]:
    files = set()
    for pid in pids if sockets else ():
        with contextlib.suppress(OSError):
            for descriptor in os.listdir(f"/proc/{pid}/fd"):
                with contextlib.suppress(FileNotFoundError):
                    files.add(os.readlink(f"/proc/{pid}/fd/{descriptor}"))
    return sorted({port for name, port in sockets.items() if name in files})
