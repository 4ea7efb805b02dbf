import subprocess

import pytest
from rig.clients import fails_with
from rig.waiting import eventually


@pytest.mark.only_on("sway")
def test_sway_binds_clicks_and_gives_them_back(desktop, lattices):
    window = desktop.open_window()

    def click():
        desktop.command("seat - cursor press BTN_EXTRA")
        desktop.command("seat - cursor release BTN_EXTRA")

    def placing(position):
        action = {"type": "windows.place", "params": {"placement": position}}
        return {"id": "place", "trigger": {"button": "forward", "kind": "click"}, "action": action}

    lattices.mouse.shortcuts.upsert(placing("right"))
    states = [each.state for each in lattices.mouse.shortcuts.enable().rules]
    assert states[-1] == "ready" and all("Only clicks" in each for each in states[:-1])
    area = desktop.work_areas()[0]
    lattices.windows.place(title="window", placement="maximize")
    lattices.mouse.summon(area.x + area.w * 3 // 4, area.y + area.h // 2)
    click()
    eventually(lambda: window.seen.frame.x == area.x + area.w // 2)
    with fails_with("unsupported", "mouse.summon"):
        lattices.mouse.find()
    lattices.mouse.shortcuts.disable()
    with pytest.raises(subprocess.CalledProcessError):
        desktop.command("unbindcode --whole-window 276")


@pytest.mark.only_on("gnome", "kde", "hyprland-lua", "hyprland-conf")
def test_other_compositors_say_why_not(desktop, lattices):
    with fails_with("unsupported", "cannot bind mouse buttons"):
        lattices.mouse.shortcuts.enable()
    assert not lattices.mouse.status().enabled


def test_two_windows_swap(desktop, lattices):
    one, two = desktop.open_window("alpha"), desktop.open_window("beta")
    lattices.intents.run(text="alpha left, beta right")
    left, right = one.seen.frame, two.seen.frame
    assert left.x < right.x and lattices.intents.run(text="swap alpha and beta").verified
    assert (one.seen.frame, two.seen.frame) == (right, left)


def test_spaces_switch(desktop, lattices):
    with desktop.spare_space():
        one, two = desktop.open_window("alpha"), desktop.open_window("beta")
        spaces = lattices.spaces.list()
        spare = next(each.id for each in spaces.spaces if not each.is_current)
        lattices.windows.move(title="beta", space_id=spare)
        assert lattices.spaces.switch(spare).verified
        eventually(lambda: two.seen.showing and not one.seen.showing)
        lattices.spaces.switch(spaces.current_space_id)
        eventually(lambda: one.seen.showing)
