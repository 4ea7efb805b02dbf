"""What GNOME and KDE do in their own way: both are driven by a script of ours, under the person's keyboard layout."""

import contextlib
import json
import os
import signal
import socket
import stat

import psutil
import pytest
from rig import tmux
from rig.clients import LATTICES, Socket, cli, cli_json, fails_with
from rig.desktop import Rect
from rig.gnome import Gnome
from rig.waiting import eventually

from lattices import LatticesError

both = pytest.mark.only_on("gnome", "kde")
gnome, kde = pytest.mark.only_on("gnome"), pytest.mark.only_on("kde")
toolkits = pytest.mark.parametrize("x11", [False, True], ids=["wayland", "xwayland"])

MIDDLE = {"kind": "frame", "x": 300, "y": 200, "w": 500, "h": 400}


def focused_window(desktop, **options):
    window = desktop.open_window(**options)
    eventually(lambda: window.report["active"])
    return window


def typed(window, text):
    with contextlib.suppress(AssertionError):
        eventually(lambda: window.report["text"] == text, timeout=5)
    return window.report["text"]


def finding(name, *flags):
    return next(each for each in cli_json("doctor", *flags)["checks"] if each["name"] == name)


def test_doctor_installs_the_extension_and_says_what_works_until_the_next_login(enter, lattices, agent):
    session = Gnome(installed=False)
    try:
        enter(session)
        with fails_with("unsupported", "lattices doctor --fix"):
            lattices.windows.list()
        assert "lattices doctor --fix" in finding("desktop")["fix"]
        with fails_with("person_only"):
            agent.desktop.prepare()

        printed = cli("doctor", "--fix").stdout
        assert "enabled it" in printed
        assert "Log out and in again. Until then hidden desktops" in printed
        enabled = session.run("gsettings", "get", "org.gnome.shell", "enabled-extensions")
        assert enabled == "['theirs@example.org', 'lattices@lattices-workspace']\n"
        assert lattices.windows.list(desktop=lattices.desktop.open().name).windows == []
        project = tmux.project(panes=[{"name": "one", "cmd": "cat"}])
        tmux.runs(lattices.sessions.launch(str(project), attach=False).session, "cat")
        assert "nothing" in finding("fix", "--fix")["detail"]

        session.restart()
        session.open_window("after the login")
        assert finding("desktop")["ok"]
        assert [each.title for each in lattices.windows.list().windows] == ["after the login"]

        assert "removed" in lattices.desktop.prepare(remove=True).done
        assert not list(session.folder.glob(".local/share/gnome-shell/extensions/*"))
        assert session.run("gsettings", "get", "org.gnome.shell", "enabled-extensions") == "['theirs@example.org']\n"
    finally:
        session.close()


@gnome
def test_the_extension_is_private_and_comes_back_after_being_switched_off(desktop, lattices):
    desktop.open_window()
    (before,) = lattices.windows.list().windows
    assert stat.S_IMODE((desktop.folder / "lattices").stat().st_mode) == 0o700
    exported = desktop.run("gdbus", "introspect", "-e", "-r", "-d", "org.gnome.Shell", "-o", "/")
    assert "attices" not in exported + desktop.call("org.freedesktop.DBus", "ListNames")

    desktop.run("gnome-extensions", "disable", "lattices@lattices-workspace")
    eventually(lambda: not list(desktop.folder.glob("lattices/gnome-*")))
    with fails_with("unsupported", "switched off"):
        lattices.windows.list()
    assert lattices.desktop.prepare().done

    def listed():  # the extension's socket exists a moment before it listens
        with contextlib.suppress(LatticesError):
            return lattices.windows.list().windows

    assert eventually(listed) == [before]


@gnome
def test_keys_never_go_to_the_overview(desktop, lattices):
    window = focused_window(desktop)
    desktop.evaluate("Main.overview.show()")
    try:
        lattices.computer.type("typed", title=window.title, as_keys=True)
    finally:
        assert desktop.evaluate("Main.overview.searchEntry.text") == ""
    assert window.report["text"] == "typed"


@kde
def test_kwin_permits_our_own_program_and_no_other_python(desktop, lattices, tmp_path):
    window = focused_window(desktop)
    lattices.computer.press("a", title=window.title)
    assert window.report["text"] == "a"
    assert "org_kde_plasma_shell" in (offered := desktop.run("wayland-info"))
    assert "fake_input" not in offered
    entry = (desktop.folder / ".local/share/applications/lattices-kwin.desktop").read_text()
    assert f'Exec="{desktop.folder}/.local/share/lattices/kwin/lattices-' in entry


@kde
def test_a_stopped_daemon_leaves_no_script_in_kwin(desktop, lattices):
    def scripts():
        return desktop.run("gdbus", "introspect", "-e", "-r", "-d", "org.kde.KWin", "-o", "/").count("kwin.Script ")

    eventually(lambda: scripts() == 0)
    lattices.windows.list()
    assert scripts() == 1
    cli("daemon", "stop", "--all")
    eventually(lambda: scripts() == 0)


