"""The Model Context Protocol on standard input and output.

It starts in a few milliseconds and stays small: one thread, no event loop, and a tool call's reply is
passed on from the daemon without being decoded.
"""

import os
import select
import sys

from lattices import __version__
from lattices.core.link import dial, home
from lattices.core.link.errors import RETIRING, LatticesError, lost
from lattices.core.link.hello import chosen_host, greeting
from lattices.core.link.line import ATTEMPTS, Line, decode, encode, request
from lattices.surfaces.mcp import toolsets
from lattices.surfaces.mcp.inheritance import inherit_desktop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: Revisions that open with `initialize`, oldest first, and those that name themselves in every request.
HANDSHAKE_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_REVISIONS = ("2026-07-28",)
LONGEST_MESSAGE = 7 << 20  # below the daemon's limit, with room for our envelope

_LONGEST_ID = 160  # escaped, it still fits the start of a reply, which is all that is read
_CHUNK = 1 << 16
_LINGER_MS = 3000
_META = "io.modelcontextprotocol/"
_SERVER = {"name": "lattices", "title": "Lattices", "version": __version__}
_ABOUT = {
    "capabilities": {"tools": {}},
    "instructions": (
        "Lattices runs the Linux desktop that you share with a person. Name a window by `wid`, by `session`, or by "
        "part of its `app` and `title`; with none, the front one is meant. Changes are read back (`verified`) and "
        "leave a receipt that history_undo takes back. To work out of the person's sight, call desktop_open and pass "
        "its name as `desktop`. An error's hint says what to do next. api_schema finds rarer verbs for api_call: "
        "notes, hotkeys, worktrees, the clipboard, settings and more."
    ),
}
_CACHING = {"cacheScope": "private", "ttlMs": 3_600_000}
#: Of a result with structured content it shows its model nothing else, and so no picture.
_CODEX = "codex-mcp-client"
#: What agents begin with, of the tools that Action serves.
_OPENERS = ("browser_open", "computer_observe", "capture_screenshot")
_REPLY = b'{"jsonrpc":"2.0","id":'


class Refusal(Exception):
    def __init__(self, code: int, message: str, data: object = None) -> None:
        self.error = {"code": code, "message": message} | ({"data": data} if data else {})


def envelope(stateless: bool) -> "dict[str, Any]":
    """What every result of a stateless revision carries."""
    return {"resultType": "complete", "_meta": {f"{_META}serverInfo": _SERVER}} if stateless else {}


def failure(error: LatticesError) -> "dict[str, Any]":
    """A failed call as a tool's result, so that the model sees it."""
    text = encode(error.data()).decode().strip()
    return {"content": [{"type": "text", "text": text}], "structuredContent": error.data(), "isError": True}


def _is_id(number: object) -> bool:
    return type(number) in (str, int) and len(str(number)) <= _LONGEST_ID and _text(number) == str(number)


def _text(value: object) -> str:
    """JSON can spell half of a character, which no reply could then hold."""
    return str(value).encode(errors="replace").decode()


def _was_not_run(reply: bytes) -> bool:
    short_error = len(reply) < 2048 and RETIRING.encode() in reply and decode(reply).get("error")
    return bool(short_error and short_error["data"]["code"] == RETIRING)


