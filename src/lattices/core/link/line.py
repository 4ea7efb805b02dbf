"""A blocking connection to the daemon, light enough for the CLI and the MCP server."""

import _json
import _socket

from lattices.core.link.dial import dial
from lattices.core.link.errors import RETIRING, LatticesError, lost

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ATTEMPTS = 4


class _Scanning:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_int, parse_float, parse_constant = int, float, float


# `json` imports `re`, which doubles Python's start. These are the C halves of its loads and dumps.
_scan = _json.make_scanner(_Scanning)  # type: ignore[arg-type]
_encode = _json.make_encoder(None, str, _json.encode_basestring, None, ":", ",", False, False, False)


def encode(message: object) -> bytes:
    """Raises a ValueError for what JSON cannot carry: infinity, or text that is not Unicode."""
    return "".join(_encode(message, 0)).encode() + b"\n"


def decode(line: bytes) -> "Any":
    return _scan(line.decode(), 0)[0]


def request(number: object, method: str, params: object) -> bytes:
    return encode({"jsonrpc": "2.0", "id": number, "method": method, "params": params})


def unwrap(reply: "dict[str, Any]") -> "Any":
    """A reply's result. Raises its error."""
    if "error" in reply:
        raise LatticesError.from_wire(reply["error"])
    return reply["result"]


class Line:
    """Sends and receives whole messages."""

    def __init__(self, connection: _socket.socket) -> None:
        self.socket = connection
        self._received = bytearray()

    @classmethod
    def open(cls, greeting: "dict[str, Any]", first: bytes = b"") -> "Line":
        """Greet the daemon. The `first` message travels with the greeting, which saves a round trip."""
        for _ in range(ATTEMPTS):
            line = cls(dial())
            try:
                line.send(request(0, "daemon.hello", greeting) + first)
                error = decode(line.receive()).get("error")
            except LatticesError:
                # The daemon answers a greeting before it reads on, so nothing has run: it was on its way out.
                line.close()
                continue
            if not error:
                return line
            line.close()
            if error["data"]["code"] != RETIRING:
                raise LatticesError.from_wire(error)
        raise lost("daemon")

    def send(self, message: bytes) -> None:
        try:
            self.socket.sendall(message)
        except ConnectionError as error:
            raise lost("daemon") from error

    def read(self) -> None:
        """Take in what has arrived, waiting if nothing has."""
        try:
            chunk = self.socket.recv(1 << 16)  # a larger buffer would be mapped and unmapped on every call
        except ConnectionError:
            chunk = b""
        if not chunk:
            raise lost("daemon")
        self._received += chunk

    def has_message(self) -> bool:
        return b"\n" in self._received

    def take(self) -> bytes:
        """The next message that has arrived whole, with its newline; empty when there is none."""
        end = self._received.find(b"\n") + 1
        message = bytes(self._received[:end])
        del self._received[:end]
        return message

    def receive(self) -> bytes:
        while not (message := self.take()):
            self.read()
        return message

    def result(self) -> "Any":
        """That of the next reply. Events and progress that come before it are dropped."""
        while "id" not in (message := decode(self.receive())):
            pass
        return unwrap(message)

    def close(self) -> None:
        self.socket.close()
