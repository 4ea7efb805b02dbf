import json
import threading

import pytest
from rig.clients import fails_with
from rig.desktop import Rect
from rig.waiting import eventually
from Xlib import Xutil

TWO_UNEQUAL = {"size": "3200x1200", "monitors": [(0, 0, 1920, 1080), (1920, 176, 1280, 1024)]}


def test_left_half_stops_at_the_panel(desktop, lattices):
    desktop.add_panel(top=30)
    window = desktop.open_window()
    placed = lattices.windows.place(window.wid, "left")
    assert desktop.frame_of(window) == Rect(0, 30, 960, 1050) == Rect.of(placed.frame)
    assert placed.verified


def test_a_panel_that_comes_and_goes_changes_the_work_area(desktop, lattices):
    window = desktop.open_window()
    lattices.windows.place(window.wid, "maximize")
    panel = desktop.add_panel(bottom=40)
    lattices.windows.place(window.wid, "maximize")
    assert desktop.frame_of(window) == Rect(0, 0, 1920, 1040)
    desktop.close_window(panel)
    lattices.windows.place(window.wid, "maximize")
    assert desktop.frame_of(window) == Rect(0, 0, 1920, 1080)


def test_a_decorated_window_moved_to_where_it_is_stays_put(desktop, lattices):
    window = desktop.open_window()
    lattices.windows.place(window.wid, "center")
    before = desktop.frame_of(window)
    assert before.h > window.get_geometry().height
    for _ in range(3):
        assert lattices.windows.place(window.wid, {"kind": "frame", **before._asdict()}).verified
        assert desktop.frame_of(window) == before


def test_a_shadow_lies_outside_the_target(openbox, lattices):
    window = openbox.open_window(_GTK_FRAME_EXTENTS=[20, 20, 10, 30], _MOTIF_WM_HINTS=[2, 0, 0, 0, 0])
    placed = lattices.windows.place(window.wid, {"kind": "frame", "x": 100, "y": 100, "w": 800, "h": 600})
    assert openbox.frame_of(window) == Rect(80, 90, 840, 640)
    assert (Rect.of(placed.frame), placed.verified) == (Rect(100, 100, 800, 600), True)


@pytest.mark.parametrize(
    "hints",
    [
        {
            "flags": Xutil.PResizeInc | Xutil.PBaseSize,
            "width_inc": 7,
            "height_inc": 13,
            "base_width": 4,
            "base_height": 4,
        },
        {"flags": Xutil.PMinSize, "min_width": 1100, "min_height": 200},
    ],
    ids=["increments", "minimum"],
)
def test_a_window_with_a_size_of_its_own_reports_what_it_got(desktop, lattices, hints):
    window = desktop.open_window(hints=hints)
    placed = lattices.windows.place(window.wid, "top-left")
    assert Rect.of(placed.frame) == desktop.frame_of(window) != Rect(0, 0, 960, 540)
    assert not placed.verified
    assert "960×540" in placed.note


@pytest.mark.parametrize(
    "states", [["FULLSCREEN"], ["MAXIMIZED_VERT", "MAXIMIZED_HORZ"], ["MAXIMIZED_VERT"]], ids="+".join
)
def test_a_maximised_or_full_screen_window_is_freed_and_undo_restores_it(desktop, lattices, states):
    window = desktop.open_window()
    desktop.add_state(window, *states)
    before = desktop.frame_of(window), desktop.states_of(window)
    assert lattices.windows.place(window.wid, "bottom-right").verified
    assert desktop.frame_of(window) == Rect(960, 540, 960, 540)
    assert lattices.history.undo().verified
    assert desktop.frame_of(window) == before[0]
    assert desktop.states_of(window) == before[1] or states == ["MAXIMIZED_VERT"]


def test_a_minimised_window_is_shown_and_undo_minimises_it(openbox, lattices):
    window = openbox.open_window()
    openbox.tell(window, "WM_CHANGE_STATE", 3)
    assert lattices.windows.place(window.wid, "left").verified
    assert "HIDDEN" not in openbox.states_of(window)
    assert openbox.frame_of(window) == Rect(0, 0, 960, 1080)
    lattices.history.undo()
    assert "HIDDEN" in openbox.states_of(window)


def test_a_window_that_slides_in_is_reported_where_it_comes_to_rest(openbox, lattices):
    window = openbox.open_window()
    frame = openbox.frame_of(window)
    openbox.tell(window, "WM_CHANGE_STATE", 3)
    eventually(lambda: not openbox.is_showing(window) and openbox.frame_of(window) == frame)
    assert Rect.of(lattices.windows.focus(wid=window.wid).frame) == frame
    lattices.history.undo()
    assert "HIDDEN" in openbox.states_of(window)


