"""The difference between two results of a verb, so that a change to one of 200 agents sends one agent."""

import msgspec
from msgspec import Raw

_encode = msgspec.json.Encoder().encode
_fields = msgspec.json.Decoder(dict[str, Raw]).decode
_items = msgspec.json.Decoder(list[Raw]).decode


class Change(msgspec.Struct, omit_defaults=True):
    """`set` gives fields their new values, null for one that has gone.

    `edit` gives a list field as new items and `[from, to]` runs of the old ones.
    """

    view: str
    set: dict[str, Raw | None] = {}
    edit: dict[str, list[Raw | list[int]]] = {}


class Mirror:
    """What the browsers hold of one view."""

    def __init__(self, view: str) -> None:
        self._view = view
        self._fields: dict[str, Raw] = {}
        self._places: dict[str, dict[bytes, int]] = {}

    def whole(self) -> Change:
        return Change(self._view, dict(self._fields))

    def update(self, result: object) -> Change | None:
        old, self._fields = self._fields, _fields(_encode(result))
        change = Change(self._view, dict.fromkeys(old.keys() - self._fields.keys()))
        for name in change.set:
            self._places.pop(name, None)
        for name, value in self._fields.items():
            if value == old.get(name):
                continue
            places = self._places.pop(name, None)
            if bytes(memoryview(value)[:2]) == b"[{":
                items = list(map(bytes, _items(value)))
                self._places[name] = {item: index for index, item in enumerate(items)}
                if places:
                    change.edit[name] = _edit(items, places)
                    continue
            change.set[name] = value
        return change if change.set or change.edit else None


def _edit(items: list[bytes], places: dict[bytes, int]) -> list[Raw | list[int]]:
    parts: list[Raw | list[int]] = []
    run: list[int] = []
    for item in items:
        if (place := places.get(item)) is None:
            parts.append(Raw(item))
            run = []
        elif run and run[1] == place:
            run[1] += 1
        else:
            parts.append(run := [place, place + 1])
    return parts
