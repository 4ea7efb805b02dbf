"""The real Codex and Claude Code against mock models. Files and the model's input say what happened."""

import json
import os
import re
import signal
import subprocess

from rig.clients import cli, fails_with
from rig.hooks import next_request, only_agent, requests
from rig.models import FAIL, HANG, Use
from rig.waiting import eventually


def test_approve_runs_the_command_and_reject_does_not(harness, lattices):
    harness.model.steps = [harness.shell("touch refused"), harness.shell("touch allowed")]
    run = harness.run_once()
    first = next_request(lattices)
    assert (first.summary, first.description, first.label) == ("touch refused", "Why", "shop")
    assert only_agent(lattices, backend=harness.name, leased=True).actions == ["approve", "reject"]
    lattices.agents.reject(first.id, "Use the staging box")
    lattices.agents.approve(next_request(lattices).id)

    assert run.wait() == 0
    assert [each.name for each in harness.project.iterdir()] == ["allowed"]
    assert harness.model.heard("Use the staging box")
    eventually(lambda: not lattices.agents.list().agents)


def test_nothing_runs_when_the_daemon_dies_under_a_request(harness, lattices):
    harness.model.steps = [harness.shell("touch marker")]
    run = harness.run_once()
    next_request(lattices)
    os.kill(lattices.daemon.status().pid, signal.SIGKILL)
    assert run.wait() == 0
    assert not (harness.project / "marker").exists()


def test_the_users_own_hooks_still_run_and_no_config_is_edited(harness, lattices):
    def hooks(name):
        return [{"hooks": [{"type": "command", "command": f"touch {harness.home}/{name}"}]}]

    config = harness.home / {"codex": ".codex/hooks.json", "claude": ".claude/settings.json"}[harness.name]
    config.parent.mkdir(exist_ok=True)
    config.write_text(json.dumps({"hooks": {"PermissionRequest": hooks("from-config")}}))
    written = {each: each.read_text() for each in (config, *harness.home.glob(".codex/config.toml"))}
    flag = f'hooks.PermissionRequest=[{{hooks=[{{type="command",command="touch {harness.home}/from-flag"}}]}}]'
    settings = json.dumps({"hooks": {"PermissionRequest": hooks("from-flag")}})
    harness.model.steps = [harness.shell("touch marker")]

    run = harness.run_once(*{"codex": ("-c", flag), "claude": ("--settings", settings)}[harness.name])
    eventually(lambda: len(list(harness.home.glob("from-*"))) == 2)
    lattices.agents.approve(next_request(lattices).id)

    assert run.wait() == 0
    assert (harness.project / "marker").exists()
    assert {each: each.read_text() for each in written} == written


def test_an_agent_in_tmux_is_stopped_retried_and_replied_to(harness, lattices):
    harness.model.steps = [HANG, HANG, "Shall I go on?"]
    harness.open()
    harness.type("build it")
    agent = only_agent(lattices, state="running", actions=["stop"])
    with fails_with("agent_busy"):
        lattices.agents.reply(agent.id, "hello")
    eventually(lambda: len(harness.model.asked) == 1)

    assert lattices.agents.stop(agent.id).agent.actions == ["retry"]
    lattices.agents.retry(agent.id)
    eventually(lambda: len(harness.model.asked) == 2)
    harness.press("Escape")
    only_agent(lattices, actions=["retry"])

    text = "Instead: 'a' \"b\" $(c) #{d}; 日本語\nand a second line"
    lattices.agents.reply(agent.id, text)
    only_agent(lattices, unread="success", message="Shall I go on?")
    assert harness.model.heard(json.dumps(text)[:-1])

    harness.press("x")
    eventually(lambda: re.search(r"[❯›]\sx", harness.screen()))
    with fails_with("draft_in_terminal"):
        lattices.agents.reply(agent.id, "hello")


def test_a_suspended_agent_offers_nothing_until_it_is_resumed(harness, lattices):
    harness.model.steps = [HANG]
    harness.open()
    harness.type("build it")
    agent = only_agent(lattices, state="running", actions=["stop"])
    eventually(lambda: harness.model.asked)

    harness.press("C-z")
    only_agent(lattices, actions=[], pane=None)
    with fails_with("action_unavailable"):
        lattices.agents.stop(agent.id)
    harness.type("fg")
    only_agent(lattices, actions=["stop"])
    assert lattices.agents.stop(agent.id).agent.actions == ["retry"]