class Server:
    def __init__(self, chosen: list[str] | None, all_tools: bool) -> None:
        self._chosen = chosen
        self._all_tools = all_tools
        self._client = "mcp"
        self._agent = os.environ.get("LATTICES_AGENT")
        self._line: Line | None = None
        #: Calls with the daemon, by their id as JSON: the message, and whether it is of a stateless revision.
        self._waiting: dict[bytes, tuple[bytes, bool]] = {}
        #: Those that a daemon on its way out did not run. They go to the next one.
        self._not_run: set[bytes] = set()
        #: Batches that are being answered: the ids still due, and the replies so far.
        self._batches: list[tuple[set[bytes], list[bytes]]] = []
        self._poll = select.poll()

    def run(self) -> None:
        self._poll.register(0, select.POLLIN)
        received, skipping = b"", False
        while True:
            # One thing a turn, the daemon first: handling the client can replace the daemon's socket.
            if max(self._poll.poll())[0]:
                self._relay()
                continue
            if not (chunk := os.read(0, _CHUNK)):
                self._finish()
                return
            *lines, received = (received + chunk).split(b"\n")
            for line in lines:
                if not skipping and line.strip():
                    self._read(line)
                skipping = False
            if len(received) > LONGEST_MESSAGE:
                if not skipping:
                    self._refuse(None, Refusal(-32600, f"A message may be {LONGEST_MESSAGE >> 20} MiB at most."))
                received, skipping = b"", True

    def _finish(self) -> None:
        """The client has closed its side. Pass on the replies that are about to come, as for a piped script."""
        self._poll.unregister(0)
        while self._waiting and self._poll.poll(_LINGER_MS):
            self._relay()

    def _read(self, line: bytes) -> None:
        try:
            message = decode(line.strip())
        except Exception:  # the bare scanner has no one exception type of its own
            self._refuse(None, Refusal(-32700, "The message is not JSON."))
            return
        if isinstance(message, list) and message:  # batches belong to revision 2025-03-26
            requests = (each for each in message if isinstance(each, dict) and "method" in each)
            due = {encode(each["id"]).strip() for each in requests if _is_id(each.get("id"))}
            self._batches += [(due, [])] if due else []
        for each in message if isinstance(message, list) and message else [message]:
            self._dispatch(each)

    def _dispatch(self, message: "Any") -> None:
        number: Any = message.get("id") if isinstance(message, dict) else None
        if isinstance(message, dict) and "id" not in message:
            self._heed(message.get("method"), message.get("params"))
            return
        try:
            if not _is_id(number):
                number = None
                raise Refusal(-32600, "The message is not a JSON-RPC request with a string or an integer as its id.")
            params = message.get("params") or {}
            if not isinstance(params, dict) or not isinstance(params.get("_meta", {}), dict):
                raise Refusal(-32602, "`params` and its `_meta` must be objects.")
            if "method" in message:
                self._answer(number, message["method"], params)
        except Refusal as refusal:
            self._refuse(number, refusal)

    def _heed(self, method: object, params: object) -> None:
        """A notification gets no reply, however wrong it is."""
        if method == "notifications/cancelled" and isinstance(params, dict) and _is_id(params.get("requestId")):
            self._cancel(params.get("requestId"))

    def _answer(self, number: str | int, method: str, params: "dict[str, Any]") -> None:
        meta = params.get("_meta", {})
        revision = meta.get(f"{_META}protocolVersion")
        supported = [*STATELESS_REVISIONS, *reversed(HANDSHAKE_REVISIONS)]
        if revision is not None and revision not in supported:
            about = {"requested": _text(revision), "supported": supported}
            raise Refusal(-32022, "Unsupported protocol version.", about)
        stateless = revision in STATELESS_REVISIONS or method == "server/discover"
        client = params.get("clientInfo") or meta.get(f"{_META}clientInfo")
        if isinstance(client, dict):
            self._client = _text(client.get("name", "mcp"))[:40]

        result: dict[str, Any]
        if method == "tools/call":
            self._call(number, params, stateless)
            return
        if method == "initialize":
            asked = params.get("protocolVersion")
            agreed = asked if asked in HANDSHAKE_REVISIONS else HANDSHAKE_REVISIONS[-1]
            result = {"protocolVersion": agreed, "serverInfo": _SERVER, **_ABOUT}
        elif method == "server/discover":
            result = {"supportedVersions": STATELESS_REVISIONS, **_ABOUT, **_CACHING}
        elif method == "tools/list":
            rare = self._all_tools or self._chosen is not None
            listed = [tool for name in self._chosen or toolsets.names() for tool in toolsets.tools(name, rare=rare)]
            listed = toolsets.with_old_names(listed, self._chosen or toolsets.names())
            result = {"tools": listed, **(_CACHING if stateless else {})}
        elif method == "ping":
            result = {}
        else:
            raise Refusal(-32601, f"Method not found: {_text(method)[:100]}")
        self._reply(number, "result", result | envelope(stateless))

    def _call(self, number: str | int, params: "dict[str, Any]", stateless: bool) -> None:
        call = {"name": params.get("name"), "arguments": params.get("arguments") or {}, "toolsets": self._chosen}
        call |= {"progressToken": params.get("_meta", {}).get("progressToken"), "stateless": stateless}
        call |= {"picturesAlone": True} if self._client == _CODEX else {}
        try:
            message = request(number, "mcp.call", call)
        except (ValueError, RecursionError):
            raise Refusal(-32602, "The arguments hold a number or a character that JSON cannot carry.") from None
        if not self._line and call["name"] in _OPENERS and not chosen_host():
            dial.start_with_action()
        self._forward(encode(number).strip(), message, stateless)

    def _forward(self, key: bytes, message: bytes, stateless: bool) -> None:
        try:
            if not any(self._send(self._line or self._connect(), message) for _ in range(ATTEMPTS)):
                raise lost("daemon")
            self._waiting[key] = message, stateless
        except LatticesError as error:
            self._reply(decode(key), "result", failure(error) | envelope(stateless))

    def _connect(self) -> Line:
        # Kept across reconnections, so that the agent can still undo what it did.
        self._agent = self._agent or f"{self._client}:{os.urandom(4).hex()}"
        self._line = Line.open(greeting("mcp", self._agent, chosen_host()))
        self._poll.register(self._line.socket, select.POLLIN)
        return self._line

    def _send(self, line: Line, message: bytes) -> bool:
        """False when the daemon had gone. Its last replies are passed on."""
        try:
            line.send(message)
        except LatticesError:
            while self._line is line:
                self._relay()
            return False
        return True

    def _cancel(self, number: object) -> None:
        key = encode(number).strip()
        if self._line and self._waiting.pop(key, None):
            self._send(self._line, encode({"jsonrpc": "2.0", "method": "$/cancel", "params": {"id": number}}))
            if any(key in due for due, _ in self._batches):  # or the rest of its batch would wait for it
                self._refuse(number, Refusal(-32800, "The call was cancelled."))

    def _relay(self) -> None:
        assert self._line
        try:
            self._line.read()
        except LatticesError:
            self._hang_up()
            return
        while message := self._line.take():
            if not message.startswith(_REPLY):
                self._write(message)
                continue
            key = encode(decode(message[len(_REPLY) : 1024].decode(errors="ignore").encode())).strip()
            if _was_not_run(message):
                self._not_run.add(key)
            elif self._waiting.pop(key, None):
                self._deliver(key, message)

    def _hang_up(self) -> None:
        assert self._line
        self._poll.unregister(self._line.socket)
        self._line.close()
        self._line, waiting, self._waiting = None, self._waiting, {}
        not_run, self._not_run = self._not_run, set()
        for key, (message, stateless) in waiting.items():
            if key in not_run:
                self._forward(key, message, stateless)
            else:
                self._reply(decode(key), "result", failure(lost("daemon")) | envelope(stateless))

    def _refuse(self, number: object, refusal: Refusal) -> None:
        self._reply(number, "error", refusal.error)

    def _reply(self, number: object, field: str, value: object) -> None:
        self._deliver(encode(number).strip(), encode({"jsonrpc": "2.0", "id": number, field: value}))

    def _deliver(self, key: bytes, message: bytes) -> None:
        for batch in self._batches:
            due, replies = batch
            if key in due:
                due.remove(key)
                replies.append(message.strip())
                if not due:
                    self._batches.remove(batch)
                    self._write(b"[" + b",".join(replies) + b"]\n")
                return
        self._write(message)

    def _write(self, message: bytes) -> None:
        sys.stdout.buffer.write(message)
        sys.stdout.buffer.flush()


def _sweep_claims() -> None:
    """Have dead owners' browser claims deleted. With no claim at all, which is usual, no daemon is started."""
    try:
        if os.listdir(os.environ.get("ACTION_BROWSER_SESSION_DIR") or home.browser_claims()):
            line = Line.open(greeting("mcp", "mcp"), request(1, "browser.sweep", {}))
            line.receive()
            line.close()
    except (OSError, LatticesError):
        return  # the first browser call sweeps too, and reports what is wrong


def serve(chosen: list[str] | None = None, all_tools: bool = False) -> int:
    inherit_desktop()
    if chosen is None or "browser" in chosen:
        _sweep_claims()
    Server(chosen, all_tools).run()
    return 0
