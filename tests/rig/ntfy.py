"""An ntfy server on loopback, as far as publishing JSON goes."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rig.waiting import eventually


class Ntfy:
    """Set `url` as notify.ntfy. `messages` are those taken, and any `status` but 200 refuses them."""

    def __init__(self):
        self.messages, self.status = [], 200
        ntfy = self

        class Publishing(BaseHTTPRequestHandler):
            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status = ntfy.status if self.path == "/" else 400
                if status == 200:
                    ntfy.messages.append(message | {"authorization": self.headers["Authorization"]})
                self.send_response(status)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Publishing)
        self.url = f"http://127.0.0.1:{self._server.server_port}/my-topic"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def titles(self):
        return [each["title"] for each in self.messages]

    def hears(self, title):
        return eventually(lambda: [each for each in self.messages if each["title"] == title])[-1]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
