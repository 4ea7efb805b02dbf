"""Old names, read from aliases.toml."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec


class Alias(msgspec.Struct, forbid_unknown_fields=True):
    to: str
    #: Parameters that the old name implies.
    fixed: dict[str, Any] = {}
    #: Old parameter names and their new ones. `region.x` is a field of the parameter `region`.
    renamed: dict[str, str] = {}
    #: For an old parameter, its old values and their new ones.
    values: dict[str, dict[str, str]] = {}

    def translate(self, given: dict[str, Any]) -> dict[str, Any]:
        given = {name: self.values.get(name, {}).get(str(value), value) for name, value in given.items()}
        params = {name: value for name, value in given.items() if name not in self.renamed}
        for old in self.renamed.keys() & given.keys():
            parameter, _, field = self.renamed[old].partition(".")
            if not field:
                params[parameter] = given[old]
            elif isinstance(whole := params.get(parameter, {}), dict):
                params[parameter] = whole | {field: given[old]}
        return params | self.fixed


@cache
def aliases() -> dict[str, Alias]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return msgspec.convert(table, dict[str, Alias])
