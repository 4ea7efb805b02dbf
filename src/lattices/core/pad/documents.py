"""Reading a profile or a manifest, and naming the field and the line that is wrong."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, ClassVar, Literal, TypeVar

import msgspec

from lattices.core.api import LatticesError
from lattices.core.host import configs

LARGEST = 8 << 20

Words = Annotated[str, msgspec.Meta(min_length=1, max_length=1000)]
EIGHT = msgspec.Meta(min_length=8, max_length=8)
#: A field, as in `grid.rows.2.5`, and what is wrong with it.
Fault = tuple[str, str]


class Part(msgspec.Struct, forbid_unknown_fields=True):
    """An object of these formats, which allow no keys but their own."""


class Document(Part):
    #: The code of the error that a broken one gives.
    code: ClassVar[str]

    def faults(self) -> Iterator[Fault]:
        """What types cannot say: where one field disagrees with another."""
        raise NotImplementedError


class _Heading(msgspec.Struct):
    kind: object = None
    stages: object = None
    cues: object = None


D = TypeVar("D", bound=Document)


def content_of(path: Path) -> bytes:
    try:
        content = configs.read_bytes(path, LARGEST)
    except OSError as error:
        raise LatticesError("file_unreadable", f"{path} cannot be read: {error.strerror}.", "Check the path.") from None
    if content is None:
        raise LatticesError("file_not_found", f"There is no file {path}.", "Check the path.")
    return content


def kind_of(path: Path) -> Literal["profile", "demo", "performance"]:
    """What a file is meant to be, even if its `kind` is what is wrong with it."""
    heading = configs.parse(path, content_of(path), _Heading, exact=True)
    if heading.stages or heading.kind == "demo":
        return "demo"
    return "performance" if heading.cues or heading.kind == "performance" else "profile"


def read(path: Path, kind: type[D]) -> D:
    content = content_of(path)
    try:
        document = configs.parse(path, content, kind, exact=True)
        for field, problem in document.faults():
            line = configs.line_of(configs.strict(configs.text_of(path, content)), field.split("."))
            raise configs.broken(path, line, f"{problem} at `{field}`")
    except LatticesError as error:
        raise LatticesError(kind.code, error.message[:2000], "Mend it; `lattices pad validate` checks it.") from None
    return document
