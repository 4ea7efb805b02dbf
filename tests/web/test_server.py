import contextlib
import json
import os
import socket
from pathlib import Path

import msgspec
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig.clients import cli, cli_json, fails_with
from rig.waiting import eventually
from rig.web import LAN, Visitor, apply

from lattices import LatticesError
from lattices.core.remote.addresses import private, user_at
from lattices.core.remote.listener import MOST_CONNECTIONS
from lattices.core.web.changes import Mirror


def listening():
    daemon = psutil.Process(cli_json("daemon", "status")["pid"])
    return sorted(each.laddr.ip for each in daemon.net_connections("tcp") if each.status == psutil.CONN_LISTEN)


def test_nothing_listens_or_is_loaded_until_asked(lattices):
    def loaded():
        maps = Path(f"/proc/{lattices.daemon.status().pid}/maps").read_text()
        return [name for name in ("aiohttp", "cryptography") if f"/{name}/" in maps]

    assert not lattices.pad.status().serving
    assert (listening(), loaded()) == ([], [])
    cli("web", "--port", 0)
    assert (listening(), loaded()) == (["127.0.0.1"], ["aiohttp"])
    cli("web", "--address", LAN, "--lan-port", 0)
    assert (listening(), loaded()) == (["127.0.0.1", LAN], ["aiohttp"])
    cli("web", "--no-lan")
    assert listening() == ["127.0.0.1"]


def test_closing_ends_open_pages_and_outlasts_a_restart(phone, admin):
    feeds = [phone.watch(), admin.watch()]
    cli("pad", "close")
    for feed in feeds:
        feed.drain()
    assert listening() == []
    cli("daemon", "stop")
    assert listening() == []
    assert Visitor(cli_json("web")["url"], admin.token).watch().hello["admin"]
    assert listening() == ["127.0.0.1"]


def test_stopping_everything_stops_the_page_too_and_keeps_its_pairings(phone, home):
    cli("daemon", "stop")
    assert listening() == ["127.0.0.1", LAN]
    cli("daemon", "stop", "--all")
    assert listening() == []
    cli("web", "--address", LAN)
    assert Visitor(phone.url.geturl(), phone.token).watch().hello["device"]
    (home / "web.json").write_text("{")
    cli("daemon", "stop", "--all")


def test_a_clean_shutdown_closes_the_pages(admin):
    feed = admin.watch()
    feed.until("agents")
    cli("daemon", "stop")
    feed.drain()


def test_a_port_in_use_is_an_error_that_changes_nothing(lattices):
    with socket.create_server(("127.0.0.1", 0)) as taken, socket.create_server((LAN, 0)) as taken_too:
        with fails_with("cannot_listen", "already in use"):
            lattices.pad.serve(port=taken.getsockname()[1])
        with fails_with("cannot_listen", LAN):
            lattices.pad.serve(port=0, address=LAN, lan_port=taken_too.getsockname()[1])
    assert not lattices.pad.status().serving
    assert listening() == []


def test_the_daemon_starts_when_the_network_port_has_been_taken(phone):
    cli("daemon", "stop")
    with socket.create_server((LAN, phone.url.port)):
        status = cli_json("pad", "status")
    assert status["serving"] and "lanUrl" not in status
    assert "already in use" in status["problem"]


@pytest.mark.parametrize("address", ["0.0.0.0", "93.184.216.34", "example.com", "::1", "../x"])
def test_only_a_private_address_will_do(address):
    with pytest.raises(LatticesError, match="address"):
        private(address)


def test_an_unpaired_client_learns_nothing(invite, link, ask, lattices):
    asker = ask("secret-project", "cat secret-file")
    for stranger in (Visitor(link), Visitor(invite().url, token="a guess")):
        approve = {"method": "agents.approve", "params": {"request": asker.request}}
        assert {stranger.refusal(path, approve) for path in ("/feed", "/call", "/leave")} == {"unpaired"}
        for path in ("/", "/page.js", "/feed", "/../site.py", "/%2e%2e/site.py"):
            response = stranger.send(path, method="GET")
            assert response.status == (200 if path in ("/", "/page.js") else 404)
            assert "frame-ancestors 'none'" in response.getheader("Content-Security-Policy")
            assert b"secret-" not in response.read()
    assert lattices.agents.list().queue == [asker.request]


