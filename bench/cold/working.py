"""A desk with a person at it, and one MCP connection that an agent drives from a shell."""

import base64
import contextlib
import json
import os
import socket
import sys
import threading
from pathlib import Path

from rig import web_apps
from rig.apps import Apps
from rig.blink import Onlooker
from rig.desktop import Desktop
from rig.site import PYTHON_MANUAL, Site

import lattices

_COMMAND = """#!{python}
import json, socket, sys
line = socket.socket(socket.AF_UNIX)
line.connect("{socket}")
line.sendall(json.dumps(sys.argv[1:]).encode() + b"\\n")
print(line.makefile().read())
"""
_BRIEF = """You work for a person on their Linux desktop, with only the MCP tools in {folder}/tools.jsonl.

- `{folder}/mcp TOOL 'JSON ARGUMENTS'` calls a tool. A picture in a result is saved, and its path is printed.
- `{folder}/mcp next 'YOUR ANSWER'` ends a job with what you would tell the person, and gives you the next. Start so.

The server says: {instructions}
"""


class World:
    def __init__(self, home, stack):
        self.home, self.user = home, home.parent
        self.documents, self.scratch = self.user / "Documents", self.user / ".scratch"
        self.documents.mkdir()
        self.scratch.mkdir()
        self.desktop = stack.enter_context(contextlib.closing(Desktop(self.user)))
        self.apps, self.onlooker = Apps(self.desktop), Onlooker(self.desktop)
        self.desktop.run("gsettings", "set", "org.gnome.calculator", "refresh-interval", 0)  # no exchange rates
        os.environ["DISPLAY"] = self.desktop.display
        self.site = stack.enter_context(Site(web_apps.installed()))
        self.manual = stack.enter_context(Site(PYTHON_MANUAL))
        self.person = stack.enter_context(lattices.connect())
        self.done = threading.Event()
        threading.Thread(target=self._approve, daemon=True).start()

    def titled(self, text):
        return [wid for wid in self.desktop.wids if text in self.apps.title(wid)]

    def _approve(self):
        """The person says yes to whatever the agent asks."""
        with lattices.connect() as person:
            while not self.done.wait(0.5):
                for agent in person.agents.list().agents:
                    for request in agent.requests:
                        person.agents.approve(request.id)


class Shift:
    """Hands out the jobs in turn, and counts the calls that each takes."""

    def __init__(self, world, server, jobs, folder):
        self._world, self._server, self._folder = world, server, folder
        self._due = list(jobs)
        self._job = None
        self._pictures = 0
        self.results = []

    def serve(self, instructions):
        path, command = self._world.user / "shift.sock", self._folder / "mcp"
        command.write_text(_COMMAND.format(python=sys.executable, socket=path))
        command.chmod(0o755)
        with socket.create_server(str(path), family=socket.AF_UNIX) as door, open(self._folder / "calls", "w") as log:
            print(_BRIEF.format(folder=self._folder, instructions=instructions), flush=True)
            while self._due or self._job:
                with door.accept()[0] as line:
                    words = json.loads(line.makefile().readline())
                    reply = self._next(*words[1:2]) if words[:1] == ["next"] else self._call(*words[:2])
                    print(">", *words, f"\n{reply}", file=log, flush=True)
                    with contextlib.suppress(ConnectionError):
                        line.sendall(reply.encode())
        self._world.done.set()

    def _next(self, answer=""):
        if self._job:
            self.results[-1]["done"] = bool(self._job.send(answer))
            next(self._job, None)
            print(self.results[-1], flush=True)
        self._job = self._due and self._due.pop(0)(self._world)
        if not self._job:
            return "That was the last job."
        self.results.append({"job": self._job.__name__, "done": False, "calls": 0, "errors": 0})
        return next(self._job)

    def _call(self, tool="", arguments="{}"):
        try:
            result = self._server.request("tools/call", {"name": tool, "arguments": json.loads(arguments)})
        except ValueError as error:
            return f"The arguments are not JSON: {error}"
        for tally in self.results[-1:]:
            tally["calls"] += 1
            tally["errors"] += bool(result.get("isError"))
        shown = "\n".join(map(self._shown, result["content"])) or json.dumps(result)
        return f"Error: {shown}" if result.get("isError") else shown

    def _shown(self, content):
        if content["type"] != "image":
            return content["text"]
        self._pictures += 1
        picture = Path(self._folder, f"{self._pictures}.{content['mimeType'].removeprefix('image/')}")
        picture.write_bytes(base64.b64decode(content["data"]))
        return f"Picture: {picture}"
