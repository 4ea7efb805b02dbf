"""The lines of JSON between the daemon and the MIDI process."""

from typing import Literal

import msgspec

System = Literal["alsa", "jack"]


class Candidate(msgspec.Struct):
    """What the process needs of a profile. `off` is the palette's number for dark."""

    id: str
    inputs: list[str]
    outputs: list[str]
    first: list[bytes]
    last: list[bytes]
    off: int


class Search(msgspec.Struct):
    """The first line that the process gets. With `only_look` it lists the ports and ends."""

    system: System
    candidates: list[Candidate]
    input: str | None = None
    output: str | None = None
    only_look: bool = False


class Batch(msgspec.Struct):
    """Every later line: messages for the device."""

    number: int
    messages: list[bytes]


class Match(msgspec.Struct, tag=True):
    """The ports that fit a profile. As a report, it says that the one of each is now open."""

    profile: str
    inputs: list[str]
    outputs: list[str]


class Listing(msgspec.Struct, tag=True):
    inputs: list[str]
    outputs: list[str]
    matches: list[Match]


class Trouble(msgspec.Struct, tag=True):
    code: str
    message: str
    hint: str


class Struck(msgspec.Struct, tag=True):
    """A key went down when `batch` was the last to have been sent."""

    status: int
    number: int
    batch: int


Report = Match | Listing | Trouble | Struck
#: The process's exit status when its device was unplugged.
UNPLUGGED = 3
