"""A reverse proxy on loopback, in front of one port."""

import contextlib
import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ReverseProxy:
    """As `tailscale serve`, it keeps Host and adds X-Forwarded headers. A `bare` one, like nginx, does neither."""

    def __init__(self, port, bare=False):
        class Passing(BaseHTTPRequestHandler):
            def do_GET(self):
                headers = dict(self.headers) | {"Host": f"127.0.0.1:{port}"}
                if not bare:
                    headers |= dict.fromkeys(("Host", "X-Forwarded-Host"), self.headers["Host"])
                    headers["X-Forwarded-For"] = "100.64.0.7"
                body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                behind = http.client.HTTPConnection("127.0.0.1", port)
                with contextlib.suppress(OSError, http.client.HTTPException), contextlib.closing(behind):
                    behind.request(self.command, self.path, body, headers)
                    response = behind.getresponse()
                    self.send_response_only(response.status)
                    for name, value in response.getheaders():
                        if name != "Transfer-Encoding":
                            self.send_header(name, value)
                    self.end_headers()
                    while piece := response.read1():
                        self.wfile.write(piece)

            def do_POST(self):
                self.do_GET()

        self._server = ThreadingHTTPServer(("127.0.0.3", 0), Passing)
        self.url = f"http://127.0.0.3:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
