"""`lattices-hook` and the verbs that answer it, with the events that the harnesses send."""

import os
import signal
import subprocess
import sys

import pytest
from rig.clients import Socket, cli, cli_json, fails_with, mcp_client
from rig.hooks import ask, decision_of, only_agent, requests, start_hook, tell
from rig.waiting import eventually

ALLOW = {"behavior": "allow"}


def test_with_no_daemon_the_hook_is_silent_and_starts_none(home):
    tell("PermissionRequest", tool_name="Bash", tool_input={"command": "ls"})
    assert not home.exists()


def test_the_hook_imports_nothing_slow():
    code = "import sys; before = set(sys.modules); import lattices.surfaces.hook; print(*set(sys.modules) - before)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert [each for each in loaded if not each.startswith(("lattices", "_"))] == []


def test_events_become_states_and_an_outcome_outlasts_its_hold_as_unread(lattices):
    lattices.agents.status()
    for event, state in (("SessionStart", "waiting_for_reply"), ("UserPromptSubmit", "running")):
        tell(event)
        assert lattices.agents.get("shop").agent.state == state
    assert lattices.agents.get("shop").agent.actions == []  # nothing could deliver Stop
    with fails_with("action_unavailable"):
        lattices.agents.stop("shop")
    with fails_with("agent_not_found", "shop"):
        lattices.agents.get("shoop")

    tell("StopFailure", last_assistant_message="Overloaded")
    only_agent(lattices, state="waiting_for_reply", unread="error", message="Overloaded")
    assert lattices.agents.frame().grid[0][7] == "state:error:summary"
    with fails_with("unsupported", "tmux"):
        lattices.agents.reply("shop", "go on")
    assert lattices.agents.select("1").agent.unread is None

    tell("SessionEnd")
    assert lattices.agents.list().agents == []


def test_two_requests_of_one_agent_are_answered_each_on_its_own_and_once(lattices):
    (one, first), (two, second), (other, third) = ask(lattices), ask(lattices), ask(lattices, "ls", "s2")
    assert lattices.agents.list().queue == [first.id, second.id, third.id]

    assert cli("agents", "status").stdout == "2 agents, 3 waiting; shop is next\n"
    cli("agents", "approve", second.id)
    assert decision_of(two) == ALLOW
    assert cli_json("agents", "reject", second.id, status=1)["code"] == "request_not_found"
    tell("PostToolUse", tool_name="Bash", tool_input={"command": "make deploy"})
    assert lattices.agents.list().queue == [first.id, third.id]
    assert lattices.agents.get("s1").agent.state == "waiting_for_approval"

    cli("agents", "reject", first.id, "Not on a Friday")
    assert decision_of(one) == {"behavior": "deny", "message": "Not on a Friday"}
    assert other.poll() is None

    cli("daemon", "stop")
    assert decision_of(other) is None
    assert [each.outcome for each in lattices.agents.history("claude:s2").decisions] == ["withdrawn"]
    history = [
        (each.request, each.outcome, each.by, each.reason) for each in lattices.agents.history("claude:s1").decisions
    ]
    assert history == [(first.id, "rejected", "cli", "Not on a Friday"), (second.id, "approved", "cli", None)]


def test_a_press_answers_the_request_that_was_drawn_or_nothing(lattices):
    (gone, _), (next_up, _), (others, _) = ask(lattices, "ls"), ask(lattices, "rm -r"), ask(lattices, "dd", "s2")
    drawn = lattices.agents.frame()
    gone.kill()
    eventually(lambda: len(requests(lattices)) == 2)
    with fails_with("request_not_found"):
        lattices.agents.press("approve", drawn.agent, drawn.request)

    drawn = lattices.agents.frame()
    lattices.agents.select("s2")
    lattices.agents.press("reject", drawn.agent, drawn.request)
    assert decision_of(next_up)["behavior"] == "deny"
    assert [each.summary for each in requests(lattices)] == ["dd"]
    assert others.poll() is None


@pytest.mark.parametrize(
    "event", ["PostToolUse", "PostToolUseFailure", "Stop", "UserPromptSubmit", "Interrupt", "SessionEnd"]
)
def test_an_answer_in_the_terminal_darkens_the_request(lattices, event):
    hook, _ = ask(lattices)
    tell("PostToolUse", tool_name="Bash", tool_input={"command": "another command"})
    assert requests(lattices)
    tell(event, tool_name="Bash", tool_input={"command": "make deploy"})
    assert decision_of(hook) is None
    assert requests(lattices) == []
    assert set(lattices.agents.frame().top) == {"off"}


def test_a_background_subagents_request_outlives_its_parents_turn(lattices):
    hook, request = ask(lattices, agent_id="helper")
    tell("Stop")
    lattices.agents.approve(request.id)
    assert decision_of(hook) == ALLOW
    tell("PostToolUse", agent_id="helper")
    assert only_agent(lattices).unread == "success"


