"""Starting the real Codex and Claude Code, and waiting for them."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from rig import keyring
from rig.clients import LATTICES, cli, cli_json, crash, fails_with
from rig.crew import said_in, stand_in
from rig.harnesses import PROGRAMS
from rig.hooks import next_request
from rig.models import FAIL, HANG, Use
from rig.repository import git
from rig.tmux import project, screen, sessions, tmux
from rig.waiting import eventually

from lattices import LatticesError
from lattices.core.agents import liberties

HOSTILE = "!touch ran $(touch ran) `touch ran`; 'a' \"b\" #{pane_id} 日本語\n--dangerously-skip-permissions"


def titles_on(desktop):
    def look():  # it fails when a window goes while it walks the tree
        shown = subprocess.run(["xwininfo", "-root", "-tree"], env=desktop, capture_output=True, text=True, check=False)
        return not shown.returncode and shown.stdout

    return eventually(look)


@pytest.mark.parametrize("harness", ["claude", "codex"])
def test_an_agent_works_in_its_worktree_and_on_its_own_desktop(openbox, crew, shop, lattices, harness):
    opening = "setsid -f xterm -T mine-$PORT -e sleep 600 >/dev/null 2>&1; "
    opening += "dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames"
    crew.plan("touch ran", harness, f"$ {opening} >bus", "It is open.")
    started = lattices.agents.start(HOSTILE, project=str(shop), worktree="fix/login", harness=harness)
    folder = Path(started.path)
    assert git(folder, "branch", "--show-current") == started.label == started.agent.metadata["branch"] == "fix/login"

    (request,) = lattices.agents.wait("fix/login").agent.requests
    assert json.dumps(HOSTILE, ensure_ascii=False)[1:-1] in crew.conversation("touch ran")
    assert lattices.desktop.list().desktops == []
    lattices.agents.approve(request.id)
    assert cli_json("agents", "wait", "fix/login", "success")["agent"]["message"] == "It is open."

    (desktop,) = eventually(lambda: lattices.desktop.list().desktops)
    eventually(lambda: f"mine-{started.port}" in titles_on(desktop.env))
    eventually(lambda: [each for each in lattices.windows.list(desktop=started.desktop).windows if each.app == "XTerm"])
    assert "mine-" not in titles_on(openbox.env)
    assert "org.freedesktop.DBus" in (folder / "bus").read_text()
    assert not (folder / "ran").exists()

    crash(lattices)
    eventually(lambda: [each for each in lattices.agents.list().agents if each.can_reply])
    assert lattices.agents.get("fix/login").agent.metadata["port"] == str(started.port)
    assert openbox.frame_of(lattices.agents.focus("fix/login").wid)
    crew.plan("Go on", harness, *[FAIL] * 9)  # Claude Code tries again
    lattices.agents.reply("fix/login", "Go on")
    assert lattices.agents.wait("fix/login", ["success", "error"]).agent.unread == "error"
    with fails_with("timeout"):
        lattices.agents.wait("fix/login", "success", timeout=0.01)


def test_codex_tools_act_on_its_desktop_though_it_strips_their_environment(openbox, crew, shop, lattices):
    lattices.windows.list()
    openbox.open_window(title="The person's")
    crew.plan("Look", "codex", Use("windows_list", {}, "mcp__lattices"), "Seen.")
    started = lattices.agents.start("Look", project=str(shop), harness="codex")
    lattices.agents.wait(started.label, "success")

    assert [each.name for each in lattices.desktop.list().desktops] == [started.desktop]
    assert "windows" in crew.conversation("Look") and "The person's" not in crew.conversation("Look")
    with fails_with("person_only"), type(lattices)(agent=started.agent.metadata["agent"]) as itself:
        itself.desktop.close(started.desktop)


def test_codex_is_waited_for_while_the_person_trusts_its_hooks(crew, shop, lattices):
    (crew.programs / "codex").write_text(f'#!/bin/sh\nexec {PROGRAMS}/codex "$@"')
    held = lattices.agents.start("logout", project=str(shop), harness="codex")
    assert held.agent is None

    def choose():
        tmux("send-keys", "-t", held.pane, "Down" if "› 2. Trust all" not in screen(held.pane) else "Enter")
        with contextlib.suppress(LatticesError):
            return lattices.agents.wait(held.label, timeout=2).agent

    assert eventually(choose, timeout=50).message == "done"


def test_an_agent_gains_nothing_by_starting_one(crew, shop, lattices, agent):
    agent.worktrees.create("early", str(shop))
    for folder in (shop, shop.with_name("shop.worktrees") / "early"):
        with fails_with("approval_required"):
            agent.agents.start("Go", project=str(folder))
    assert sessions() == []

    lattices.projects.trust(str(shop))
    (crew.claude.home / "settings.json").write_text(json.dumps({"permissions": {"defaultMode": "acceptEdits"}}))
    crew.plan("touch ran", "claude", "$ touch asked")
    started = agent.agents.start("!touch ran", project=str(shop))
    (request,) = agent.agents.wait(started.label, "waiting_for_approval").agent.requests
    with fails_with("person_only"):
        agent.agents.approve(request.id)
    assert "A task from tester" in crew.conversation("touch ran")
    assert not (shop / "ran").exists() and not (shop / "asked").exists()


def test_a_started_agent_may_do_no_more_than_its_starter(crew, shop, lattices):
    usual = crew.codex.config.read_text().replace('"read-only"', '"danger-full-access"')
    crew.codex.config.write_text(usual.replace('"on-request"', '"never"'))
    lattices.projects.trust(str(shop))

    def started_by(harness, *words, label, cwd=shop):
        """The sandbox that Codex tells its model of."""
        starting = f"{LATTICES} agents start {label}-task --harness codex --label {label} --project {shop}"
        crew.plan(f"{label}-go", harness, f"$ {starting}", HANG)
        argv = [LATTICES, harness, *words, f"{label}-go"]
        with subprocess.Popen(argv, env=os.environ | crew.env, cwd=cwd, stdin=subprocess.DEVNULL) as starter:
            try:
                lattices.agents.approve(next_request(lattices).id)
                eventually(lambda: any(each.label == label for each in lattices.agents.list().agents), timeout=40)
                lattices.agents.wait(label, "success")
            finally:
                starter.terminate()
        asked = [said for said in map(said_in, crew.codex.model.asked) if f"{label}-task" in said]
        return {re.search(r"`sandbox_mode` is `([\w-]+)`", each)[1] for each in asked if f"{label}-go" not in each}

    editing = ("claude", "--permission-mode", "acceptEdits", "-p")
    assert started_by(*editing, label="by-claude") == {"workspace-write"}
    assert started_by(*editing, label="from-afar", cwd=project("other")) == {"read-only"}
    reading = ("codex", "-s", "read-only", "-c", 'approval_policy="on-request"', "exec")
    assert started_by(*reading, label="by-codex") == {"read-only"}
    (transcript,) = [each for each in crew.codex.home.rglob("rollout-*") if "by-claude-task" in each.read_text()]
    contexts = [each for each in transcript.read_bytes().splitlines() if liberties.TURN_CONTEXT in each]
    assert liberties.of_codex(contexts[-1]) == "edits"


def test_what_keeps_an_agent_from_beginning_is_said(crew, shop, lattices):
    held = lattices.agents.start("logout", project=str(project("unseen")), harness="claude")
    assert held.agent is None and held.pane in held.note
    assert "trust" in screen(held.pane)
    tmux("kill-pane", "-t", held.pane)

    (crew.programs / "codex").write_text("#!/bin/sh\necho Not signed in; exit 1")
    with fails_with("agent_ended", "Not signed in"):
        lattices.agents.start("Go", project=str(shop), harness="codex")
    (crew.programs / "codex").unlink()
    assert "npm i -g @openai/codex" in cli("agents", "start", "Go", "--harness", "codex", cwd=shop, status=1).stderr
    with fails_with("invalid_params"):
        lattices.agents.start("\x1b[201~", project=str(shop))
    with fails_with("agent_not_found"):
        lattices.agents.wait("nobody")
    eventually(lambda: not list(Path(lattices.daemon.status().home, "run/desktops").glob("*.json")))


def test_a_missing_git_stops_a_worktree_and_a_missing_x_server_only_its_apps(shop, home, monkeypatch):
    profile = stand_in(home.parent, 'echo "display=$DISPLAY" >seen; sleep 600')
    for each in ("tmux", "env", "sleep"):
        (home.parent / "stand-in" / each).symlink_to(shutil.which(each))
    profile.write_text(f"PATH={home.parent}/stand-in; export DISPLAY=:persons")
    with monkeypatch.context() as few:
        few.setenv("PATH", f"{home.parent}/stand-in")
        assert "git is not installed" in cli("agents", "start", "Go", "--worktree", "fix", cwd=shop, status=1).stderr
        assert "Xvfb" in cli("agents", "start", "Go", cwd=shop).stdout
    eventually(lambda: (shop / "seen").exists() and (shop / "seen").read_text() == "display=\n")


def test_of_the_persons_session_bus_it_reaches_the_keyring_alone(openbox, bus, shop, home, lattices):
    assert openbox.start(sys.executable, keyring.__file__, bus).stdout.readline() == "ready\n"
    call = "dbus-send --print-reply --dest=org.%s /org/freedesktop/secrets org.freedesktop.Secret.Service.%s"
    asked = [("freedesktop.secrets", "ReadAlias string:login"), ("freedesktop.secrets", "Lock")]
    calls = "; ".join(call % each for each in (*asked, ("example.Editor", "ReadAlias string:other")))
    calls += "; dbus-send --print-reply --dest=org.freedesktop.secrets /app org.example.App.ReadAlias string:other"
    stand_in(home.parent, f"({calls}) >draft 2>&1; mv draft seen; sleep 600")
    lattices.agents.start("Go", project=str(shop), harness="claude")
    eventually((shop / "seen").exists)
    seen = (shop / "seen").read_text()
    assert "collection/login" in seen and "IsLocked: It is locked" in seen
    assert "ServiceUnknown" in seen and "collection/other" not in seen
