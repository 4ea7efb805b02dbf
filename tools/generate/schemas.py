"""JSON Schemas of the files that people edit."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from lattices.core.host.configs import PUBLISHED
from lattices.core.host.settings import SETTINGS, file_type


def files(api: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, kind in (PUBLISHED | {"settings": file_type(tuple(sorted(SETTINGS)))}).items():
        schema = msgspec.json.schema(kind)
        for each in schema.get("$defs", {}).values():
            # msgspec asks for a tag that it does not itself need, and a preset in a file never has one.
            each["required"] = [field for field in each.get("required", ()) if field != "kind"]
            each["description"] = " ".join(each.get("description", each["title"]).split())
        whole = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema
        yield f"schemas/{name}.schema.json", json.dumps(whole, indent=2, ensure_ascii=False) + "\n"
