import pytest
from rig.desktop import Rect
from rig.fingers import fingers_on
from rig.waiting import eventually


@pytest.fixture(autouse=True)
def _no_blink_left(desktop, lattices):
    yield
    lattices.helpers.stop("blink")


def test_a_pin_leaves_the_keyboard_alone_until_it_is_edited(desktop, lattices, agent):
    window, area = desktop.open_window(), desktop.work_areas()[0]

    def body():
        return lattices.canvas.notes.get("plan").body

    def reaches_the_app(key):
        fingers.press(key)
        return key.upper() in window.report["keys"]

    with fingers_on(desktop.env) as fingers:
        lattices.windows.focus(title="window")
        eventually(lambda: window.report["active"])
        frame = Rect.of(agent.canvas.pin(title="Plan", body="- [ ] one", at="bottom-left", display=0).frame)
        assert (frame.x, frame.y + frame.h) == (area.x + 12, area.y + area.h - 12)
        fingers.press("f5")
        eventually(lambda: "F5" in window.report["keys"])
        # Nothing tells when a compositor has begun to show the pin, so the box is clicked until it is ticked.
        eventually(lambda: fingers.click(frame.x + 24, frame.y + 52) or "[x]" in body())

        lattices.canvas.focus("plan", edit=True)
        eventually(lambda: fingers.press("end a") or body().endswith("a"))
        if desktop.wayland:  # where it is a managed window meanwhile, with its shadow
            eventually(lambda: desktop.windows()["Pin: plan"].frame.x == frame.x - 16)
        fingers.type(" two")
        eventually(lambda: body().endswith("a two"))
        fingers.press("escape")
        eventually(lambda: reaches_the_app("f7"))
