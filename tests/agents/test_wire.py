"""Wire Protocol 1: Pad-Lattice's own client and hook against our daemon, and our messages against its schema."""

import json
import stat
import subprocess
from importlib import resources
from pathlib import Path

import jsonschema
import pytest
from pad_lattice.client import PadLatticeClient
from pad_lattice.codex_session import SessionLease
from pad_lattice.events import AgentIdentity, AgentState, ControlAction
from rig.clients import LATTICES, Socket, cli
from rig.hooks import next_request, only_agent, requests
from rig.schemas import published
from rig.waiting import eventually

SCHEMA = resources.files("pad_lattice") / "schemas/socket-protocol-v1.json"
AGENT = {"backend": "bot", "session_id": "one"}


@pytest.fixture
def address(home, lattices):
    lattices.agents.status()
    return str(home / "run/pad.sock")


@pytest.fixture
def connect(address):
    """Opens raw connections, on which every message received must fit Pad-Lattice's schema and ours."""
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_text()))

    class Checked(Socket):
        def say(self, kind, **fields):
            self.send({"protocol": 1, "type": kind} | fields)
            return self

        def receive(self):
            if message := super().receive():
                validator.validate(message)
                published("wire-protocol", "FromDaemon").validate(message)
            return message

    return lambda: Checked("pad")


@pytest.mark.parametrize(
    ("fields", "fits"),
    [
        ({"type": "state", "state": "running", "agent": AGENT | {"label": "Bot"}, "reply": True}, True),
        ({"type": "subscribe_actions", "actions": ["stop"], "agent": AGENT}, True),
        ({"type": "ping"}, True),
        ({"type": "ping", "protocol": 2}, False),
        ({"type": "state", "state": "asleep"}, False),
        ({"type": "session_end", "agent": {"backend": "bot"}}, False),
        ({"type": "preview", "preview_id": "p", "state": "running", "ttl": 31}, False),
    ],
)
def test_our_schema_judges_a_command_as_its_own_does(fields, fits):
    theirs = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_text()))
    for validator in (theirs, published("wire-protocol", "FromClient")):
        assert validator.is_valid({"protocol": 1} | fields) is fits


def test_its_client_reports_and_gets_actions(address, lattices):
    client, bot = PadLatticeClient(address, timeout=30), AgentIdentity("bot", "one")
    client.ping()
    acknowledged = client.report_state(AgentState.RUNNING, agent=bot, metadata={"label": "Bot"}, reply=True)
    assert (acknowledged["scene"], acknowledged["accent"], acknowledged["selected"]) == (1, "cyan", True)

    with client.subscribe_actions(bot, timeout=30) as actions:
        only_agent(lattices, actions=["stop"])
        lattices.agents.stop("Bot")
        assert actions.receive().action is ControlAction.STOP
        for answer, action in ((lattices.agents.approve, "approve"), (lattices.agents.reject, "reject")):
            client.report_state(AgentState.WAITING_FOR_APPROVAL, agent=bot)
            answer(next_request(lattices).id)
            assert actions.receive().action.value == action
            assert requests(lattices) == []
        client.report_state(AgentState.ERROR, agent=bot)
        only_agent(lattices, actions=["retry"])
    only_agent(lattices, actions=[])
    client.end_session(bot)
    eventually(lambda: client.status()["sessions"] == [])


@pytest.mark.parametrize(("answer", "behaviour"), [("approve", "allow"), ("reject", "deny")])
def test_its_hook_gets_the_answer(address, lattices, answer, behaviour):
    argv = [Path(LATTICES).with_name("pad-lattice-hook"), "--socket", address]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as hook:
        json.dump({"hook_event_name": "PermissionRequest", "session_id": "t1", "cwd": "/srv/shop"}, hook.stdin)
        hook.stdin.close()
        cli("agents", answer, next_request(lattices).id)
        assert json.load(hook.stdout)["hookSpecificOutput"]["decision"]["behavior"] == behaviour
    only_agent(lattices, backend="codex", label="shop", state="running")


def test_its_lease_comes_back_after_a_restart(address, lattices):
    lease = SessionLease(address, "lease-1", {"label": "Leased"})
    lease.start()
    try:
        client, bot = PadLatticeClient(address, timeout=30), AgentIdentity("bot", "one")
        eventually(lambda: client.report_state(AgentState.RUNNING, agent=bot, lease_id="lease-1", reply=True)["leased"])
        cli("daemon", "stop")
        only_agent(lattices, session_id="one", label="Leased", leased=True)
    finally:
        lease.close()
    eventually(lambda: lattices.agents.list().agents == [])


