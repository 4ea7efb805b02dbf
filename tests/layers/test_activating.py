import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig.clients import cli, cli_json, crash, fails_with, mcp_client
from rig.desktop import Rect
from rig.tmux import hash_of, panes, project, sessions
from rig.waiting import eventually

import lattices as sdk

LEFT, RIGHT = Rect(0, 0, 960, 1080), Rect(960, 0, 960, 1080)


def stacking(desktop):
    """Front to back."""
    return desktop.numbers(desktop.root, "_NET_CLIENT_LIST_STACKING")[::-1]


def statuses(result):
    return [each.status for each in result.items]


def test_a_layer_is_placed_raised_and_undone_as_one(desktop, lattices, layers):
    code, web, chat = (desktop.open_window(app=each) for each in ("Code", "Google-chrome", "Chat"))
    before = [desktop.frame_of(each) for each in (code, web, chat)], stacking(desktop)
    layers(work=[{"app": "code", "tile": "left"}, {"app": "Google Chrome", "tile": "right"}])

    result = lattices.layers.activate("WORK")
    assert (statuses(result), result.verified) == (["placed", "placed"], True)
    assert (desktop.frame_of(code), desktop.frame_of(web)) == (LEFT, RIGHT)
    assert (stacking(desktop), desktop.focused) == ([code.wid, web.wid, chat.wid], code.wid)
    assert lattices.desktop.snapshot().active_layer.id == "work"

    again = lattices.layers.activate("work")
    assert (again.verified, again.receipt.mutations, again.receipt.undoable) == (True, [], False)
    assert [each.receipt_id for each in lattices.history.list().receipts] == [result.receipt.receipt_id]

    assert lattices.history.undo().verified
    assert [desktop.frame_of(each) for each in (code, web, chat)] == before[0]
    assert desktop.focused == chat.wid
    assert desktop.manager == "i3" or stacking(desktop) == before[1]
    assert lattices.layers.list().active is None


def test_what_is_missing_opens_side_by_side_and_only_once(openbox, lattices, layers, install, home):
    # Neither app shows a window until the other has been started.
    notes = install("Notes", before="while [ ! -e ~/Docs.runs ]; do sleep 0.02; done")
    docs = install("Docs", before="while [ ! -e ~/Notes.runs ]; do sleep 0.02; done")
    api = project("café api", panes=[{"name": "server", "cmd": "sleep 600"}])
    layers(
        work=[
            {"path": "~/café api/", "tile": "left"},
            {"app": "Notes", "launch": "open -a Notes", "tile": "top-right"},
            {"app": "Docs", "title": "never so titled", "url": "example.org/a b", "tile": "bottom-right"},
        ]
    )
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda _: sdk.connect().layers.activate("work"), range(2)))
    assert sorted(map(statuses, results)) == [["launched"] * 3, ["placed"] * 3]
    assert [openbox.frame_of(each.wid)[:2] for each in results[0].items] == [(0, 0), (960, 0), (960, 540)]
    assert panes(f"caf--api-{hash_of(api)}") == ["server"]
    assert (len(openbox.wids), notes(), docs()) == (3, [""], ["https://example.org/a b"])
    assert len(lattices.history.list().receipts) == 1


def test_windows_of_one_app_keep_their_own_places(openbox, lattices, layers):
    one, ten, plain = (openbox.open_window(title) for title in ("w1", "w10", "other"))
    layers(a=[{"app": "App", "tile": "top"}, {"title": "w1", "tile": "left"}, {"title": "w10", "tile": "right"}])
    wids = [plain.wid, one.wid, ten.wid]
    assert [each.wid for each in lattices.layers.activate("a").items] == wids
    openbox.set_title(one, "renamed")
    assert [each.wid for each in lattices.layers.activate("a").items] == wids


def test_one_bad_entry_is_reported_with_its_line_and_the_rest_go_on(openbox, lattices, write):
    good, _ = openbox.open_window(), openbox.open_window(app="Other")
    entries = [
        '{"app": "App", "tile": "left"}',
        '{"app": "Other", "tile": "lefft"}',
        '{"path": "~/gone"}',
        '{"app": "NoSuchApp"}',
        '{"app": "Crash", "launch": "exit 3"}',
        '{"group": "nope"}',
        '{"tile": "left"}',
    ]
    write("workspace.json", '{"layers": [{"id": "a", "projects": [\n' + ",\n".join(entries) + "]}]}")
    result = lattices.layers.activate("a")
    assert (statuses(result), result.verified, openbox.frame_of(good)) == (["placed"] + ["failed"] * 6, False, LEFT)
    causes = ["Did you mean left?", "not a folder", "No installed app", "status 3", "no group", "needs a path"]
    for line, (item, cause) in enumerate(zip(result.items[1:], causes, strict=True), 3):
        assert item.note.startswith(f"workspace.json:{line}: ")
        assert cause in item.note


