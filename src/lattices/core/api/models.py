"""The base types of results."""

from typing import Annotated, ClassVar

import msgspec

Count = Annotated[int, msgspec.Meta(ge=1, le=100_000)]
#: A file or folder. `Call.path` resolves it, the SDK takes a `Path` for it, and shells complete it.
PathText = Annotated[str, msgspec.Meta(min_length=1, extra_json_schema={"format": "path"})]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]
#: Marks a parameter that MCP's tool list leaves out, to save agents' tokens. It is still accepted and documented.
RARE = msgspec.Meta(extra_json_schema={"rare": True})


class Model(msgspec.Struct, rename="camel", omit_defaults=True):
    """A value that crosses the wire. A field that holds its default is left out, so give one only to optional fields.

    The CLI prints `str(result)` when the class defines `__str__`. Otherwise it prints the fields, and a
    list of models as a table of their `columns`.
    """

    #: The fields that a table shows, separated by spaces; all of them by default.
    columns: ClassVar[str] = ""
    #: What the CLI prints when the result's only list is empty.
    when_none: ClassVar[str] = "None."

    def parts(self) -> "list[Model]":
        """For a result that gathers those of other verbs: they are what the CLI prints."""
        return []

    def fell_short(self) -> bool:
        """Whether the call did only some of what was asked. The CLI then exits with 1, unless it prints JSON."""
        return False

    #: MCP's text content is `str(result)`, not its JSON.
    is_prose: ClassVar[bool] = False
    #: Colours in `str(result)` reach the terminal. No other escape sequence ever does.
    keeps_colours: ClassVar[bool] = False


# Unpacked, because mypy holds structs to the dataclass rule that a frozen class has only frozen bases.
class FrozenModel(Model, **{"frozen": True}):
    """A model that cannot change, and so can be shared and hashed."""


class Text(Model):
    """A result that is read rather than parsed: the CLI and MCP show its text as it is."""

    is_prose = True

    text: str

    def __str__(self) -> str:
        return self.text


class Picture(Model):
    """A PNG file. MCP returns its pixels as image content, also when it is a result's `picture` field."""

    path: str
    width: int
    height: int

    def __str__(self) -> str:
        return self.path
