"""Being called back, and the machine staying awake meanwhile."""

import json
import subprocess
import sys

import pytest
from rig import logind
from rig.clients import cli, crash, fails_with
from rig.harnesses import HOOK
from rig.hooks import ask, decision_of, only_agent, tell
from rig.ntfy import Ntfy
from rig.tmux import tmux
from rig.waiting import eventually

# Reports each line that is typed to it as an event.
STAND_IN = """\
import json, subprocess, sys
for line in sys.stdin:
    event = {"hook_event_name": line.strip(), "session_id": "watched", "cwd": "/srv/watched"}
    subprocess.run([sys.argv[1], "claude"], input=json.dumps(event).encode())
"""


@pytest.fixture
def topic(lattices):
    server = Ntfy()
    lattices.settings.set("notify.ntfy", server.url)
    yield server
    server.close()


def test_ntfy_hears_once_of_each_occasion_and_of_commands_only_when_asked(lattices, topic):
    hook, request = ask(lattices, "deploy --key hunter2", cwd="/srv/café")
    waiting = topic.hears("café needs approval")
    assert (waiting["topic"], waiting["priority"], waiting["authorization"]) == ("my-topic", 4, None)
    lattices.agents.approve(request.id)
    decision_of(hook)
    tell("Stop", cwd="/srv/café", last_assistant_message="The key is hunter2")
    topic.hears("café has finished")
    assert "hunter2" not in json.dumps(topic.messages)

    lattices.settings.set("notify.details", True)
    tell("StopFailure", "s2", last_assistant_message="Overloaded " + "🙂" * 1500)
    tell("SessionEnd", "s2")
    failed = topic.hears("shop has failed")["message"]
    assert failed.startswith("Overloaded") and len(failed.encode()) < 4096
    assert len(topic.messages) == 3


def test_it_is_off_until_the_person_sets_it_and_agents_cannot_read_the_topic(lattices, agent):
    assert "notify.ntfy" in cli("notify", "test", status=1).stderr
    with fails_with("invalid_params"):
        lattices.settings.set("notify.ntfy", "my-topic")
    for name in ("notify.ntfy", "notify.command", "notify.details"):
        with fails_with("person_only"):
            agent.settings.set(name, "")
    lattices.settings.set("notify.ntfy", "http://127.0.0.1:1/secret-topic")
    assert "secret-topic" not in repr(agent.settings.list()) + repr(agent.settings.get("notify.ntfy"))
    assert "secret-topic" in lattices.settings.get("notify.ntfy").value


def test_a_notifier_that_is_down_says_so_and_gets_what_still_matters_later(home, lattices, topic):
    (home.parent / ".profile").write_text("export NTFY_KEY=tk_123\n")
    cli("daemon", "stop")
    lattices.settings.set("notify.tokenVariable", "NTFY_KEY")
    topic.status = 503
    (answered, early), (waiting, late) = ask(lattices, cwd="/srv/early"), ask(lattices, session="s2", cwd="/srv/late")
    eventually(lambda: (now := lattices.notify.status()).undelivered == 2 and "503" in "".join(now.problems))
    assert "503" in cli("notify", "test", status=1).stderr
    lattices.agents.approve(early.id)
    eventually(lambda: lattices.notify.status().undelivered == 1)
    topic.status = 200
    lattices.notify.test()
    assert topic.hears("late needs approval")["authorization"] == "Bearer tk_123"
    assert "early needs approval" not in topic.titles
    lattices.agents.approve(late.id)
    assert decision_of(answered)["behavior"] == decision_of(waiting)["behavior"] == "allow"
    topic.close()
    assert "refused" in cli("notify", "test", status=1).stderr


def test_news_that_could_not_be_sent_outlasts_the_daemon(home, lattices, topic):
    topic.status = 503
    for session in ("done", "busy"):
        tell("Stop", session, cwd=f"/srv/{session}")
    eventually(lambda: lattices.notify.status().undelivered == 2)
    for end in (lambda: crash(lattices), lambda: cli("daemon", "stop")):
        end()
        eventually(lambda: lattices.notify.status().undelivered == 2)
    tell("UserPromptSubmit", "busy", prompt="Go on")
    eventually(lambda: lattices.notify.status().undelivered == 1)
    topic.status = 200
    lattices.notify.test()
    topic.hears("done has finished")
    eventually(lambda: not list(home.glob("outbox/*")))
    assert "busy has finished" not in topic.titles


def test_a_command_gets_the_notification_as_text(home, lattices):
    told = home.parent / "told"
    lattices.settings.set("notify.command", 'cd; (echo "$LATTICES_TITLE"; cat) >draft; mv draft told')
    tell("Stop", cwd="/srv/$(touch oops)")
    eventually(told.exists)
    title, given = told.read_text().splitlines()
    assert (title, json.loads(given)["event"]) == ("$(touch oops) has finished", "finished")
    lattices.settings.set("notify.command", "echo no signal >&2; exit 3")
    assert "status 3. no signal" in cli("notify", "test", status=1).stderr


def test_it_is_quiet_about_the_agent_whose_pane_the_person_is_at(home, lattices, topic):
    (program := home.parent / "claude").write_text(STAND_IN)
    tmux("new-session", "-d", "-s", "agent", sys.executable, program, HOOK)
    tmux("new-session", "-d", "-s", "person", "env", "-u", "TMUX", "tmux", "attach", "-t", "agent")
    eventually(lambda: tmux("list-clients"))
    tmux("send-keys", "-t", "=person:", "Stop", "Enter")
    only_agent(lattices, unread="success")
    for session in ("first", "second"):
        tell("Stop", session, cwd=f"/srv/{session}")
        topic.hears(f"{session} has finished")
    assert (len(topic.messages), lattices.notify.status().held) == (2, 1)
    tmux("kill-session", "-t", "=person")
    tmux("send-keys", "-t", "=agent:", "StopFailure", "Enter")
    topic.hears("watched has failed")


def test_suspend_is_held_off_while_an_agent_works(home, lattices):
    address, piped = f"unix:path={home.parent}/system-bus", {"stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["dbus-daemon", "--session", "--print-address", f"--address={address}"], **piped) as bus:
        try:
            bus.stdout.readline()
            with subprocess.Popen([sys.executable, logind.__file__, address], **piped) as manager:
                try:
                    assert manager.stdout.readline() == "ready\n"
                    assert not lattices.notify.status().awake
                    tell("UserPromptSubmit", prompt="Go")
                    eventually(lambda: (now := lattices.notify.status()).awake or now.problems)
                    assert lattices.notify.status().problems == []
                    assert manager.stdout.readline() == "taken sleep block\n"
                    tell("Stop")
                    assert manager.stdout.readline() == "released\n"
                finally:
                    manager.kill()
            tell("UserPromptSubmit", prompt="Again")
            assert "logind" in eventually(lambda: lattices.notify.status().problems)[0]
        finally:
            bus.kill()
