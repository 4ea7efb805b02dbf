"""An agent is started in a worktree, and what it opens stays on a hidden desktop of its own."""

from pathlib import Path

from rig.crew import stand_in
from rig.repository import repository
from rig.waiting import eventually


async def run(tour):
    folder = repository("bakery")
    profile = stand_in(tour.user, 'xterm -T "Preview on port $PORT"')

    tour.heading("Start an agent on a task. A script stands in for Claude Code, and opens a window")
    started = tour.sdk("agents.start", "Add a menu", project=str(folder), worktree="menu", harness="claude")
    tour.say(started.path)
    profile.unlink()
    tour.cli("agents", "wait", "menu", "success")
    shown = eventually(lambda: tour.quietly.windows.list(desktop=started.desktop).windows)
    tour.cli("windows", "list", "--desktop", started.desktop)
    tour.expect(shown[0].title == f"Preview on port {started.port}", "its window opened on a desktop of its own")
    Path(started.path, "prompt").unlink()
    tour.cli("worktrees", "remove", "menu", "~/bakery", show=False)
    tour.quietly.desktop.close(started.desktop)
