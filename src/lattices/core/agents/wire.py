"""What a client sends in Wire Protocol 1."""

from typing import Annotated, Any, Literal, get_args

import msgspec

from lattices.core.agents.models import Action, Identity, State
from lattices.core.api import LatticesError

LONGEST_MESSAGE = 65_536
Word = Annotated[str, msgspec.Meta(min_length=1)]


class _Command(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    protocol: Literal[1]


class _AboutAgent(_Command, kw_only=True):
    agent: dict[str, Word] | None = None

    def __post_init__(self) -> None:
        if self.agent is not None and not self.agent.keys() >= set(Identity._fields):
            raise ValueError("An agent needs `backend` and `session_id`")

    @property
    def identity(self) -> Identity:
        return Identity(self.agent["backend"], self.agent["session_id"]) if self.agent else Identity("local", "default")

    @property
    def agent_metadata(self) -> dict[str, str]:
        return {key: value for key, value in (self.agent or {}).items() if key not in Identity._fields}


class Report(_AboutAgent, tag="state", kw_only=True):
    state: State
    lease_id: Word | None = None
    reply: bool | None = None


class End(_AboutAgent, tag="session_end", kw_only=True):
    agent: dict[str, Word]


class Subscribe(_AboutAgent, tag="subscribe_actions", kw_only=True):
    actions: Annotated[list[Action], msgspec.Meta(min_length=1)]
    request_id: Word | None = None
    one_shot: bool | None = None


class Hold(_AboutAgent, tag="session_lease", kw_only=True):
    lease_id: Word
    metadata: dict[str, Word] | None = None


class Show(_Command, tag="preview", kw_only=True):
    preview_id: Word
    state: State
    ttl: Annotated[float, msgspec.Meta(gt=0, le=30)]


class Unshow(_Command, tag="preview_end", kw_only=True):
    preview_id: Word


class Status(_Command, tag="status"):
    pass


class Ping(_Command, tag="ping"):
    pass


Command = Report | End | Subscribe | Hold | Show | Unshow | Status | Ping
_COMMANDS = {each.__struct_config__.tag: each for each in get_args(Command)}


def parse(line: bytes) -> Command:
    """Raises the protocol's own error codes."""
    if len(line) > LONGEST_MESSAGE:
        raise LatticesError("frame_too_large", f"A message may be {LONGEST_MESSAGE} bytes at most.")
    try:
        fields = msgspec.json.decode(line, type=dict[str, Any])
        protocol, kind = fields.get("protocol"), fields.get("type")
        if type(protocol) is not int or protocol != 1:
            raise LatticesError("unsupported_protocol", "This socket speaks protocol 1.")
        if not isinstance(kind, str):
            raise ValueError("it has no type")
        if kind not in _COMMANDS:
            raise LatticesError("unknown_message_type", f"There is no message {kind[:100]!r}.")
        command: Command = msgspec.convert(fields, _COMMANDS[kind])
    except (ValueError, RecursionError) as error:
        raise LatticesError("invalid_message", f"The message cannot be read: {str(error)[:300]}.") from None
    return command
