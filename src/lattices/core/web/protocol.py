"""What the page is shown and what it may do. Each is a verb, run by the router."""

from typing import Any, ClassVar, NamedTuple

from msgspec import Struct

from lattices.core.api import Event, Model

VERSION = 1
#: The kinds of device: a browser on this computer, which is the administrator, and one on the network.
LOCAL, REMOTE = "local", "remote"
LONGEST_BODY = 64 << 10
CALLS_A_SECOND = 200
MOST_PAGES = 64


class PadChanged(Event):
    """The page began or ceased to be served, or a device was invited, paired, revoked, or came or went."""

    event: ClassVar[str] = "pad.changed"


class Hello(Model):
    """The first message of a feed."""

    protocol: int
    build: str
    admin: bool
    device: str


class Greeting(Struct):
    """The response to a POST to /feed is a stream of server-sent events: this, and then changes."""

    hello: Hello


class Pairing(Struct):
    """Posted to /pair, with a link's code or a PIN."""

    code: str
    name: str = ""


class Paired(Struct):
    """The answer to a pairing. Every later request bears the token."""

    token: str


class Order(Struct):
    """Posted to /call."""

    method: str
    params: dict[str, Any] = {}


class Answered(Struct):
    """The answer to an order: its verb's result."""

    result: Any


class Refused(Struct):
    """The answer to any request that fails. The error has `code`, `message` and `hint`."""

    error: dict[str, Any]


class View(NamedTuple):
    """A verb whose result the page holds, read again after any of `events` but at most once in `rest` seconds."""

    name: str
    verb: str
    events: tuple[str, ...]
    rest: float = 0.1
    params: tuple[tuple[str, object], ...] = ()
    admin: bool = False


VIEWS = (
    View("agents", "agents.list", ("agents.changed",), rest=0),
    View("frame", "pad.frame", ("pad.drawn",), rest=0),
    View("history", "agents.history", ("agents.resolved",), rest=0.25, params=(("limit", 8),)),
    View("leases", "computer.status", ("computer.leaseChanged", "desktop.changed")),
    View("workspace", "pad.workspace", ("windows.changed", "spaces.*", "displays.*", "desktop.changed")),
    View("runs", "runs.list", ("runs.changed",), rest=0.25, params=(("limit", 6),)),
    View("status", "pad.status", ("pad.changed",), admin=True),
    View("devices", "pad.paired", ("pad.changed",), admin=True),
)
CALLS = frozenset(
    {
        *(f"agents.{each}" for each in ("approve", "reject", "stop", "retry", "press", "select", "focus", "reply")),
        *(f"agents.{each}" for each in ("card", "glance", "seen", "proof", "screen", "operate", "start")),
        "computer.revoke",
        "desktop.close",
        "hosts.list",
        "pad.clip",
        "pad.press",
        "projects.list",
        "runs.get",
        "windows.focus",
    }
)
ADMIN_CALLS = frozenset({"pad.serve", "pad.pair", "pad.revoke", "pad.demo", "pad.show", "pad.stop"})
#: The deck is a page of its own, with this prefix to its paths. Its devices hold grants.
DECK_PATH = "/deck"
DECK_VIEWS = (
    View("manifest", "deck.manifest", ("deck.changed",)),
    View(
        "deck",
        "deck.snapshot",
        ("deck.*", "windows.changed", "spaces.*", "desktop.changed", "layer.*", "tmux.*", "voice.*", "agents.re*"),
        rest=0.03,
        params=(("sessions", False),),
    ),
    View("sessions", "deck.snapshot", ("deck.*", "windows.changed", "desktop.changed", "tmux.*"), rest=1),
)
DECK_CALLS = frozenset({"deck.perform"})
