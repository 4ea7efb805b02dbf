"""The tray, the settings window, and their start at login."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from PIL import Image
from rig.blink import blink_pid, kill_blink
from rig.clients import cli, fails_with
from rig.waiting import eventually

import lattices as sdk


def has_red(person):
    picture = person.picture(person.sees("Lattices Settings"))
    return (0xBF, 0x2A, 0x2A) in {colour for _, colour in picture.getcolors(1 << 24)}


@pytest.fixture
def panel(openbox, bus):
    program = [sys.executable, "-I", Path(__file__).parents[1] / "rig/panel.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(program, env=openbox.env, text=True, **pipes) as process:
        process.stdout.readline()

        def menu(click=""):
            print(click, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield menu


def test_the_tray_runs_helpers_and_notes_and_outlives_a_crash(person, panel, lattices, agent, home):
    def choose(path, then):
        """A click is lost when the menu is being made anew, as it would be for a person."""
        eventually(lambda: then() or (path in panel() and panel(path) and then()))

    with fails_with("person_only"):
        agent.ui.start()
    lattices.canvas.notes.create("Plan", "- [ ] Ship")
    assert not lattices.ui.start().warning
    assert lattices.hotkeys.list().active
    eventually(lambda: {"Settings…", "Blink: running", "Action: not running/Start", "Notes/Plan"} <= {*panel()})

    choose("Action: not running/Start", lambda: "Action: running/Quit" in panel())
    action = psutil.Process(lattices.daemon.status().helpers["action"].pid)
    choose("Action: running/Quit", lambda: "Action: not running" in panel())
    eventually(lambda: not action.is_running() or action.status() == psutil.STATUS_ZOMBIE)

    lattices.canvas.pin("plan")
    eventually(lambda: panel().get("Notes/Plan"))
    choose("Notes/Unpin all", lambda: not person.frame("Pin: plan"))

    choose("Command palette", lambda: person.frame("Lattices palette"))

    kill_blink(lattices)
    eventually(lambda: "Settings…" in panel())
    choose("Quit", lambda: not blink_pid(lattices))
    assert not lattices.ui.status().started and not lattices.hotkeys.list().active


def test_settings_are_changed_from_the_keyboard(person, lattices, home):
    def search(text):
        lattices.ui.settings(text)
        eventually(lambda: person.keyboard_is_in() == "Lattices Settings")

    def stored():
        return json.loads((home / "settings.json").read_text())

    lattices.settings.set("ui.theme", "light")
    search("runs.keep")
    frame = person.sees("Lattices Settings")
    eventually(lambda: person.pixel(frame.x + frame.w // 2, frame.y + frame.h - 60) == "#ffffff")

    assert not has_red(person)
    person.press("Return", "0", "Return")
    eventually(lambda: has_red(person))
    assert "runs.keep" not in stored()
    person.press("ctrl+a", "7", "Return")
    eventually(lambda: stored().get("runs.keep") == 7 and not has_red(person))

    person.press("ctrl+f", "ctrl+a")
    person.type("agents.notify\r ")
    eventually(lambda: stored().get("agents.notify") is False)
    person.press("ctrl+f", "ctrl+a")
    person.type("nogesturesin\runconfirmed")
    person.press("ctrl+f", "ctrl+a")
    person.type("runs.keep\r9\r")
    eventually(lambda: stored().get("runs.keep") != 7)
    assert "mouse.noGesturesIn" not in stored()
    person.press("ctrl+f", "ctrl+a")
    person.type("nogesturesin\rgimp, my app\r")
    eventually(lambda: stored().get("mouse.noGesturesIn") == ["gimp", "my app"])
    person.press("Escape")
    person.sees_no("Lattices Settings")


def test_an_agent_neither_sees_the_menu_nor_works_the_settings(openbox, person, panel, lattices, agent):
    window = openbox.open_window("app", frame=(0, 0, 1200, 900), colour=0x336699)
    lattices.settings.set("computer.attention", "allow")
    lattices.settings.set("ui.theme", "light")
    lattices.ui.start()
    eventually(lambda: "Settings…" in panel())
    openbox.run("xdotool", "mousemove", 300, 200)
    panel("icon")
    region = dict(zip("xywh", person.sees("Lattices menu"), strict=True))

    def colours(client):
        return {colour for _, colour in Image.open(client.capture.screenshot(region=region).path).getcolors(1 << 16)}

    eventually(lambda: len(colours(lattices)) > 10)
    assert colours(agent) == {(0x33, 0x66, 0x99)}
    eventually(lambda: person.click(1500, 1000) or not person.frame("Lattices menu"))

    lattices.ui.settings("runs.keep")
    eventually(lambda: person.keyboard_is_in() == "Lattices Settings")
    before = lattices.settings.get("runs.keep").value
    with ThreadPoolExecutor() as pool:
        # The keys arrive amid an act of the agent's, as they do when it sends Alt+Tab and types on.
        acting = pool.submit(agent.computer.play, [{"do": "wait", "ms": 10_000}] * 6, wid=window.id)
        try:
            eventually(lambda: lattices.computer.status().leases)
            person.press("Return", "ctrl+a", "7", "Return")
            eventually(lambda: has_red(person))
            assert lattices.settings.get("runs.keep").value == before
        finally:
            lattices.computer.revoke()
        assert acting.exception().code == "lease_revoked"


def test_the_start_at_login_works_and_is_taken_back(person, home, monkeypatch):
    user, odd = home.parent, home.parent / 'a "b" $c 50%'
    odd.symlink_to(home, target_is_directory=True)
    home.mkdir(exist_ok=True)
    monkeypatch.setenv("LATTICES_HOME", str(odd))
    with sdk.connect() as lattices:
        unit = lattices.ui.autostart(via="systemd").autostart
        assert (user / ".config/systemd/user/graphical-session.target.wants/lattices.service").samefile(unit)
        checked = subprocess.run(["systemd-analyze", "--user", "verify", unit], capture_output=True, text=True)
        assert checked.returncode == 0 and "lattices" not in checked.stderr, checked.stderr

        entry = lattices.ui.autostart().autostart
        assert entry == str(user / ".config/autostart/lattices.desktop") and not os.path.exists(unit)
        lattices.canvas.pin(title="Plan")
    cli("daemon", "stop", "--all")
    person.sees_no("Pin: plan")

    session = {name: os.environ[name] for name in ("HOME", "DISPLAY", "XDG_RUNTIME_DIR")}
    subprocess.run(["gio", "launch", entry], env=session | {"PATH": "/usr/bin:/bin"}, check=True)
    person.sees("Pin: plan")
    with sdk.connect() as lattices:
        eventually(lambda: lattices.ui.status().started and lattices.hotkeys.list().active)
        assert lattices.ui.autostart(False).autostart is None
    assert not list((user / ".config").rglob("*lattices*"))
