"""What a paired client may call and hear."""

import json

from rig.clients import cli, fails_with
from rig.gateway import code_of
from rig.waiting import eventually

from lattices.core import domains
from lattices.core.api.aliases import aliases
from lattices.core.api.events import EVENTS
from lattices.core.api.grants import Grant, table
from lattices.core.api.verbs import VERBS

domains.load()


def test_an_empty_grant_refuses_every_verb_and_old_name_by_every_way_in(pair, lattices):
    lattices.settings.set("gateway.callsPerSecond", 100_000)
    client = pair("none")
    old = [(name, case.when) for name, alias in aliases().items() for case in (alias, *alias.cases)]
    calls = [(name, {}) for name in VERBS.keys() - table().carriers]
    calls += [(name, params) for name, params in old if aliases()[name].resolve(params)[0] in VERBS]
    assert len(calls) > 300
    for name, params in calls:
        assert client.refusal(name, **params) == "not_granted", name
        printed = client.result("cli.run", words=["call", name, json.dumps(params)])
        assert json.loads(printed["text"])["code"] == "not_granted", name
        tool = client.result("mcp.call", name="api_call", arguments={"method": name, "params": params})
        assert tool["isError"] and any(code in str(tool) for code in ("not_granted", "unsupported")), name
    assert "no grant for windows.list" in client.result("cli.run", words=[])["text"]
    assert "called" not in {each.what for each in lattices.gateway.audit(limit=10_000).entries}


def test_the_default_grant_only_reads_and_no_grant_widens_itself(openbox, pair, lattices):
    window = openbox.open_window(title="Ledger")
    client, trusted = pair(), pair("all", name="trusted")
    assert [each["title"] for each in client.result("windows.list")["windows"]] == ["Ledger"]
    assert not [name for name in table().presets["read"].names if "*" in name]
    opened = [VERBS[name] for name in lattices.gateway.grant("laptop").verbs]
    assert not [each.name for each in opened if each.changes or each.who == "person"]
    for name in ("capture.screenshot", "terminals.capture", "search.query", "windows.search", "agents.list"):
        assert client.refusal(name) == "not_granted"
    refusal = client.call("windows.place", wid=window.wid, placement="left")["error"]["data"]
    cli(*refusal["hint"].partition("lattices ")[2].split())
    assert client.result("windows.place", wid=window.wid, placement="left")["verified"]

    for name in ("gateway.grant", "gateway.enter", "pad.pair", "daemon.stop", "agents.approve", "agents.hook"):
        assert trusted.refusal(name) == "not_granted"
    assert trusted.refusal("hosts.status", name="third") == trusted.refusal("hosts.call") == "not_granted"
    for entry, why in (("gateway.invite", "cannot be granted"), ("window.*", "Did you mean"), ("pad.pai*", "nothing")):
        with fails_with("invalid_params", why):
            lattices.gateway.grant("trusted", add=[entry])
    with fails_with("invalid_params", "no entry"):
        lattices.gateway.grant("laptop", remove=["windows.list"])


def test_every_name_in_a_preset_exists():
    for preset in table().presets.values():
        for name in preset.names:
            assert any(map(Grant([name]).allows, [*VERBS, *EVENTS])), name


def test_each_step_of_a_batch_or_intent_is_checked_before_the_first_is_taken(openbox, pair):
    window = openbox.open_window()
    before = openbox.frame_of(window)
    client = pair("read", "computer.play", "intents.run", "windows.place")
    place = {"do": "place", "wid": window.wid, "placement": "left"}
    for second in ({"do": "press", "keys": "a"}, {"do": "wait", "expect": "secret"}):
        assert client.refusal("computer.play", steps=[place, second], wid=window.wid) == "not_granted"
    tile = {"intent": "tile_window", "slots": {"wid": window.wid, "position": "left"}}
    assert client.refusal("intents.run", actions=[tile, {"intent": "scan"}]) == "not_granted"
    assert openbox.frame_of(window) == before
    assert client.result("intents.run", actions=[tile])["ok"]
    assert openbox.frame_of(window) != before


def test_events_follow_the_grant_as_it_changes(pair, lattices):
    client = pair()
    assert client.refusal("events.subscribe", events=["agents.*"]) == "not_granted"
    assert "agents.requested" not in client.result("events.subscribe")["events"]
    lattices.gateway.grant("laptop", add=["settings.changed"])
    client.result("events.subscribe", events=["settings.changed"])
    lattices.settings.set("gateway.linkTimeout", 20)
    lattices.gateway.grant("laptop", remove=["settings.changed"])
    lattices.settings.set("gateway.linkTimeout", 30)
    client.result("daemon.status")
    assert [each["method"] for each in client.heard].count("settings.changed") == 1


def test_a_greeting_names_an_agent_and_changes_nothing_else(pair, lattices):
    client = pair("read", "daemon.stop")
    pid = lattices.daemon.status().pid
    greeting = {"build": [999], "agent": "claude", "env": {"LATTICES_DESKTOP": "other"}, "host": "elsewhere"}
    assert client.result("daemon.hello", **greeting)["agent"] == "claude@laptop"
    client.result("daemon.hello")
    assert client.result("daemon.status")["pid"] == pid
    assert client.refusal("windows.list") == "no_desktop"
    assert code_of(client.call("daemon.stop")) == "person_only"


def test_an_agent_stays_one_when_its_greeting_comes_past_the_rate_limit(pair, lattices):
    lattices.settings.set("gateway.callsPerSecond", 1)
    client = pair()
    client.send("daemon.status")
    client.send_text(json.dumps({"method": "daemon.hello", "params": {"agent": "claude"}}))
    client.reply()
    assert eventually(lambda: client.call("daemon.status").get("result"))["agent"] == "claude@laptop"


def test_a_client_names_no_file_to_write_and_changes_none_of_the_persons_settings(openbox, pair, lattices, home):
    onlooker, trusted = pair("see"), pair("all", name="trusted")
    (photo := home.parent / "photo.png").write_text("precious")
    assert onlooker.refusal("capture.screenshot", display=0, path=str(photo)) == "not_granted"
    assert onlooker.refusal("capture.record", display=0, path="new/film.mp4") == "not_granted"
    assert (photo.read_text(), (home.parent / "new").exists()) == ("precious", False)
    assert onlooker.result("capture.screenshot", display=0)["path"].startswith(str(home))

    lattices.settings.set("gateway.linkTimeout", 20)
    assert trusted.refusal("settings.set", name="gateway.linkTimeout", value=600) == "not_granted"
    assert trusted.refusal("settings.reset", name="gateway.linkTimeout") == "not_granted"
    assert lattices.settings.get("gateway.linkTimeout").value == 20
