"""A verb's one declaration."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from lattices.core.api.calls import Call
from lattices.core.api.registries import Registry
from lattices.core.api.services import Services
from lattices.core.api.signatures import Handler, Signature
from lattices.core.api.spelling import did_you_mean, nearest
from lattices.core.api.wording import complaint
from lattices.core.link.errors import LatticesError

H = TypeVar("H", bound=Handler)
Who = Literal["anyone", "person"]
Listing = Literal["common", "rare", "stream", "internal"]


@dataclass
class Verb:
    name: str
    handler: Handler
    changes: bool = False
    destructive: bool = False
    who: Who = "anyone"
    backend: str = "daemon"
    positional: tuple[str, ...] = ()
    listing: Listing = "common"

    @property
    def by_name_only(self) -> bool:
        """Whether a pattern in a grant leaves it out."""
        return self.who == "person" or self.listing == "internal"

    @property
    def travels(self) -> bool:
        """Whether it runs on the host that a connection names. Those that reach hosts, or serve a surface, stay."""
        return self.listing != "internal" and not self.name.startswith("hosts.")

    @cached_property
    def signature(self) -> Signature:
        return Signature(self.handler)

    @cached_property
    def params(self) -> type[msgspec.Struct]:
        fields = [
            (each.name, Annotated[each.type, msgspec.Meta(description=each.description)], each.default)
            for each in self.signature.parameters.values()
        ]
        return msgspec.defstruct("Params", fields, kw_only=True, rename="camel")

    @cached_property
    def wire_names(self) -> frozenset[str]:
        return frozenset(self.params.__struct_encode_fields__)

    def validate(self, given: dict[str, Any]) -> msgspec.Struct:
        for name in given.keys() - self.wire_names:
            matches = nearest(name, self.wire_names, cutoff=0.4)
            hint = did_you_mean(matches, self._takes())
            raise LatticesError("invalid_params", f"{self.name} has no parameter {name[:100]!r}.", hint, matches)
        try:
            return msgspec.convert(given, self.params)
        except msgspec.ValidationError as error:
            problem = complaint(error).replace("Object missing required field", "It needs")
            raise LatticesError("invalid_params", f"{self.name}: {problem}.", self._takes()) from None

    async def run(self, params: msgspec.Struct, call: Call, services: Services) -> Any:
        return await self.signature.invoke(params, call, services)

    def _takes(self) -> str:
        return f"It takes {', '.join(self.params.__struct_encode_fields__) or 'no parameters'}."


VERBS = Registry[Verb]("verb")


def verb(
    name: str,
    *,
    changes: bool = False,
    destructive: bool = False,
    who: Who = "anyone",
    backend: str = "daemon",
    positional: tuple[str, ...] = (),
    listing: Listing = "common",
) -> Callable[[H], H]:
    """Declare a verb. Its parameters, result and documentation are read from the handler.

    changes: It alters something. `destructive` adds that work can be lost.
    who: The router refuses agents a verb that is the person's.
    backend: The helper that does the work, if one does.
    positional: Wire names that the CLI and SDK also take by position. `wid|app` is whichever the word fits.
    listing: A rare verb is left out of MCP's default list, a stream out of MCP, and an internal one out of
        the catalogue.
    """

    def declare(handler: H) -> H:
        VERBS[name] = Verb(name, handler, changes or destructive, destructive, who, backend, positional, listing)
        return handler

    return declare
