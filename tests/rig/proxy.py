"""A reverse proxy on loopback, in front of one port."""

import contextlib
import http.client

from rig.loopback import Handler, LoopbackServer


class ReverseProxy(LoopbackServer):
    """As `tailscale serve`, it keeps Host and adds X-Forwarded headers. A `bare` one, like nginx, does neither."""

    def __init__(self, port, bare=False):
        class Passing(Handler):
            def do_GET(self):
                headers = dict(self.headers) | {"Host": f"127.0.0.1:{port}"}
                if not bare:
                    headers |= dict.fromkeys(("Host", "X-Forwarded-Host"), self.headers["Host"])
                    headers["X-Forwarded-For"] = "100.64.0.7"
                body = self.body()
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

        super().__init__(Passing, "127.0.0.3")
