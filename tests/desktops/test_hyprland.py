"""Hyprland's windows, against a stand-in. With TEST_HYPRLAND set, the behaviour suite runs on a real one."""

import msgspec
import pytest
from rig.clients import fails_with
from rig.desktop import Rect
from rig.hyprland_stand_in import StandIn

from lattices.core.desktop import geometry
from lattices.core.desktop.hyprland.motion import Motion
from lattices.core.desktop.scene import Scene, Window


@pytest.fixture(params=["lua", "hyprlang"])
def hyprland(request, home, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-1")
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "Hyprland")
    monkeypatch.setenv("HYPRLAND_INSTANCE_SIGNATURE", "of an earlier login")
    stand_in = StandIn(home.parent, request.param == "lua")
    yield stand_in
    stand_in.close()
    assert {*stand_in.refused} <= {"hl.dsp.no_op()"}


def test_place_floats_within_the_border_and_undo_tiles(hyprland, lattices):
    window = hyprland.open_window("editor")
    listed = lattices.windows.get(title="editor")
    assert (listed.wid, Rect.of(listed.frame), listed.state) == (0x55D0A1B2C000, Rect(20, 50, 1880, 1010), "tiled")
    assert lattices.windows.place(listed.wid, "left").verified
    assert (window["at"], window["size"], window["floating"]) == ([2, 32], [956, 1046], True)
    assert lattices.windows.place(listed.wid, "right", display=1).verified
    assert (window["at"], window["size"], window["workspace"]["id"]) == ([2882, 2], [956, 1076], 2)
    assert lattices.history.undo().verified
    assert lattices.history.undo().verified
    assert (window["floating"], window["workspace"]["id"]) == (False, 1)


def test_full_screen_is_left_and_entered_without_moving_the_focus(hyprland, lattices):
    film, front = hyprland.open_window("film", fullscreen=2), hyprland.open_window("front", "2", monitor=1)
    assert lattices.windows.place(title="film", placement="left").verified
    assert (film["fullscreen"], hyprland.active) == (0, front)
    lattices.history.undo()
    assert (film["fullscreen"], front["fullscreen"], hyprland.active) == (2, 0, front)


def test_spaces_and_focus(hyprland, lattices):
    name = 'a; "b"), [c'
    away, here = hyprland.open_window("away", name), hyprland.open_window("here")
    (space,) = lattices.windows.get(title="away").space_ids
    assert lattices.windows.move(title="here", space_id=space).verified
    assert here["workspace"]["name"] == name
    assert lattices.windows.move(title="here", space_id=4).verified
    assert (here["workspace"]["id"], lattices.windows.get(title="here").is_on_screen) == (5, False)
    assert lattices.windows.focus(title="away").verified
    assert (hyprland.active, lattices.windows.get(title="away").is_on_screen) == (away, True)
    assert lattices.spaces.switch(7).verified
    assert hyprland.monitors[0]["activeWorkspace"]["id"] == 8


def test_events_come_and_undo_spares_a_new_window_at_an_old_address(hyprland, lattices):
    first = hyprland.open_window("first")
    wid = lattices.windows.place(title="first", placement="left").wid
    events = lattices.listen("windows.changed", timeout=20)
    hyprland.close_window(first)
    assert next(each.removed for each in events if each.removed) == [wid]
    second = hyprland.open_window("second", floating=True, at=first["at"], size=first["size"])
    assert next(each.added for each in events if each.added) == [wid]
    with fails_with("cannot_undo"):
        lattices.history.undo()
    assert second["floating"]


@pytest.mark.parametrize("change", [{"frame": geometry.Rect(5, 0, 9, 9)}, {"is_on_screen": False}])
def test_a_window_counts_as_sliding_for_a_while_after_it_moves_or_leaves(change):
    now = 10.0
    motion = Motion(lambda: now)
    moving, still = (Window(wid, "app", 1, "", geometry.Rect(0, 0, 9, 9), 0, (0,), True) for wid in (1, 2))
    motion.hear(Scene([moving, still]), Scene([msgspec.structs.replace(moving, **change), still]))
    assert (motion.under_way([1]), motion.under_way([2])) == (True, False)
    now += 2
    assert not motion.under_way([1])
