"""The declarations as data: what `api.schema` returns. scripts/generate writes it to catalogue.json."""

from pathlib import Path
from typing import Any

import msgspec

from lattices.core.api.models import Model

Schema = dict[str, Any]


class Method(Model):
    """One verb. `params` and `result` are JSON Schemas; a `$ref` points into the catalogue's `types`."""

    columns = "method use_when"

    method: str
    use_when: str
    params: Schema
    result: Schema
    changes: bool
    destructive: bool
    who: str
    backend: str
    listing: str
    positional: list[str]
    details: list[str]
    examples: list[str]


class Catalogue(Model):
    """Every verb, old name, event and result type."""

    methods: list[Method]
    aliases: dict[str, str]
    events: dict[str, Schema]
    types: dict[str, Schema]


def catalogue() -> Catalogue:
    """Read anew each time: that takes 2 ms, and keeping it would take megabytes."""
    return msgspec.json.decode(Path(__file__).with_suffix(".json").read_bytes(), type=Catalogue)
