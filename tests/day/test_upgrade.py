"""The release is upgraded to this checkout while five real agents, a phone and a paired machine are using it."""

import contextlib
import json
import os
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from rig.gateway import Caller, knock
from rig.installs import ROOT, Install, released
from rig.sandbox import LATTICES
from rig.waiting import eventually
from rig.web import LAN, Visitor

HARNESSES = {"cart": "claude", "login": "codex", "prices": "claude", "search": "codex", "footer": "claude"}
ASKING = ("cart", "login", "prices")


@pytest.fixture
def install(home, crew):
    """The agents know only this install, and not the checkout's."""
    install = Install().of(released(home.parent / "release"))
    for file in (crew.codex.config, home.parent / ".bash_profile"):
        file.write_text(file.read_text().replace(str(Path(LATTICES).parent), str(install.programs)))
    install.run("setup", "--yes", env=crew.env)
    return install


@pytest.fixture
def tools(install):
    """Calls a tool on an MCP server that was started before the upgrade."""
    with subprocess.Popen([install.lattices, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def call(name, /, **arguments):
            params = {"name": name, "arguments": arguments}
            server.stdin.write(json.dumps({"id": 1, "method": "tools/call", "params": params}).encode() + b"\n")
            server.stdin.flush()
            result = json.loads(server.stdout.readline())["result"]
            assert not result["isError"], result
            return result["structuredContent"]

        yield call


@pytest.mark.timeout(400)
def test_an_upgrade_keeps_the_agents_their_requests_and_every_pairing(home, crew, shop, install, tools):
    def agents():
        return {each["label"]: each for each in install.call("agents.list")["agents"]}

    def all_have(**fields):
        eventually(lambda: [each.items() >= fields.items() for each in agents().values()] == [True] * 5, timeout=120)

    def wait(label, state):
        return install.call("agents.wait", agent=label, state=[state], timeout=120)["agent"]

    def request_of(label):
        return wait(label, "waiting_for_approval")["requests"][0]["id"]

    def approve(requests):
        phone_again = Visitor(served["pairing"]["link"], phone.token)
        with contextlib.closing(Caller(urlsplit(link).netloc, token)) as laptop:
            assert "result" in phone_again.call("agents.approve", request=requests[0])
            laptop.result("agents.approve", request=requests[1])
        for each in requests[2:]:
            install.run("agents", "approve", each)

    folders = {}
    for label, harness in HARNESSES.items():
        crew.plan(f"Do {label}", harness, *["$ touch before"] * (label in ASKING), f"Did {label}.")
        started = install.call("agents.start", prompt=f"Do {label}", project=str(shop), worktree=label, harness=harness)
        folders[label] = Path(started["path"])
    served = install.call("pad.serve", address=LAN, port=0, lanPort=0)
    phone = Visitor(served["pairing"]["link"]).pair()
    install.call("gateway.start", address="127.0.0.1", port=0)
    link = install.call("gateway.invite", grant=["agents"], approve=True)["link"]
    token = knock(link)["result"]["token"]
    desk = {"desktop": tools("desktop_open", name="desk", size="400x300")["name"]}
    requests = [request_of(label) for label in ASKING]
    for label in HARNESSES.keys() - ASKING:
        wait(label, "success")
    old, before = install.call("daemon.status")["pid"], agents()

    install.of(ROOT)

    assert install.call("daemon.status")["pid"] == old
    assert sorted(install.call("agents.list")["queue"]) == sorted(requests)
    assert tools("capture_screenshot", display=0, **desk)["width"] == 400  # the old daemon starts a new helper
    approve(requests)
    for label in ASKING:
        eventually((folders[label] / "before").exists, timeout=120)

    eventually(lambda: install.call("daemon.status")["pid"] != old, timeout=60)
    all_have(canReply=True)
    kept = ("id", "accent", "pane")
    for label, now in agents().items():
        assert [now[each] for each in kept] == [before[label][each] for each in kept]
        assert (
            now["metadata"].items() >= {name: before[label]["metadata"][name] for name in ("port", "desktop")}.items()
        )
        eventually(lambda label=label: agents()[label].get("message") == f"Did {label}.")
    assert tools("capture_screenshot", display=0, **desk)["width"] == 400

    for label, harness in HARNESSES.items():
        crew.plan(f"More {label}", harness, "$ touch after", "Done.")
        install.run("agents", "reply", label, f"More {label}")
    approve([request_of(label) for label in HARNESSES])
    for folder in folders.values():
        eventually((folder / "after").exists, timeout=120)
    assert [each["outcome"] for each in install.call("agents.history")["decisions"]] == ["approved"] * 8

    # Going back to an older build replaces the daemon too, and what the person has not read stays unread.
    all_have(unread="success", message="Done.")
    new = install.call("daemon.status")["pid"]
    os.utime(next(home.parent.glob(".local/share/uv/tools/*/lib/*/site-packages/lattices/core/link")), (1, 1))
    eventually(lambda: install.call("daemon.status")["pid"] != new, timeout=60)
    all_have(unread="success", message="Done.", canReply=True)
