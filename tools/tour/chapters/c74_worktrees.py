"""A branch in a worktree of its own, with its own port."""

import json
import subprocess
from pathlib import Path


def shop(tour):
    folder = tour.user / "shop"
    folder.mkdir()
    (folder / ".env").write_text("CURRENCY=EUR\n")
    (folder / ".lattices.json").write_text(
        json.dumps({"worktree": {"copy": [".env"], "setup": "echo PORT=$PORT >>.env"}})
    )
    git = ("git", "-C", folder, "-c", "user.name=Tour", "-c", "user.email=tour@example.com")
    for words in (("init", "-q"), ("commit", "-q", "--allow-empty", "-m", "Open the shop")):
        subprocess.run([*git, *words], check=True)
    return folder


async def run(tour):
    folder = shop(tour)
    tour.heading("Worktrees: a branch gets a checkout, a session and a port of its own")
    launched = tour.sdk("sessions.launch", str(folder), worktree="fix/checkout", attach=False)
    tour.expect(f"PORT={launched.port}" in Path(launched.path, ".env").read_text(), "its set-up ran with its port")
    tour.cli("worktrees", "list", "~/shop")
    tour.cli("worktrees", "remove", "fix/checkout", "~/shop")
    tour.expect(not Path(launched.path).exists(), "it was removed, since it held no work")