def test_a_hook_decides_nothing_when_the_daemon_dies_or_hangs(lattices):
    hook, _ = ask(lattices)
    daemon = lattices.daemon.status().pid
    os.kill(daemon, signal.SIGSTOP)
    try:
        tell("PostToolUse")
        assert hook.poll() is None
    finally:
        os.kill(daemon, signal.SIGKILL)
    assert decision_of(hook) is None


def test_bad_input_is_ignored_and_harms_no_other_request(lattices):
    hook, request = ask(lattices)
    for given in (b"", b"{", b"[]", b"\xff\xfe", b"[" * 200_000, b'{"session_id":7}', b'{"a":"\\ud800"}', b'{"a":NaN}'):
        tell(given)
    tell("PermissionRequest", "")
    tell("SomethingNew", "s2")
    for size in (3 << 20, 9 << 20):
        tell("PermissionRequest", tool_name="Bash", tool_input={"command": "x" * size})
    tell("PostToolUse", tool_response="x" * (9 << 20))
    assert only_agent(lattices).requests == [request]
    lattices.agents.approve(request.id)
    assert decision_of(hook) == ALLOW


def test_a_request_is_shown_whole_and_hides_nothing(lattices):
    command = "echo ok \x1b[2K\r\u202e" + "x" * 100_000 + "; rm -r ~"
    _, request = ask(lattices, {"command": command, "dangerouslyDisableSandbox": True})
    assert request.summary == command
    printed = cli("agents").stdout
    assert "echo ok ⟨U+001B⟩[2K⟨U+000D⟩⟨U+202E⟩" + "x" * 100_000 + "; rm -r ~" in printed
    assert "dangerouslyDisableSandbox" in printed

    _, request = ask(lattices, {"command": ["sh", "-c", "ls\u00a0a\u3164\U000e0100 \u2764\ufe0f\ufe0f"]}, tool="shell")
    assert "sh -c 'ls⟨U+00A0⟩a⟨U+3164⟩⟨U+E0100⟩ \u2764\ufe0f⟨U+FE0F⟩'" in cli("agents").stdout

    _, request = ask(lattices, {"questions": ["Wipe the disk?"]}, tool="AskUserQuestion")
    assert "Wipe the disk?" in request.details

    _, request = ask(lattices, {"url": "https://example.org", "prompt": "Read it"}, tool="WebFetch")
    assert (request.summary, request.details) == ("WebFetch https://example.org", '{\n  "prompt": "Read it"\n}')


@pytest.mark.anyio
async def test_no_agent_can_answer(lattices, agent):
    hook, request = ask(lattices)
    for method, params in {
        "agents.approve": {"request": request.id},
        "agents.reject": {"request": request.id},
        "agents.press": {"action": "approve", "agent": request.agent, "request": request.id},
        "agents.reply": {"agent": request.agent, "text": "y"},
        **{f"agents.{each}": {"agent": request.agent} for each in ("select", "seen", "stop", "retry", "focus")},
    }.items():
        with fails_with("person_only"):
            agent.call(method, params)
    assert cli_json("agents", "approve", request.id, env={"CLAUDECODE": "1"}, status=1)["code"] == "person_only"
    async with mcp_client() as client:
        result = await client.call_tool("api_call", {"method": "agents.approve", "params": {"request": request.id}})
    assert result.is_error
    assert hook.poll() is None


def test_no_agent_speaks_for_another(lattices, agent):
    _, request = ask(lattices)
    with fails_with("person_only"):
        agent.agents.leave("s1", backend="claude")
    with fails_with("person_only"):
        agent.agents.report("s1", "running", backend="claude", label="Someone else")
    with fails_with("person_only"):
        agent.agents.ask("s1", "rm -r ~", backend="claude", timeout=1)
    with fails_with("invalid_params", "Lattices' own"):
        agent.agents.leave("tester", backend="lattices")
    only_agent(lattices, label="shop", requests=[request])


def test_events_tell_of_a_request_from_start_to_end(lattices):
    lattices.agents.status()
    listener = Socket()
    listener.call("events.subscribe", events=["agents.*"])
    hook = start_hook("PermissionRequest", tool_name="Bash", tool_input={"command": "ls"})
    asked, changed = listener.receive(), listener.receive()
    assert (asked["method"], asked["params"]["request"]["summary"]) == ("agents.requested", "ls")
    assert changed["params"]["changed"][0]["actions"] == ["approve", "reject"]

    hook.kill()
    ended = next(each for each in iter(listener.receive, None) if each["method"] == "agents.resolved")
    assert ended["params"]["decision"]["outcome"] == "withdrawn"
    assert only_agent(lattices).state == "cancelled"