def test_modes_and_dry_run_do_less(openbox, lattices, layers, install):
    runs, window, cover = install("Notes"), openbox.open_window(), openbox.open_window(app="Cover")
    frame = openbox.frame_of(window)
    layers(a=[{"app": "App", "tile": "left"}, {"app": "Notes"}])
    planned = lattices.layers.activate("a", dry_run=True)
    assert (Rect.of(planned.items[0].frame), openbox.focused, lattices.layers.list().active) == (LEFT, cover.wid, None)
    assert statuses(lattices.layers.activate("a", mode="focus")) == ["raised", "missing"]
    assert (openbox.frame_of(window), openbox.focused) == (frame, window.wid)
    assert statuses(lattices.layers.activate(index=0, mode="retile")) == ["placed", "missing"]
    assert (openbox.frame_of(window), runs()) == (LEFT, [])


def test_minimized_windows_and_those_on_other_spaces_come_into_view(openbox, lattices, layers):
    hidden, away = openbox.open_window(app="Hidden"), openbox.open_window(app="Away")
    openbox.tell(hidden, "WM_CHANGE_STATE", 3)
    openbox.tell(away, "_NET_WM_DESKTOP", 2)
    layers(a=[{"app": "Hidden"}, {"app": "Away", "tile": "right"}])
    assert lattices.layers.activate("a").verified
    assert (openbox.is_showing(hidden), openbox.space_of(away), openbox.frame_of(away)) == (True, 0, RIGHT)
    lattices.history.undo()
    assert ("HIDDEN" in openbox.states_of(hidden), openbox.space_of(away)) == (True, 2)


def test_an_agent_runs_nothing_that_the_person_has_not_trusted(openbox, lattices, agent, layers, install, home):
    runs, folder = install("Notes"), project(panes=[{"cmd": "touch ran"}])
    command = "touch ~/launched; exec xterm -class Tool"
    layers(a=[{"app": "Notes"}, {"path": str(folder)}, {"app": "Tool", "launch": command}])
    with fails_with("approval_required", command):
        agent.layers.activate("a")
    lattices.projects.trust(folder)
    with fails_with("approval_required", command):
        agent.layers.activate("a")
    assert (sessions(), runs(), openbox.wids, (home.parent / "launched").exists()) == ([], [], [], False)

    request = next(each for one in lattices.agents.list().agents for each in one.requests if command in each.summary)
    lattices.agents.approve(request.id)
    assert statuses(agent.layers.activate("a")) == ["launched"] * 3

    for entry in (
        {"app": "New", "launch": f"{command} "},
        {"app": "New", "launch": command, "folder": "~/app"},
        {"app": "xclock", "launch": "open -a touch"},
        {"url": "file:///tmp/x.desktop"},
        {"path": str(project("other", panes=[{"cmd": "touch ran"}]))},
    ):
        layers(b=[entry], groups=[{"id": "g", "tabs": [entry]}])
        with fails_with("approval_required"):
            agent.layers.activate("b")
        with fails_with("approval_required"):
            agent.groups.launch("g")


def test_the_active_layer_and_assignments_survive_a_crash(openbox, lattices, layers):
    tagged, other = openbox.open_window(app="Tagged"), openbox.open_window(app="Other")
    layers(a=[], b=[])
    lattices.layers.assign(tagged.wid, "B")
    lattices.layers.activate("a")
    crash(lattices)
    assert (cli_json("layers", "list")["active"], openbox.focused) == (0, other.wid)
    assert json.loads(cli("call", "window.layerMap").stdout) == {"windows": {str(tagged.wid): "b"}}
    cli("layer", "next")
    assert (cli_json("layer")["active"], openbox.focused) == (1, tagged.wid)
    cli("layers", "unassign", "tagged")
    assert cli_json("layers", "map") == {"windows": {}}


def test_switching_and_undoing_are_announced(openbox, lattices, layers):
    layers(a=[], b=[])
    with sdk.connect() as listener:
        events = listener.listen("layer.switched")
        for name in ("a", "a", "b"):
            lattices.layers.switch(name)
        lattices.history.undo()
        assert [next(events).index for _ in range(3)] == [0, 1, 0]


