import itertools

import pytest
from rig.clients import fails_with
from rig.compositor import OUTPUTS
from rig.pictures import canvas_of
from rig.waiting import eventually

TEXT = "Éa ż ß ñ 日本語 😀 ~`{}|\\\"' Ok"
#: More characters than one keymap holds, and more keys than are sent at once.
LONG_TEXT = "".join(map(chr, range(0x4E00, 0x4E00 + 150))) + " and So On" * 30
FOUR_KEYMAPS = "".join(map(chr, range(0x4E00, 0x4E00 + 300)))


def placed(desktop, lattices, display=1, **options):
    window = desktop.open_window(**options)
    lattices.windows.place(title=window.title, placement="4x4:2,2-3,3", display=display)
    return window


def clicks_agree(window, lattices, slack=0):
    """A point found in a screenshot, and an element found in the tree, are where the app gets the click."""
    canvas = canvas_of(window, lattices, 2 * slack)
    lattices.computer.click(title=window.title, x=canvas.x + 30, y=canvas.y + 20)
    lattices.computer.click(title=window.title, label="Canvas", button="right")
    eventually(lambda: len(window.report["clicks"]) == 4)
    first, _, second, _ = window.report["clicks"]
    assert first == pytest.approx(["button-press", 1, 30, 20], abs=slack)
    assert second == pytest.approx(["button-press", 3, canvas.w // 2, canvas.h // 2], abs=slack + 1)


def typing_arrives(window, lattices, text=TEXT):
    typed = lattices.computer.type(text, title=window.title, label="Text", as_keys=True, replace=True)
    assert (typed.input, typed.verified, window.report["text"]) == ("keys", True, text), typed


def test_press_by_label_leaves_the_focus_alone(desktop, agent):
    window, front = desktop.open_window("behind"), desktop.open_window("front")
    eventually(lambda: front.seen.focused)
    agent.computer.click(title="behind", label="Press me")
    assert agent.computer.type(TEXT, title="behind", label="Text").verified
    eventually(lambda: window.report["presses"] == 1)
    assert (window.report["text"], front.report["presses"], front.seen.focused) == (TEXT, 0, True)


@pytest.mark.parametrize("own_frame", [False, True], ids=["decorated", "own frame"])
def test_screenshot_tree_and_click_share_their_coordinates(desktop, lattices, own_frame):
    clicks_agree(placed(desktop, lattices, own_frame=own_frame), lattices)


def test_any_text_and_chords_arrive_as_keys(desktop, lattices):
    window, _ = desktop.open_window("typed in"), desktop.open_window("front")
    typing_arrives(window, lattices)
    if desktop.wayland:
        typing_arrives(window, lattices, LONG_TEXT)
    lattices.computer.press("ctrl+shift+k f5 alt+j", title=window.title)
    eventually(lambda: {"<Primary><Shift>k", "F5", "<Alt>j"} <= {*window.report["keys"]})


@pytest.mark.only_on("sway", "hyprland-lua", "hyprland-conf")
@pytest.mark.parametrize(
    ("x11", "slow_keys", "text"), [(False, 440, "SO ON" * 90), (True, 100, FOUR_KEYMAPS)], ids=["wayland", "xwayland"]
)
def test_a_slow_app_gets_exactly_the_text(desktop, lattices, x11, slow_keys, text):
    window = desktop.open_window(x11=x11)
    window.ask("dawdle", slow_keys)
    typing_arrives(window, lattices, text)


def test_double_click_scroll_and_drag(desktop, lattices):
    window = placed(desktop, lattices, display=0)
    canvas, title = canvas_of(window, lattices), window.title
    lattices.computer.drag(title=title, x=canvas.x + 10, y=canvas.y + 10, to_x=canvas.x + 90, to_y=canvas.y + 50)
    eventually(lambda: window.report["clicks"] == [["button-press", 1, 10, 10], ["button-release", 1, 90, 50]])
    lattices.computer.click(title=title, x=canvas.x + 200, y=canvas.y + 80, count=2)
    eventually(lambda: ["2button-press", 1, 200, 80] in window.report["clicks"])
    lattices.computer.scroll("down", amount=3, title=title, label="Canvas")
    lattices.computer.scroll("left", amount=1, title=title, label="Canvas")
    eventually(lambda: [each for each, _ in itertools.groupby(window.report["scrolls"])] == ["down", "left"])
    with fails_with("outside_window"):
        lattices.computer.click(title=title, x=5, y=790)


def test_the_clipboard_goes_both_ways(desktop, lattices):
    window = desktop.open_window()
    typing_arrives(window, lattices, "copied ż")
    lattices.computer.press("ctrl+a ctrl+c", title=window.title)
    eventually(lambda: lattices.computer.clipboard().text == "copied ż")
    long = TEXT * 10_000
    lattices.computer.clipboard(long)
    eventually(lambda: window.ask("pasted") == long)


def test_an_xwayland_window_works_like_any_other(wayland, lattices):
    window = placed(wayland, lattices, x11=True)
    listed = lattices.windows.get(title=window.title)
    assert (listed.app.lower(), listed.pid, listed.display) == ("probe", window.pid, 1)
    clicks_agree(window, lattices)
    typing_arrives(window, lattices, TEXT + LONG_TEXT)


@pytest.mark.parametrize("scale", [2, 1.5])
def test_a_scaled_output_has_one_coordinate_space(wayland, lattices, scale):
    lattices.windows.list()
    pixels = wayland.set_scale(scale) or OUTPUTS[1].w
    try:
        area = wayland.work_areas()[1]
        eventually(lambda: lattices.spaces.list().displays[1].scale == pytest.approx(scale, abs=0.02))
        assert area.w == pytest.approx(pixels / scale, abs=8)
        window = wayland.open_window()
        assert lattices.windows.place(title=window.title, placement="left", display=1).verified
        assert window.seen.frame == pytest.approx((area.x, area.y, area.w / 2, area.h), abs=1)
        shot = lattices.capture.screenshot(display=1)
        assert (shot.width, shot.height) == (shot.frame.w, shot.frame.h)
        clicks_agree(window, lattices, slack=2)
    finally:
        wayland.set_scale(1)


def test_an_output_is_unplugged_and_then_the_compositor_restarts(desktop, enter, lattices):
    desktop.make_pluggable()
    enter(desktop)
    window = placed(desktop, lattices)
    clicks_agree(window, lattices)
    try:
        desktop.unplug()
        eventually(lambda: len(lattices.spaces.list().displays) == 1)
        with fails_with("display_not_found"):
            lattices.windows.place(title=window.title, placement="left", display=1)
        assert lattices.windows.present(title=window.title, position="right").verified
        assert window.seen.frame.x == 640
        assert lattices.capture.screenshot(target="desktop").width == 1280
    finally:
        desktop.restart()

    enter(desktop)
    lattices.close()  # X11 may be back under another name, which a client tells when it connects
    window = desktop.open_window()
    before = window.seen.frame
    with fails_with("cannot_undo"):
        lattices.history.undo()
    assert window.seen.frame == before
    assert lattices.windows.place(title=window.title, placement="left", display=1).verified
    clicks_agree(window, lattices)
    typing_arrives(window, lattices)
