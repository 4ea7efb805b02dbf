"""An agent is started in a worktree, and what it opens stays on a hidden desktop of its own."""

import shlex

from rig.harnesses import HOOK
from rig.repository import repository
from rig.waiting import eventually

#: The tour needs no account, so this takes Claude Code's place. It sends the same events.
STAND_IN = """#!/bin/sh
tell() { echo '{"session_id": "tour", "hook_event_name": "'$1'", "last_assistant_message": "'"$2"'"}' | %s claude; }
tell UserPromptSubmit
xterm -T "Preview on port $PORT" &
tell Stop "The preview is open."
wait
"""


async def run(tour):
    folder, programs, profile = repository("bakery"), tour.user / "stand-in", tour.user / ".bash_profile"
    programs.mkdir()
    (programs / "claude").write_text(STAND_IN % shlex.quote(HOOK))
    (programs / "claude").chmod(0o755)
    profile.write_text(f"PATH={programs}:$PATH")

    tour.heading("Start an agent on a task. A script stands in for Claude Code, and opens a window")
    started = tour.sdk("agents.start", "Add a menu", project=str(folder), worktree="menu", harness="claude")
    tour.say(started.path)
    profile.unlink()
    tour.cli("agents", "wait", "menu", "success")
    shown = eventually(lambda: tour.quietly.windows.list(desktop=started.desktop).windows)
    tour.cli("windows", "list", "--desktop", started.desktop)
    tour.expect(shown[0].title == f"Preview on port {started.port}", "its window opened on a desktop of its own")
    tour.cli("worktrees", "remove", "menu", "~/bakery", show=False)
    tour.quietly.desktop.close(started.desktop)
