from rig.desktop import Rect
from rig.waiting import eventually


def test_a_saved_layer_is_brought_back_and_undone(desktop, lattices):
    first, second = desktop.open_window("first"), desktop.open_window("second")
    here, there = desktop.work_areas()
    lattices.windows.place(title="first", placement="left", display=0)
    lattices.windows.place(title="second", placement="top", display=1)
    lattices.windows.focus(title="first")
    lattices.layers.save("desk")
    for title in ("first", "second"):
        lattices.windows.place(title=title, placement="center", display=0)
    lattices.windows.focus(title="second")
    piled = first.seen.frame, second.seen.frame

    assert lattices.layers.activate("desk").verified
    assert first.seen.frame == Rect(here.x, here.y, here.w // 2, here.h)
    assert second.seen.frame == Rect(there.x, there.y, there.w, there.h // 2)
    eventually(lambda: first.seen.focused)
    lattices.history.undo()
    assert (first.seen.frame, second.seen.frame) == piled
    eventually(lambda: second.seen.focused)
