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
    eventually(lambda: [Rect.of(each.frame) for each in listed(lattices).values()] == [second.seen[0], first.seen[0]])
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
    assert window.seen.frame == left_half(here) == Rect.of(placed.frame)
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
