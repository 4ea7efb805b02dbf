"""Tab stacks, session layers and solo."""

import json

from rig.clients import cli, cli_json, crash, fails_with
from rig.desktop import Rect

RIGHT = Rect(960, 0, 960, 1080)


def test_a_stack_shares_one_place_and_survives_a_crash(desktop, lattices):
    one, two, three = (desktop.open_window(app=each) for each in ("One", "Two", "Three"))
    lattices.tabs.stack([one.wid, two.wid], name="docs", placement="right")
    assert (desktop.frame_of(one), desktop.frame_of(two), desktop.focused) == (RIGHT, RIGHT, one.wid)
    crash(lattices)
    cli("tabs", "select")
    assert desktop.focused == two.wid
    cli("tabs", "layout", "toggle")
    assert [desktop.frame_of(each) for each in (one, two)] == [Rect(960, 0, 480, 1080), Rect(1440, 0, 480, 1080)]
    cli("history", "undo")
    cli("tabs", "add", three.wid)
    assert (desktop.frame_of(three), desktop.focused) == (RIGHT, three.wid)
    desktop.close_window(one)
    (stack,) = cli_json("tabs")["stacks"]
    assert ([each["wid"] for each in stack["members"]], stack["selectedIndex"]) == ([two.wid, three.wid], 1)
    cli("call", "tabStacks.delete")
    assert (cli_json("tabs")["stacks"], desktop.frame_of(two)) == ([], RIGHT)


def test_a_window_is_in_one_stack_and_bad_calls_change_nothing(openbox, lattices):
    one, two = openbox.open_window(), openbox.open_window()
    with fails_with("stack_not_found"):
        lattices.tabs.select(0)
    with fails_with("invalid_placement"):
        lattices.tabs.stack([one.wid], placement="nowhere")
    lattices.tabs.stack([one.wid, two.wid], name="old")
    lattices.tabs.stack([two.wid], name="new")
    assert lattices.tabs.select(window_id=one.wid).name == "old"
    with fails_with("tab_not_found"):
        lattices.tabs.select(1)
    assert [[each.wid for each in stack.members] for stack in lattices.tabs.list().stacks] == [[one.wid], [two.wid]]


def test_a_session_layers_reference_waits_for_its_window_and_rebinds(openbox, lattices):
    first = openbox.open_window("plan.md", "Editor")
    made = lattices.sessions.layers.create("review", windows=[{"wid": first.wid, "tile": "right"}])
    openbox.close_window(first)
    openbox.open_window("other.md", "Editor")
    crash(lattices)
    assert cli_json("sessions", "layers", "list")["layers"][0]["windows"][0]["wid"] is None
    again, _ = openbox.open_window("plan.md (edited)", "Editor"), openbox.open_window()
    cli("sessions", "layers", "rename", "review", "audit")
    cli("call", "session.layers.switch", json.dumps({"index": 0}))
    assert (openbox.frame_of(again), openbox.focused) == (RIGHT, again.wid)
    assert cli_json("sessions", "layers", "list")["activeIndex"] == 0
    assert cli_json("sessions", "layers", "remove", "audit", made.windows[0].id)["windows"] == []


def test_session_layers_are_edited_and_edits_undone(openbox, lattices):
    window, shelf = openbox.open_window(), lattices.sessions.layers
    shelf.create("a", [window.wid])
    shelf.create("b")
    with fails_with("already_exists"):
        shelf.create("A")
    assert [len(shelf.assign(name, wid=window.wid).windows) for name in "ab"] == [1, 1]
    shelf.delete("a")
    shelf.clear()
    assert shelf.list().layers == []
    lattices.history.undo(steps=2)
    assert sorted(each.name for each in shelf.list().layers) == ["a", "b"]


def test_solo_gives_the_frame_back_after_a_crash(desktop, lattices):
    desktop.open_window()
    window = desktop.open_window()
    before = desktop.frame_of(window)
    for _ in range(2):
        lattices.solo.enter()
    assert desktop.frame_of(window) == Rect((1920 - before.w) // 2, 40, before.w, 1000)
    crash(lattices)
    assert cli_json("solo", "status")["wid"] == window.wid
    assert not cli_json("solo", "toggle")["active"]
    assert desktop.frame_of(window) == before
    assert not cli_json("solo", "exit")["active"]


def test_solo_moves_between_windows_and_ends_with_an_undo_or_its_window(openbox, lattices):
    one, two = openbox.open_window(), openbox.open_window()
    openbox.add_state(one, "MAXIMIZED_VERT", "MAXIMIZED_HORZ")
    lattices.solo.enter(one.wid)
    lattices.solo.enter(two.wid)
    assert "MAXIMIZED_VERT" in openbox.states_of(one)
    lattices.history.undo(steps=2)
    assert not lattices.solo.status().active
    lattices.solo.enter(two.wid)
    openbox.close_window(two)
    assert not lattices.solo.status().active
