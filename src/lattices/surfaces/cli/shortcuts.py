"""Short commands that stand for a verb, read from shortcuts.toml."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from lattices.core.api.aliases import aliases


@dataclass
class Shortcut:
    to: str
    #: In place of the verb's own.
    positional: list[str] | None = None
    #: Parameters to use when they are not given.
    defaults: dict[str, Any] = field(default_factory=dict)
    #: The fields of the shortcut that it is when no other word follows.
    alone: dict[str, Any] | None = None
    #: All its words are one sentence, which needs no quotes.
    sentence: bool = False

    def of(self, method: dict[str, Any]) -> dict[str, Any]:
        """The verb's description, as this command presents it."""
        params = method["params"]
        return method | {
            "positional": method["positional"] if self.positional is None else self.positional,
            "params": params | {"required": [each for each in params.get("required", ()) if each not in self.defaults]},
            "defaults": self.defaults,
            "sentence": self.sentence,
        }


@cache
def shortcuts() -> dict[str, Shortcut]:
    """By their one or two words. One that shares its name with a domain is meant when no verb of that follows."""
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    statuses = {
        name.replace(".", " "): Shortcut(alias.to)
        for name, alias in aliases().items()
        if name == f"{alias.to.partition('.')[0]}.status"
    }
    return {name: Shortcut(**fields) for name, fields in table.items()} | statuses