def test_a_new_conversation_takes_the_place_of_the_old(harness, lattices):
    # A turn is reported as done while its Stop hooks still run, and Codex refuses /new until they have ended.
    config = harness.home / {"codex": ".codex/hooks.json", "claude": ".claude/settings.json"}[harness.name]
    config.parent.mkdir(exist_ok=True)
    config.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sleep 0.5"}]}]}}))
    harness.open("--label", "api")
    harness.type("one")
    old = only_agent(lattices, unread="success", can_reply=True)
    lattices.agents.reply("api", {"codex": "/new", "claude": "/clear"}[harness.name])
    eventually(lambda: "done" not in harness.screen() and harness.ready in harness.screen())
    harness.type("two")
    eventually(lambda: only_agent(lattices, label="api", unread="success", leased=True).id != old.id)


def test_a_failed_turn_is_unread_until_it_is_retried(harness, lattices):
    harness.model.steps = [FAIL] * 100
    harness.open()
    harness.type("build it")
    agent = only_agent(lattices, unread="error", actions=["retry"])
    assert "No." in agent.message

    harness.model.steps.clear()
    lattices.agents.retry(agent.id)
    only_agent(lattices, unread="success")
    assert harness.model.heard("Try again.")


def test_a_restart_leaves_the_prompt_in_the_terminal_and_no_reply_lands_in_it(harness, lattices):
    harness.model.steps = [harness.shell("touch first"), harness.shell("touch second")]
    harness.open()
    harness.type("go")
    agent = next_request(lattices).agent
    with fails_with("approval_pending"):
        lattices.agents.reply(agent, "yes")

    cli("daemon", "stop")
    harness.shows(harness.asking)
    only_agent(lattices, id=agent, leased=True, state="waiting_for_approval", actions=[])
    # Even a state that is wrong must not let a reply through.
    backend, _, session = agent.partition(":")
    lattices.agents.report(session, "waiting_for_reply", backend=backend)
    with fails_with("approval_pending"):
        lattices.agents.reply(agent, "yes")
    assert not (harness.project / "first").exists()

    harness.say_yes(until=lambda: (harness.project / "first").exists())
    assert next_request(lattices).summary == "touch second"
    harness.shows("touch second" if harness.name == "claude" else "Running hook")
    harness.press("Escape")
    only_agent(lattices, requests=[], actions=["retry"])
    assert [each.name for each in harness.project.iterdir()] == ["first"]


def test_yes_at_claudes_keyboard_darkens_the_request_while_the_command_still_runs(claude, lattices):
    claude.model.steps = [claude.shell("mkfifo gate && cat gate")]
    claude.open()
    claude.type("go")
    request = next_request(lattices)
    claude.say_yes(until=lambda: (claude.project / "gate").exists())

    only_agent(lattices, state="running", requests=[])
    with fails_with("request_not_found"):
        lattices.agents.reject(request.id)
    assert lattices.agents.history().decisions[0].outcome == "terminal"
    (claude.project / "gate").write_text("")


def test_claudes_questions_plans_and_edits(claude, lattices):
    options = [{"label": "Postgres", "description": "A server"}, {"label": "SQLite", "description": "A file"}]
    question = {"question": "Which database?", "header": "Store", "multiSelect": False, "options": options}
    claude.model.steps = [Use("AskUserQuestion", {"questions": [question]})]
    claude.open(mode="plan")
    claude.type("go")
    asked = next_request(lattices)
    assert [each.label for each in asked.questions[0].options] == ["Postgres", "SQLite"]
    with fails_with("answers_required"):
        lattices.agents.approve(asked.id)
    plan_file = re.search(r'/tmp/[^ "]*plans/[\w-]+\.md', json.dumps(claude.model.asked[0]))[0]
    notes = claude.project / "notes.txt"
    claude.model.steps = [
        Use("Write", {"file_path": plan_file, "content": "1. Write the notes"}),
        Use("ExitPlanMode", {}),
        Use("Write", {"file_path": str(notes), "content": "one\ntwo\n"}),
        Use("Edit", {"file_path": str(notes), "old_string": "one\ntwo", "new_string": "one\nthree"}),
    ]
    lattices.agents.approve(asked.id, ["SQLite"])

    for field, text in (("plan", "1. Write the notes"), ("diff", "+one\n+two"), ("diff", " one\n-two\n+three")):
        request = next_request(lattices)
        assert getattr(request, field) == text
        lattices.agents.approve(request.id)
    only_agent(lattices, unread="success")
    assert notes.read_text() == "one\nthree\n"
    assert claude.model.heard(r"\"Which database?\"=\"SQLite\"")


