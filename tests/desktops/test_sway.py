"""What is particular to sway, and to the protocols that it shares with Hyprland."""

import shutil

import pytest
from rig.clients import Socket, fails_with
from rig.desktop import Rect
from rig.pictures import canvas_of
from rig.waiting import eventually

pytestmark = pytest.mark.only_on("sway")
CHROMIUM = (
    "--no-sandbox",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--password-store=basic",
)


def test_undo_tiles_a_window_where_it_was(desktop, lattices):
    windows = [desktop.open_window(title) for title in ("one", "two", "three")]
    before = [each.seen.frame for each in windows]
    assert lattices.windows.place(title="one", placement="center").verified
    assert [each.seen.tiled for each in windows] == [False, True, True]
    assert lattices.history.undo().verified
    assert [(each.seen.frame, each.seen.tiled) for each in windows] == [(frame, True) for frame in before]


def test_a_move_that_sway_does_not_announce_is_listed(desktop, lattices):
    window = desktop.open_window()
    lattices.windows.place(title=window.title, placement="left")
    desktop.command("move absolute position 33 44")
    assert window.seen.frame == Rect(33, 44, 640, 800)
    assert Rect.of(lattices.windows.get().frame) == window.seen.listed


def test_a_frame_is_the_containers_rect_in_every_result_and_placement(desktop, lattices):
    window = desktop.open_window()
    eventually(lambda: window.seen.bar)
    pixels = {"kind": "frame", "x": 100, "y": 0, "w": 600, "h": 500}
    for placement in ("right", pixels):
        before = window.seen.listed
        resolved = lattices.windows.resolve(placement=placement)
        planned = lattices.windows.place(placement=placement, dry_run=True)
        placed = lattices.windows.place(placement=placement)
        (moved,) = placed.receipt.mutations
        frames = resolved.frame, planned.frame, placed.frame, moved.to, moved.after
        assert set(map(Rect.of, frames)) == {window.seen.listed}
        assert (placed.verified, placed.note, Rect.of(moved.from_)) == (True, None, before)
    assert lattices.windows.get().title_bar == window.seen.bar > 0
    lattices.solo.enter()
    lattices.solo.exit()
    assert window.seen.listed == Rect(100, 0, 600, 500)


@pytest.mark.parametrize(("command", "state"), [("fullscreen", "fullscreen"), ("move scratchpad", "minimized")])
def test_placing_takes_a_window_out_of_its_state_and_undo_puts_it_back(desktop, lattices, command, state):
    window = desktop.open_window()
    desktop.command(command)
    before = window.seen
    assert lattices.windows.get(title=window.title).state == state
    assert lattices.windows.place(title=window.title, placement="right").verified
    assert (window.seen.frame, window.seen.showing) == (Rect(640, 0, 640, 800), True)
    assert lattices.history.undo().verified
    assert (window.seen.showing, lattices.windows.get(title=window.title).state) == (before.showing, state)


def workspace_of(desktop):
    return next(each["name"] for each in desktop.ask("workspaces") if each["floating_nodes"])


def test_a_window_keeps_its_workspace_whatever_that_is_called(desktop, lattices):
    window = desktop.open_window()
    desktop.command("""rename workspace to 'a; "b", $c'; workspace 1""")
    assert lattices.windows.place(title=window.title, placement="left").verified
    assert (workspace_of(desktop), window.seen.showing) == ('a; "b", $c', False)
    assert lattices.windows.move(title=window.title, space_id=6).verified
    assert workspace_of(desktop) == "7"
    assert lattices.history.undo().verified
    assert workspace_of(desktop) == 'a; "b", $c'


def test_a_denied_app_in_the_same_process_is_not_let_into_a_windows_picture(desktop, lattices, agent):
    desktop.open_window("open").ask("name_next", "keepassxc")
    desktop.open_window("vault")
    lattices.windows.present(title="vault", position={"kind": "frame", "x": 300, "y": 200, "w": 500, "h": 400})
    with fails_with("unsupported", "lies over"):
        agent.capture.screenshot(title="open")


def test_a_hidden_tab_has_no_pixels_and_the_shown_one_takes_clicks(desktop, lattices):
    _, shown = desktop.open_window("hidden"), desktop.open_window("shown")
    desktop.command("layout tabbed")
    with fails_with("window_not_visible"):
        lattices.capture.screenshot(title="hidden")
    canvas = canvas_of(shown, lattices)
    lattices.computer.click(title="shown", label="Canvas", button="right")
    assert eventually(lambda: shown.report["clicks"])[0][2:] == pytest.approx([canvas.w / 2, canvas.h / 2], abs=1)
    desktop.command("layout splith")


