"""The sockets and pipes that take messages. Each answers what it is sent, and goes on answering."""

import contextlib
import http.client
import json
import socket
import ssl
import subprocess

from lattices.core.gateway.protocol import LONGEST_KNOCK
from rig.clients import Socket
from rig.gateway import Caller, knock
from rig.hooks import decision_of, start_hook
from rig.parsers import Parser
from rig.sandbox import LATTICES
from rig.web import Visitor


def _request(method, number=1, /, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode()


_EVENT = {"hook_event_name": "Stop", "session_id": "s", "cwd": "/", "model": "m", "transcript_path": "/nowhere"}
_REQUESTS = [
    _request("daemon.hello", agent="a", cwd="/", env={"DISPLAY": ""}),
    _request("history.list", limit=5, wid=1, type="windows.place"),
    _request("search.query", query="fox", sources=["notes"], after="2h", limit=3),
    _request("canvas.notes.create", title="Plan", body="Go", tags=["a"], workspace="b"),
    _request("events.subscribe", events=["windows.*"]),
    _request("cli.run", words=["history", "list", "--limit", "2"], width=80),
    _request("agents.hook", harness="codex", event=_EVENT),
    _request("agents.report", sessionId="s", backend="b", label="l", state="running", message="m"),
    _request("$/cancel", id=1),
]
_LAST = _request("daemon.status", "last")


def _until_last(receive):
    """False when the connection ends first, which it may after saying why."""
    said = None
    while message := receive():
        said = message
        assert "internal_error" not in json.dumps(message), message
        if isinstance(message, dict) and message.get("id") == "last":
            return True
    assert said and "error" in said, "it hung up without a word"
    return False


def _daemon(lattices, cleanup):
    def send(content):
        with contextlib.closing(Socket()) as client:
            with contextlib.suppress(BrokenPipeError):
                client.send(content + b"\n" + _LAST + b"\n")
                client.socket.shutdown(socket.SHUT_WR)
            if _until_last(client.receive):
                assert "internal_error" not in json.dumps([*iter(client.receive, None)])

    return Parser(send, _REQUESTS, 9 << 20)


def _mcp(lattices, cleanup):
    def start():
        return cleanup.enter_context(subprocess.Popen([LATTICES, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE))

    servers = [start()]

    def send(content):
        if servers[-1].poll() is not None:
            servers.append(start())
        servers[-1].stdin.write(content + b"\n" + _request("tools/call", "last", name="daemon_status") + b"\n")
        servers[-1].stdin.flush()
        if not _until_last(lambda: json.loads(servers[-1].stdout.readline() or "null")):
            raise AssertionError(f"the server ended with status {servers[-1].wait()}")

    samples = [
        _request("initialize", protocolVersion="2025-06-18", clientInfo={"name": "a"}),
        _request("tools/call", name="search_query", arguments={"query": "fox"}, _meta={"progressToken": 1}),
        _request("tools/call", name="api_call", arguments={"method": "history.list", "params": {"limit": 1}}),
        b"[%s,%s]" % (_request("ping"), _request("notifications/cancelled", None, requestId=1)),
    ]
    return Parser(send, samples, 8 << 20)


def _pad_socket(lattices, cleanup):
    def send(content):
        with contextlib.closing(Socket("pad")) as client, contextlib.suppress(ConnectionError):
            client.send(content + b"\n")
        with contextlib.closing(Socket("pad")) as client:
            client.send({"protocol": 1, "type": "status"})
            assert client.receive()["type"] == "status"

    agent = b'"agent":{"backend":"a","session_id":"s","cwd":"/"}'
    samples = [
        b'{"protocol":1,"type":"state","state":"running","reply":true,%s}' % agent,
        b'{"protocol":1,"type":"session_lease","lease_id":"l","metadata":{"label":"x"},%s}' % agent,
        b'{"protocol":1,"type":"subscribe_actions","actions":["approve"],"request_id":"r",%s}' % agent,
    ]
    return Parser(send, samples, 1 << 16)


def _gateway(lattices, cleanup):
    at = lattices.gateway.start(address="127.0.0.1", port=0).listening
    token = knock(lattices.gateway.invite(grant=["read"], approve=True).link)["result"]["token"]

    callers = []

    def send(content):
        caller = callers.pop() if callers else Caller(f"{at.address}:{at.port}", token)
        cleanup.callback(caller.close)
        caller.protocol.send_binary(content)
        caller.send_text(_LAST.decode())
        callers.append(caller) if _until_last(caller.receive) else caller.close()

    return Parser(send, _REQUESTS)


def _gateway_pairing(lattices, cleanup):
    at = lattices.gateway.start(address="127.0.0.1", port=0).listening

    def send(content):
        https = http.client.HTTPSConnection(at.address, at.port, context=ssl._create_unverified_context())
        with contextlib.closing(https):
            https.request("POST", "/v1/pair", content)
            assert json.load(https.getresponse())["error"]["code"] != "internal_error"

    return Parser(send, [b'{"code": "guess", "name": "laptop"}'], 2 * LONGEST_KNOCK)


def _page(lattices, cleanup):
    visitor = Visitor(lattices.pad.serve(port=0, open=False).url).pair()

    def send(content):
        with contextlib.closing(visitor.connect()) as connection:
            assert b"internal_error" not in visitor.send("/call", content, connection=connection).read()

    calls = [("agents.approve", {"request": "r1", "answers": ["a"]}), ("pad.press", {"key": "top1", "agent": "a"})]
    return Parser(send, [json.dumps({"method": name, "params": each}).encode() for name, each in calls], 1 << 15)


def _hook(lattices, cleanup):
    def send(content):
        assert decision_of(start_hook(content)) is None

    return Parser(send, [json.dumps(_EVENT).encode()], 9 << 20)


#: Each takes the person's client and an ExitStack.
WIRES = {
    "daemon": _daemon,
    "mcp": _mcp,
    "pad socket": _pad_socket,
    "gateway": _gateway,
    "gateway pairing": _gateway_pairing,
    "web page": _page,
    "hook": _hook,
}
