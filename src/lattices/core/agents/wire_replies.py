"""What the daemon sends in Wire Protocol 1."""

from typing import Any, Literal, TypedDict

from msgspec import UNSET, Struct, UnsetType

from lattices.core.agents.models import Action, AgentInfo, Identity, State


class Named(TypedDict):
    backend: str
    session_id: str


def named(identity: Identity) -> Named:
    return Named(backend=identity.backend, session_id=identity.session_id)


class _Standing(Struct):
    backend: str
    session_id: str
    state: State
    slot: int | None
    accent: str | None
    selected: bool
    leased: bool
    label: str


def standing(agent: AgentInfo) -> dict[str, Any]:
    """What an acknowledgement and the status both say of a session."""
    return {name: getattr(agent, name) for name in _Standing.__struct_fields__}


class SessionStatus(_Standing):
    metadata: dict[str, str]


class SurfaceStatus(Struct):
    kind: Literal["midi", "web"]
    profile: str
    visual_protocol: int
    input: str
    output: str


class _Reply(Struct, kw_only=True):
    protocol: Literal[1] = 1


class StateAck(_Standing, tag="state_ack"):
    scene: int | None
    protocol: Literal[1] = 1


class StatusReply(_Reply, tag="status"):
    """`profile`, `visual_protocol`, `input` and `output` are those of the first surface."""

    profile: str
    visual_protocol: int
    input: str
    output: str
    surfaces: list[SurfaceStatus]
    selected: Named | None
    overflow_count: int
    activity_motion: bool
    audio_feedback: bool
    experience: str | None
    preview_active: bool
    session_ttl: float
    sessions: list[SessionStatus]


class Pong(_Reply, tag="pong"):
    pass


class LeaseAck(_Reply, tag="session_lease_ack"):
    lease_id: str
    session: StateAck | UnsetType = UNSET


class LeaseBound(_Reply, tag="session_lease_bound"):
    lease_id: str
    session: StateAck


class Pressed(_Reply, tag="action"):
    action: Action
    agent: Named
    request_id: str | UnsetType = UNSET


class PreviewAck(_Reply, tag="preview_ack"):
    preview_id: str
    state: State


class PreviewEndAck(_Reply, tag="preview_end_ack"):
    preview_id: str


class Refusal(_Reply, tag="error"):
    code: str
    error: str


Reply = StateAck | StatusReply | Pong | LeaseAck | LeaseBound | Pressed | PreviewAck | PreviewEndAck | Refusal
