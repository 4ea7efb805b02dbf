"""Agents' terminals: the launcher's transparency, focus, the bar on other agents, and the live view."""

import json
import os
import signal
import subprocess
import sys

import pytest
from rig.clients import LATTICES, cli, fails_with
from rig.hooks import ask, decision_of, next_request, only_agent, requests, tell
from rig.waiting import eventually

# Starts a session through the hook that it was given, and then runs its last argument.
STAND_IN = """\
import json, os, subprocess, sys
hook = json.loads(sys.argv[2])["hooks"]["SessionStart"][0]["hooks"][0]["command"]
event = {"hook_event_name": "SessionStart", "session_id": str(os.getpid()), "cwd": os.getcwd()}
subprocess.run(hook, shell=True, input=json.dumps(event).encode())
exec(sys.argv[-1])
"""
WAITING = "print('ready', flush=True); input()"


@pytest.fixture
def stand_in(home, monkeypatch):
    program = home.parent / "bin/claude"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable}\n{STAND_IN}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")


def tmux(*words):
    return subprocess.run(["tmux", *words], capture_output=True, text=True, check=True).stdout.strip()


def test_the_agent_gets_its_arguments_input_and_exit_code(stand_in):
    program = "print(sys.argv[3:-1], input()); sys.exit(7)"
    done = cli("claude", "--label", "api", "--help", "a b", "--json", program, input="typed\n", status=7)
    assert (done.stdout, done.stderr) == ("['--help', 'a b', '--json'] typed\n", "")


def test_the_agent_is_an_agent_gets_signals_and_leaves_the_list_when_killed(stand_in, lattices):
    program = f"subprocess.run([{LATTICES!r}, 'agents', 'select', '1']); {WAITING}"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([LATTICES, "claude", "--label=api", program], text=True, **pipes) as run:
        run.stdout.readline()
        only_agent(lattices, label="api", leased=True, session_id=str(run.pid))
        cli("daemon", "stop")
        only_agent(lattices, label="api", leased=True)
        run.terminate()
        assert run.wait() == -signal.SIGTERM
        assert "person_only" in run.stderr.read()
    eventually(lambda: lattices.agents.list().agents == [])


@pytest.fixture
def happen(stand_in):
    """Has a launched agent fire one of its hooks."""
    fire = "subprocess.run(hook, shell=True, input=json.dumps(event | json.loads(line)).encode()); print(flush=True)"
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([LATTICES, "claude", f"for line in sys.stdin: {fire}"], text=True, **pipes) as run:

        def happen(name, **fields):
            print(json.dumps({"hook_event_name": name, **fields}), file=run.stdin, flush=True)
            run.stdout.readline()

        yield happen


def test_a_turn_that_ends_between_two_daemons_is_not_lost(happen, home, lattices):
    happen("UserPromptSubmit")
    only_agent(lattices, state="running", leased=True)
    cli("daemon", "stop")
    happen("Stop", last_assistant_message="All done.")
    only_agent(lattices, unread="success", message="All done.")
    assert not list(home.glob("run/missed-*"))


def test_an_unread_result_is_announced_once_however_often_the_daemon_restarts(happen, home, lattices):
    (told := home.parent / "told").touch()
    lattices.settings.set("notify.command", 'echo "$LATTICES_EVENT" >> ~/told')

    def all_sent():
        eventually(lambda: (now := lattices.notify.status()).held == now.undelivered == 0)
        return told.read_text().split()

    happen("Stop")
    eventually(told.read_text)
    assert all_sent() == ["finished"]
    cli("daemon", "stop")
    only_agent(lattices, unread="success")
    assert all_sent() == ["finished"]
    happen("UserPromptSubmit")
    happen("Stop")
    eventually(lambda: all_sent() == ["finished", "finished"])


def test_the_agent_starts_when_no_daemon_can(stand_in):
    assert cli("claude", "print('ran')", env={"LATTICES_HOME": "/dev/null/home"}).stdout == "ran\n"


def test_a_missing_agent_is_an_error_that_says_how_to_install_it(home):
    assert "npm i -g @openai/codex" in cli("codex", env={"PATH": "/nowhere"}, status=1).stderr


def test_nothing_is_typed_to_an_agent_that_leaves_its_keys_to_the_shell(stand_in, lattices):
    tmux("new-session", "-d", LATTICES, "claude", WAITING)
    agent = only_agent(lattices, can_focus=True, can_reply=False)
    with fails_with("agent_not_listening"):
        lattices.agents.reply(agent.id, "rm -r ~")
    with fails_with("invalid_params"):
        lattices.agents.reply(agent.id, "a\x1b[201~\rb")


def test_focus_raises_the_window_and_the_pane_and_other_agents_are_kept_out(openbox, stand_in, lattices, agent):
    lattices.agents.status()
    pane = tmux("new-session", "-d", "-P", "-F", "#{pane_id}", LATTICES, "claude", WAITING)
    tmux("split-window", ";", "new-window")
    openbox.start("xterm", "-e", "tmux", "attach", env={"TMUX_TMPDIR": os.environ["TMUX_TMPDIR"]})
    (terminal,) = eventually(lambda: openbox.wids)
    eventually(lambda: tmux("list-clients"))
    other = openbox.open_window()
    lattices.windows.focus(other.wid)

    focused = lattices.agents.focus(only_agent(lattices).id)
    assert (focused.wid, focused.verified) == (openbox.focused, True) == (terminal, True)
    assert tmux("list-clients", "-F", "#{pane_id}") == pane

    with fails_with("window_denied", "another agent's terminal"):
        agent.capture.screenshot(wid=terminal)
    assert agent.capture.screenshot(wid=other.wid).width


