"""What the tests' HTTP servers share."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def json(self):
        return json.loads(self.body())

    def reply(self, status, body=b"", headers=None, cut=None):
        """With `cut`, fewer bytes are sent than are announced."""
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[:cut])

    def log_message(self, *_):
        pass


class LoopbackServer(ThreadingHTTPServer):
    """Serves from a thread, by default on a free port, until it is closed."""

    def __init__(self, handler, address="127.0.0.1", port=0):
        super().__init__((address, port), handler)
        self.url = f"http://{address}:{self.server_port}"
        #: A request that is never to be answered waits for this.
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def __exit__(self, *exception):
        self.close()
