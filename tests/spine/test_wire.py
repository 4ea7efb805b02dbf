"""What the daemon makes of each message."""

import json
import socket

import pytest
from rig.clients import cli_json, fails_with


@pytest.mark.parametrize(
    ("message", "code", "number"),
    [
        (b"{nope\n", "parse_error", -32700),
        (b'{"id":1,"method":"\xff\xfe"}\n', "parse_error", -32700),
        (b'{"id":1,"method":"x","params":' + b"[" * 100_000 + b"\n", "parse_error", -32700),
        (b"[1,2]\n", "invalid_request", -32600),
        (b'{"id":1}\n', "invalid_request", -32600),
        (b'{"id":1,"method":"daemon.status","params":[1]}\n', "invalid_params", -32602),
        (b'{"id":1,"method":"daemon.stats"}\n', "unknown_method", -32601),
        (b'{"id":1,"method":"x","params":{"a":"' + b"x" * (20 << 20) + b'"}}\n', "message_too_large", -32600),
    ],
    ids=["syntax", "not UTF-8", "nested", "array", "no method", "positional", "unknown", "oversized"],
)
def test_a_bad_message_gets_an_error_and_the_connection_lives(raw, message, code, number):
    raw.send(message)
    error = raw.receive()["error"]
    assert (error["data"]["code"], error["code"]) == (code, number)
    assert error["data"]["hint"]
    assert "pid" in raw.call("daemon.status")["result"]


def test_a_half_sent_message_holds_up_nobody(raw, lattices):
    raw.send(b'{"id":1,"method":"daemon.sta')
    assert lattices.daemon.status().pid
    raw.socket.shutdown(socket.SHUT_WR)
    assert raw.receive()["error"]["data"]["code"] == "parse_error"
    assert raw.receive() is None


def test_a_client_that_only_stops_sending_gets_its_replies(raw):
    raw.send(b'{"id":1,"method":"tmux.list"}\r\n{"id":2,"method":"tmux.list"}')
    raw.socket.shutdown(socket.SHUT_WR)
    assert {raw.receive()["id"], raw.receive()["id"]} == {1, 2}


def test_a_client_that_stops_reading_is_dropped(raw, lattices):
    with pytest.raises(ConnectionError):
        raw.send(b'{"id":1,"method":"api.schema"}\n' * 200_000)
    assert lattices.daemon.status().clients == 1


def test_many_calls_in_flight_are_all_answered(raw):
    raw.send(b"".join(json.dumps({"id": n, "method": "desktop.list"}).encode() + b"\n" for n in range(2000)))
    assert {raw.receive()["id"] for _ in range(2000)} == set(range(2000))


def test_a_misspelt_name_gets_the_nearest(lattices):
    with fails_with("invalid_params", "Did you mean placement?"):
        lattices.call("windows.place", {"placment": "left"})
    with fails_with("invalid_params", "`wid`"):
        lattices.call("windows.place", {"placement": "left", "wid": "seven"})
    with fails_with("unknown_method", "windows.list"):
        lattices.call("windows.lst")


def test_old_names_work_and_only_new_ones_are_advertised(openbox, lattices):
    window = openbox.open_window()
    assert (
        lattices.call("window.tile", {"wid": window.wid, "position": "right"})["receipt"]["action"] == "windows.place"
    )
    assert openbox.frame_of(window).x == 960
    assert lattices.call("tmux.inventory")["orphans"] == []
    assert lattices.call("capture.screenshotRegion", {"x": 0, "y": 0, "width": 30, "height": 20})["height"] == 20
    assert lattices.windows.status().windows[0].wid == window.wid
    assert cli_json("windows", "status") == lattices.call("windows.status")
    shot = lattices.call("capture.screenshot", {"filename": "~/old.png", "x": 0, "y": 0, "width": 30, "height": 20})
    assert (shot["path"].rpartition("/")[2], shot["width"]) == ("old.png", 30)
    for name, given in (
        ("aim", {"point": {"x": 999, "y": 99}}),
        ("resolve", {"query": {"point": {"x": 999, "y": 99}}}),
    ):
        assert lattices.call(f"computer.{name}", given)["frame"]["x"] == 999
    assert lattices.call("computer.play", {"beats": [{"do": "wait", "ms": 1}]})["steps"]
    schema = lattices.api.schema()
    methods = {each.method for each in schema.methods}
    assert methods.isdisjoint(schema.aliases)
    assert methods >= set(schema.aliases.values())


def test_the_router_refuses_agents_what_is_the_persons(agent, raw):
    with fails_with("person_only"):
        agent.daemon.stop()
    with fails_with("person_only", "terminal"):
        agent.settings.set("terminal", "evil")
    for mark in ({"CLAUDECODE": "1"}, {"CODEX_THREAD_ID": "7"}, {"LATTICES_AGENT": "x"}):
        assert cli_json("daemon", "stop", env=mark, status=1)["code"] == "person_only"
        assert cli_json("call", "helpers.stop", env=mark, status=1)["code"] == "person_only"

    assert "result" in raw.call("helpers.stop")
    raw.call("daemon.hello", agent="bot")
    raw.call("daemon.hello")
    assert raw.call("helpers.stop")["error"]["data"]["code"] == "person_only"
