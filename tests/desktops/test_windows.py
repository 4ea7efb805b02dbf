import os

import pytest
from rig import tmux
from rig.clients import cli_json
from rig.compositor import OUTPUTS
from rig.desktop import Rect
from rig.waiting import eventually


def listed(lattices):
    return {each.title: each for each in lattices.windows.list().windows}


def left_half(area):
    return Rect(area.x, area.y, area.w // 2, area.h)


def test_windows_and_displays_are_listed_as_the_desktop_has_them(desktop, lattices):
    first, second = desktop.open_window("first"), desktop.open_window("zweites Fenster ż 日本語")
    eventually(lambda: second.seen.focused)
    order = second, first
    eventually(lambda: [Rect.of(it.frame) for it in listed(lattices).values()] == [it.seen.listed for it in order])
    window = listed(lattices)[second.title]
    assert (window.app.lower(), window.pid, window.is_on_screen) == ("probe", second.pid, True)
    displays = lattices.desktop.snapshot().displays
    assert [Rect.of(each.frame) for each in displays] == list(OUTPUTS)
    assert [Rect.of(each.visible_frame) for each in displays] == desktop.work_areas()


def test_place_move_and_undo(desktop, lattices):
    window = desktop.open_window()
    before, (here, there) = window.seen, desktop.work_areas()
    placed = lattices.windows.place(title=window.title, placement="left", display=0)
    assert placed.verified
    assert (window.seen.frame, window.seen.listed) == (left_half(here), Rect.of(placed.frame))
    assert not window.seen.tiled

    assert lattices.windows.move(title=window.title, display=1).verified
    assert window.seen.frame == left_half(there)

    assert lattices.history.undo().verified
    assert window.seen.frame == left_half(here)
    assert lattices.history.undo().verified
    assert (window.seen.frame, window.seen.tiled) == (before.frame, before.tiled)


def test_focus_and_undo(desktop, lattices):
    first, second = desktop.open_window("first"), desktop.open_window("second")
    eventually(lambda: second.seen.focused)
    assert lattices.windows.focus(title="first").verified
    assert first.seen.focused
    assert lattices.windows.get().title == "first"
    lattices.history.undo()
    assert second.seen.focused


def test_an_app_that_insists_on_its_size_is_reported_as_it_is(desktop, lattices):
    window = desktop.open_window()
    window.ask("set_size_request", 700, 250)

    def refused():
        # No desktop waits for ever for an app's answer, so a starved one needs another try.
        placed = lattices.windows.place(title=window.title, placement="left", display=0)
        return not placed.verified and placed

    placed = eventually(refused)
    assert Rect.of(placed.frame) == window.seen.listed
    assert placed.frame.w > 640  # a shadow counts towards the 700


def test_spaces(desktop, lattices):
    with desktop.spare_space():
        stays, window = desktop.open_window("stays"), desktop.open_window()
        spare = next(each for each in lattices.spaces.list().spaces if not each.is_current)
        assert lattices.windows.move(title=window.title, space_id=spare.id).verified
        eventually(lambda: not window.seen.showing)
        assert not lattices.windows.get(title=window.title).is_on_screen
        assert lattices.windows.focus(title=window.title).verified
        eventually(lambda: window.seen.showing and not stays.seen.showing)
        assert lattices.windows.present(title="stays", position="left").verified
        assert (stays.seen.showing, stays.seen.focused, window.seen.showing) == (True, True, True)
        assert stays.seen.frame == left_half(desktop.work_areas()[0])


def test_events_tell_of_windows_that_open_change_and_close(desktop, lattices):
    lattices.windows.list()
    events = lattices.listen("windows.changed", timeout=20)
    window = desktop.open_window()
    (wid,) = next(each.added for each in events if each.added)
    window.retitle("renamed")
    next(each for each in events if wid in each.changed and lattices.windows.get(wid).title == "renamed")
    window.close()
    assert next(each.removed for each in events if each.removed) == [wid]


def test_a_project_session_opens_in_a_terminal(desktop, lattices):
    lattices.settings.set("terminal", desktop.terminal)
    project = tmux.project(panes=[{"name": "one", "cmd": "cat"}])
    session = lattices.sessions.launch(str(project)).session
    try:
        title = eventually(lambda: next((each for each in desktop.windows() if session in each), None))
        placed = lattices.windows.place(session=session, placement="left", display=0)
        assert Rect.of(placed.frame) == desktop.windows()[title].listed
        assert placed.frame.x == 0
        tmux.runs(session, "cat")
        lattices.computer.type("naïve 日本\n", session=session)
        eventually(lambda: tmux.screen(f"={session}:").count("naïve 日本") == 2)
    finally:
        lattices.sessions.kill(session)


def test_a_bare_client_finds_the_wayland_session(wayland, lattices):
    window = wayland.open_window()
    told = ("DISPLAY", "WAYLAND_DISPLAY", "SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE", "DBUS_SESSION_BUS_ADDRESS")
    bare = dict.fromkeys((*told, "XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE"), "")
    for env in (bare, bare | {"DISPLAY": os.environ["DISPLAY"]}):
        cli_json("daemon", "stop", "--all")
        assert [each["title"] for each in cli_json("windows", "list", env=env)["windows"]] == [window.title]
    cli_json("computer", "click", "--title", window.title, "--label", "Press me", env=bare)
    eventually(lambda: window.report["presses"] == 1)


def test_a_hidden_desktop_keeps_its_apps(wayland, lattices):
    hidden = lattices.desktop.open("aside", size="800x600")
    lattices.apps.open("mousepad", desktop="aside")
    assert [each.app for each in lattices.windows.list(desktop="aside").windows] == ["Mousepad"]
    assert lattices.computer.type("kept", app="mousepad", desktop="aside").verified
    assert not wayland.windows()
    assert not any(hidden.env[name] for name in ("WAYLAND_DISPLAY", "SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE"))


@pytest.mark.only_on("i3", "sway")
def test_a_workspace_whose_name_is_not_utf8_hides_no_window(desktop, lattices):
    tell = "swaymsg" if desktop.wayland else "i3-msg"
    desktop.open_window("one")
    desktop.run(tell, "--quiet", os.fsdecode(b"rename workspace to caf\xe9"))
    try:
        assert [each.title for each in lattices.windows.list().windows] == ["one"]
    finally:
        desktop.run(tell, "--quiet", "rename workspace to 1")
