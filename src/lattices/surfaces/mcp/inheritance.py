"""Codex passes an MCP server few variables, but a started agent's tools belong on its hidden desktop."""

import os


def inherit_desktop() -> None:
    try:
        with open(f"/proc/{os.getppid()}/environ", "rb") as file:
            parents = dict(each.partition(b"=")[::2] for each in file.read().split(b"\0"))
    except OSError:
        return
    if parents.get(b"LATTICES_LEASE") and parents.get(b"LATTICES_DESKTOP"):
        for name in parents.keys() & {b"LATTICES_DESKTOP", b"LATTICES_AGENT", b"LATTICES_HOME"}:
            os.environb.setdefault(name, parents[name])
