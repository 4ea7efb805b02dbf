"""Agents that run on a host, in the local queue."""

import json
from subprocess import PIPE

from rig.clients import cli, fails_with
from rig.crew import stand_in
from rig.harnesses import HOOK
from rig.hooks import decision_of, next_request, only_agent, requests
from rig.sandbox import LATTICES
from rig.waiting import eventually


def ask(box, command):
    event = {"hook_event_name": "PermissionRequest", "session_id": "s1", "cwd": "/srv/shop", "tool_name": "Bash"}
    (given := box.user / "event.json").write_text(json.dumps(event | {"tool_input": {"command": command}}))
    with given.open() as stdin:
        return box.start(HOOK, "claude", stdin=stdin, stdout=PIPE, stderr=PIPE)


def test_a_hosts_agents_are_answered_here(box, laptop, lattices, agent):
    box.call("daemon.status")
    hook = ask(box, "make deploy")
    eventually(lambda: box.call("agents.list")["queue"])
    cli("--host", "box", "daemon", "status")  # using a host is enough
    request = next_request(lattices)
    assert (request.summary, request.label, [request.id]) == (
        "make deploy",
        "shop@box",
        box.call("agents.list")["queue"],
    )
    assert "shop@box" in cli("agents", "list").stdout
    with fails_with("person_only"):
        agent.agents.approve(request.id)
    cli("agents", "approve", request.id)
    assert decision_of(hook)["behavior"] == "allow"
    with fails_with("request_not_found"):
        lattices.agents.reject(request.id)

    hook = ask(box, "rm -r data")
    lattices.agents.reject(next_request(lattices).id, "Keep it")
    assert decision_of(hook) == {"behavior": "deny", "message": "Keep it"}
    with fails_with("unsupported", "tmux"):
        lattices.agents.reply("shop@box", "Go on")
    assert lattices.agents.card("shop@box").agent.label == "shop@box"
    with fails_with("desktop_not_found", "shop has no"):  # the host's own name for it
        lattices.agents.screen("shop@box")

    # An added host is followed from the daemon's start, and what is answered there goes dark here.
    lattices.hosts.add("box")
    cli("daemon", "stop")
    hook = ask(box, "make test")
    laptop.cli("daemon", "status")
    box.call("agents.approve", request=next_request(lattices).id)
    assert decision_of(hook)["behavior"] == "allow"
    eventually(lambda: not requests(lattices))

    # So is its next daemon.
    box.cli("daemon", "stop")
    eventually(lambda: not lattices.agents.list().agents)
    for state, action in (("running", "stop"), ("error", "retry")):
        box.call("agents.report", sessionId="run-1", state=state, label="Nightly")
        listening = box.start(LATTICES, "agents", "listen", "run-1", action, "--json", stdout=PIPE)
        assert only_agent(lattices, label="Nightly@box", actions=[action]).metadata["host"] == "box"
        cli("agents", action, "Nightly@box")
        assert json.loads(listening.communicate()[0])["action"] == action
    box.call("agents.report", sessionId="run-1", state="success", message="All green")
    only_agent(lattices, state="waiting_for_reply", unread="success", message="All green")


def test_an_agent_is_started_on_a_host_and_waited_for_here(box, lattices):
    stand_in(box.user)
    (box.user / "shop").mkdir()
    with fails_with("invalid_params"):
        lattices.agents.start("Go on", host="box")
    started = lattices.agents.start("Go on", project="~/shop", harness="claude", host="box")
    assert lattices.agents.wait(started.label, "success").agent.label == "shop@box"
    assert (box.user / "shop/prompt").read_text() == "Go on"
