import json
import os
import signal
import subprocess

import pytest
from rig.clients import cli, cli_json, fails_with, mcp_client
from rig.sandbox import LATTICES
from rig.tmux import project, sessions, tmux
from rig.waiting import eventually


def kinds(found):
    return [each.kind for each in found.results]


def act_on(hit):
    return json.loads(cli("call", hit.action.method, json.dumps(hit.action.params)).stdout)


def test_a_window_is_found_despite_typos_and_accents_and_its_action_goes_there(openbox, lattices):
    wanted = openbox.open_window("Résumé für Zoë", "Writer")
    openbox.open_window("Inbox", "Mail")
    for query in ("resume", "RÉSUMÉ zoe", "reusme", "writr", "resu"):
        assert lattices.search.query(query).results[0].wid == wanted.wid
    (hit,) = lattices.search.query("zoe").results
    assert (hit.kind, hit.title, hit.snippet) == ("window", "Résumé für Zoë", "Résumé für «Zoë»")
    act_on(hit)
    assert openbox.focused == wanted.wid
    openbox.set_title(wanted, "Letter")
    eventually(lambda: not lattices.search.query("zoe").results)


def test_a_better_fit_wins_and_use_breaks_ties_but_hides_nothing(openbox, lattices):
    older, longer, newer = (openbox.open_window(title) for title in ("quince", "quinces and more", "quince"))

    def order(**options):
        return [each.wid for each in lattices.search.query("quince", **options).results]

    assert order() == [newer.wid, older.wid, longer.wid]
    lattices.windows.focus(older.wid)
    lattices.windows.focus(longer.wid)
    assert order() == [older.wid, newer.wid, longer.wid]
    assert order(before="1h") == []
    assert lattices.search.query("quince", limit=2).more


def test_text_in_a_detached_session_is_found_at_once_with_no_desktop(lattices, pane):
    assert lattices.search.query("ECONNREFUSED").results == []
    show = pane("shop", "ECONNREFUSED on port 5432\n" + "filler\n" * 300 + "ready")
    (hit,) = lattices.search.query("econrefused").results
    assert (hit.kind, hit.session, hit.snippet) == ("terminal", "shop", "«ECONNREFUSED» on port 5432")
    assert act_on(hit)["text"].endswith("ready")
    for word in ("aardvark", "buffalo", "cheetah"):
        show(word)
        assert kinds(lattices.search.query(word)) == ["terminal"]
    assert kinds(lattices.search.query("shop cheetah")) == ["terminal"]
    tmux("rename-session", "-t", "shop", "kiosk")
    assert kinds(lattices.search.query("kiosk")) == ["session"]
    tmux("kill-server")
    eventually(lambda: not lattices.search.query("cheetah").results)


def test_a_project_is_found_without_running_it_and_its_action_launches_it(home, lattices):
    (home.parent / "dev").mkdir()
    assert lattices.search.query("orchard").results == []
    folder = project("dev/orchard", panes=[{"name": "watcher", "cmd": "touch ran; cat"}])
    (hit,) = lattices.search.query("orchrad").results
    assert (hit.kind, hit.path) == ("project", str(folder))
    assert not sessions()
    hit.action.params["attach"] = False
    act_on(hit)
    eventually((folder / "ran").exists)
    assert kinds(lattices.search.query("orchard"))[:2] == ["session", "project"]
    assert lattices.search.query("watcher").results[0].session == sessions()[0]


def test_a_process_is_found_by_its_arguments_but_the_search_never_finds_itself(home, pane):
    word = "marker" + home.parent.name[4:].replace("_", "")
    pane("shell", f"$ lattices search {word}")
    assert cli_json("search", word)["results"] == []
    with subprocess.Popen(["sh", "-c", "read line", word], stdin=subprocess.PIPE) as process:
        assert [(each["kind"], each["pid"]) for each in cli_json("search", word)["results"]] == [
            ("process", process.pid)
        ]
        assert cli_json("search", word, "--sources", "titles,tmux")["results"] == []


def test_the_command_line(openbox, home):
    window = openbox.open_window("Pull request 12", "Browser")
    assert "«Pull» «request» 12" in cli("search", "pull", "request").stdout
    assert cli("search", "pull", "--wid", "--deep").stdout == f"{window.wid}\n"
    assert "No window" in cli("search", "zzyzx", "--wid", status=1).stderr
    assert cli("search", "zzyzx").stdout == "Nothing matches.\n"
    old = json.loads(cli("call", "lattices.search", '{"query": "pull", "recency": false}').stdout)
    assert old["results"][0]["wid"] == window.wid


def test_bad_input(lattices):
    with fails_with("invalid_params", "empty"):
        lattices.search.query("  ")
    with fails_with("invalid_params", "windos"):
        lattices.search.query("a", sources=["windos"])
    with fails_with("invalid_params", "no time"):
        lattices.search.query("a", after="soon")
    with fails_with("too_large"):
        lattices.search.query("a " * 100)
    assert lattices.search.query('(*"').results == []


def test_a_frozen_tmux_is_named_and_the_rest_answer(openbox, lattices, pane):
    pane("shop")
    window, server = openbox.open_window("quince"), int(tmux("display", "-p", "#{pid}")[0])
    os.kill(server, signal.SIGSTOP)
    try:
        found = lattices.search.query("quince")
    finally:
        os.kill(server, signal.SIGCONT)
    assert [each.wid for each in found.results] == [window.wid]
    assert any(each.startswith("terminals:") for each in found.skipped)


def test_agents_find_no_private_window_and_no_terminal_where_they_are_answered(openbox, lattices, agent):
    openbox.open_window("quince bank", "KeePassXC")
    openbox.open_window("quince — Mozilla Firefox Private Browsing", "firefox")
    openbox.open_window("quince · Lattices Pad", "Browser")
    plain = openbox.open_window("quince jam")
    assert len(lattices.search.query("quince").results) == 4
    assert [each.wid for each in agent.search.query("quince").results] == [plain.wid]
    tmux("new-session", "-d", LATTICES, "agents")
    eventually(lambda: lattices.search.query('"no agents"', sources=["terminals"]).results)
    assert agent.search.query('"no agents"', sources=["terminals"]).results == []


@pytest.mark.anyio
async def test_mcp_lists_the_two_searches_briefly(openbox, home):
    window = openbox.open_window("quince")
    async with mcp_client(env={"DISPLAY": openbox.display}) as client:
        tools = [each for each in (await client.list_tools()).tools if each.name.startswith(("search_", "ocr_"))]
        found = await client.call_tool("search_query", {"query": "qiunce"})
    assert found.structured_content["results"][0]["wid"] == window.wid
    assert sorted(each.name for each in tools) == ["ocr_search", "search_query"]
    assert sum(len(each.model_dump_json(by_alias=True, exclude_none=True)) for each in tools) <= 1200
