import pytest
from rig.clients import crash
from rig.fingers import fingers_on
from rig.waiting import eventually

import lattices as sdk


@pytest.fixture
def fingers(desktop):
    with fingers_on(desktop.env) as fingers:
        yield fingers


def states(listed):
    return {each.keys: each.state for each in listed.hotkeys}


def test_keys_are_the_apps_until_asked_for_and_then_run_verbs(desktop, lattices, fingers):
    window, area = desktop.open_window(), desktop.work_areas()[0]
    lattices.windows.place(title="window", placement="center")
    lattices.windows.focus(title="window")
    eventually(lambda: window.report["active"])
    before = window.seen.frame

    def heard():
        return window.report["keys"].count("<Primary><Alt>period")

    fingers.press("ctrl+alt+.")
    eventually(lambda: heard() == 1)
    assert states(lattices.hotkeys.enable())["ctrl+alt+period"] == "held"
    ran = lattices.listen("hotkeys.ran")
    fingers.press("ctrl+alt+.")
    assert next(ran).ok and window.seen.frame.x == area.x + area.w // 2
    fingers.press("ctrl+alt+z")
    eventually(lambda: window.seen.frame == before)

    lattices.hotkeys.bind(
        "f9", "windows.place", {"placement": "right"}, release="windows.place", release_params={"placement": "left"}
    )
    for _ in range(2):
        with fingers.holding("f9"):
            eventually(lambda: window.seen.frame.x == area.x + area.w // 2)
        eventually(lambda: window.seen.frame.x == area.x)

    crash(lattices)
    with sdk.connect() as again:
        assert states(again.hotkeys.list())["f9"] == "held"
        again.hotkeys.disable()
    eventually(lambda: window.report["active"])
    fingers.press("ctrl+alt+.")
    eventually(lambda: heard() == 2)


@pytest.mark.only_on("gnome", "kde")
def test_the_desktops_own_keys_stay_its_own(desktop, lattices):
    lattices.hotkeys.enable()
    assert " has it" in lattices.hotkeys.bind("alt+f4", "history.undo").hotkeys[0].state


@pytest.mark.only_on("sway")
def test_sway_keeps_what_its_config_binds_and_a_reload_loses_nothing(desktop, lattices, fingers):
    window, config = desktop.open_window(), desktop.folder / "config"
    original = config.read_text()
    (desktop.folder / "more").write_text("bindsym --no-repeat {\n  $both+Return mark theirs\n}\n")
    try:
        config.write_text(f"{original}\nset $both Mod1+Ctrl\ninclude mor*\n")
        assert states(lattices.hotkeys.enable())["ctrl+alt+enter"] == "sway's config binds it."
        desktop.command("reload")
        eventually(lambda: fingers.press("ctrl+alt+.") or window.seen.frame.x > 600)
        fingers.press("ctrl+alt+enter")
        eventually(lambda: desktop.ask("marks") == ["theirs"])
    finally:
        config.write_text(original)
        desktop.command("reload")


@pytest.mark.only_on("gnome")
def test_keys_come_back_after_gnomes_lock_screen(desktop, lattices):
    window = desktop.open_window()
    lattices.hotkeys.enable()
    with desktop.locked():
        pass
    with fingers_on(desktop.env) as fingers:
        eventually(lambda: fingers.press("ctrl+alt+.") or window.seen.frame.x == 640)
