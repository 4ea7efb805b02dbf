"""The life of the daemon and its helpers."""

import asyncio
import json
import os
import select
import signal
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from rig.clients import Socket, cli, cli_json, fails_with, mcp_client
from rig.waiting import eventually

import lattices as sdk
from lattices.core.desktop.port import PATIENCE, Seat
from lattices.core.desktop.x11.connection import XConnection
from lattices.core.domains.capture.screenshots import shoot


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE and psutil.Process(pid).num_threads() == 1
    except psutil.NoSuchProcess:
        return True


def kill(pid):
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: gone(pid))


def sockets_with_unread_input(pid):
    sockets = subprocess.run(["ss", "-xpH"], capture_output=True, text=True, check=True).stdout.splitlines()
    return sum(f"pid={pid}," in line and line.split()[2] != "0" for line in sockets)


def test_racing_clients_start_one_daemon(home):
    with ThreadPoolExecutor(8) as pool:
        pids = set(pool.map(lambda _: cli_json("daemon", "status")["pid"], range(8)))
    assert len(pids) == 1
    assert (home / "log/daemon.log").read_text().count("started") == 1


def test_state_is_the_owners_alone_and_nothing_listens_on_tcp(openbox, lattices, home):
    lattices.windows.place(openbox.open_window().wid, "left")
    lattices.capture.screenshot()
    lattices.settings.set("terminal", "xterm")
    assert [each for each in (home, *home.rglob("*")) if stat.S_IMODE(each.stat().st_mode) & 0o077] == []
    status = lattices.daemon.status()
    for pid in (status.pid, status.helpers["action"].pid):
        assert psutil.Process(pid).net_connections("inet") == []


def test_a_killed_daemon_leaves_a_stale_socket_that_is_replaced(lattices, home):
    first = lattices.daemon.status().pid
    kill(first)
    assert (home / "run/daemon.sock").exists()
    assert lattices.daemon.status().pid != first


def test_a_daemon_whose_socket_was_deleted_gives_way(home):
    first = cli_json("daemon", "status")["pid"]
    (home / "run/daemon.sock").unlink()
    assert cli_json("daemon", "status")["pid"] != first
    eventually(lambda: gone(first))
    assert (home / "run/daemon.sock").exists()


def test_stop_ends_the_daemon_and_starts_none(home):
    assert "not running" in cli("daemon", "stop").stdout
    assert not home.exists()
    pid = cli_json("daemon", "status")["pid"]
    cli("daemon", "stop")
    eventually(lambda: gone(pid))
    assert not (home / "run/daemon.sock").exists()


def test_a_home_too_long_for_a_socket_address_works(home):
    env = {"LATTICES_HOME": str(home / ("long " * 30))}
    assert cli_json("daemon", "status", env=env)["home"] == env["LATTICES_HOME"]
    assert cli("daemon", "stop", env=env).stdout == "Stopped.\n"


def test_a_home_that_cannot_be_made_is_named(home):
    home.write_text("")
    assert str(home) in cli_json("daemon", "status", status=1)["message"]


def test_only_a_newer_client_replaces_the_daemon_and_only_when_it_is_free(openbox, lattices, raw):
    pid = lattices.daemon.status().pid
    assert "result" in raw.call("daemon.hello", build=[0, 0, 1, 0])

    picking = Socket()
    picking.send({"id": 1, "method": "windows.pick"})
    assert picking.receive()["method"] == "$/progress"
    assert "result" in raw.call("daemon.hello", build=[999, 0, 0, 0])
    picking.send({"method": "$/cancel", "params": {"id": 1}})
    assert picking.receive()["error"]["data"]["code"] == "cancelled"
    assert lattices.daemon.status().pid == pid

    assert raw.call("daemon.hello", build=[999, 0, 0, 0])["error"]["data"]["code"] == "retiring"
    assert lattices.daemon.status().pid != pid


def test_a_retiring_daemon_answers_every_call_that_it_was_sent(raw):
    calls = [{"id": number, "method": "daemon.status"} for number in range(1, 101)]
    newer = {"id": 0, "method": "daemon.hello", "params": {"build": [999]}}
    cancel = {"method": "$/cancel", "params": {"id": 7}}
    raw.send("".join(f"{json.dumps(each)}\n" for each in (newer, cancel, *calls)).encode())
    replies = [(each["id"], each["error"]["data"]["code"]) for each in iter(raw.receive, None)]
    assert replies == [(number, "retiring") for number in range(101)]


@pytest.mark.anyio
@pytest.mark.parametrize("surface", ["sdk", "aio", "mcp"])
async def test_a_call_that_meets_a_retiring_daemon_goes_to_the_next(lattices, raw, surface):
    async with sdk.aio.connect() as awaiting, mcp_client() as agent:

        async def status():
            if surface == "mcp":
                return (await agent.call_tool("daemon_status")).structured_content["pid"]
            return (
                await (awaiting.daemon.status() if surface == "aio" else asyncio.to_thread(lattices.daemon.status))
            ).pid

        pid = await status()
        assert "result" in raw.call("daemon.status")
        os.kill(pid, signal.SIGSTOP)
        try:
            eventually(lambda: psutil.Process(pid).status() == psutil.STATUS_STOPPED)
            raw.send({"id": 1, "method": "daemon.hello", "params": {"build": [999]}})
            asking = asyncio.create_task(status())
            await asyncio.to_thread(eventually, lambda: sockets_with_unread_input(pid) == 2)
        finally:
            os.kill(pid, signal.SIGCONT)
        assert await asking != pid


def test_progress_names_a_call_whose_id_is_zero(openbox, raw):
    raw.send({"id": 0, "method": "windows.pick"})
    assert raw.receive()["params"]["id"] == 0


