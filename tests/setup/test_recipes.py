"""The snippets of docs/recipes.md, in the programs that they are for."""

import contextlib
import os
import re
import subprocess
from pathlib import Path

import pytest
from rig.clients import LATTICES, cli, fails_with
from rig.fingers import fingers_on
from rig.harnesses import HOOK
from rig.hooks import ask, tell
from rig.pictures import patch_of
from rig.sway import Sway
from rig.tmux import screen, tmux
from rig.waiting import eventually

RECIPES = (Path(__file__).parents[2] / "docs/recipes.md").read_text()
_ASKING = """#!/bin/sh
echo '{"hook_event_name": "PermissionRequest", "session_id": "'$$'", "tool_name": "Bash", "tool_input": {}}' |
    HOOK claude
exec cat
"""


def snippets(heading):
    return re.findall(r"(?s)```\w+\n(.*?)```", RECIPES.partition(f"## {heading}")[2].partition("\n## ")[0])


@pytest.fixture(autouse=True)
def on_path(home, monkeypatch):
    monkeypatch.setenv("PATH", f"{home.parent}/bin:{Path(LATTICES).parent}:{os.environ['PATH']}")


@pytest.fixture
def waiting(home, lattices):
    """Starts an agent that asks for approval, in a new window of the session `work`. Gives its pane."""
    program = home.parent / "bin/claude"
    program.parent.mkdir()
    program.write_text(_ASKING.replace("HOOK", HOOK))
    program.chmod(0o755)

    def start(label):
        if not tmux("list-sessions"):
            tmux("new-session", "-d", "-s", "work", "cat")
        (pane,) = tmux(
            "new-window", "-d", "-t", "work:", "-P", "-F", "#{pane_id}", LATTICES, "claude", "--label", label
        )
        eventually(
            lambda: any(
                each.label == label and each.requests and each.can_focus for each in lattices.agents.list().agents
            )
        )
        return pane

    return start


def shown_pane():
    return tmux("display-message", "-p", "-t", "work:", "#{pane_id}")[0]


def test_the_tmux_status_line_and_its_key(home, lattices, waiting):
    with fails_with("agent_not_found", "No agent is waiting"):
        lattices.agents.next()
    (home.parent / ".tmux.conf").write_text(*snippets("The tmux status line"))
    first = waiting("api #[x]")
    # A second server is the terminal in which the first is drawn.
    outer = ("-L", "outer", "-f", "/dev/null")
    tmux(*outer, "new-session", "-d", "-x", "140", "env -u TMUX tmux -u attach -t work")

    def status_line():
        return "".join(tmux(*outer, "capture-pane", "-p")[-1:])

    eventually(lambda: "1 waiting: api #[x]" in status_line())
    second = waiting("docs")
    eventually(lambda: "2 waiting" in status_line())
    for pane in (first, second, first):
        tmux(*outer, "send-keys", "C-b", "a")
        eventually(lambda pane=pane: shown_pane() == pane)
    assert not screen(first).strip()


def test_rofi_and_the_hotkey(openbox, lattices, waiting):
    first, second = waiting("api"), waiting("docs")
    openbox.start("xterm", "-e", "tmux", "attach", env={"TMUX_TMPDIR": os.environ["TMUX_TMPDIR"]})
    eventually(lambda: openbox.wids and tmux("list-clients"))
    subprocess.run(["sh", "-c", *snippets("A key for")], check=True)
    eventually(
        lambda: any(each.state == "held" and "agents.next" in each.does for each in lattices.hotkeys.list().hotkeys)
    )
    # rofi's own setting does the typing, so that no letter can come too early.
    config = Path.home() / ".config/rofi/config.rasi"
    config.parent.mkdir(parents=True)
    config.write_text('configuration { filter: "docs"; }')
    with fingers_on(openbox.env) as fingers:
        fingers.press("ctrl+alt+a")
        eventually(lambda: shown_pane() == first)

        script = subprocess.Popen(["sh", "-c", *snippets("rofi")])
        while script.poll() is None:
            fingers.press("enter")
            with contextlib.suppress(subprocess.TimeoutExpired):
                script.wait(0.5)
    assert (script.returncode, shown_pane()) == (0, second)

    cli("uninstall", "--yes")
    assert not any(each.state == "held" for each in lattices.hotkeys.list().hotkeys)


def test_waybar_lights_up_while_an_agent_waits(home, lattices):
    module, style = snippets("Waybar")
    config, sheet, picture = (home.parent / name for name in ("config", "style.css", "bar.png"))
    config.write_text(f'{{"output": "HEADLESS-1", "height": 60, "modules-left": ["custom/lattices"], {module}}}')
    sheet.write_text(style)
    hook, request = ask(lattices, cwd="/srv/<b>R&D")
    with contextlib.closing(Sway()) as sway:

        def lit():
            sway.run("grim", "-g", "0,0 600x80", picture)
            return patch_of(picture, 0xF5B942)

        sway.start("waybar", "-c", config, "-s", sheet, env={"LATTICES_HOME": str(home), "NO_AT_BRIDGE": "1"})
        assert eventually(lit, 40).w > 100
        lattices.agents.approve(request.id)
        hook.communicate()
        eventually(lambda: not lit())


def test_a_bar_starts_no_daemon_finds_a_later_one_and_ends_with_its_reader(home):
    with subprocess.Popen([LATTICES, "bar"], stdout=subprocess.PIPE, text=True) as bar:
        assert bar.stdout.readline() == "\n" and not home.exists()
        cli("daemon", "status")
        tell("UserPromptSubmit")
        assert "1 running\n" in bar.stdout
    assert bar.returncode == 0
