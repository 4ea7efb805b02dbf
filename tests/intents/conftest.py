import http.server
import json
import threading

import pytest


@pytest.fixture
def model(lattices):
    """A configured model on loopback. It says `answer`, and keeps its prompts in `asked`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.asked.append(body["messages"][0]["content"][0]["text"])
            text = server.answer if isinstance(server.answer, str) else json.dumps(server.answer)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": text}}]}).encode())

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.answer = [], ""
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        lattices.settings.set("model.url", f"http://127.0.0.1:{server.server_port}/v1")
        lattices.settings.set("model.name", "planner")
        yield server
        server.shutdown()