def test_settings_survive_a_restart_and_keep_other_keys(lattices, home):
    lattices.daemon.status()
    (home / "settings.json").write_text('{"mine": 1, "TERMINAL": "foot"}')
    assert lattices.settings.get("terminal").value == "foot"
    cli("settings", "set", "terminal", "kitty")
    cli("daemon", "stop")
    assert lattices.settings.get("terminal").value == "kitty"
    assert json.loads((home / "settings.json").read_text()) == {"version": 1, "mine": 1, "terminal": "kitty"}
    with fails_with("invalid_params"):
        lattices.settings.set("terminal", 7)
    with fails_with("setting_not_found", "terminal"):
        lattices.settings.get("termnal")
    assert lattices.settings.reset("terminal").value == ""
    (home / "settings.json").write_text('{\n"desktop.idleMinutes": "soon"}')
    assert "settings.json:2" in lattices.settings.list().warning


def test_a_setting_too_large_to_read_back_is_refused_and_the_others_still_work(lattices, agent):
    with fails_with("too_large", "settings.json"):
        agent.settings.set("projects.roots", ["/" + "x" * 999] * 1100)
    assert lattices.settings.set("terminal", "foot").value == "foot"


def test_the_log_is_bounded_and_holds_no_parameters(raw, lattices, home):
    raw.call("daemon.hello", agent="a" * 2000)
    for _ in range(1500):
        raw.call("settings.get", name="hunter2")
    assert 1 << 20 <= sum(each.stat().st_size for each in (home / "log").iterdir()) <= 2 << 20
    (entry,) = lattices.diagnostics.list(limit=1).entries
    assert "setting_not_found" in entry.message
    assert "hunter2" not in entry.message


def test_the_daemon_finds_the_display_of_a_later_client(start_desktop, lattices):
    with fails_with("no_desktop", "desktop.open"):
        lattices.windows.list()
    window = start_desktop().open_window()
    assert cli_json("windows", "list")["windows"][0]["wid"] == window.wid
    assert lattices.windows.list().windows[0].wid == window.wid


def test_a_dead_x_server_is_an_error_and_a_new_one_is_found(start_desktop, lattices, monkeypatch):
    first = start_desktop()
    pid = lattices.daemon.status().pid
    lattices.capture.screenshot()
    first.server.terminate()
    first.server.wait()
    for call in (lattices.windows.list, lattices.capture.screenshot):
        with fails_with("no_desktop", first.display):
            call()
    window = start_desktop().open_window()
    with sdk.connect() as later:
        assert later.capture.screenshot().wid == window.wid
        assert later.daemon.status().pid == pid


@pytest.mark.anyio
async def test_an_x_server_that_dies_between_two_requests_is_the_same_error(start_desktop):
    desktop = start_desktop()
    x = await XConnection.open(Seat("", desktop.env))
    desktop.server.terminate()
    desktop.server.wait()
    x.pump()
    with fails_with("no_desktop", desktop.display):
        x.core.NoOperation()


@pytest.mark.parametrize("victim", ["server", "window_manager"])
def test_a_frozen_desktop_holds_up_nobody_else(openbox, lattices, victim):
    window = openbox.open_window()
    lattices.windows.list()
    getattr(openbox, victim).send_signal(signal.SIGSTOP)
    stuck = Socket()
    stuck.send({"id": 1, "method": "windows.place", "params": {"placement": "left"}})
    stuck.send({"id": 2, "method": "daemon.status"})
    assert stuck.receive()["id"] == 2
    assert stuck.receive()["error"]["data"]["code"] == "desktop_frozen"
    getattr(openbox, victim).send_signal(signal.SIGCONT)
    openbox.sync()
    assert lattices.windows.place(window.wid, "right").verified


def test_a_window_manager_that_is_slow_but_moving_windows_is_waited_for(openbox, raw):
    other, window = openbox.open_window(), openbox.open_window()
    raw.call("windows.list")
    openbox.window_manager.send_signal(signal.SIGSTOP)
    other.change_attributes(override_redirect=True)  # so that it moves without the window manager
    raw.send({"id": 1, "method": "windows.place", "params": {"wid": window.wid, "placement": "left"}})
    for step in range(2 * PATIENCE + 2):
        other.configure(width=500 + step)
        openbox.x.flush()
        assert not select.select([raw.socket], [], [], 0.5)[0]
    openbox.window_manager.send_signal(signal.SIGCONT)
    assert raw.receive()["result"]["verified"]


def test_a_helper_starts_on_demand_outlives_the_daemon_and_is_restarted(openbox, lattices):
    assert lattices.daemon.status().helpers["action"].pid is None
    lattices.capture.screenshot()
    helper = lattices.daemon.status().helpers["action"].pid
    cli("daemon", "stop")
    lattices.capture.screenshot()
    assert lattices.daemon.status().helpers["action"].pid == helper

    os.kill(helper, signal.SIGSTOP)
    caller = Socket()
    caller.send({"id": 1, "method": "capture.screenshot"})
    eventually(lambda: sockets_with_unread_input(helper))
    kill(helper)
    assert caller.receive()["error"]["data"]["code"] == "helper_crashed"
    lattices.capture.screenshot()
    second = lattices.daemon.status().helpers["action"].pid
    assert second not in (None, helper)
    assert cli_json("helpers", "stop", "action")["helpers"][0]["pid"] is None
    assert gone(second)


def test_a_helper_serves_nobody_without_its_token(openbox, lattices):
    lattices.capture.screenshot()
    stranger = Socket("action")
    for method, params in ((shoot.name, {}), ("daemon.hello", {"token": "guess"})):
        assert stranger.call(method, **params)["error"]["data"]["code"] == "helper_unauthorized"
