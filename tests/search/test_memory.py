import contextlib
import json
import os
import random
import sqlite3
from pathlib import Path

from rig.clients import Socket, cli, cli_json, crash, fails_with
from rig.sandbox import LATTICES
from rig.tmux import tmux
from rig.waiting import eventually

_LARGE = ("-fa", "DejaVu Sans Mono", "-fs", "14", "-geometry", "40x6")


def on_disk(home):
    return b"".join(each.read_bytes() for each in home.glob("ocr.db*")).lower()


def snippets(client, query, **options):
    return [each.snippet for each in client.ocr.search(query, **options).results]


def test_it_is_off_until_the_person_turns_it_on(home, lattices, agent, terminal):
    terminal("shop", "walrus")
    for turn_on in (agent.ocr.enable, lambda: agent.settings.set("ocr.enabled", True)):
        with fails_with("person_only"):
            turn_on()
    for read in (lattices.ocr.scan, agent.ocr.scan, lambda: agent.ocr.search("walrus", live=True)):
        with fails_with("ocr_disabled"):
            read()
    assert "off" in lattices.ocr.search("walrus").note
    assert not lattices.ocr.status().enabled
    assert lattices.ocr.forget(all=True).forgotten == 0
    assert not list(home.glob("ocr.db*"))


def test_a_terminal_is_remembered_exactly_as_it_changes_and_after_it_closes(home, openbox, lattices, terminal):
    show = terminal("shop", "żółć 0O1lI walrus")
    lattices.ocr.status()
    with contextlib.closing(Socket()) as listener:
        listener.call("events.subscribe", events=["ocr.scanComplete"])
        lattices.ocr.enable()
        assert listener.receive()["params"] == {"windowCount": 1, "totalBlocks": 1}
        show("penguin")
        assert listener.receive()["params"] == {"windowCount": 1, "totalBlocks": 1}
    timeline = lattices.ocr.history(show.wid).results
    assert [(each.full_text, each.source) for each in timeline] == [("penguin", "tmux"), ("żółć 0O1lI walrus", "tmux")]
    assert lattices.ocr.scan().changed == 0
    (window,) = lattices.windows.search("walrus").windows
    assert (window.wid, window.match_source, window.ocr_snippet) == (show.wid, "ocr", "żółć 0O1lI «walrus»")
    assert lattices.windows.search("walrus", ocr=False).windows == []

    tmux("kill-server")
    eventually(lambda: not openbox.wids)
    crash(lattices)
    (hit,) = lattices.search.query("zolc walrsu").results
    assert (hit.kind, hit.wid) == ("screen", None)
    assert "walrus" in cli("call", hit.action.method, json.dumps(hit.action.params)).stdout
    assert "«walrus»" in cli("scan", "search", "walrus").stdout
    assert len(json.loads(cli("call", "ocr.recent").stdout)["results"]) == 2
    assert (home / "ocr.db").stat().st_mode & 0o077 == 0


def test_pixels_are_read_at_low_priority_and_again_after_action_ends(apps, lattices):
    os.mkfifo(pipe := apps.folder / "pipe")
    apps.xterm(f"echo quarterly invoice; cat 0<>{pipe}", *_LARGE)
    lattices.ocr.enable()
    assert eventually(lambda: lattices.ocr.search("invoice").results)[0].source == "ocr"
    action = lattices.daemon.status().helpers["action"].pid
    assert max(os.getpriority(os.PRIO_PROCESS, int(each.name)) for each in Path(f"/proc/{action}/task").iterdir()) >= 10
    lattices.helpers.stop("action")
    pipe.write_text("marmalade\n")
    eventually(lambda: snippets(lattices, "marmalade"), 40)


def test_an_editor_is_read_through_accessibility(apps, lattices):
    apps.mousepad("naïve 日本語 rn-m\nsecond line")
    lattices.ocr.enable()
    assert cli_json("scan")["windowCount"] == 1
    (text,) = lattices.ocr.search("日本語", app="mouse").results
    assert (text.source, text.snippet, text.is_open) == ("accessibility", "naïve «日本語» rn-m", True)
    assert snippets(lattices, "second", live=True) == ["«second» line"]
    assert snippets(lattices, "second", app="firefox") == []


def test_a_page_is_remembered_without_its_password_and_an_incognito_window_never(home, apps, lattices):
    apps.chromium("<p>public walrus</p><input type=password value=hunter2swordfish>")
    (apps.folder / "secret.html").write_text("<title>gift</title><p>surprise penguin</p>")
    before = set(apps.desktop.wids)
    profile = f"--user-data-dir={apps.folder}/chromium"
    apps.desktop.start("chromium", "--no-sandbox", profile, "--incognito", (apps.folder / "secret.html").as_uri())
    incognito = apps.new_window(before, "gift")
    lattices.ocr.enable()
    eventually(lambda: lattices.ocr.scan() and snippets(lattices, "walrus"))
    assert [each.wid for each in lattices.ocr.scan().skipped] == [incognito]
    assert b"walrus" in on_disk(home)
    assert not any(each in on_disk(home) for each in (b"swordfish", b"penguin", b"gift"))


