"""The declarations as data: what `api.schema` returns and every surface is generated from."""

from functools import cache
from typing import Any

import msgspec

from lattices.core.api.aliases import aliases
from lattices.core.api.events import EVENTS
from lattices.core.api.models import Model
from lattices.core.api.verbs import VERBS, Verb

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


def _describe(declared: Verb, result: Schema) -> Method:
    (params,), definitions = msgspec.json.schema_components([declared.params])
    docstring = declared.signature.docstring
    return Method(
        method=declared.name,
        use_when=docstring.use_when,
        params=_self_contained(params, definitions),
        result=result,
        changes=declared.changes,
        destructive=declared.destructive,
        who=declared.who,
        backend=declared.backend,
        listing=declared.listing,
        positional=list(declared.positional),
        details=docstring.details,
        examples=docstring.examples,
    )


@cache
def catalogue() -> Catalogue:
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
