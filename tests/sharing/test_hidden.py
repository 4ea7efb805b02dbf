import contextlib
import os
import signal
import socket
import struct
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from rig.clients import Socket, cli, cli_json, fails_with
from rig.kde import Kde
from rig.waiting import eventually

CHROMIUM = (
    "chromium",
    "--no-sandbox",
    "--disable-gpu",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "about:blank",
)


def ask(desktop, *argv):
    return subprocess.run(argv, env=os.environ | desktop.env, capture_output=True, text=True, check=False).stdout


def showing(desktop, app):
    return ask(desktop, "xdotool", "search", "--onlyvisible", "--class", app).split()


def processes_on(desktop):
    found = psutil.process_iter(["environ"])
    return [each for each in found if (each.info["environ"] or {}).get("XAUTHORITY") == desktop.env["XAUTHORITY"]]


def keeper_of(desktop):
    return next(each for each in processes_on(desktop) if each.name() == "Xvfb").parent()


def test_its_socket_outlasts_a_compositor_that_looks_for_a_free_display(lattices):
    desktop = lattices.desktop.open()
    with contextlib.closing(Kde()), socket.socket(socket.AF_UNIX) as client:
        assert client.connect_ex(f"/tmp/.X11-unix/X{desktop.env['DISPLAY'][1:]}") == 0


def test_each_has_its_own_clipboard_and_accessibility_bus(lattices, run_on, tmp_path):
    desktops = [lattices.desktop.open(name) for name in ("one", "two")]
    for each in desktops:
        (tmp_path / each.name).write_text(each.name)
        run_on(each, "xclip", "-quiet", "-selection", "clipboard", tmp_path / each.name)
    for each in desktops:
        assert eventually(lambda on=each: ask(on, "xclip", "-o", "-selection", "clipboard")) == each.name
        address = ask(each, "sh", "-c", "gdbus call -e -d org.a11y.Bus -o /org/a11y/bus -m org.a11y.Bus.GetAddress")
        assert each.env["XDG_RUNTIME_DIR"] in address
        # Debian's Qt 5 joins the bus only some of the time unless it finds it there.
        assert each.env["XDG_RUNTIME_DIR"] in ask(each, "xprop", "-root", "AT_SPI_BUS")


@pytest.mark.timeout(120)
@pytest.mark.parametrize(
    "argv",
    [("mousepad",), (*CHROMIUM, "--host-resolver-rules=MAP * ~NOTFOUND", "about:blank")],
    ids=["mousepad", "chromium"],
)
def test_a_single_instance_app_opens_there_and_not_on_the_persons_screen(openbox, bus, lattices, run_on, argv):
    openbox.start(*argv)
    before = eventually(lambda: openbox.wids, 50)
    hidden = lattices.desktop.open("work")
    run_on(hidden, *argv)
    eventually(lambda: showing(hidden, argv[0]) or openbox.wids != before, 50)
    assert openbox.wids == before


def test_the_users_settings_apply_there_and_new_ones_are_kept(home, lattices):
    config = home.parent / ".config"
    (config / "git").mkdir(parents=True)
    (config / "git/config").write_text("[user]\nname = From Home\n")
    (config / "Editor").mkdir()
    (config / "Editor/SingletonLock").symlink_to("host-1")
    hidden = lattices.desktop.open("work")
    assert ask(hidden, "git", "config", "--global", "user.name") == "From Home\n"
    there = Path(hidden.env["XDG_CONFIG_HOME"])
    assert not (there / "Editor").exists()
    (there / "tool").mkdir()
    (there / "tool/login").write_text("kept")
    lattices.desktop.close("work")
    assert (config / "tool/login").read_text() == "kept"
    assert (config / "git/config").exists()


@pytest.mark.parametrize("ending", ["its agent goes", "its keeper is killed"])
def test_nothing_is_left_of_an_abandoned_desktop(lattices, run_on, ending):
    lattices.settings.set("desktop.idleMinutes", 0.005)
    listener = Socket()
    listener.call("events.subscribe", events=["desktop.changed"])
    script = "import lattices, sys; lattices.connect(agent='a').desktop.open('work'); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as owner:
        assert listener.receive()["params"] == {"name": "work", "change": "opened"}
        (hidden,) = lattices.desktop.list().desktops
        run_on(hidden, "mousepad")
        run_on(hidden, "tmux", "new-session", "-d").wait()
        eventually(lambda: showing(hidden, "mousepad"))
        os.kill(owner.pid if ending == "its agent goes" else keeper_of(hidden).pid, signal.SIGKILL)
        assert listener.receive()["params"] == {"name": "work", "change": "closed"}
    eventually(lambda: not processes_on(hidden))
    eventually(lambda: not Path(hidden.env["XDG_RUNTIME_DIR"]).exists())
    listener.close()


