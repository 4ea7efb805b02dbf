"""The gateway's process, pairing with it, its refusals and its limits."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
from rig.clients import cli, cli_json, crash, fails_with
from rig.gateway import Caller, code_of, knock
from rig.waiting import eventually

from lattices.core.gateway import protocol


def listening(pid):
    return [each.laddr.port for each in psutil.Process(pid).net_connections("tcp") if each.status == "LISTEN"]


def test_it_is_a_process_of_its_own_that_only_the_person_starts_and_that_outlives_the_daemon(lattices, agent, home):
    assert "off" in cli("gateway", "status").stdout
    with fails_with("person_only"):
        agent.gateway.start()
    with fails_with("gateway_off"):
        lattices.gateway.invite()
    with fails_with("invalid_params", "private network"):
        lattices.gateway.start(address="0.0.0.0")
    status = lattices.gateway.start(address="127.0.0.1", port=0)
    assert listening(status.pid) == [status.listening.port]
    assert not listening(lattices.daemon.status().pid)
    with socket.create_server(("127.0.0.1", 0)) as taken, fails_with("cannot_listen", "in use"):
        lattices.gateway.start(port=taken.getsockname()[1])
    assert lattices.gateway.start().pid == status.pid

    token = knock(lattices.gateway.invite(approve=True).link)["result"]["token"]
    first = Caller(f"127.0.0.1:{status.listening.port}", token)
    crash(lattices)
    assert first.receive() is None
    second = Caller(first.netloc, token)
    assert second.result("daemon.status")["pid"] == cli_json("daemon", "status")["pid"]
    assert not [each for each in home.rglob("*") if each.is_file() and token.encode() in each.read_bytes()]
    cli("daemon", "stop", "--all")
    assert second.receive() is None
    assert not cli_json("gateway", "status")["running"]
    assert (
        cli_json("gateway", "start", "--address", "127.0.0.1", "--port", 0)["listening"]["key"] == status.listening.key
    )


def test_pairing_takes_a_fresh_code_and_the_persons_yes(lattices, agent, dial):
    def waiting():
        return [request for each in lattices.agents.list().agents for request in each.requests]

    with ThreadPoolExecutor() as pool:
        link = lattices.gateway.invite().link
        assert knock(link, code="guess")["error"]["code"] == "pairing_refused"
        assert knock(link, version=2)["error"]["code"] == "version_mismatch"
        asking = pool.submit(knock, link, "stranger")
        [request] = eventually(waiting)
        assert "127.0.0.1, with the grant read. It calls itself stranger" in request.summary
        with fails_with("person_only"):
            agent.gateway.approve()
        lattices.agents.reject(request.id)
        assert asking.result()["error"]["code"] == "pairing_rejected"
        assert knock(link)["error"]["code"] == "pairing_refused"
        assert not lattices.gateway.clients().clients

        link = lattices.gateway.invite().link
        asking = pool.submit(knock, link)
        eventually(waiting)
        assert "Approved" in cli("gateway", "approve").stdout
        assert dial(asking.result()["result"]["token"]).first["params"]["grant"] == ["read"]
    assert [knock(link)["error"]["code"] for _ in range(4)][-1] == "rate_limited"


def test_strangers_are_refused_and_revoking_cuts_a_live_connection_and_its_lease(openbox, lattices, pair, dial):
    client, other = pair("read", "computer.lease"), pair(name="other")
    for token, version, code in (("", 1, "unpaired"), ("é", 1, "unpaired"), (client.token, 2, "version_mismatch")):
        stranger = dial(token, version=version)
        assert (code_of(stranger.first), stranger.receive()) == (code, None)
    client.result("computer.lease", agent="remote", task="a secret task", ttl=600)
    client.refusal("capture.screenshot")
    assert lattices.computer.status().leases

    assert "Revoked laptop" in cli("gateway", "revoke", "laptop").stdout
    assert (code_of(client.reply()), client.receive()) == ("revoked", None)
    eventually(lambda: not lattices.computer.status().leases)
    assert code_of(dial(client.token).first) == "revoked"
    assert other.result("daemon.status")
    assert [(each.what, each.detail) for each in lattices.gateway.audit("laptop").entries] == [
        ("paired", "read computer.lease"),
        ("connected", ""),
        ("called", "computer.lease"),
        ("refused", "capture.screenshot"),
        ("revoked", ""),
    ]
    assert "turnedAway" in cli("gateway", "audit").stdout


def test_a_client_past_a_limit_harms_only_itself(lattices, pair, dial, gateway):
    other, client = pair(name="other"), pair()
    client.send_text("{nonsense")
    assert code_of(client.reply()) == "parse_error"
    client.send_text("\n".join([json.dumps({"id": 1, "method": "daemon.status"})] * 2))
    assert code_of(client.reply()) == "parse_error"
    client.send_text('{"id": 1, "method": "daemon.status"}'.ljust(protocol.LONGEST_MESSAGE))
    assert "result" in client.reply()
    with socket.create_connection(("127.0.0.1", int(gateway.partition(":")[2]))) as plain:
        plain.sendall(b"GET / HTTP/1.1\r\n\r\n")

    many = [dial(client.token) for _ in range(protocol.MOST_FROM_ONE)]
    assert [code_of(each.first) for each in many[-2:]] == [None, "too_many_connections"]
    client.socket.sendall(b"\x82\xff" + (protocol.LONGEST_MESSAGE * 2).to_bytes(8) + b"mask")
    assert (client.receive(), client.protocol.close_rcvd.code) == (None, 1009)

    lattices.settings.set("gateway.callsPerSecond", 2)
    hasty = pair(name="hasty")
    for _ in range(100):
        hasty.send("daemon.status")
    assert {code_of(hasty.reply()) for _ in range(100)} == {None, "rate_limited"}
    assert other.result("daemon.status")