def test_host_and_origin_are_checked(admin, phone, ask, lattices):
    approve = {"method": "agents.approve", "params": {"request": ask("api", "ls").request}}
    for visitor in (admin, phone):
        scheme, port = visitor.url.scheme, visitor.url.port
        for headers in (
            {"Origin": None},
            {"Origin": "null"},
            {"Origin": f"{scheme}://{visitor.url.hostname}:1"},
            {"Origin": f"{scheme}://rebound.test:{port}", "Host": f"rebound.test:{port}"},
            {"Origin": f"{scheme}://localhost:1", "Host": "localhost:1"},
        ):
            assert visitor.refusal("/call", approve, **headers) == "wrong_origin"
        assert visitor.refusal("/", method="GET", Origin=None, Host=f"rebound.test:{port}") == "wrong_origin"
    assert lattices.agents.list().queue
    local = f"localhost:{admin.url.port}"
    assert admin.refusal("/call", approve, Host=local, Origin=f"http://{local}") is None


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_INET6])
def test_the_user_behind_a_loopback_connection_is_known(family):
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(family) as client:
        client.connect(("127.0.0.1" if family == socket.AF_INET else "::ffff:127.0.0.1", server.getsockname()[1]))
        connection, far = server.accept()
        with connection:
            assert user_at(far, server.getsockname()) == os.getuid()


@pytest.mark.parametrize("method", ["sessions.launch", "settings.set", "cli.run", "daemon.stop", "nonsense"])
def test_the_page_calls_only_its_own_verbs(admin, method):
    assert admin.call(method)["error"]["code"] == "not_allowed"


def test_bad_input_gets_an_error_and_harms_nobody(admin, phone, ask):
    feed = phone.watch()
    for body in (
        b"",
        b"{",
        b"[]",
        b'{"method":"\xff"}',
        b'{"method":7}',
        b'{"method":"a","params":{"a":' + b"[" * 30_000,
    ):
        assert admin.refusal("/call", body) == "invalid_request"
    assert admin.refusal("/call", b" " * 100_000) == "message_too_large"
    assert admin.call("agents.approve", reqest="r1")["error"]["candidates"] == ["request"]
    assert admin.refusal("/pair", {"code": "é" * 1000}) == "pairing_refused"
    for visitor in (admin, phone):
        for garbage in (b"\x00\xff\r\n\r\n", b"GET /" + b"a" * 20_000 + b" HTTP/1.1\r\n\r\n"):
            with socket.create_connection((visitor.url.hostname, visitor.url.port), 20) as raw:
                raw.sendall(garbage)
                with contextlib.suppress(ConnectionError):
                    assert b" 200 " not in raw.makefile("rb").read()
    asker = ask("api", "ls")
    assert feed.until("agents", lambda view: view["queue"])["queue"] == [asker.request]


def test_a_browser_that_stops_reading_is_dropped_and_the_others_carry_on(admin, lattices, ask):
    stuck, reading = admin.watch(), admin.watch()
    for number in range(200):
        asker = ask("api", f"echo {number}", diff="+x\n" * 60_000)
        reading.until("agents", lambda view, asker=asker: asker.request in view["queue"])
        assert admin.call("agents.approve", request=asker.request)["result"]["outcome"] == "approved"
        asker.give_up()
        if lattices.pad.status().pages == 1:
            break
    assert lattices.pad.status().pages == 1
    stuck.drain()


def test_idle_connections_do_not_crowd_out_a_paired_phone(phone, ask, lattices):
    feed = phone.watch()
    with contextlib.ExitStack() as stack:
        address = (LAN, phone.url.port)
        idle = [stack.enter_context(socket.create_connection(address, 20)) for _ in range(MOST_CONNECTIONS + 10)]
        assert idle[0].recv(1) == b""
        asker = ask("api", "ls")
        feed.until("agents", lambda view: view["queue"])
        assert "result" in Visitor(phone.url.geturl(), phone.token).call("agents.approve", request=asker.request)


def test_an_answer_counts_once(admin, phone, ask):
    asker = ask("api", "make deploy")
    assert "result" in phone.call("agents.reject", request=asker.request)
    assert admin.call("agents.approve", request=asker.request)["error"]["code"] == "request_not_found"
    assert asker.hears()[0] == "request_rejected"


def test_one_agent_of_200_changing_sends_that_agent(admin, lattices):
    for number in range(200):
        lattices.agents.report(f"agent-{number}", "running")
    feed = admin.watch()
    feed.until("agents")
    lattices.agents.report("agent-199", "user_typing")
    while (change := feed.receive())["view"] != "agents":
        pass
    assert len(json.dumps(change)) < 1000
    assert feed.views["agents"] == cli_json("agents", "list")


def test_a_closed_page_is_forgotten(admin, lattices):
    feed = admin.watch()
    assert lattices.pad.status().pages == 1
    feed.close()
    eventually(lambda: lattices.pad.status().pages == 0)


items = st.lists(st.fixed_dictionaries({"n": st.integers(0, 5)}), max_size=8)
results = st.dictionaries(st.sampled_from("abc"), items | st.lists(st.integers(0, 3)) | st.text(max_size=3))


@given(st.lists(results, max_size=8))
def test_changes_add_up_to_the_latest_result(history):
    mirror, held = Mirror("view"), {}
    for result in history:
        if change := mirror.update(result):
            apply(held, json.loads(msgspec.json.encode(change)))
        assert {name: value for name, value in held.items() if value is not None} == result
        assert json.loads(msgspec.json.encode(mirror.whole())).get("set", {}) == result