def test_codex_gets_its_prompt_back_when_the_person_is_there(openbox, codex, lattices):
    patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: notes.txt\n+hello\n*** End Patch\nEOF"
    codex.model.steps = [[codex.shell("touch a"), codex.shell("touch b")], Use("exec_command", {"cmd": patch})]
    lattices.settings.set("terminal", "xterm")
    codex.open()
    codex.type("go")
    for each in eventually(lambda: len(waiting := requests(lattices)) == 2 and waiting):
        lattices.agents.approve(each.id) if each.summary == "touch b" else lattices.agents.reject(each.id)
    edit = next_request(lattices)
    assert (edit.kind, edit.summary) == ("edit", "Edit notes.txt")
    assert "Would you like" not in codex.screen()

    terminal = lattices.agents.focus(edit.agent).wid
    assert openbox.focused == terminal
    codex.shows("Yes, proceed")

    # The person is in another window, so the next request waits for them until they press a key here.
    lattices.windows.focus(openbox.open_window().wid)
    codex.model.steps = [codex.shell("touch c"), codex.shell("touch d")]
    codex.press("y")
    assert next_request(lattices).summary == "touch c"
    lattices.windows.focus(terminal)
    openbox.run("xdotool", "key", "Right")
    codex.shows("$ touch c")

    # They have just typed here, so the one after that goes straight to the prompt.
    openbox.run("xdotool", "key", "y")
    codex.shows("$ touch d")
    assert sorted(each.name for each in codex.project.iterdir()) == ["b", "c", "notes.txt"]
    assert [each.outcome for each in lattices.agents.history(limit=3).decisions] == ["terminal"] * 3


def test_codex_exec_passes_its_events_through_and_can_be_stopped(codex, lattices):
    codex.model.steps = [codex.shell("touch marker"), HANG]
    run = codex.start("codex-exec", "--label", "nightly", "--skip-git-repo-check", codex.TRUSTING, "go")
    lattices.agents.approve(next_request(lattices).id)
    eventually(lambda: len(codex.model.asked) == 2)
    agent = only_agent(lattices, backend="codex-exec", label="nightly", actions=["stop"])

    lattices.agents.stop("nightly")
    output, _ = run.communicate()
    assert json.loads(output.splitlines()[0]) == {"type": "thread.started", "thread_id": agent.session_id}
    assert (codex.project / "marker").exists()
    eventually(lambda: not lattices.agents.list().agents)

    codex.model.steps = [FAIL]
    assert codex.start("codex-exec", "--skip-git-repo-check", "go").wait() == 1


def test_an_agent_connects_with_the_printed_config_and_is_never_taken_for_the_person(harness, lattices):
    config = cli("mcp", "--print-config", harness.name).stdout
    shell = "lattices daemon status --json > status"
    if harness.name == "codex":
        harness.config.write_text(f"{harness.config.read_text()}\n{config}")
        harness.model.steps = [
            Use("agents_list", {}, "mcp__lattices"),
            Use("exec_command", {"cmd": shell, "login": False}),
        ]
        argv = ["codex", "exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", "go"]
    else:
        harness.model.steps = [Use("mcp__lattices__agents_list", {}), harness.shell(shell)]
        argv = ["claude", "-p", "go", "--mcp-config", config, "--allowedTools", "mcp__lattices", "Bash"]
    lattices.agents.report("other", "running", label="Nightly build")

    subprocess.run(
        argv, env=harness.env, cwd=harness.project, stdin=subprocess.DEVNULL, capture_output=True, check=True
    )

    assert harness.model.heard("Nightly build")
    assert re.fullmatch(rf"{harness.name}:[\w-]{{36}}", json.loads((harness.project / "status").read_text())["agent"])
