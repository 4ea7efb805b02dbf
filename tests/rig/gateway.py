"""The gateway's protocol, spoken with a WebSocket library that the product does not use."""

import contextlib
import hashlib
import http.client
import itertools
import json
import socket
import ssl
from collections import deque
from urllib.parse import urlsplit

from websockets.client import ClientProtocol
from websockets.frames import Opcode
from websockets.uri import parse_uri


def knock(link, name="laptop", code=None, version=1):
    """Use an invitation, checking the key in it. Returns the reply."""
    url = urlsplit(link)
    _, real_code, key = url.path.split("/")
    with contextlib.closing(http.client.HTTPSConnection(url.netloc, context=ssl._create_unverified_context())) as https:
        https.connect()
        assert hashlib.sha256(https.sock.getpeercert(binary_form=True)).hexdigest() == key
        https.request("POST", f"/v{version}/pair", json.dumps({"code": code or real_code, "name": name}))
        return json.load(https.getresponse())


def code_of(reply):
    return reply.get("error", {}).get("data", {}).get("code")


class Caller:
    """One connection. `first` is the welcome or the refusal, and `heard` the notifications since.

    The library's own blocking client reads in a second thread, which one TLS socket does not bear.
    """

    def __init__(self, netloc, token, version=1):
        self.netloc, self.token = netloc, token
        plain = socket.create_connection(netloc.split(":"), timeout=20)
        self.socket = ssl._create_unverified_context().wrap_socket(plain)
        self.protocol = ClientProtocol(parse_uri(f"wss://{netloc}/v{version}"), max_size=None)
        self.heard = []
        self._numbers = itertools.count(1)
        self._frames = deque()
        request = self.protocol.connect()
        request.headers["Authorization"] = f"Bearer {token}"
        self.protocol.send_request(request)
        self._flush()
        self.first = self.receive()

    def send_text(self, text):
        self.protocol.send_text(text.encode())
        self._flush()

    def send(self, method, /, **params):
        message = {"jsonrpc": "2.0", "id": next(self._numbers), "method": method, "params": params}
        self.send_text(json.dumps(message, indent=1))

    def receive(self):
        """None once the connection has ended."""
        with contextlib.suppress(ConnectionError):
            while not self._frames and not self.protocol.close_rcvd and (data := self.socket.recv(1 << 16)):
                self.protocol.receive_data(data)
                events = self.protocol.events_received()
                self._frames += [each for each in events if getattr(each, "opcode", None) is Opcode.TEXT]
        return json.loads(bytes(self._frames.popleft().data)) if self._frames else None

    def _flush(self):
        self.socket.sendall(b"".join(self.protocol.data_to_send()))

    def reply(self):
        while (message := self.receive()) and "id" not in message:
            self.heard.append(message)
        return message

    def call(self, method, /, **params):
        self.send(method, **params)
        return self.reply()

    def result(self, method, /, **params):
        reply = self.call(method, **params)
        assert "result" in reply, reply
        return reply["result"]

    def refusal(self, method, /, **params):
        return code_of(self.call(method, **params))

    def close(self):
        self.socket.close()
