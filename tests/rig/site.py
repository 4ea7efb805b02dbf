"""A web server on loopback for pages under test. It remembers what it was asked."""

import contextlib
import itertools
import mimetypes
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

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


class Site(ThreadingHTTPServer):
    """A route is HTML, a `Reply`, or a function from the request to either. Other paths are files of `folder`."""

    request_queue_size = 128

    def __init__(self, folder=None, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.folder = folder
        self.routes = {"/favicon.ico": Reply(status=204)}
        self.asked = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        #: The same server as another site, which Chrome runs in another process.
        self.elsewhere = f"http://localhost:{self.server_port}"
        #: Routes that never answer wait for this.
        self.closing = threading.Event()
        self._numbers = itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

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

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(Asked(self.command, self.path, dict(self.headers), sent))
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body), "Cache-Control": "no-store"}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        with contextlib.suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
