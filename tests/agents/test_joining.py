"""Other agents through the SDK and the CLI, and Lattices' own questions."""

import asyncio
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig.clients import LATTICES, cli, fails_with
from rig.hooks import ask, decision_of, next_request, only_agent, requests
from rig.waiting import eventually

from lattices.core.api import Call
from lattices.core.api.services import Services
from lattices.core.domains.approvals import Approvals


def test_a_script_goes_ahead_only_when_approved(lattices, tmp_path):
    script = f'{LATTICES} agents ask nightly "make deploy" --tool shell && touch deployed'
    for answer, status in ((lattices.agents.reject, 1), (lattices.agents.approve, 0)):
        run = subprocess.Popen(script, shell=True, cwd=tmp_path)
        answer(next_request(lattices).id)
        assert run.wait() == status
        assert (tmp_path / "deployed").exists() == (status == 0)


def test_an_agent_asks_for_a_choice_and_a_timeout_is_no_approval(lattices, agent):
    with fails_with("request_unanswered"):
        agent.agents.ask("run-1", "Deploy?", timeout=0.01)
    assert requests(lattices) == []

    with ThreadPoolExecutor() as pool:
        asking = pool.submit(agent.agents.ask, "run-1", "Where to?", options=["staging", "live"])
        request = next_request(lattices)
        assert lattices.agents.frame().top[:2] == ["off", "action:reject:enabled"]
        cli("agents", "approve", request.id, "staging")
        assert asking.result().answers == ["staging"]


def test_stop_is_lit_only_while_the_agent_listens(lattices, agent):
    assert agent.agents.report("run-1", "running", label="Nightly").agent.actions == []
    with ThreadPoolExecutor() as pool:
        listening = pool.submit(agent.agents.listen, "run-1", ["stop", "retry"])
        only_agent(lattices, actions=["stop"])
        assert lattices.agents.stop("Nightly").agent.actions == []
        assert listening.result().action == "stop"
    agent.agents.leave("run-1")
    assert lattices.agents.status().agents == 0


def test_an_accent_is_remembered_across_a_restart(lattices):
    accents = [lattices.agents.report(name, "running").agent.accent for name in "abc"]
    cli("daemon", "stop")
    assert lattices.agents.report("c", "running").agent.accent == accents[2] == "lime"


def test_an_untrusted_project_joins_the_queue(lattices, agent, tmp_path):
    (tmp_path / ".lattices.json").write_text(json.dumps({"panes": [{"cmd": "touch launched"}]}))
    with fails_with("approval_required"):
        agent.sessions.launch(tmp_path, attach=False)
    request = next_request(lattices)
    assert request.kind == "trust"
    assert "touch launched" in request.summary

    lattices.agents.approve(request.id)
    assert agent.sessions.launch(tmp_path, attach=False).session
    assert lattices.agents.list().agents == []


def test_an_attention_lease_joins_the_queue(openbox, lattices, agent):
    with ThreadPoolExecutor() as pool:
        leasing = pool.submit(agent.computer.lease, agent="tester", task="Sort the photos", mode="attention", wait=30)
        request = next_request(lattices)
        assert request.kind == "attention"
        assert "Sort the photos" in request.summary
        lattices.agents.approve(request.id)
        assert leasing.result().lease


@pytest.mark.anyio
async def test_a_question_stays_open_for_hours_and_an_uncollected_yes_does_not(monkeypatch):
    loop, approvals, call = asyncio.get_running_loop(), Services().get(Approvals), Call.by_nobody()

    async def let_pass(hours):
        before = loop.time
        monkeypatch.setattr(loop, "time", lambda: before() + hours * 3600)
        await asyncio.sleep(0.001)

    question = approvals.ask(call, "attention", "Take your keyboard")
    await let_pass(hours=12)
    await approvals.answer(call, question.id, approved=True)
    await let_pass(hours=1)
    assert await approvals.outcome(question, 0) is None


def test_agents_are_answered_while_settings_json_has_never_been_readable(home, lattices):
    lattices.daemon.status()
    (home / "settings.json").write_text('{"ui.theme": dark}')
    hook, request = ask(lattices)
    lattices.agents.approve(request.id)
    assert decision_of(hook) == {"behavior": "allow"}


def test_a_silent_agent_is_forgotten_after_the_time_that_is_set(lattices):
    lattices.settings.set("agents.forgetAfterHours", 0.00001)
    lattices.agents.report("nightly", "running")
    eventually(lambda: not lattices.agents.list().agents)
