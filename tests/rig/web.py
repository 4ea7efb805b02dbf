"""The web page's protocol without a browser, and agents that ask."""

import contextlib
import http.client
import json
import ssl
from urllib.parse import urlsplit

from rig.clients import Socket

#: Stands for this computer's address on the network. All of 127.0.0.0/8 is loopback.
LAN = "127.0.0.2"


class Visitor:
    """A client of the page at a link. `source` is the address that it comes from."""

    def __init__(self, link, token="", source="127.0.0.1"):
        self.url = urlsplit(link)
        self.code = self.url.fragment.removeprefix("code=")
        self.token = token
        self._source = source
        self._connection = self.connect()

    def connect(self):
        options = {"timeout": 20, "source_address": (self._source, 0)}
        if self.url.scheme == "http":
            return http.client.HTTPConnection(self.url.netloc, **options)
        return http.client.HTTPSConnection(self.url.netloc, context=ssl._create_unverified_context(), **options)

    def send(self, path, body=None, method="POST", connection=None, **headers):
        """The response. A header given as None is left out."""
        connection = connection or self._connection
        usual = {"Origin": f"{self.url.scheme}://{self.url.netloc}", "Authorization": f"Bearer {self.token}"}
        headers = {name: value for name, value in (usual | headers).items() if value is not None}
        connection.request(method, path, json.dumps(body).encode() if isinstance(body, dict) else body, headers)
        return connection.getresponse()

    def post(self, path, body=None, **headers):
        return json.load(self.send(path, body, **headers))

    def refusal(self, path, body=None, **headers):
        """The code of the error, or None when there is none."""
        return self.post(path, body, **headers).get("error", {}).get("code")

    def pair(self, code=None, name="Visitor"):
        self.token = self.post("/pair", {"code": code or self.code, "name": name})["token"]
        return self

    def call(self, method, **params):
        return self.post("/call", {"method": method, "params": params})

    def watch(self):
        return Feed(self)


class Feed:
    """An open page's views, as of the last message read."""

    def __init__(self, visitor):
        connection = visitor.connect()
        self.response = visitor.send("/feed", {}, connection=connection)
        assert self.response.status == 200, self.response.read()
        self.socket = connection.sock
        self.views = {}
        self.hello = self.receive()["hello"]

    def receive(self):
        """The next message, applied. None once the feed has ended."""
        line = b""
        with contextlib.suppress(ConnectionError, http.client.IncompleteRead):
            while (line := self.response.readline()) == b"\n":
                pass
        if not line.endswith(b"}\n"):
            return None
        message = json.loads(line.removeprefix(b"data: "))
        if "view" in message:
            apply(self.views.setdefault(message["view"], {}), message)
        return message

    def until(self, view, holds=bool):
        while not (view in self.views and holds(self.views[view])):
            assert self.receive(), "the feed ended"
        return self.views[view]

    def drain(self):
        """Return when the server has ended the feed."""
        while self.receive():
            pass

    def close(self):
        self.response.close()
        self.socket.close()


def apply(view, change):
    for name, parts in change.get("edit", {}).items():
        view[name] = [each for part in parts for each in (view[name][slice(*part)] if type(part) is list else [part])]
    view.update(change.get("set", {}))


class Asker:
    """An agent whose request is in the queue."""

    def __init__(self, session, summary, tool="Bash", **params):
        self._socket = Socket()
        self._socket.call("events.subscribe", events=["agents.requested"])
        params = {"sessionId": session, "label": session, "summary": summary, "tool": tool} | params
        self._socket.send({"jsonrpc": "2.0", "id": 2, "method": "agents.ask", "params": params})
        self.request = self._socket.receive()["params"]["request"]["id"]

    def hears(self):
        """`approved` with any answers, or `request_rejected` with the reason."""
        while "id" not in (message := self._socket.receive()):
            pass
        if error := message.get("error"):
            return error["data"]["code"], error["data"]["hint"]
        return message["result"]["outcome"], message["result"].get("answers", [])

    def give_up(self):
        self._socket.close()


def card(page, asker):
    return page.locator(f'[data-request="{asker.request}"]')


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)
