"""A laptop and a box, in network namespaces, with the product at both ends."""

import contextlib
import json
from concurrent.futures import ThreadPoolExecutor
from subprocess import DEVNULL

import pytest
from PIL import Image
from rig.clients import cli, cli_json, fails_with, mcp_client
from rig.network import Network
from rig.sandbox import LATTICES
from rig.waiting import eventually

import lattices as sdk


@pytest.fixture
def box(home):
    """With its gateway running."""
    with Network() as network:
        network.laptop()
        box = network.machine("box")
        assert f"{box.address}:9399" in box.cli("gateway", "start").stdout
        yield box


def pair(box, *grant):
    link = box.call("gateway.invite", grant=grant, approve=True)["link"]
    cli("hosts", "pair", "box", link, "--known-as", "laptop")


def answer_of(client):
    """None while the network has not yet found the host again."""
    with contextlib.suppress(sdk.LatticesError):
        return client.daemon.status()


@pytest.mark.anyio
async def test_pair_once_and_use_every_surface_until_revoked(box, home):
    box.call("desktop.open", size="640x480")
    invitation = box.cli("gateway", "invite").stdout
    [command] = [line.split()[1:] for line in invitation.replace("NAME", "box").splitlines() if "://" in line]
    with ThreadPoolExecutor() as pool:
        pairing = pool.submit(cli, *command, "--known-as", "laptop")
        eventually(lambda: box.call("agents.list")["queue"])
        assert "10.0.0.1" in box.cli("gateway", "approve").stdout
        assert "with the grant read" in pairing.result().stdout
    assert (home / "gateways.json").stat().st_mode & 0o077 == 0

    assert cli_json("--host", "box", "daemon", "status")["home"] == str(box.home)
    assert [(each["via"], each["reachable"]) for each in cli_json("hosts", "list")["hosts"]] == [("gateway", True)]
    shot = ["--host", "box", "capture", "screenshot", "--display", 0, "--path", home / "there.png"]
    assert cli_json(*shot, status=1)["code"] == "not_granted"
    box.cli("gateway", "grant", "laptop", "--add", "see")
    cli(*shot)
    assert Image.open(home / "there.png").size == (640, 480)
    async with mcp_client("--host", "box") as client:
        assert not (await client.call_tool("windows_list", {})).is_error
        assert "not_granted" in (await client.call_tool("computer_press", {"keys": "a"})).content[0].text

    with sdk.connect(host="box") as there:
        with fails_with("message_too_large"):
            there.call("windows.get", {"title": "x" * (2 << 20)})
        assert there.windows.list().windows == []
        box.cli("gateway", "revoke", "laptop")
        eventually(lambda: cli_json("--host", "box", "windows", "list", status=1)["code"] == "revoked")
        with fails_with("revoked"):
            there.windows.list()


def test_a_wrong_key_a_stranger_and_a_stopped_gateway_are_each_told_apart(box, home):
    def refusal():
        return cli_json("--host", "box", "daemon", "status", status=1)["code"]

    link = box.call("gateway.invite", approve=True)["link"]
    assert cli_json("hosts", "pair", "box", link[:-8], status=1)["code"] == "invalid_params"
    assert cli_json("hosts", "pair", "box", link[:-64] + "0" * 64, status=1)["code"] == "host_key_mismatch"
    cli("hosts", "pair", "box", link)  # the code had not been sent, so it is still good
    assert cli_json("hosts", "pair", "again", link, status=1)["code"] == "pairing_refused"

    box.cli("gateway", "stop")
    eventually(lambda: refusal() == "host_unreachable")
    pins = json.loads((home / "gateways.json").read_text())
    pins["hosts"]["box"]["token"] = "made-up"
    (home / "gateways.json").write_text(json.dumps(pins))
    box.cli("gateway", "start")  # only now, or a connection made ahead of need could hold the real token
    assert refusal() == "unpaired"
    box.cli("gateway", "stop")
    (box.home / "tls" / "gateway.pem").unlink()
    box.cli("gateway", "start")
    assert refusal() == "host_key_mismatch"
    cli("hosts", "remove", "box")
    assert "made-up" not in (home / "gateways.json").read_text()


def test_the_hosts_agents_are_answered_here_once_that_is_granted(box):
    pair(box, "agents")
    asking = box.start(LATTICES, "agents", "ask", "May I?", "--session-id", "one", stdout=DEVNULL)
    [request] = eventually(lambda: cli_json("agents", "list")["queue"])
    cli("agents", "approve", request)
    assert asking.wait() == 0


def test_a_cut_link_ends_the_lease_and_a_call_in_flight_is_not_repeated(box):
    box.call("settings.set", name="gateway.linkTimeout", value=3)
    box.call("desktop.open", size="640x480")
    pair(box, "read", "input", "agents.ask")
    with (
        sdk.connect(host="box") as there,
        sdk.connect(host="box", agent="asker") as asker,
        ThreadPoolExecutor() as pool,
    ):
        there.computer.lease(agent="remote", task="hold on")
        box.call("desktop.open", name="second", size="320x240")
        cli("--host", "box", "computer", "lease", "script", "Another", "--desktop", "second")
        asking = pool.submit(asker.agents.ask, session_id="one", summary="May I?")
        eventually(lambda: box.call("agents.list")["queue"])
        assert len(box.call("computer.status")["leases"]) == 2
        box.cut()
        with fails_with("link_lost", "may or may not have run"):
            asking.result()
        eventually(lambda: not box.call("computer.status")["leases"] and not box.call("agents.list")["queue"])
        box.mend()
        assert eventually(lambda: answer_of(there)).home == str(box.home)
    assert [each.get("detail") for each in box.call("gateway.audit")["entries"]].count("agents.ask") == 1
