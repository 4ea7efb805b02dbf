import base64
import json
import os
import re
import signal
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import psutil
import pytest
from rig import chrome
from rig.clients import cli, cli_json, fails_with, mcp_client
from rig.sandbox import LATTICES
from rig.waiting import eventually

import lattices as sdk
from lattices.core.browser import finding
from lattices.core.browser.chrome import Launch


@pytest.fixture(params=["chromium-headless-shell", "chromium"])
def either_chromium(request, home, monkeypatch):
    monkeypatch.setenv("ACTION_BROWSER_CHROME_APP", request.param)


@pytest.fixture
def server(home):
    """Starts an MCP server that has opened a page."""
    started = []

    def start(url="about:blank"):
        started.append(
            process := subprocess.Popen([LATTICES, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        call = {"name": "browser_open", "arguments": {"url": url}}
        print(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}),
            file=process.stdin,
            flush=True,
        )
        assert not (reply := json.loads(process.stdout.readline()))["result"]["isError"], reply
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


def claims(home):
    return sorted(home.glob("browser/sessions/*.json"))


def nothing_is_left():
    return eventually(lambda: not chrome.leftovers())


@pytest.mark.anyio
async def test_open_then_screenshot_gives_the_official_client_a_png(either_chromium, site):
    async with mcp_client(env={"ACTION_BROWSER_CHROME_APP": os.environ["ACTION_BROWSER_CHROME_APP"]}) as client:
        await client.call_tool("browser_open", {"url": site.page("<button onclick='this.append(1)'>Go</button>")})
        clicked = await client.call_tool("browser_click", {"text": "Go", "tabId": "t1"})
        shot = await client.call_tool("browser_screenshot", {})
        assert chrome.leftovers()
    assert "Go1" in clicked.structured_content["changed"]
    assert base64.b64decode(shot.content[0].data) == Path(shot.structured_content["path"]).read_bytes()
    assert base64.b64decode(shot.content[0].data).startswith(b"\x89PNG")
    nothing_is_left()


@pytest.mark.parametrize("victim", ["server", "daemon", "action"])
def test_nothing_outlives_a_killed_owner(either_chromium, server, victim):
    owner = server()
    status = cli_json("daemon", "status")
    assert len(chrome.leftovers()) > 4
    os.kill(
        {"server": owner.pid, "daemon": status["pid"], "action": status["helpers"]["action"]["pid"]}[victim],
        signal.SIGKILL,
    )
    nothing_is_left()


def test_servers_share_one_browser_until_the_last_has_gone(home, server):
    first, second = server(), server()
    (shared,) = chrome.of_type(None)
    path = next(each for each in claims(home) if f"-{first.pid}-" in each.name)
    claim = json.loads(path.read_text())
    assert re.fullmatch(rf"action-{first.pid}-[0-9a-z]{{6}}\.json", path.name)
    assert path.read_text() == json.dumps(claim, indent=2) + "\n"
    assert list(claim) == ["session", "pid", "ownerStartedAt", "profile", "profileDir", "debugPort", "claimedAt"]
    assert (claim["pid"], claim["debugPort"]) == (first.pid, 0)
    assert abs(claim["ownerStartedAt"] / 1000 - psutil.Process(first.pid).create_time()) < 2
    assert not [
        each for process in chrome.processes() for each in process.net_connections("tcp") if each.status == "LISTEN"
    ]
    first.terminate()
    eventually(lambda: len(claims(home)) == 1)
    assert chrome.of_type(None) == [shared]
    second.stdin.close()
    second.stdin = None
    nothing_is_left()


def test_a_browser_from_the_command_line_lasts_until_it_is_closed(home, site):
    cli("browser", "open", site.page("<title>Kept</title><input aria-label=Name>"))
    ref = re.search(r"\[(e\d+)\]", cli("browser", "snapshot").stdout)[1]
    assert '= "Ada"' in cli("browser", "fill", ref, "Ada").stdout
    assert '= "Grace"' in cli("browser", "fill", "Name", "Grace").stdout
    assert len(claims(home)) == 1
    cli("browser", "close", "--scope", "browser")
    nothing_is_left()
    assert cli_json("browser", "status")["running"] is False


def test_only_browser_calls_put_off_the_idle_close(home, monkeypatch):
    monkeypatch.setenv("ACTION_BROWSER_IDLE_TIMEOUT_MS", "1500")
    with sdk.connect(agent="idler") as client:
        client.browser.open("about:blank")
        client.browser.evaluate("await new Promise(done => setTimeout(done, 1600))")
        started = client.browser.evaluate("performance.now()").value
        eventually(lambda: client.browser.evaluate("performance.now()").value > started + 1600)
        eventually(lambda: client.daemon.status() and not chrome.leftovers())
        with fails_with("no_tab"):
            client.browser.snapshot()
        assert client.browser.open("about:blank").tab == "t2"


@pytest.mark.parametrize("moment", ["the daemon starts", "a server starts", "a connection first uses the browser"])
def test_dead_claims_and_profiles_are_swept_and_nothing_else(home, monkeypatch, tmp_path, moment):
    if moment != "the daemon starts":
        cli("settings", "list")
    monkeypatch.setenv("ACTION_BROWSER_SESSION_DIR", str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", ""]) as dead:
        pass
    started = psutil.Process().create_time() * 1000
    planted = {
        "action-1-dead.json": {"session": "x", "pid": dead.pid},
        "action-2-nameonly.json": {"session": f"action-{dead.pid}-abcdef"},
        "action-3-recycled.json": {"session": "x", "pid": os.getpid(), "ownerStartedAt": started - 60_000},
        "action-4-garbled.json": "[",
        "action-5-alive.json": {"session": "x", "pid": os.getpid(), "ownerStartedAt": started},
        "package.json": {"name": "someone's"},
    }
    for name, content in planted.items():
        (tmp_path / name).write_text(json.dumps(content))
    (orphan := Path(f"/tmp/lattices-chrome-{dead.pid}-abcdef/profile")).mkdir(parents=True)
    cli(
        *{"the daemon starts": ("settings", "list"), "a server starts": ("mcp",)}.get(moment, ("browser", "status")),
        input="",
    )
    assert sorted(each.name for each in tmp_path.iterdir()) == ["action-5-alive.json", "package.json"]
    assert not orphan.parent.exists()


def test_each_connection_brings_its_own_variables(home, site, tmp_path):
    cli("daemon", "status")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    env = {
        "ACTION_BROWSER_DEBUG_PORT": str(port),
        "ACTION_BROWSER_SESSION": "mine",
        "ACTION_BROWSER_ARTIFACT_DIR": "shots",
    }
    env |= {"ACTION_CHROME_COMPANION_PROFILE": "work", "ACTION_CHROME_COMPANION_PROFILE_ROOT": str(tmp_path)}
    cli("browser", "open", site.page("<title>Mine</title>"), env=env)
    claim = json.loads((home / "browser/sessions/mine.json").read_text())
    assert (claim["profile"], claim["profileDir"], claim["debugPort"]) == ("work", str(tmp_path / "work"), port)
    assert (
        b"Mine"
        in urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}/json").read()
    )
    assert Path(cli_json("browser", "screenshot", env=env, cwd=tmp_path)["path"]).parent == tmp_path / "shots"
    assert cli_json("browser", "tabs")["tabs"] == []
    fixed = cli_json("browser", "profiles", "other", env={"ACTION_BROWSER_PROFILE_DIR": str(tmp_path)}, status=1)
    assert fixed["code"] == "profile_fixed"
    wrong = cli_json("browser", "tabs", env={"ACTION_BROWSER_IDLE_TIMEOUT_MS": "soon"}, status=1)
    assert "ACTION_BROWSER_IDLE_TIMEOUT_MS" in wrong["message"]


@pytest.mark.parametrize(("kind", "code"), [("renderer", "tab_crashed"), (None, "browser_crashed")])
def test_a_crash_is_told_once_and_the_next_call_works(either_chromium, site, kind, code):
    with sdk.connect(agent="unlucky") as client:
        victims = []

        def kill(asked):
            victims.extend(chrome.of_type(kind))
            return [each.kill() for each in victims] and site.closing.wait() and ""

        site.page(kill, "/kill")
        client.browser.open(site.page("<button>Still here</button>"))
        old = re.search(r"e\d+", client.browser.snapshot().text)[0]
        with fails_with(code):
            client.browser.evaluate("fetch('/kill')")
        # Or the page could be loaded anew in a spare renderer that is about to die too.
        eventually(lambda: not any(each.is_running() for each in victims))
        assert "Still here" in client.browser.snapshot().text
        with fails_with("stale_ref"):
            client.browser.click(old)
    nothing_is_left()


def test_a_ref_from_before_action_was_killed_is_stale(agent, site):
    url = site.page("<button>Go</button>")
    agent.browser.open(url)
    old = re.search(r"e\d+", agent.browser.snapshot().text)[0]
    os.kill(agent.daemon.status().helpers["action"].pid, signal.SIGKILL)
    nothing_is_left()
    agent.browser.open(url)
    agent.browser.snapshot()
    with fails_with("stale_ref"):
        agent.browser.click(old)


def test_a_browser_that_is_absent_or_will_not_start_says_why(lattices, tmp_path):
    lattices.settings.set("browser.executable", "/nowhere/chrome")
    with fails_with("missing_program", "/nowhere/chrome"):
        lattices.browser.open("about:blank")
    (broken := tmp_path / "chrome").write_text("#!/bin/sh\necho 'No usable sandbox!' >&2\n")
    broken.chmod(0o755)
    lattices.settings.set("browser.executable", str(broken))
    with fails_with("browser_failed", "No usable sandbox!"):
        lattices.browser.open("about:blank")
    assert not list(Path("/tmp").glob(f"lattices-chrome-{lattices.daemon.status().helpers['action'].pid}-*"))


def test_only_root_goes_without_the_sandbox_and_a_snap_gets_a_folder_it_can_reach(tmp_path):
    launch = Launch("chromium", (), 0)
    assert ["--no-sandbox" in launch.argv(tmp_path, root=root) for root in (False, True)] == [False, True]
    (wrapper := tmp_path / "chromium-browser").write_text('#!/bin/sh\nexec /snap/bin/chromium "$@"\n')
    assert finding.scratch_parent(str(wrapper)) == Path.home() / "snap/chromium/common"
