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
    #: Parameters that hold an object whose fields are now parameters, outermost first.
    opened: list[str] = []
    #: Parameters that say nothing new: with `true` whatever their value, or else only with the value given.
    dropped: dict[str, Any] = {}
    #: A new parameter, and the old ones whose words it joins with `+`.
    joined: dict[str, list[str]] = {}
    #: For a name whose meaning depends on an argument. The first case whose `when` holds takes over.
    cases: list["Alias"] = []
    when: dict[str, Any] = {}

    def resolve(self, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """The verb that a call means, and its parameters."""
        params = dict(given)
        for name in self.opened:
            if isinstance(params.get(name), dict):
                params = params.pop(name) | params
        params = {name: value for name, value in params.items() if not self._drops(name, value)}
        for name, parts in self.joined.items():
            if old := [params.pop(each) for each in parts if each in params]:
                params[name] = "+".join(
                    str(word) for each in old for word in (each if isinstance(each, list) else [each])
                )
        params = self._translate(params)
        for case in self.cases:
            if all(params.get(name) == value for name, value in case.when.items()):
                return case.resolve({name: value for name, value in params.items() if name not in case.when})
        return self.to, params

    def _drops(self, name: str, value: object) -> bool:
        return name in self.dropped and (self.dropped[name] is True or self.dropped[name] == value)

    def _translate(self, given: dict[str, Any]) -> dict[str, Any]:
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
