import json

import pytest
from rig.loopback import Handler, LoopbackServer


@pytest.fixture
def model(lattices):
    """A configured model on loopback. It says `answer`, and keeps its prompts in `asked`."""

    class Completions(Handler):
        def do_POST(self):
            server.asked.append(self.json()["messages"][0]["content"][0]["text"])
            text = server.answer if isinstance(server.answer, str) else json.dumps(server.answer)
            self.reply(200, json.dumps({"choices": [{"message": {"content": text}}]}).encode())

    with LoopbackServer(Completions) as server:
        server.asked, server.answer = [], ""
        lattices.settings.set("model.url", f"{server.url}/v1")
        lattices.settings.set("model.name", "planner")
        yield server
