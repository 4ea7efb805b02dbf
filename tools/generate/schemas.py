"""JSON Schemas of the files that people edit."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from lattices.core.host.configs import PUBLISHED
from lattices.core.host.settings import SETTINGS, file_type
from lattices.core.pad.manifests import DemoManifest, PerformanceManifest
from lattices.core.pad.profiles import Profile

_OF_THE_PAD = {"device-profile": Profile, "demo-manifest": DemoManifest, "performance-manifest": PerformanceManifest}


def files(api: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, kind in (PUBLISHED | _OF_THE_PAD | {"settings": file_type(tuple(sorted(SETTINGS)))}).items():
        schema = msgspec.json.schema(kind)
        for each in schema.get("$defs", {}).values():
            # msgspec asks for a tag that it does not itself need, and a preset in a file never has one.
            each["required"] = [it for it in each.get("required", ()) if it != "kind" or name in _OF_THE_PAD]
            each["description"] = " ".join(each.get("description", each["title"]).split())
        whole = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema
        yield f"schemas/{name}.schema.json", json.dumps(whole, indent=2, ensure_ascii=False) + "\n"
