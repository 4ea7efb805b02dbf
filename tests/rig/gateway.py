"""The gateway's protocol, spoken with a WebSocket library that the product does not use."""

import contextlib
import hashlib
import http.client
import itertools
import json
import ssl
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect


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
    """One connection. `first` is the welcome or the refusal, and `heard` the notifications since."""

    def __init__(self, netloc, token, version=1):
        self.netloc, self.token = netloc, token
        self.socket = connect(
            f"wss://{netloc}/v{version}",
            ssl=ssl._create_unverified_context(),
            additional_headers={"Authorization": f"Bearer {token}"},
            proxy=None,
            max_size=None,
            max_queue=None,
            close_timeout=1,
        )
        self.heard = []
        self._numbers = itertools.count(1)
        self.first = self.receive()

    def send(self, method, /, **params):
        number = next(self._numbers)
        self.socket.send(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}, indent=1))

    def receive(self):
        """None once the connection has ended."""
        try:
            return json.loads(self.socket.recv(timeout=20))
        except ConnectionClosed:
            return None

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
