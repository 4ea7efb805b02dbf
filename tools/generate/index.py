"""Which module declares what, so that a process imports only what it uses."""

from collections.abc import Iterator
from typing import Any

from lattices.core.api.registries import DECLARED


def files(api: dict[str, Any]) -> Iterator[tuple[str, str]]:
    rows = sorted(dict.fromkeys(DECLARED), key=lambda row: row[0])
    yield "src/lattices/core/api/index.tsv", "".join("\t".join(row) + "\n" for row in rows)