def move_pointer_over_vnc(path, x, y):
    """Returns the size that the server announced, once it has handled the move."""
    with socket.socket(socket.AF_UNIX) as vnc, vnc.makefile("rb") as replies:
        vnc.connect(path)
        vnc.sendall(replies.read(12))
        replies.read(replies.read(1)[0])
        vnc.sendall(b"\1\1")  # no authentication; share the desktop
        width, height, name_length = struct.unpack(">4xHH16xI", replies.read(28))
        replies.read(name_length)
        vnc.sendall(struct.pack(">BBHH", 5, 0, x, y) + struct.pack(">BBHHHH", 3, 0, 0, 0, 1, 1))
        replies.read(4)
        return width, height


def test_watching_is_view_only_until_the_person_takes_over(lattices, agent, meanwhile):
    hidden = agent.desktop.open("work", size="800x600")
    watching = lattices.desktop.watch()
    assert move_pointer_over_vnc(watching.socket, 11, 22) == (800, 600)
    assert not ask(hidden, "xdotool", "getmouselocation").startswith("x:11 y:22")
    assert not [each for process in processes_on(hidden) for each in process.net_connections("inet")]
    assert not Path(watching.socket).stat().st_mode & 0o077

    agent.computer.lease("a", "task")
    agent.capture.record(display=0)
    batch = meanwhile(agent.computer.play, [{"do": "caption", "line": "Waiting"}, {"do": "wait", "ms": 60_000}])
    eventually(lambda: lattices.computer.status().leases[0].caption)
    move_pointer_over_vnc(lattices.desktop.take_over().socket, 11, 22)
    eventually(lambda: ask(hidden, "xdotool", "getmouselocation").startswith("x:11 y:22"))
    for refused in (lambda: batch.result(20), agent.capture.screenshot, agent.windows.list, agent.desktop.close):
        with fails_with("taken_over"):
            refused()
    with fails_with("person_only"):
        agent.desktop.watch(stop=True)
    eventually(lambda: lattices.capture.status().recordings[0].state == "finished")

    assert not lattices.desktop.hand_back().taken_over
    agent.computer.caption("Going on")
    assert lattices.computer.status().leases[0].task == "task"
    lattices.desktop.watch(stop=True)
    assert not Path(watching.socket).exists()


def test_the_viewer_shows_it_live_and_closing_it_hands_back(openbox, lattices, agent, run_on):
    hidden = agent.desktop.open("work", size="800x600")
    assert cli_json("desktop", "take-over", "work")["viewer"]
    (viewer,) = eventually(lambda: openbox.wids)
    run_on(hidden, "xterm", "-bg", "#0000ff", "-geometry", "200x100+0+0")

    def pixel():
        frame = openbox.frame_of(viewer)
        return openbox.root.get_image(frame.x + 400, frame.y + 300, 1, 1, 2, 0xFFFFFF).data

    eventually(lambda: pixel() == b"\xff\0\0\0")
    with fails_with("window_denied"):
        agent.capture.screenshot(wid=viewer)
    openbox.tell(viewer, "_NET_CLOSE_WINDOW")
    eventually(lambda: not lattices.computer.status().taken_over)
    assert agent.windows.list(desktop="work").windows


def test_a_hidden_desktop_is_not_taken_for_the_persons_screen_and_its_server_ends_with_the_daemon(lattices):
    hidden = lattices.desktop.open("work")
    watching = cli_json("desktop", "take-over", env=hidden.env)
    assert "viewer" not in watching
    os.kill(lattices.daemon.status().pid, signal.SIGKILL)
    eventually(lambda: not [each for each in processes_on(hidden) if "vnc" in each.name()])
    assert not Path(watching["socket"]).exists()


def test_a_new_daemon_that_is_asked_nothing_about_desktops_still_clears_up_after_one(lattices):
    lattices.desktop.open("work")
    (hidden,) = lattices.desktop.list().desktops
    cli("daemon", "stop")
    cli("api", "schema", "windows.list")
    os.kill(keeper_of(hidden).pid, signal.SIGKILL)
    eventually(lambda: not Path(hidden.env["XDG_RUNTIME_DIR"]).exists())
    eventually(lambda: not processes_on(hidden))
