"""The web page's view of the API, so that the compiler checks it against the verbs. `scripts/web` runs this."""

import json
from typing import Any

import msgspec

from generate.catalogue import declared
from lattices.core.web import protocol

Schema = dict[str, Any]

_SCALARS = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}


def _type(schema: Schema) -> str:
    if reference := schema.get("$ref"):
        return reference.rpartition("/")[2]
    if choices := schema.get("anyOf"):
        return f"({' | '.join(map(_type, choices))})"
    if values := schema.get("enum"):
        return f"({' | '.join(map(json.dumps, values))})"
    if schema.get("type") == "array":
        return f"{_type(schema.get('items') or {})}[]"
    if "properties" in schema:
        optional = schema["properties"].keys() - set(schema.get("required", ()))
        return _members({name + "?" * (name in optional): _type(each) for name, each in schema["properties"].items()})
    if schema.get("type") == "object":
        return f"{{ [key: string]: {_type(schema.get('additionalProperties') or {})} }}"
    return _SCALARS.get(schema.get("type"), "unknown")


def _members(members: dict[str, str]) -> str:
    return "{ " + "; ".join(f"{name}: {kind}" for name, kind in members.items()) + " }"


def declarations() -> str:
    api = declared()
    methods = {each.method: each for each in api.methods}
    calls = {
        json.dumps(name): _members({"params": _type(methods[name].params), "result": _type(methods[name].result)})
        for name in sorted(protocol.CALLS | protocol.ADMIN_CALLS | protocol.DECK_CALLS)
    }
    types = {name: _type(schema) for name, schema in api.types.items()} | {
        "Hello": _type(msgspec.json.schema(protocol.Hello)["$defs"]["Hello"]),
        "Views": _members(
            {view.name: _type(methods[view.verb].result) for view in protocol.VIEWS + protocol.DECK_VIEWS}
        ),
        "Calls": _members(calls),
    }
    return "".join(f"export type {name} = {kind};\n" for name, kind in types.items())


if __name__ == "__main__":
    print(declarations(), end="")