@pytest.mark.parametrize("transform", ["90", "180", "flipped-270"])
def test_a_turned_output_is_captured_upright(desktop, lattices, transform):
    window = desktop.open_window()
    frame = {"kind": "frame", "x": 1330, "y": 60, "w": 400, "h": 300}
    lattices.windows.place(title=window.title, placement=frame)
    upright = canvas_of(window, lattices)
    desktop.command(f"output HEADLESS-2 transform {transform}")
    try:
        lattices.windows.place(title=window.title, placement=frame)
        assert canvas_of(window, lattices) == upright
    finally:
        desktop.command("output HEADLESS-2 transform normal")


def test_pick_gives_the_window_that_is_clicked(desktop, lattices):
    left, right = desktop.open_window("left"), desktop.open_window("right")
    lattices.computer.click(title="right", label="Canvas", button="right")  # plugs in a pointer
    caller = Socket()
    caller.send({"id": 1, "method": "windows.pick"})
    assert caller.receive()["method"] == "$/progress"
    eventually(lambda: not right.report["active"])
    desktop.command("seat - cursor set 300 400; seat - cursor press button1; seat - cursor release button1")
    assert (caller.receive()["result"]["title"], left.report["clicks"]) == ("left", [])
    caller.close()


def test_a_locked_screen_stops_an_agent(desktop, agent):
    window = desktop.open_window()
    agent.computer.observe(title=window.title)
    locker = desktop.start("swaylock")
    try:
        eventually(lambda: not window.seen.focused)
        with fails_with("screen_locked"):
            agent.computer.click(title=window.title, label="Press me")
    finally:
        locker.terminate()
        desktop.restart()


def test_a_password_managers_secret_is_not_read(desktop, lattices):
    desktop.start("wl-copy", "--foreground", "plain ż")
    eventually(lambda: lattices.computer.clipboard().text == "plain ż")
    desktop.start("wl-copy", "--foreground", "--type", "x-kde-passwordManagerHint", "secret")
    eventually(lambda: "password" in desktop.run("wl-paste", "--list-types"))
    with fails_with("clipboard_secret"):
        lattices.computer.clipboard()


def test_chromium_and_gtk4_take_real_clicks_and_any_text(desktop, lattices, home):
    (page := home.parent / "page.html").write_text(
        "<meta charset=utf-8><title>page</title><input aria-label=Name style='margin:90px'>"
        "<button style='padding:0;font-size:6px' oncontextmenu='document.title=\"hit\";return false'>Tiny</button>"
    )
    flags = ["--ozone-platform=wayland", f"--user-data-dir={home.parent}/chromium", "--force-renderer-accessibility"]
    apps = [desktop.start("chromium", *CHROMIUM, *flags, f"--app=file://{page}", env={"ACCESSIBILITY_ENABLED": "1"})]
    try:
        eventually(lambda: "page" in desktop.windows())
        lattices.windows.place(title="page", placement="center")
        lattices.computer.verify(title="page", contains="Tiny", timeout=20)
        lattices.computer.clipboard("kept")
        for text in ("Éa ż 日本語 Ok", "and 😀!"):
            assert lattices.computer.type(text, title="page", label="Name").verified
        assert lattices.computer.clipboard().text == "kept"
        lattices.computer.click(title="page", label="Tiny", button="right")
        eventually(lambda: "hit" in desktop.windows())

        desktop.run("gsettings", "set", "org.gnome.calculator", "refresh-interval", "0")
        apps.append(desktop.start("gnome-calculator", env={"GSK_RENDERER": "cairo"}))
        eventually(lambda: "Calculator" in desktop.windows())
        lattices.windows.present(title="Calculator", position="right")
        for digit in "739":
            assert lattices.computer.click(title="Calculator", label=digit, hold=["shift"]).input == "pointer"
        assert lattices.computer.verify(title="Calculator", contains="739").verified
    finally:
        for app in apps:
            app.terminate()


def test_without_xwayland_a_terminal_that_needs_it_is_passed_over(desktop, lattices, home, monkeypatch):
    (folder := home.parent / "bin").mkdir()
    (folder / "x-terminal-emulator").symlink_to(shutil.which("xterm"))
    (home.parent / ".profile").write_text(f"PATH={folder}:$PATH")
    monkeypatch.delenv("DISPLAY")
    monkeypatch.delenv("TERMINAL")
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "wlroots")
    assert lattices.terminals.status().emulator[0] not in ("x-terminal-emulator", "xterm")