def test_every_message_fits_the_schema(connect, lattices):
    holder, client = connect(), connect()
    assert "session" not in holder.say("session_lease", lease_id="L", metadata={"label": "Bot"}).receive()
    assert client.say("state", state="running", agent=AGENT, lease_id="L", reply=True).receive()["label"] == "Bot"
    assert holder.receive()["session"]["state"] == "waiting_for_reply"
    assert holder.say("session_lease", lease_id="L", agent=AGENT).receive()["session"]["state"] == "running"

    client.say("subscribe_actions", agent=AGENT, actions=["approve"], request_id="q", one_shot=True)
    assert client.say("state", state="running", agent=AGENT, reply=True).receive()["state"] == "waiting_for_approval"
    assert holder.say("preview", preview_id="p", state="error", ttl=30).receive()["type"] == "preview_ack"
    frame = lattices.agents.frame()
    assert (frame.grid[0][0], frame.top[0]) == ("state:error:primary", "off")
    assert client.say("preview", preview_id="other", state="error", ttl=1).receive()["code"] == "preview_conflict"
    assert client.say("preview_end", preview_id="p").receive()["code"] == "preview_not_owned"
    assert holder.say("preview_end", preview_id="p").receive()["type"] == "preview_end_ack"

    lattices.agents.approve(next_request(lattices).id)
    assert client.receive() == {"protocol": 1, "type": "action", "action": "approve", "agent": AGENT, "request_id": "q"}

    for number in range(9):
        client.say("state", state="running", agent={"backend": "bot", "session_id": str(number)})
    status = client.say("status").receive()
    assert [each["slot"] for each in status["sessions"]] == [*range(8), None, None]
    assert (status["overflow_count"], status["selected"]) == (2, AGENT)
    holder.close()
    eventually(lambda: client.say("status").receive()["selected"] is None)


def test_a_bad_message_is_an_error_on_its_own_connection(connect):
    client = connect()
    for code, messages in {
        "invalid_message": [
            b"{\n",
            b"\xff\n",
            b"[]\n",
            b'{"a":' + b"[" * 60_000 + b"\n",
            {"protocol": 1},
            {"protocol": 1, "type": "ping", "more": 1},
            {"protocol": 1, "type": "state", "state": "asleep"},
            {"protocol": 1, "type": "state", "state": "error", "agent": {"backend": "bot"}},
            {"protocol": 1, "type": "session_end"},
            {"protocol": 1, "type": "subscribe_actions", "actions": []},
            {"protocol": 1, "type": "preview", "preview_id": "p", "state": "error", "ttl": 31},
        ],
        "unsupported_protocol": [{"protocol": True, "type": "ping"}, {"protocol": 2, "type": "ping"}],
        "unknown_message_type": [{"protocol": 1, "type": "pong"}],
    }.items():
        for message in messages:
            client.send(message)
            assert client.receive()["code"] == code, message
    client.send(b"\n \n" + b'{"protocol":1,"type":"ping"}'.ljust(65_536) + b"\n")
    assert client.receive()["type"] == "pong"

    endless = connect()
    endless.send(b"x" * 65_537)
    assert endless.receive()["code"] == "frame_too_large"
    assert endless.receive() is None
    assert client.say("status").receive()["sessions"] == []


def test_a_client_that_stops_reading_is_dropped(connect):
    deaf, client = connect(), connect()
    client.say("state", state="running", agent=AGENT | {"label": "x" * 60_000}, reply=True).receive()
    with pytest.raises(ConnectionError):
        while True:
            deaf.say("status")
    assert client.say("ping").receive()["type"] == "pong"


def test_the_socket_can_be_moved_and_never_replaces_a_file(home, lattices, monkeypatch):
    moved = home.parent / "moved.sock"
    monkeypatch.setenv("PAD_LATTICE_SOCKET", str(moved))
    cli("agents", "status")
    assert stat.S_IMODE(moved.stat().st_mode) == 0o600
    PadLatticeClient(timeout=30).ping()
    cli("daemon", "stop")

    assert not moved.exists()
    moved.write_text("mine")
    cli("agents", "status")
    assert moved.read_text() == "mine"