@both
@toolkits
@pytest.mark.parametrize("state", ["maximized", "fullscreen", "minimized"])
def test_a_window_leaves_its_state_and_undo_brings_it_back(desktop, lattices, state, x11):
    window = focused_window(desktop, x11=x11)
    window.ask({"maximized": "maximize", "fullscreen": "fullscreen", "minimized": "iconify"}[state])
    eventually(lambda: desktop.state_of(window) == state and (state == "minimized" or window.seen.frame.w == 1280))
    eventually(lambda: lattices.windows.get(title=window.title).state == state)
    before = window.seen.frame
    assert lattices.windows.place(title=window.title, placement=MIDDLE).verified
    assert (desktop.state_of(window), window.seen.frame) == ("normal", Rect(300, 200, 500, 400))
    assert lattices.history.undo().verified
    assert (desktop.state_of(window), window.seen.frame) == (state, before)


@both
def test_an_empty_space_can_be_shown(desktop, lattices):
    window = desktop.open_window()
    lattices.spaces.switch(1)
    eventually(lambda: not window.seen.showing)
    assert not lattices.windows.get(title=window.title).is_on_screen


@both
def test_pick_gives_the_window_that_is_clicked(desktop, lattices):
    left, _ = desktop.open_window("left"), desktop.open_window("right")
    for title in ("left", "right"):
        lattices.windows.place(title=title, placement=title, display=0)
    lattices.computer.press("a", title="left")
    with contextlib.closing(Socket()) as caller:
        caller.send({"id": 1, "method": "windows.pick"})
        assert caller.receive()["method"] == "$/progress"
        with fails_with("pointer_busy"):
            lattices.windows.pick()
        if desktop.backend == "gnome":
            desktop.click(300, 400)
        else:
            lattices.computer.click(title="left", x=300, y=400)
        assert (caller.receive()["result"]["title"], left.report["clicks"]) == ("left", [])


@gnome
def test_a_pick_that_nobody_answers_gives_the_pointer_back(desktop, lattices):
    lattices.windows.list()
    with contextlib.closing(Socket()) as caller:
        caller.send({"id": 1, "method": "windows.pick"})
        eventually(lambda: desktop.evaluate("Main.modalCount") == 1)
    eventually(lambda: desktop.evaluate("Main.modalCount") == 0)


@both
@pytest.mark.parametrize("layout", [0, 1, 2], ids=["us", "fr", "ru"])
def test_text_and_shortcuts_arrive_under_any_layout_and_caps_lock(desktop, lattices, layout):
    window = focused_window(desktop)
    desktop.use_layout(layout)
    try:
        for caps in ("off", "on"):
            for text in ("Azerty 1@{}<|", "éà€ Привет", "ż 日本語 🙂"):
                lattices.computer.press("ctrl+a", title=window.title)
                lattices.computer.type(text, title=window.title, as_keys=True)
                assert typed(window, text) == text, f"with Caps Lock {caps}"
            lattices.computer.press("capslock", title=window.title)
    finally:
        desktop.use_layout(0)


@both
@toolkits
def test_typing_what_the_layout_lacks_leaves_the_clipboard_as_it_was(desktop, lattices, x11):
    window = focused_window(desktop, x11=x11)
    lattices.computer.clipboard("the person's")
    text = "日本語 🙂 " * 200
    lattices.computer.type(text, title=window.title, as_keys=True)
    eventually(lambda: window.report["text"] == text)
    assert window.ask("pasted") == lattices.computer.clipboard().text == "the person's"


@both
def test_no_button_stays_down_when_action_is_killed_mid_drag(desktop, lattices, home):
    window = focused_window(desktop)
    lattices.windows.place(title=window.title, placement=MIDDLE)
    drag = ("computer", "drag", "--title", window.title, "--x", 400, "--y", 500, "--to-x", 600, "--to-y", 520)
    with psutil.Popen([LATTICES, *map(str, drag), "--duration-ms", "5000"]):
        eventually(lambda: window.report["clicks"])
        os.kill(lattices.daemon.status().helpers["action"].pid, signal.SIGKILL)
    eventually(lambda: [each[0] for each in window.report["clicks"]] == ["button-press", "button-release"])


@gnome
def test_the_shell_survives_clients_that_go_with_a_key_down(desktop):
    shift = {"id": 1, "action": "hands.send", "strokes": [[42, True]]}
    for _ in range(40):
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(desktop.folder / "lattices/gnome-wayland-0"))
            client.sendall(json.dumps(shift).encode() + b"\n")
            assert json.loads(client.recv(4096)) == {"id": 1, "result": None}
    desktop.evaluate("imports.system.gc()")
    eventually(lambda: desktop.evaluate("global.get_pointer()[2]") == 0)
