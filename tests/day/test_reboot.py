"""Two restarts of everything: the X server, tmux, the agents, the daemon and the hidden desktops."""

import contextlib
import json
import sqlite3

import pytest
from rig.clients import cli
from rig.crew import power_off
from rig.tmux import screen, tmux
from rig.waiting import eventually


def idle(lattices, count):
    def all_there():
        agents = {each.label: each for each in lattices.agents.list().agents if each.can_reply}
        return len(agents) == count and agents

    return eventually(all_there, timeout=60)


def place_of(agent):
    return tmux("display", "-p", "-t", agent.pane, "#{session_name} #{@lattices_name} #{pane_current_path}")


def remembers(home, count):
    with contextlib.closing(sqlite3.connect(home / "posts.db")) as posts:
        eventually(lambda: posts.execute("SELECT count(*) FROM posts").fetchone() == (count,))


def tell(lattices, label, text):
    lattices.agents.reply(label, text)
    lattices.agents.wait(label, "success", timeout=60)


@pytest.mark.timeout(180)
def test_a_layer_resumes_each_conversation_in_its_pane_and_folder(home, start_desktop, crew, shop, lattices):
    desktop = start_desktop()
    crew.plan("Secret of fix", "codex", "Fixed it.")
    port = lattices.agents.start("Secret of fix", project=str(shop), worktree="fix", harness="codex").port
    (shop / "api").mkdir()
    left = {"name": "left", "cmd": "lattices claude --label left --permission-mode plan 'Secret of left'"}
    right = {"name": "right", "cmd": "cd api && lattices claude --label right 'Secret of right'"}
    (shop / ".lattices.json").write_text(json.dumps({"panes": [left, right]}))
    lattices.sessions.launch(str(shop))
    for label in idle(lattices, 3):
        lattices.agents.wait(label, "success")
        crew.has_saved(f"Secret of {label}")
    remembers(home, 3)
    before = idle(lattices, 3)
    places = {label: place_of(each) for label, each in before.items()}
    cli("layers", "save", "day")

    for boot in ("first", "second"):
        power_off()
        desktop.close()
        desktop = start_desktop()
        cli("layer", "day")
        now = idle(lattices, 3)
        assert {label: each.id for label, each in now.items()} == {label: each.id for label, each in before.items()}
        assert {label: place_of(each) for label, each in now.items()} == places
        eventually(lambda: lattices.agents.get("fix").agent.message == "Fixed it.")
        eventually(lambda: "plan mode on" in screen(lattices.agents.get("left").agent.pane))
        if boot == "first":  # the others are not spoken to until they have been through both
            tell(lattices, "left", "Between the two")
            crew.has_saved("Between the two")

    for label in now:
        tell(lattices, label, f"Still there, {label}?")
        said = crew.conversation(f"Still there, {label}?")
        assert [each for each in now if f"Secret of {each}" in said] == [label]
    assert "Between the two" in crew.conversation("Still there, left?")
    assert now["fix"].metadata["port"] == str(port)
    assert lattices.agents.resume().agents == []

    lattices.agents.reply("right", "/exit")
    lattices.sessions.kill(now["fix"].metadata["session"])
    remembers(home, 1)
    power_off()
    assert [each.label for each in lattices.agents.resume().agents] == ["left"]
    eventually(lambda: before["left"].id in [each.id for each in lattices.agents.list().agents], timeout=60)