@pytest.mark.parametrize("states", [("MAXIMIZED_VERT", "MAXIMIZED_HORZ"), ("FULLSCREEN",)])
def test_xfwm4_frees_a_window_and_restores_its_state(start_desktop, lattices, states):
    desktop = start_desktop("xfwm4")
    window = desktop.open_window()
    desktop.add_state(window, *states)
    assert lattices.windows.place(window.wid, "right").verified
    assert desktop.frame_of(window) == Rect(960, 0, 960, 1080)
    assert lattices.history.undo().verified
    assert desktop.states_of(window) >= set(states)


def test_a_manager_without_ewmhs_move_places_a_floating_window_by_its_border(start_desktop, lattices):
    desktop = start_desktop("bspwm")
    tiled, floating = desktop.open_window(), desktop.open_window(_NET_WM_WINDOW_TYPE=["_NET_WM_WINDOW_TYPE_DIALOG"])
    before = desktop.frame_of(floating)
    assert lattices.windows.place(floating.wid, "right").verified
    assert desktop.frame_of(floating) == Rect(960, 0, 960, 1080)
    assert lattices.history.undo().verified
    assert desktop.frame_of(floating) == before
    refused = lattices.windows.place(tiled.wid, "right")
    assert (refused.verified, Rect.of(refused.frame)) == (False, desktop.frame_of(tiled))


def test_a_window_that_undo_maximises_still_has_a_smaller_size_to_go_back_to(openbox, lattices):
    window = openbox.open_window()
    openbox.add_state(window, "MAXIMIZED_VERT", "MAXIMIZED_HORZ")
    lattices.windows.place(window.wid, "left")
    assert lattices.history.undo().verified
    openbox.tell(window, "_NET_WM_STATE", 0, "_NET_WM_STATE_MAXIMIZED_VERT", "_NET_WM_STATE_MAXIMIZED_HORZ")
    assert openbox.frame_of(window).w == 960


def test_an_object_may_come_as_json_text(openbox, lattices):
    window = openbox.open_window()
    lattices.windows.place(window.wid, '{"kind": "frame", "x": 10, "y": 20, "w": 500, "h": 400}')
    assert openbox.frame_of(window) == Rect(10, 20, 500, 400)
    with fails_with("invalid_placement"):
        lattices.windows.place(window.wid, '{"kind": ')


def test_a_minimised_full_screen_window_is_shown(openbox, lattices):
    window = openbox.open_window()
    openbox.add_state(window, "FULLSCREEN")
    openbox.tell(window, "WM_CHANGE_STATE", 3)
    assert lattices.windows.place(window.wid, "left").verified
    assert openbox.is_showing(window)


def test_placing_a_tiled_window_floats_it_and_undo_tiles_it(start_desktop, lattices):
    i3 = start_desktop("i3")
    window, _ = i3.open_window(), i3.open_window()
    assert lattices.windows.get(window.wid).state == "tiled"
    lattices.windows.place(window.wid, "center")
    assert i3.is_floating(window)
    assert lattices.history.undo().verified
    assert not i3.is_floating(window)


def test_thirds_meet_without_gap_or_overlap(start_desktop, manager, lattices):
    desktop = start_desktop(manager, size="1366x769")
    frames = []
    for name in ("left-third", "center-third", "right-third"):
        window = desktop.open_window()
        lattices.windows.place(window.wid, name)
        frames.append(desktop.frame_of(window))
    assert [each.x for each in frames] + [1366] == [0] + [each.x + each.w for each in frames]


def test_each_display_has_its_own_work_area(start_desktop, manager, lattices):
    desktop = start_desktop(manager, **TWO_UNEQUAL)
    desktop.add_panel(top=30, across=(0, 1920))
    window = desktop.open_window()
    assert lattices.windows.place(window.wid, "right", display=1).display == 1
    assert desktop.frame_of(window) == Rect(2560, 176, 640, 1024)
    lattices.windows.place(window.wid, "top")
    assert desktop.frame_of(window) == Rect(1920, 176, 1280, 512)
    lattices.windows.place(window.wid, "left", display=0)
    assert desktop.frame_of(window) == Rect(0, 30, 960, 1050)
    with fails_with("display_not_found", "last is 1"):
        lattices.windows.place(window.wid, "left", display=2)


