"""Reading a handler: its docstring, its parameters on the wire, and what is injected."""

import inspect
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, get_type_hints

import msgspec

from lattices.core.api.calls import Call
from lattices.core.api.services import Derived, Service, Services

Handler = Callable[..., Awaitable[Any]]


@dataclass
class Docstring:
    """The first paragraph says when to use the verb. `name: text` describes a parameter, and `$ …` is an example."""

    use_when: str = ""
    details: list[str] = field(default_factory=list)
    parameters: dict[str, str] = field(default_factory=dict)
    examples: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, handler: Handler) -> "Docstring":
        first, *paragraphs = (inspect.getdoc(handler) or "").split("\n\n")
        docstring = cls(" ".join(first.split()))
        for paragraph in paragraphs:
            if paragraph.startswith("$ "):
                docstring.examples += [line.removeprefix("$ ") for line in paragraph.splitlines()]
            elif re.match(r"[a-z_]+: ", paragraph):
                for entry in re.split(r"\n(?=\S)", paragraph):
                    name, _, text = entry.partition(": ")
                    docstring.parameters[name] = " ".join(text.split())
            else:
                docstring.details.append(" ".join(paragraph.split()))
        return docstring


@dataclass
class Parameter:
    name: str
    type: Any
    default: Any
    description: str


class Signature:
    def __init__(self, handler: Handler) -> None:
        self.handler = handler
        self.docstring = Docstring.of(handler)
        #: The parameters on the wire, those of derived arguments included.
        self.parameters: dict[str, Parameter] = {}
        self._sources: dict[str, Signature | type[Call] | type[Service] | None] = {}
        hints = get_type_hints(handler, include_extras=True)
        self._is_class = isinstance(handler, type)
        self.result: Any = handler if self._is_class else hints["return"]
        for name, parameter in inspect.signature(handler).parameters.items():
            if not self._is_class or parameter.default is parameter.empty:
                self._add(name, hints[name], parameter.default)
        for name, description in self.docstring.parameters.items():
            self.parameters[name].description = description

    def _add(self, name: str, kind: Any, default: Any) -> None:
        bases = kind.__mro__ if isinstance(kind, type) else ()
        if Call in bases or Service in bases:
            self._sources[name] = kind
        elif Derived in bases:
            derived = self._sources[name] = Signature(getattr(kind, "provide", kind))
            self.parameters |= derived.parameters
        else:
            self._sources[name] = None
            default = msgspec.NODEFAULT if default is inspect.Parameter.empty else default
            self.parameters[name] = Parameter(name, kind, default, "")

    async def invoke(self, params: msgspec.Struct, call: Call, services: Services) -> Any:
        arguments = {}
        for name, source in self._sources.items():
            if source is None:
                arguments[name] = getattr(params, name)
            elif isinstance(source, Signature):
                arguments[name] = await source.invoke(params, call, services)
            else:
                arguments[name] = services.get(source) if issubclass(source, Service) else call
        made = self.handler(**arguments)
        return made if self._is_class else await made
