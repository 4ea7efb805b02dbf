"""The schemas that we publish."""

import json
from functools import cache
from pathlib import Path

import jsonschema


@cache
def published(name, part):
    """A validator for one of a schema's definitions."""
    schema = json.loads((Path(__file__).parents[2] / f"schemas/{name}.schema.json").read_text())
    return jsonschema.Draft202012Validator({"$ref": f"#/$defs/{part}", "$defs": schema["$defs"]})