def test_no_agent_types_to_one_that_has_yet_to_report(openbox, home, lattices, agent):
    """Codex is such a one until its first prompt."""
    program = home.parent / "codex"
    program.write_text("#!/bin/sh\ntouch ~/started\nexec cat\n")
    program.chmod(0o755)
    lattices.settings.set("computer.attention", "allow")
    env = {"PATH": f"{home.parent}:{os.environ['PATH']}", "LATTICES_HOME": str(home)}
    openbox.start("xterm", "-e", LATTICES, "codex", env=env)
    (terminal,) = eventually(lambda: (home.parent / "started").exists() and openbox.wids)
    with fails_with("window_denied", "another agent's terminal"):
        agent.computer.type(wid=terminal, text="y")
    with fails_with("window_denied", "another agent's terminal"):
        agent.computer.press(wid=terminal, keys="ctrl+c")


@pytest.mark.parametrize(
    ("command", "shows", "what"),
    [(f'claude "{WAITING}"', "ready\n", "another agent's terminal"), ("agents", "No agents", "answers agents")],
)
def test_no_agent_kills_or_restarts_a_guarded_pane(stand_in, home, lattices, agent, tmp_path, command, shows, what):
    guarded = {"name": "guarded", "cmd": f"PATH={home.parent}/bin:/usr/bin {LATTICES} {command}"}
    (tmp_path / ".lattices.json").write_text(json.dumps({"panes": [guarded, {"name": "server", "cmd": "cat"}]}))
    (home / "workspace.json").parent.mkdir(exist_ok=True)
    (home / "workspace.json").write_text(json.dumps({"groups": [{"id": "shop", "tabs": [{"path": str(tmp_path)}]}]}))
    session = lattices.sessions.launch(tmp_path, attach=False).session
    eventually(lambda: shows in tmux("capture-pane", "-p", "-t", f"{session}:.0") + "\n")

    with fails_with("person_only", what):
        agent.sessions.restart(tmp_path, "guarded")
    with fails_with("person_only", what):
        agent.terminals.send(session, "guarded", text="y")
    with fails_with("person_only", what):
        agent.sessions.kill(session)
    with fails_with("person_only", what):
        agent.groups.kill("shop")
    assert agent.sessions.restart(tmp_path, "server").verified
    assert lattices.sessions.kill(session).verified


def test_other_agents_are_kept_out_of_the_live_view(openbox, lattices, agent):
    lattices.agents.status()
    tmux("new-session", "-d", LATTICES, "agents")
    openbox.start("xterm", "-e", "tmux", "attach", env={"TMUX_TMPDIR": os.environ["TMUX_TMPDIR"]})
    (terminal,) = eventually(lambda: openbox.wids)
    eventually(lambda: tmux("list-clients") and "No agents" in tmux("capture-pane", "-p"))
    with fails_with("window_denied", "answers agents"):
        agent.capture.screenshot(wid=terminal)


def test_the_live_view_shows_requests_whole_and_answers_the_one_on_screen(lattices):
    def shows(text):
        eventually(lambda: text in tmux("capture-pane", "-p"))

    def press(key, until):
        """A request that has only just appeared takes no answer."""
        eventually(lambda: until() or (tmux("send-keys", key) and False))

    lattices.agents.status()
    tmux("new-session", "-d", "-x", "80", "-y", "24", LATTICES, "agents")
    shows("No agents")
    first, _ = ask(lattices, "ls \x1b[2J\u202e\n" + "true\n" * 40 + "rm -r ~")
    options = [{"label": "Postgres"}, {"label": "SQLite"}]
    second, _ = ask(lattices, {"questions": [{"question": "Which?", "options": options}]}, "s2", "AskUserQuestion")
    shows("1 of 2")
    shows("ls ⟨U+001B⟩[2J⟨U+202E⟩")
    press("a", until=lambda: "Read to its end" in tmux("capture-pane", "-p"))
    assert len(requests(lattices)) == 2

    tmux("send-keys", "j", "a", "2", "Enter")
    assert decision_of(second)["updatedInput"]["answers"] == {"Which?": "SQLite"}
    shows("1 of 1")
    press("Space", until=lambda: "rm -r ~" in tmux("capture-pane", "-p"))
    tmux("send-keys", "?")
    shows("with a reason")
    tmux("send-keys", "r")
    shows("rm -r ~")
    press("a", until=lambda: not requests(lattices))
    assert decision_of(first) == {"behavior": "allow"}

    cli("daemon", "stop")
    shows("Waiting for the daemon")
    lattices.agents.status()
    tell("Stop", last_assistant_message="All green")
    shows("All green")
    tmux("send-keys", "1")
    only_agent(lattices, unread=None)


def test_a_notification_tells_of_a_waiting_request_and_goes_with_it(openbox, bus, lattices):
    server = openbox.start(sys.executable, os.path.join(os.path.dirname(__file__), "../rig/notifications.py"))
    assert server.stdout.readline() == "ready\n"
    ask(lattices, "cat <b> \u202e")
    assert server.stdout.readline() == "shown 0 shop needs approval: cat &lt;b&gt; ⟨U+202E⟩\n"
    lattices.agents.reject(next_request(lattices).id)
    assert server.stdout.readline() == "closed 7\n"
