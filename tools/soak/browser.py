"""Kill one process at a random moment of an agent's browsing. Nothing may be left, and the agent can go on."""

import contextlib
import json
import os
import signal
import subprocess
import threading
import time
from collections import Counter
from pathlib import Path

import psutil
from rig import chrome
from rig.clients import cli_json
from rig.pages import SIGN_UP
from rig.sandbox import LATTICES
from rig.site import Site
from rig.waiting import eventually

_OWNERS = ("server", "daemon", "action")
_VICTIMS = (*_OWNERS, "browser", "renderer", "any of Chrome's", "janitor")


class Agent:
    def __init__(self, executable):
        env = os.environ | {"ACTION_BROWSER_CHROME_APP": executable}
        self.server = subprocess.Popen([LATTICES, "mcp"], 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env)
        self.codes = []

    def call(self, tool, **arguments):
        """Whether it worked."""
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        with contextlib.suppress(BrokenPipeError, json.JSONDecodeError):
            self.server.stdin.write(json.dumps(request).encode() + b"\n")
            result = json.loads(self.server.stdout.readline())["result"]
            self.codes += [result["structuredContent"]["code"]] if result["isError"] else []
            return not result["isError"]
        return False

    def browse(self, url):
        return self.call("browser_open", url=url) and self.call("browser_fill", label="City", value="Oslo")

    def leave(self):
        self.server.communicate()


def candidates(victim, agent, status):
    if victim in _OWNERS:
        return [
            {"server": agent.server.pid, "daemon": status["pid"], "action": status["helpers"]["action"]["pid"]}[victim]
        ]
    if victim in ("browser", "renderer"):
        return [each.pid for each in chrome.of_type("renderer" if victim == "renderer" else None)]
    with contextlib.suppress(psutil.Error):
        return [each.pid for each in chrome.processes() if ("janitor" in str(each.cmdline())) == (victim == "janitor")]
    return []


def one_round(chance, url):
    victim = chance.choice(_VICTIMS)
    cli_json("browser", "status")
    status = cli_json("daemon", "status")
    agent = Agent("chromium" if chance.random() < 0.2 else "")
    killing, opened = threading.Event(), threading.Event()

    def work():
        while not killing.is_set() and agent.call("browser_open", url=url):
            opened.set()
            agent.call("browser_snapshot")

    def nothing_is_left():
        scratches = Path("/tmp").glob(f"lattices-chrome-{status['helpers']['action']['pid']}-*")
        return not chrome.leftovers() and not list(scratches)

    (worker := threading.Thread(target=work)).start()
    if chance.random() < 0.6:
        opened.wait(60)
    time.sleep(chance.uniform(0, 0.3))
    chrome.processes()  # so that they are known by the time that they should have gone
    pid = chance.choice(eventually(lambda: candidates(victim, agent, status), 60))
    killing.set()
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)
    worker.join()
    assert victim == "server" or agent.browse(url) or agent.browse(url), f"{victim} killed: then {agent.codes}"
    agent.leave()
    eventually(nothing_is_left)
    assert "internal_error" not in agent.codes, f"{victim} killed: then {agent.codes}"
    return victim


def run(options, chance):
    killed, rounds = Counter(), options.rounds
    with Site() as site:
        for number in range(1, rounds + 1):
            killed[one_round(chance, site.page(SIGN_UP))] += 1
            if number % 20 == 0 or number == rounds:
                print(f"{number} kills, nothing left: {dict(killed)}", flush=True)
