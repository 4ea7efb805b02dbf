"""The declarations as data, which every other generator reads. The daemon serves it without importing them."""

import importlib
import json
from collections.abc import Iterator
from typing import Any

import msgspec

from lattices.core import domains
from lattices.core.api import registries
from lattices.core.api.aliases import aliases
from lattices.core.api.catalogue import Catalogue, Method, Schema
from lattices.core.api.events import EVENTS
from lattices.core.api.verbs import VERBS, Verb


def _self_contained(schema: Any, definitions: dict[str, Schema]) -> Any:
    """A parameter schema without references, nulls or titles, which cost agents tokens and tell them nothing."""
    if isinstance(schema, list):
        return [_self_contained(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    schema = dict(schema)
    if reference := schema.pop("$ref", None):
        schema = definitions[reference.rpartition("/")[2]] | schema
    if choices := schema.pop("anyOf", None):
        choices = [each for each in choices if each != {"type": "null"}]
        schema = (choices[0] if len(choices) == 1 else {"anyOf": choices}) | schema
        if len(choices) == 1:
            return _self_contained(schema, definitions)
    plain: Schema = {}
    for key, value in schema.items():
        if key == "properties":
            plain[key] = {name: _self_contained(each, definitions) for name, each in value.items()}
        elif key != "title" and value not in (None, "", []):
            plain[key] = value if key == "default" else _self_contained(value, definitions)
    if "enum" in plain and all(isinstance(each, str) for each in plain["enum"]):
        plain["type"] = "string"
    return plain


def _describe(verb: Verb, result: Schema) -> Method:
    (params,), definitions = msgspec.json.schema_components([verb.params])
    docstring = verb.signature.docstring
    return Method(
        method=verb.name,
        use_when=docstring.use_when,
        params=_self_contained(params, definitions),
        result=result,
        changes=verb.changes,
        destructive=verb.destructive,
        who=verb.who,
        backend=verb.backend,
        listing=verb.listing,
        positional=list(verb.positional),
        details=docstring.details,
        examples=docstring.examples,
    )


def declared() -> Catalogue:
    registries.INDEX.clear()  # it may be stale
    domains.load()
    for surface in ("cli", "mcp"):
        importlib.import_module(f"lattices.surfaces.{surface}.warm")
    listed = [each for each in VERBS.values() if each.listing != "internal"]
    listed.sort(key=lambda each: each.name.partition(".")[0])
    events = dict(sorted(EVENTS.items()))
    kinds = [each.signature.result for each in listed] + list(events.values())
    schemas, types = msgspec.json.schema_components(kinds, ref_template="#/types/{name}")
    return Catalogue(
        methods=[_describe(each, result) for each, result in zip(listed, schemas, strict=False)],
        aliases={old: alias.to for old, alias in aliases().items() if old != alias.to},
        events=dict(zip(events, schemas[len(listed) :], strict=True)),
        types=dict(sorted(types.items())),
    )


def files(api: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """An entry a line, so that a change reads well in a diff."""

    def compact(value: object) -> str:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    def section(entries: list[Any] | dict[str, Any]) -> str:
        if isinstance(entries, list):
            return "[\n" + ",\n".join(map(compact, entries)) + "\n]"
        return "{\n" + ",\n".join(f"{compact(name)}:{compact(each)}" for name, each in entries.items()) + "\n}"

    sections = ",\n".join(f'"{name}":{section(entries)}' for name, entries in api.items())
    yield "src/lattices/core/api/catalogue.json", f"{{{sections}}}\n"
