"""Verbs that run whole in the Voice helper. It serves them under their own names, and so under their old ones too."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from lattices.core.api import Call
from lattices.core.api.jobs import JOBS
from lattices.core.api.services import Services
from lattices.core.api.verbs import VERBS, H, Listing, Verb
from lattices.core.domains.voice.helper import Voice

#: What the daemon does with the result of a verb that the helper has run.
Sequel = Callable[[Any, Call, Services], None]


@dataclass
class _Forwarded(Verb):
    lasting: bool = False
    then: Sequel | None = None

    async def run(self, params: msgspec.Struct, call: Call, services: Services) -> Any:
        answer = await services.get(Voice).forward(call, self.name, params, keep=self.lasting)
        result = msgspec.json.decode(answer, type=self.signature.result)
        if self.then:
            self.then(result, call, services)
        return result


def in_helper(name: str) -> Callable[[H], H]:
    """Declare the helper's half of a verb to which the daemon adds something."""

    def declare(handler: H) -> H:
        JOBS[name] = Verb(name, handler)
        return handler

    return declare


def voice_verb(
    name: str,
    *,
    changes: bool = True,
    positional: tuple[str, ...] = (),
    listing: Listing = "rare",
    lasting: bool = False,
    then: Sequel | None = None,
) -> Callable[[H], H]:
    """Declare a verb that the daemon only passes on. What a `lasting` one does ends with the caller's connection."""

    def declare(handler: H) -> H:
        VERBS[name] = _Forwarded(
            name,
            handler,
            changes,
            backend=Voice.name,
            positional=positional,
            listing=listing,
            lasting=lasting,
            then=then,
        )
        return in_helper(name)(handler)

    return declare