def test_move_to_a_display_keeps_the_relative_frame(start_desktop, manager, lattices):
    desktop = start_desktop(manager, **TWO_UNEQUAL)
    window = desktop.open_window()
    lattices.windows.place(window.wid, "bottom-right", display=0)
    assert lattices.windows.move(window.wid, display=1).verified
    assert desktop.frame_of(window) == Rect(2560, 688, 640, 512)
    assert lattices.history.undo().verified
    assert desktop.frame_of(window) == Rect(960, 540, 960, 540)


def test_a_monitor_added_later_is_seen(openbox, lattices):
    window = openbox.open_window()
    lattices.windows.list()
    openbox.run("xrandr", "--setmonitor", "L", "960/1x1080/1+0+0", "screen")
    openbox.run("xrandr", "--setmonitor", "R", "960/1x1080/1+960+0", "none")
    lattices.windows.place(window.wid, "left", display=1)
    assert openbox.frame_of(window) == Rect(960, 0, 480, 1080)


def test_move_present_and_focus_across_spaces(desktop, lattices):
    desktop.switch_to_space(1)
    resident = desktop.open_window("resident")
    desktop.switch_to_space(0)
    desktop.open_window("stays")
    window = desktop.open_window("traveller")

    assert lattices.windows.move(window.wid, space_id=1, dry_run=True).space_id == 1
    moved = lattices.windows.move(window.wid, space_id=1)
    assert (moved.verified, moved.space_id) == (True, 1)
    assert (desktop.space_of(window), desktop.is_showing(window)) == (1, False)
    assert not lattices.windows.get(window.wid).is_on_screen

    assert lattices.windows.present(window.wid, "right").verified
    assert (desktop.space_of(window), desktop.focused) == (0, window.wid)
    assert desktop.frame_of(window) == Rect(960, 0, 960, 1080)

    assert lattices.windows.focus(resident.wid).verified
    assert (desktop.space_of(resident), desktop.focused, desktop.is_showing(window)) == (1, resident.wid, False)
    lattices.history.undo()
    assert desktop.focused == window.wid


def test_present_takes_pixels(openbox, lattices):
    window = openbox.open_window()
    lattices.windows.present(window.wid, x=10, y=20, w=500, h=400)
    assert openbox.frame_of(window) == Rect(10, 20, 500, 400)


def test_dry_run_and_resolve_move_nothing(desktop, lattices):
    window = desktop.open_window()
    before = desktop.frame_of(window)
    planned = lattices.windows.place(window.wid, "right", dry_run=True)
    assert (
        Rect.of(planned.frame)
        == Rect.of(lattices.windows.resolve(window.wid, "right").frame)
        == Rect(960, 0, 960, 1080)
    )
    assert (planned.verified, planned.receipt.status) == (False, "planned")
    assert desktop.frame_of(window) == before
    assert lattices.history.list().receipts == []


def test_presets_shadow_names_and_edits_apply_at_once(openbox, lattices, home):
    window = openbox.open_window()
    lattices.windows.place(window.wid, "left")
    (home / "grid.json").write_text(json.dumps({"presets": {"Left": {"x": 0, "y": 0, "w": 0.25, "h": 0.5}}}))
    lattices.windows.place(window.wid, "left")
    assert openbox.frame_of(window) == Rect(0, 0, 480, 540)

    (home / "grid.json").write_text(
        '{"presets": {\n"fine": {"x":0,"y":0,"w":1,"h":1},\n"wide": {"x":0.5,"y":0,"w":1,"h":1}}}'
    )
    assert "grid.json:3" in lattices.windows.place(window.wid, "left").note
    assert openbox.frame_of(window) == Rect(0, 0, 480, 540)


def test_a_frame_on_no_display_is_refused(openbox, lattices):
    with fails_with("invalid_placement", "on no display"):
        lattices.windows.place(openbox.open_window().wid, {"kind": "frame", "x": 5000, "y": 0, "w": 100, "h": 100})


def test_a_window_that_closes_mid_call_is_not_found(desktop, lattices):
    for _ in range(10):
        window = desktop.open_window()
        closing = threading.Thread(target=desktop.close_window, args=[window])
        closing.start()
        with fails_with("window_not_found"):
            while True:
                lattices.windows.place(window.wid, "left")
                lattices.windows.place(window.wid, "right")
        closing.join()


def test_with_no_window_manager_placing_says_so(start_desktop, lattices):
    start_desktop(None).open_window()
    with fails_with("unsupported", "no window manager"):
        lattices.windows.place(placement="left")