def test_rule_layers_raise_the_windows_that_fit(openbox, lattices, write):
    docs, mail, code = (openbox.open_window(*each) for each in (("Docs", "Web"), ("Mail", "Web"), ("x.py", "Code")))
    cover = openbox.open_window(app="Cover")
    clauses = [{"app": "web", "not": [{"titleEquals": "mail"}]}, {"titleRegex": r"\.py$", "isOnScreen": True}, {}]
    write("layers.json", [{"id": "r1", "name": "Reading", "match": clauses}])
    assert lattices.layers.list().layers[0].wids == [code.wid, docs.wid]
    lattices.layers.activate("reading")
    assert stacking(openbox) == [code.wid, docs.wid, cover.wid, mail.wid]


def test_a_pattern_that_would_never_finish_is_named(openbox, lattices, write):
    window = openbox.open_window("żółw " + "a" * 200 + "!")

    def fitting(pattern):
        write("layers.json", [{"id": "r", "match": [{"titleRegex": pattern}]}])
        return lattices.layers.activate("r", dry_run=True).items

    assert [each.wid for each in fitting(r"^(?!.*mail)Ż\w{3}\b (a)\1")] == [window.wid]
    with fails_with("invalid_config", "(a|aa)+$"):
        fitting("(a|aa)+$")
    assert "(a|aa)+$" in lattices.layers.list().warnings[0]


def test_layouts_count_displays_from_one_and_open_nothing(start_desktop, lattices, write, install):
    desktop = start_desktop(size="3200x1080", monitors=[(0, 0, 1920, 1080), (1920, 0, 1280, 720)])
    window, runs = desktop.open_window(), install("Notes")
    windows = [{"app": "app", "tile": "slim", "display": 2}, {"app": "Notes", "tile": "left"}]
    write(
        "grid.json",
        {"presets": {"slim": {"x": 0, "y": 0, "w": 0.25, "h": 1}}, "layouts": {"code": {"windows": windows}}},
    )
    assert statuses(lattices.layers.activate("code")) == ["placed", "missing"]
    assert (desktop.frame_of(window), runs()) == (Rect(1920, 0, 320, 720), [])
    folder = project(grid={"layouts": {"code": {"windows": [{"app": "app", "tile": "left", "display": 1}]}}})
    cli("layer", "code", cwd=folder)
    assert desktop.frame_of(window) == LEFT


def test_a_project_that_is_named_twice_has_one_terminal(openbox, lattices, layers):
    api = {"path": str(project("api"))}
    overruled = [{"group": "shop", "tile": "left"}, api | {"tile": "right"}]
    layers(groups=[{"id": "shop", "tabs": [api]}], twice=[api, api], overruled=overruled)
    first, second = lattices.layers.activate("twice").items
    assert (first.status, second.status, openbox.wids) == ("launched", "failed", [first.wid])
    assert "Another entry" in second.note
    (item,) = lattices.layers.activate("overruled").items
    assert openbox.frame_of(item.wid)[:2] == (960, 0)


def test_a_group_shares_one_place_and_is_killed_whole(openbox, lattices, layers):
    web = openbox.open_window(app="Web")
    tabs = [{"path": str(project(name)), "label": name} for name in ("api", "ui")] + [{"app": "Web"}]
    layers(groups=[{"id": "shop", "label": "Shop", "tabs": tabs}], a=[{"group": "shop", "tile": "right"}])
    lattices.groups.launch("shop", attach=False)
    assert (len(sessions()), openbox.wids) == (2, [web.wid])
    items = lattices.layers.activate("a").items
    assert [openbox.frame_of(each.wid)[:2] for each in items] == [(960, 0)] * 3
    cli("tab", "shop", "UI")
    assert openbox.focused == items[1].wid
    assert cli_json("groups")["groups"][0]["running"] == sessions()
    assert lattices.groups.kill("Shop").verified
    eventually(lambda: (sessions(), openbox.wids) == ([], [web.wid]))


@pytest.mark.anyio
async def test_an_agent_lists_and_activates_over_mcp(openbox, lattices, layers):
    window = openbox.open_window()
    layers(work=[{"app": "App", "tile": "right"}])
    lattices.daemon.status()
    async with mcp_client() as client:
        assert (await client.call_tool("layers_list")).structured_content["layers"][0]["wids"] == [window.wid]
        assert "Did you mean Work?" in (await client.call_tool("layers_activate", {"name": "wrok"})).content[0].text
        await client.call_tool("layers_activate", {"name": "work"})
    assert openbox.frame_of(window) == RIGHT
