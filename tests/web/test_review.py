"""An agent's card, and the form that starts one."""

import contextlib
import os
import shlex
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from rig.clients import cli, fails_with
from rig.crew import Crew
from rig.hooks import tell
from rig.ntfy import Ntfy
from rig.repository import commit, git, repository
from rig.waiting import eventually
from rig.web import button

import lattices as sdk


@pytest.fixture
def shop(lattices):
    lattices.daemon.status()
    return repository()


def test_the_card_shows_commits_edits_and_new_files_and_touches_nothing(lattices, shop, home):
    work = home.parent / "work"
    git(shop, "worktree", "add", "-b", "fix/cart", work)
    commit(shop, {"later.txt": "on main\n"})
    commit(work, {"cart.js": "total()\n"})
    (work / "index.html").write_text("<h1>Cart</h1>\n")
    (work / "new *é\t.md").write_text("diff --git a/x b/x\n\x1b[2J\n")
    (work / "logo.png").write_bytes(b"\0\1")
    (work / "huge.txt").write_text("line\n" * 3000)
    (work / ".env").write_text("KEY=1\n")
    git(work, "init", "vendored")
    git(shop, "config", "diff.external", f"touch {work}/ran")
    before = git(work, "status", "--porcelain")
    tell("Stop", cwd=str(work), last_assistant_message="The cart adds up.")

    card = lattices.agents.card("work", diff=True)
    assert (card.branch, card.agent.message, card.note) == ("fix/cart", "The cart adds up.", None)
    assert {each.path: (each.added, each.removed, each.diff and each.diff.splitlines()[1]) for each in card.files} == {
        "cart.js": (1, 0, "+total()"),
        "huge.txt": (3000, 0, None),
        "index.html": (1, 1, "-<h1>Shop</h1>"),
        "logo.png": (None, None, None),
        "new *é\t.md": (2, 0, "+diff --git a/x b/x"),
    }
    printed = cli("agents", "card", "work", "--diff").stdout
    assert "+<h1>Cart</h1>" in printed and "\x1b" not in printed
    assert git(work, "status", "--porcelain") == before

    tell("Stop", "s2", cwd=str(home))
    assert lattices.agents.card("claude:s2").files == []
    with fails_with("desktop_not_found"):
        lattices.agents.screen("work")
    with fails_with("artifact_not_found"):
        lattices.agents.proof("work", "../../settings.json")


def test_a_notification_opens_the_card_with_its_proof_and_its_desktop_can_be_taken_over(lattices, shop, invite, browse):
    page = browse(invite().link, "phone")
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    with sdk.connect(agent="claude:s1") as agent, contextlib.closing(Ntfy()) as topic:
        desktop = agent.desktop.open("its", size="800x600")
        typed = shop.parent / "typed"
        login = f"xterm -geometry 200x80+0+0 -e sh -c 'head -n 1 >{typed}.part; mv {typed}.part {typed}; cat'"
        terminal = subprocess.Popen(shlex.split(login), env=os.environ | desktop.env)  # it ends with the desktop
        eventually(lambda: lattices.windows.list(desktop=desktop.name).windows)
        agent.capture.screenshot(desktop=desktop.name, display=0)
        (shop / "index.html").write_text("<script>alert(1)</script>\n")
        lattices.settings.set("notify.ntfy", topic.url)
        tell("Stop", cwd=str(shop), last_assistant_message="Please log in.")
        page.goto(topic.hears("shop has finished")["click"])

        card = page.get_by_role("dialog", name="shop")
        for text in ("Please log in.", "main", "+<script>alert(1)</script>"):
            expect(card).to_contain_text(text)
        expect(card.get_by_alt_text("Screenshot")).to_have_js_property("naturalWidth", 800)
        expect(screen := card.get_by_alt_text("Its desktop")).not_to_have_js_property("naturalWidth", 0)
        eventually(lambda: lattices.agents.get("shop").agent.unread is None)
        with fails_with("not_taken_over"):
            lattices.agents.operate("shop", "click")

        button(card, "Take over").click()
        expect(button(card, "Hand back")).to_be_visible()
        with fails_with("taken_over"):
            agent.capture.screenshot(desktop=desktop.name, display=0)
        blank = screen.get_attribute("src")
        screen.click()
        card.get_by_label("Text to type there").fill("Pass w0rd!")
        button(card, "Type").click()
        button(card, "Press enter").click()
        eventually(typed.exists)
        assert typed.read_text() == "Pass w0rd!\n"
        expect(screen).not_to_have_attribute("src", blank)
        button(card, "Hand back").click()
        button(card, "Take over").click()
        expect(button(card, "Hand back")).to_be_visible()
        button(card, "Close").click()
        eventually(lambda: not lattices.computer.status().taken_over)
        agent.capture.screenshot(desktop=desktop.name, display=0)
    lattices.desktop.close(desktop.name)
    terminal.wait()


def test_a_phone_starts_an_agent_sees_its_dev_server_and_replies(lattices, shop, link, invite, browse):
    page = browse(invite().link, "phone")
    with contextlib.closing(Crew(shop)) as crew:
        serving = f"setsid -f {sys.executable} -m http.server -b 127.0.0.1 $PORT >/dev/null 2>&1"
        crew.plan("Serve the shop", "claude", f"$ {serving}", "It is served.")
        page.get_by_role("navigation").get_by_text("Agents").click()
        button(page, "New agent").click()
        page.get_by_label("Task").fill("Serve the shop")
        page.get_by_label("Project").fill("~/nowhere")
        page.get_by_label("Branch").fill("serve")
        page.get_by_role("combobox", name="Agent").select_option("claude")
        button(page, "Start").click()
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("nowhere")
        page.get_by_label("Project").fill("~/shop")
        button(page, "Start").click()
        expect(page.get_by_role("dialog")).to_have_count(0, timeout=60_000)

        agent = lattices.agents.wait("serve").agent
        page.locator(".agent").get_by_text("serve", exact=True).click()
        button(page, "Review").click()
        button(page, "See what it asks").click()
        button(page, "Approve").click()
        lattices.agents.wait("serve", ["success"])
        page.get_by_role("navigation").get_by_text("Agents").click()
        button(page, "Review").click()
        card = page.get_by_role("dialog", name="serve")
        expect(card).to_contain_text(f"Port {agent.metadata['port']}, on the computer only")
        here = browse(f"{link}&agent={agent.id}")
        expect(here.get_by_role("link")).to_have_attribute("href", f"http://localhost:{agent.metadata['port']}/")
        card.get_by_label("Your reply").fill("Now add a footer")
        button(card, "Send").click()
        eventually(lambda: crew.conversation("Now add a footer"))
