"""The support table in docs/desktops.md, from what each backend says of itself."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lattices.core.desktop.backends import ABILITIES, known

_PAGE = "docs/desktops.md"
_START, _END = "<!-- Written by scripts/generate, from each backend's BACKEND. -->", "<!-- end -->"


def _table() -> str:
    backends, notes = list(known().values()), list[str]()
    rows = [["", *(each.title for each in backends)], ["---"] * (len(backends) + 1)]
    for ability, title in ABILITIES.items():
        rows.append([title])
        for each in backends:
            note = each.lacks.get(ability) or each.limits.get(ability)
            notes += [f"{len(notes) + 1}. {each.title}: {note}."] if note else []
            rows[-1].append(("no" if ability in each.lacks else "yes") + (f" ({len(notes)})" if note else ""))
    rows.append(["Tested on", *(each.tested for each in backends)])
    return "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", *notes])


def files(api: dict[str, Any]) -> Iterator[tuple[str, str]]:
    section = f"(?s){re.escape(_START)}.*?{_END}"
    yield _PAGE, re.sub(section, lambda _: f"{_START}\n{_table()}\n{_END}", Path(_PAGE).read_text())
