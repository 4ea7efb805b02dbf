"""Five tasks, each in its own worktree: started at once, answered from a phone, and found again after a reboot."""

import contextlib
import json
import socket
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect
from rig.clients import cli, cli_json, fails_with
from rig.crew import Crew, power_off
from rig.ntfy import Ntfy
from rig.repository import commit, git, repository
from rig.tmux import sessions
from rig.waiting import eventually
from rig.web import button

TASKS = {"cart": "claude", "login": "codex", "prices": "claude", "search": "codex", "footer": "claude"}
SERVE = f"{sys.executable} -m http.server --bind 127.0.0.1 $PORT"


def served(port):
    with contextlib.suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/") as page:
        return page.read().decode().strip()
    return None


def idle(lattices):
    agents = {each.label: each for each in lattices.agents.list().agents if each.can_reply}
    return agents.keys() == TASKS.keys() and agents


@pytest.fixture
def shop(home):
    worktree = {"copy": [".env"], "setup": "cp .env built"}
    folder = repository(panes=[{"name": "server", "cmd": SERVE}], worktree=worktree)
    (folder / ".env").write_text("CURRENCY=EUR")
    return folder


@pytest.fixture
def crew(shop):
    with contextlib.closing(Crew(shop)) as crew:
        yield crew


@pytest.fixture
def topic(lattices):
    with contextlib.closing(Ntfy()) as server:
        lattices.settings.set("notify.ntfy", server.url)
        yield server


@pytest.mark.timeout(300)
def test_a_whole_day(start_desktop, crew, shop, lattices, topic, browse, invite):
    desk = start_desktop()
    for task, harness in TASKS.items():
        crew.plan(f"Build the {task}", harness, f"$ echo new-{task} >index.html", f"The {task} is ready.")

    def start(task):
        return cli_json("agents", "start", f"Build the {task}", "--worktree", task, "--harness", TASKS[task], cwd=shop)

    with ThreadPoolExecutor(5) as pool:
        started = dict(zip(TASKS, pool.map(start, TASKS), strict=True))
    assert len({each["port"] for each in started.values()}) == len({each["desktop"] for each in started.values()}) == 5
    assert all(Path(each["path"], "built").read_text() == "CURRENCY=EUR" for each in started.values())
    assert lattices.windows.list().windows == []

    for task in TASKS:
        lattices.agents.wait(task, "waiting_for_approval")
        topic.hears(f"{task} needs approval")
    phone = browse(invite().link, "phone")
    for left in reversed(range(5)):
        expect(phone.locator(".card")).to_have_count(left + 1)
        button(phone.locator(".card").first, "Approve").tap()
        expect(phone.locator(".card")).to_have_count(left)
    for task in TASKS:
        topic.hears(f"{task} has finished")
        eventually(lambda task=task: served(started[task]["port"]) == f"new-{task}")
    assert "index.html" not in json.dumps(topic.messages)
    assert git(shop, "status", "--porcelain", "--untracked-files=no") == ""
    phone.locator("nav").get_by_text("Agents").tap()
    for task in TASKS:
        expect(phone.get_by_text(f"The {task} is ready.").first).to_be_visible()
        crew.has_saved(f"The {task} is ready.")
    phone.context.close()

    with fails_with("worktree_dirty", "index.html"):
        lattices.worktrees.remove("cart", str(shop))
    before = eventually(lambda: idle(lattices))
    lattices.sessions.launch(str(shop))
    cli("layers", "save", "shop")
    power_off()
    desk.close()
    start_desktop()
    cli("layer", "shop")
    after = eventually(lambda: idle(lattices), timeout=120)
    for task, each in started.items():
        assert (after[task].id, after[task].metadata["cwd"]) == (before[task].id, each["path"])
        eventually(lambda task=task: served(started[task]["port"]) == f"new-{task}")

    topic.close()
    crew.plan("Now commit", "claude", "Committed.")
    lattices.agents.reply("cart", "Now commit")
    assert lattices.agents.wait("cart", "success").agent.message == "Committed."
    assert "The cart is ready." in crew.conversation("Now commit")
    assert "notifier_failed" in cli("notify", "test", status=1).stderr

    commit(Path(started["cart"]["path"]), {"index.html": "new-cart"})
    git(shop, "merge", "cart")
    lattices.worktrees.remove("cart", str(shop))
    assert started["cart"]["session"] not in sessions()


def test_a_start_that_cannot_go_ahead_says_why_and_loses_nothing(crew, shop, lattices):
    file = json.loads((shop / ".lattices.json").read_text())
    file["worktree"]["setup"] = "echo draft >>notes; test -e $LATTICES_PROJECT/mended || { echo No registry; exit 3; }"
    (shop / ".lattices.json").write_text(json.dumps(file))

    def start():
        return lattices.agents.start("Build the cart", project=str(shop), worktree="cart", harness="claude")

    with fails_with("setup_failed", "No registry"):
        start()
    (worktree,) = lattices.worktrees.list(str(shop)).worktrees
    (shop / "mended").touch()
    with socket.create_server(("127.0.0.1", worktree.port)), fails_with("port_taken", str(worktree.port)):
        start()
    assert sessions() == [] and not crew.conversation("Build the cart")

    assert lattices.agents.wait(start().label, "success").agent.message == "done"
    assert Path(worktree.path, "notes").read_text() == "draft\ndraft\n"
