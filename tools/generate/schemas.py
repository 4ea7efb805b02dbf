"""JSON Schemas of the files that people edit, and of the pad's and the web page's protocols."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import msgspec

from lattices.core.agents import wire, wire_replies
from lattices.core.agents.models import Identity
from lattices.core.host.configs import PUBLISHED
from lattices.core.host.settings import SETTINGS, file_type
from lattices.core.pad.manifests import DemoManifest, PerformanceManifest
from lattices.core.pad.profiles import Profile
from lattices.core.web import protocol
from lattices.core.web.changes import Change

Schema = dict[str, Any]

_OF_THE_PAD = {"device-profile": Profile, "demo-manifest": DemoManifest, "performance-manifest": PerformanceManifest}


def files(api: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, kind in (PUBLISHED | _OF_THE_PAD | {"settings": file_type(tuple(sorted(SETTINGS)))}).items():
        schema = msgspec.json.schema(kind)
        for each in schema.get("$defs", {}).values():
            # msgspec asks for a tag that it does not itself need, and a preset in a file never has one.
            each["required"] = [it for it in each.get("required", ()) if it != "kind" or name in _OF_THE_PAD]
        yield _file(name, schema)
    yield _file("wire-protocol", _wire())
    yield _file("web-protocol", _web())


def _file(name: str, schema: Schema) -> tuple[str, str]:
    for each in schema.get("$defs", {}).values():
        each["description"] = " ".join(each.get("description", each["title"]).split())
    whole = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema
    return f"schemas/{name}.schema.json", json.dumps(whole, indent=2, ensure_ascii=False) + "\n"


def _messages(title: str, from_client: Sequence[type], from_daemon: Sequence[type]) -> Schema:
    references, types = msgspec.json.schema_components([*from_client, *from_daemon])
    sides = {"FromClient": references[: len(from_client)], "FromDaemon": references[len(from_client) :]}
    types |= {name: {"title": name, "anyOf": each} for name, each in sides.items()}
    return {"title": title, "anyOf": [{"$ref": f"#/$defs/{name}"} for name in sides], "$defs": types}


def _wire() -> Schema:
    schema = _messages("Wire Protocol 1", get_args(wire.Command), get_args(wire_replies.Reply))
    for command in get_args(wire.Command):
        # msgspec knows nothing of what `__post_init__` checks.
        if agent := schema["$defs"][command.__name__]["properties"].get("agent"):
            agent["required"] = list(Identity._fields)
    return schema


def _web() -> Schema:
    answers = protocol.Paired, protocol.Answered, protocol.Refused, protocol.Greeting, Change
    schema = _messages(f"The web page's protocol {protocol.VERSION}", (protocol.Pairing, protocol.Order), answers)
    methods, views = protocol.CALLS | protocol.ADMIN_CALLS | protocol.DECK_CALLS, protocol.VIEWS + protocol.DECK_VIEWS
    schema["$defs"]["Order"]["properties"]["method"] = {"enum": sorted(methods)}
    schema["$defs"]["Change"]["properties"]["view"] = {"enum": [each.name for each in views]}
    return schema
