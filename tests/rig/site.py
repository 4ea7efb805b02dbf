"""A web server on loopback for pages under test. It remembers what it was asked."""

import contextlib
import itertools
import mimetypes
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from rig.loopback import Handler, LoopbackServer

PYTHON_MANUAL = next(
    (each for each in map(Path, ("/usr/share/doc/python3-docs/html", "/usr/share/doc/python/html")) if each.is_dir()),
    Path("/usr/share/doc/python3/html"),
)


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Asked:
    method: str
    path: str
    headers: dict
    body: bytes


class Site(LoopbackServer):
    """A route is HTML, a `Reply`, or a function from the request to either. Other paths are files of `folder`."""

    request_queue_size = 128

    def __init__(self, folder=None, port=0):
        super().__init__(_Handler, port=port)
        self.folder = folder
        self.routes = {"/favicon.ico": Reply(status=204)}
        self.asked = []
        #: The same server as another site, which Chrome runs in another process.
        self.elsewhere = f"http://localhost:{self.server_port}"
        self._numbers = itertools.count(1)

    def page(self, route, path=None):
        """Serve something, and give its address."""
        path = path or f"/page{next(self._numbers)}"
        self.routes[path] = route
        return self.url + path

    def paths(self):
        return [each.path for each in self.asked]

    def answer(self, asked):
        self.asked.append(asked)
        path = unquote(urlsplit(asked.path).path)
        if (route := self.routes.get(path)) is not None:
            reply = route(asked) if callable(route) else route
            return reply if isinstance(reply, Reply) else Reply(f"<!doctype html>{reply}")
        if self.folder and ".." not in path and (file := self.folder / path.lstrip("/")).is_file():
            return Reply(file.read_bytes(), headers={"Content-Type": mimetypes.guess_type(file)[0] or "text/plain"})
        return Reply("Not here", 404)

    def handle_error(self, request, client_address):
        """Browsers hang up when they please."""


class _Handler(Handler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        reply = self.server.answer(Asked(self.command, self.path, dict(self.headers), self.body()))
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": "text/html; charset=utf-8", "Cache-Control": "no-store"}
        with contextlib.suppress(ConnectionError):
            self.reply(reply.status, body, headers | reply.headers)

    do_POST = do_GET
