"""What the gateway, its clients and the daemon agree on."""

from typing import Annotated

import msgspec

from lattices.core.api import Model

VERSION = 1
PORT = 9399
LONGEST_MESSAGE = 1 << 20
LONGEST_KNOCK = 4 << 10
MOST_CONNECTIONS = 128
MOST_FROM_ONE = 32
#: How long an invitation lasts, and how long a client that has used one waits for the person.
PAIRING_SECONDS = 300


class Listening(Model):
    """Where the gateway listens. `key` is its certificate's SHA-256."""

    address: str
    port: int
    key: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]


class Knock(Model):
    code: Annotated[str, msgspec.Meta(max_length=200)]
    name: str = ""


class Paired(Model):
    """`token` is the client's identity. The host keeps only its hash."""

    token: str
    grant: list[str]


class Welcome(Model):
    """The first message to a client that is let in."""

    protocol: int
    version: str
    client: str
    grant: list[str]
    calls_per_second: int
    link_timeout: int


class Pin(Listening):
    """What a client keeps of a host that it has paired with."""

    token: str
