"""The intents, described."""

from typing import Any

import msgspec

from lattices.core.api import Model, verb
from lattices.core.api.verbs import Verb
from lattices.core.domains.intents.declaring import INTENTS


class IntentSlot(Model):
    name: str
    type: str
    required: bool
    description: str

    def __str__(self) -> str:
        return self.name + "*" * self.required


class IntentInfo(Model):
    columns = "intent slots examples"

    intent: str
    description: str
    examples: list[str]
    slots: list[IntentSlot]

    @classmethod
    def of(cls, declared: Verb) -> "IntentInfo":
        signature = declared.signature
        slots = [
            IntentSlot(name, _type_of(each.type), each.default is msgspec.NODEFAULT, each.description)
            for name, each in signature.parameters.items()
            if name != "desktop"
        ]
        slots.sort(key=lambda each: not each.required)
        return cls(declared.name, signature.docstring.use_when, signature.docstring.examples, slots)


class IntentList(Model):
    intents: list[IntentInfo]


def _type_of(kind: Any) -> str:
    return "|".join(each for each in _words_for(msgspec.json.schema(kind)) if each != "null")


def _words_for(schema: dict[str, Any]) -> list[str]:
    if "anyOf" in schema:
        return [word for each in schema["anyOf"] for word in _words_for(each)]
    return list(schema.get("enum") or [schema["type"]])


@verb("intents.list", listing="rare")
async def list_intents() -> IntentList:
    """See the intents that intents.run takes, with their slots and phrases that ask for them.

    $ lattices intents list
    """
    return IntentList([IntentInfo.of(each) for each in INTENTS.values()])
