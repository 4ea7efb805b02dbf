import contextlib
import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from rig.clients import cli, cli_json, fails_with
from rig.tmux import project, sessions
from rig.waiting import eventually

from lattices import LatticesError


def size_seen_with(env):
    probe = ["xdotool", "getdisplaygeometry"]
    return subprocess.run(probe, env=os.environ | env, capture_output=True, text=True).stdout.split()


def processes_on(desktop):
    mark = desktop.env["XAUTHORITY"]
    everyone = psutil.process_iter(["environ", "name"])
    return [each for each in everyone if (each.info["environ"] or {}).get("XAUTHORITY") == mark]


def test_a_hidden_desktop_is_apart_from_the_persons(openbox, lattices):
    hidden = lattices.desktop.open("work", size="1280x720")
    assert size_seen_with(hidden.env) == ["1280", "720"]
    assert size_seen_with({"DISPLAY": hidden.env["DISPLAY"]}) == []
    assert lattices.desktop.open("work").already_open

    launched = lattices.sessions.launch(project(), desktop="work", placement="left")
    assert (sessions(), sessions(hidden.env)) == ([], [launched.session])
    assert openbox.wids == [] == lattices.windows.list().windows
    assert [each["wid"] for each in cli_json("windows", "list", env=hidden.env)["windows"]] == [launched.wid]
    assert lattices.history.undo().verified
    with fails_with("desktop_not_found", "Did you mean work?"):
        lattices.windows.list(desktop="wrok")


def test_a_running_window_cannot_be_moved_there_and_the_error_says_so(openbox, lattices):
    openbox.open_window(app="Mine")
    name = lattices.desktop.open().name
    with fails_with("window_not_found", "cannot be moved"):
        lattices.windows.move(app="mine", space_id=0, desktop=name)


def test_with_no_screen_the_first_is_the_default_and_outlives_the_daemon(lattices):
    first = lattices.desktop.open(size="800x600")
    lattices.desktop.open(size="900x700")
    opened = lattices.apps.open("xterm")
    cli("daemon", "stop")
    snapshot = lattices.desktop.snapshot()
    assert (snapshot.desktop, snapshot.frontmost.wid) == (first.name, opened.wid)
    assert lattices.capture.screenshot(display=0).width == 800


@pytest.mark.parametrize("ending", ["close", "stop --all"])
def test_nothing_outlives_it(lattices, ending):
    hidden = lattices.desktop.open("work")
    lattices.sessions.launch(project(panes=[{"cmd": "sleep 600"}]), desktop="work")
    assert {"Xvfb", "openbox", "xterm"} <= {each.name() for each in processes_on(hidden)}
    cli(*(["desktop", "close"] if ending == "close" else ["daemon", "stop", "--all"]))
    eventually(lambda: not processes_on(hidden))
    assert not Path(hidden.env["XDG_RUNTIME_DIR"]).exists()
    assert lattices.desktop.list().desktops == []


def test_its_apps_end_though_they_hang_and_what_only_carries_its_variables_goes_on(lattices):
    hidden = lattices.desktop.open("work")
    env = os.environ | hidden.env
    with subprocess.Popen(["sleep", "600"], env=env) as bystander, subprocess.Popen(["xterm"], env=env) as guest:
        try:
            eventually(lambda: lattices.windows.list(desktop="work").windows)
            app = lattices.apps.open("xterm", desktop="work")
            # The next daemon carries the variables too, and is a client of that X server.
            cli("daemon", "stop")
            cli("windows", "list", env=hidden.env)
            daemon = lattices.daemon.status().pid
            for pid in (app.pid, guest.pid):
                os.kill(pid, signal.SIGSTOP)
            lattices.desktop.close("work")
            eventually(lambda: {each.pid for each in processes_on(hidden)} - {daemon} == {bystander.pid})
            assert (guest.wait(), lattices.daemon.status().pid) == (-signal.SIGKILL, daemon)
        finally:
            bystander.kill()
            guest.kill()


def test_its_window_manager_is_started_again(lattices):
    hidden = lattices.desktop.open()
    wid = lattices.apps.open("xterm").wid

    def managers():
        return [each for each in processes_on(hidden) if each.info["name"] == "openbox"]

    def is_placed():
        with contextlib.suppress(LatticesError):
            return lattices.windows.place(wid, "right").frame.x > 0
        return False

    (first,) = managers()
    first.kill()
    eventually(lambda: [each for each in managers() if each.pid != first.pid])
    eventually(is_placed)


def test_a_killed_keeper_takes_its_desktop_along(lattices):
    hidden = lattices.desktop.open("work")
    server = next(each for each in processes_on(hidden) if each.name() == "Xvfb")
    os.kill(server.ppid(), signal.SIGKILL)
    eventually(lambda: not processes_on(hidden))
    assert lattices.desktop.list().desktops == []
    assert not Path(hidden.env["XDG_RUNTIME_DIR"]).exists()


def test_what_runs_on_an_agents_desktop_is_that_agent_and_it_closes_only_its_own(lattices, agent):
    theirs = agent.desktop.open("theirs")
    lattices.desktop.open("mine")
    assert cli_json("daemon", "status", env=theirs.env)["agent"] == "tester"
    with fails_with("person_only"):
        agent.desktop.close("mine")
    assert agent.desktop.close().name == "theirs"


@pytest.mark.parametrize("params", [{"name": "../x"}, {"name": ""}, {"size": "big"}, {"size": "99999x99999"}], ids=str)
def test_bad_names_and_sizes_are_refused(lattices, params):
    with fails_with("invalid_params"):
        lattices.desktop.open(**params)