def test_a_browser_that_cannot_say_whether_it_is_private_is_skipped(home, apps, lattices):
    wid = apps.chromium("<h1>surprise penguin</h1>", "--incognito", env={})
    lattices.ocr.enable()
    assert [each.wid for each in lattices.ocr.scan().skipped] == [wid]
    assert lattices.ocr.history().results == []


def test_denied_apps_are_not_read_and_their_past_is_kept_from_agents(home, apps, lattices, agent):
    for app, word in (("KeePassXC", "walrus"), ("Diary", "penguin"), ("Bank", "marmalade")):
        apps.xterm(f"echo {word}; cat", *_LARGE, "-class", app)
    lattices.settings.set("ocr.skippedApps", ["diary"])
    lattices.ocr.enable()
    eventually(lambda: lattices.ocr.scan() and snippets(agent, "marmalade"))
    assert sorted(each.app for each in lattices.ocr.scan().skipped) == ["Diary", "KeePassXC"]
    assert [each.app for each in lattices.ocr.history().results] == ["Bank"]
    lattices.settings.set("computer.deniedApps", ["bank"])
    assert snippets(lattices, "marmalade")
    assert not snippets(agent, "marmalade") + agent.windows.search("marmalade").windows
    assert not agent.search.query("marmalade", sources=["ocr"]).results + agent.ocr.history(app="bank").results


def test_the_terminal_where_agents_are_answered_is_not_read(apps, lattices):
    lattices.agents.status()
    tmux("new-session", "-d", LATTICES, "agents")
    eventually(lambda: "No agents" in "".join(tmux("capture-pane", "-p")))
    apps.open("xterm", "-e", "tmux", "attach", env={"TMUX_TMPDIR": os.environ["TMUX_TMPDIR"]})
    eventually(lambda: tmux("list-clients"))
    lattices.ocr.enable()
    assert "answered" in lattices.ocr.scan().skipped[0].reason
    assert lattices.ocr.history().results == []


def test_a_locked_screen_is_not_read_and_its_past_is_kept_from_agents(home, openbox, lattices, agent, terminal):
    show = terminal("shop", "walrus")
    lattices.ocr.enable()
    lattices.ocr.scan()
    openbox.start("i3lock", "--nofork")
    eventually(lambda: agent.search.query("walrus").skipped)
    show("penguin")
    for refused in (lattices.ocr.scan, agent.ocr.history, lambda: agent.ocr.search("walrus")):
        with fails_with("screen_locked"):
            refused()
    eventually(lambda: any("locked" in each.reason for each in lattices.ocr.status().skipped))
    assert b"penguin" not in on_disk(home)


def test_forgetting_leaves_no_trace_on_the_disk(home, lattices, agent, terminal):
    show = terminal("shop", "walrus")
    lattices.ocr.enable()
    lattices.ocr.scan()
    show("birthday zeppelin")
    lattices.ocr.scan()
    with fails_with("person_only"):
        agent.ocr.forget("walrus")
    with fails_with("invalid_params"):
        lattices.ocr.forget()
    assert lattices.ocr.forget("walrsu").forgotten == 0
    assert lattices.ocr.forget("zeppelin", dry_run=True).forgotten == 1
    assert b"zeppelin" in on_disk(home)
    assert lattices.ocr.forget("zeppelin").forgotten == 1
    assert b"zeppelin" not in on_disk(home)
    show("penguin")
    eventually(lambda: snippets(lattices, "penguin"))
    assert not snippets(lattices, "zeppelin")
    lattices.ocr.disable()
    assert lattices.ocr.forget(after="1h").forgotten == 2
    assert b"walrus" not in on_disk(home)


def test_text_expires_after_seven_days_even_with_the_index_off(home, lattices, terminal):
    show = terminal("shop", "walrus")
    lattices.ocr.enable()
    lattices.ocr.scan()
    show("penguin")
    lattices.ocr.scan()
    lattices.ocr.disable()
    with contextlib.closing(sqlite3.connect(home / "ocr.db")) as database, database:
        database.execute("UPDATE texts SET at = at - 86400 * iif(text = 'walrus', 7.5, 6.5)")
    assert [each.full_text for each in lattices.ocr.history().results] == ["penguin"]
    assert not snippets(lattices, "penguin", after="6d")
    assert snippets(lattices, "penguin", before="6d")
    crash(lattices)
    eventually(lambda: lattices.ocr.status().entries == 1)
    assert b"walrus" not in on_disk(home)


def test_the_oldest_text_goes_when_the_file_is_full(home, lattices, terminal):
    show, chance = terminal("shop", "walrus"), random.Random(1)
    lattices.settings.set("ocr.maxMegabytes", 0.25)
    lattices.ocr.enable()
    for _ in range(16):
        lattices.ocr.scan()
        words = ["".join(chance.choices("abcdefghijklmnop", k=9)) for _ in range(280)]
        show("\n".join(" ".join(words[at : at + 10]) for at in range(0, 280, 10)))
    lattices.ocr.scan()
    assert (home / "ocr.db").stat().st_size <= lattices.ocr.status().max_bytes == 250_000
    assert snippets(lattices, words[-1])
    assert not snippets(lattices, "walrus")
