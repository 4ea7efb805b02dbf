"""Each product as a harness and a browser reach it: a hook process, and its page's own protocol."""

import contextlib
import json
import os
import re
import socket
import subprocess
import tempfile
import time

from rig.harnesses import HOOK
from rig.waiting import eventually
from rig.web import Visitor
from websockets.sync.client import connect

import lattices
from bench import peers
from bench.harness import Contender

#: Longer than the debounce of a key.
_BETWEEN_TAPS = 0.26


class Pad:
    """A subclass has `argv` and `env` for its hook, and says how to see a light and tap it."""

    def start_hook(self, name, session="measured", **fields):
        with tempfile.TemporaryFile() as event:
            event.write(
                json.dumps({"hook_event_name": name, "session_id": session, "cwd": "/srv/shop"} | fields).encode()
            )
            event.seek(0)
            return subprocess.Popen(self.argv, stdin=event, stdout=subprocess.PIPE, env=self.env)

    def ask(self, command="make deploy"):
        self.hook = self.start_hook("PermissionRequest", tool_name="Bash", tool_input={"command": command})
        self.until_lit()

    def decide(self):
        self.tap()
        return self.hook.stdout.readline()

    def allowed(self, printed):
        self.hook.communicate()
        self.until_dark()
        return json.loads(printed)["hookSpecificOutput"]["decision"] == {"behavior": "allow"}

    def reporting(self, **fields):
        states = (("PostToolUse", "running"), ("SessionStart", "waiting_for_reply"))
        return Contender(
            self.name,
            lambda sample: self.start_hook(states[sample % 2][0], **fields).communicate(),
            lambda sample, _: eventually(lambda: self.state() == states[sample % 2][1]),
        )

    def lighting(self, command="make deploy"):
        return Contender(self.name, lambda _: self.ask(command), lambda *_: self.allowed(self.decide()), self._pause)

    def tapping(self):
        def before(sample):
            self.ask()
            self._pause(sample)

        return Contender(self.name, lambda _: self.decide(), lambda _, printed: self.allowed(printed), before)

    def _pause(self, sample):
        """Uneven, so that a poll is met at every point of its cycle."""
        time.sleep(self.debounce + 0.01 + sample * 0.0073 % 0.03)


class Lattices(Pad):
    debounce = 0

    def __init__(self, name="Lattices", agents=1, browsers=1):
        self.name, self.argv, self.env = name, [HOOK, "codex"], dict(os.environ)
        self.sdk = lattices.connect()
        self.pid = self.sdk.daemon.status().pid
        self.start_hook("SessionStart").communicate()
        for number in range(agents - 1):
            self.start_hook("UserPromptSubmit", f"agent-{number}").communicate()
        self._visitor = Visitor(self.sdk.pad.serve(port=0).url).pair()
        self._feeds = [self._visitor.watch() for _ in range(browsers)]
        self.until_dark()

    def state(self):
        return self.sdk.agents.get("measured").agent.state

    def until_lit(self):
        """Until every browser has been sent the request. All share this core, so their parsing counts too."""
        for feed in self._feeds:
            (self._request,) = feed.until("agents", lambda view: view["queue"])["queue"]

    def until_dark(self):
        for feed in self._feeds:
            feed.until("agents", lambda view: not view["queue"])

    def tap(self):
        self._visitor.call("agents.approve", request=self._request)

    def close(self):
        for each in (*self._feeds, self.sdk):
            each.close()


class PadLattice(Pad):
    name = "Pad-Lattice"
    debounce = _BETWEEN_TAPS

    def __init__(self, folder):
        programs = peers.from_pypi("pad-lattice==0.1.0")
        self._address = str(folder / "peer.sock")
        self.argv, self.env = [programs / "pad-lattice-hook", "--socket", self._address], dict(os.environ)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        argv = [programs / "pad-lattice", "web", "--no-open", "--socket", self._address, "--port", str(port)]
        self._daemon = subprocess.Popen(
            argv, stdout=subprocess.PIPE, text=True, env=self.env | {"PYTHONUNBUFFERED": "1"}
        )
        self.pid = self._daemon.pid
        token = next(found[1] for line in self._daemon.stdout if (found := re.search(r"#admin=(\S+)", line)))
        eventually(lambda: os.path.exists(self._address))
        self._browser = connect(
            f"ws://127.0.0.1:{port}/ws", origin=f"http://127.0.0.1:{port}", proxy=None, max_queue=None
        )
        self._send("authenticate", credential=token)
        self.start_hook("SessionStart").communicate()

    def state(self):
        with socket.socket(socket.AF_UNIX) as client, contextlib.closing(client.makefile()) as replies:
            client.connect(self._address)
            client.sendall(b'{"protocol":1,"type":"status"}\n')
            return json.loads(replies.readline())["sessions"][0]["state"]

    def until_lit(self):
        self._until(lambda view: "approve" in view["available_actions"])

    def until_dark(self):
        self._until(lambda view: view["selected_state"] == "running")

    def tap(self):
        self._send("action", action="approve")

    def close(self):
        self._browser.close()
        self._daemon.terminate()
        self._daemon.communicate()

    def _send(self, kind, **fields):
        self._browser.send(json.dumps({"protocol": 1, "type": kind} | fields))

    def _until(self, holds):
        while not ((message := json.loads(self._browser.recv(20)))["type"] == "surface" and holds(message["view"])):
            pass
