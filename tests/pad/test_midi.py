"""An emulated Launchpad on real JACK ports."""

import json
import os
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from rig.clients import Socket, cli, crash, fails_with
from rig.hooks import ask, decision_of, requests, tell
from rig.launchpad import (
    AMBER,
    APPROVE,
    BLUE,
    GREEN,
    KEYS,
    OFF,
    RED,
    REJECT,
    RETRY,
    STOP,
    connected,
    press_until,
    selector,
)
from rig.waiting import eventually

import lattices as sdk
from lattices.core.pad.catalogue import BUILT_IN

ALLOW = {"behavior": "allow"}


def wire(kind, client=None, **fields):
    client = client or Socket("pad")
    client.send({"protocol": 1, "type": kind} | fields)
    return client


def handled(pad, lattices, agent):
    """Return once everything that the pad has sent has been dealt with, by selecting an agent after it."""
    slot = lattices.agents.get(agent).agent.slot
    press_until(pad, selector(slot), lambda: lattices.agents.get(agent).agent.selected)


def midi_process(lattices):
    children = psutil.Process(lattices.daemon.status().pid).children()
    return next(each for each in children if "lattices.core.pad.midi" in each.cmdline())


def dark_and_normal(pad):
    pad.until(lambda: not pad.programmer)
    assert set(pad.lights.values()) == {OFF}


@pytest.mark.parametrize("model", ["pro-mk1", "pro-mk3", "mini-mk3", "x"])
def test_each_model_is_found_approves_a_hook_and_is_left_as_it_was(jack, lattices, model):
    pad = connected(jack, lattices, model)
    assert lattices.pad.status().midi.profile == f"novation/launchpad/{model}"
    hook, _ = ask(lattices)
    pad.shows({APPROVE: GREEN, REJECT: RED, STOP: OFF, 84: AMBER, 34: OFF, 24: AMBER})
    pad.press(APPROVE)
    assert decision_of(hook) == ALLOW
    assert [each.by for each in lattices.agents.history().decisions] == ["midi"]
    cli("daemon", "stop")
    dark_and_normal(pad)


def test_a_pad_that_reads_late_still_hears_the_farewell(jack, lattices):
    pad = connected(jack, lattices)
    with jack.delaying("LPMiniMK3 MI"):
        lattices.pad.disconnect()
        dark_and_normal(pad)


def test_only_changed_lights_are_sent_and_each_press_is_delivered_once(jack, lattices):
    pad, bot = connected(jack, lattices), {"backend": "bot", "session_id": "one"}
    listener = wire("subscribe_actions", agent=bot, actions=["stop", "retry"])
    wire("state", listener, agent=bot, state="running")
    pad.shows({STOP: RED, 52: BLUE})
    status = wire("status").receive()
    assert [each["kind"] for each in status["surfaces"]] == ["midi", "web"]
    assert (status["profile"], "LPMiniMK3 MI" in status["input"]) == ("novation/launchpad/mini-mk3", True)

    tell("UserPromptSubmit", "other")
    pad.until(lambda: pad.lights[78] == BLUE + 2 and pad.lights[selector(1)])
    before = len(pad.received)
    tell("UserPromptSubmit", "other")
    tell("Stop", "other")
    pad.shows({78: GREEN + 2})
    assert [message for _, message in pad.received[before:]] == [[0x90, 78, GREEN + 2]]

    pad.press(STOP)
    assert listener.receive()["action"] == "stop"
    wire("state", listener, agent=bot, state="cancelled")
    pad.shows({STOP: OFF, RETRY: BLUE})
    pad.press(RETRY)
    assert listener.receive()["action"] == "retry"
    assert wire("ping", listener).receive()["type"] == "pong"
    listener.close()
    pad.shows({RETRY: OFF})


def test_a_press_answers_only_the_request_that_was_lit(jack, lattices):
    pad = connected(jack, lattices)
    (_, first), (hook, second) = ask(lattices, "ls"), ask(lattices, "rm -rf /")
    tell("SessionStart", "other")
    pad.shows({APPROVE: GREEN})

    # The press is on its way, held up in the daemon's pipe, while the next request takes the first one's place.
    daemon, rejecting = psutil.Process(lattices.daemon.status().pid), Socket()
    rejecting.call("daemon.status")
    bridge, seen = midi_process(lattices), len(pad.received)
    written = bridge.io_counters().write_count
    daemon.suspend()
    try:
        rejecting.send({"jsonrpc": "2.0", "id": 2, "method": "agents.reject", "params": {"request": first.id}})
        pad.press(APPROVE)
        eventually(lambda: bridge.io_counters().write_count > written)
    finally:
        daemon.resume()
    pad.until(lambda: [each[2] for _, each in pad.received[seen:] if each[1] == APPROVE] == [OFF, GREEN])
    handled(pad, lattices, "claude:other")
    assert [each.id for each in requests(lattices)] == [second.id]

    handled(pad, lattices, "claude:s1")
    press_until(pad, REJECT, lambda: not requests(lattices))
    assert decision_of(hook)["behavior"] == "deny"


def test_a_hook_that_its_harness_gives_up_on_decides_nothing_and_goes_dark(jack, lattices):
    pad, (hook, _) = connected(jack, lattices), ask(lattices)
    pad.shows({APPROVE: GREEN})
    hook.terminate()
    assert hook.communicate()[0] == b""
    pad.shows({APPROVE: OFF, REJECT: OFF})
    assert [each.outcome for each in lattices.agents.history().decisions] == ["withdrawn"]


def test_garbage_a_stuck_key_and_an_echo_answer_nothing(jack, lattices):
    pad = connected(jack, lattices, echo=True)
    tell("SessionStart"), tell("SessionStart", "other")
    handled(pad, lattices, "claude:other")
    pad.send(pad.down(APPROVE))
    handled(pad, lattices, "claude:s1")
    hook, _ = ask(lattices)
    pad.shows({APPROVE: GREEN, REJECT: RED})

    dice = random.Random(10)
    noise = [bytes(dice.randrange(256) for _ in range(dice.randint(1, 3))) for _ in range(500)]
    noise = [each for each in noise if each[0] != 0xB0]
    pad.send(*noise, [0xF0, 1, 2, 3], [0xF0, *range(100), 0xF7], [0xB1, REJECT, 127], [0x90, REJECT, 127])
    pad.send(*[pad.down(APPROVE)] * 100)
    handled(pad, lattices, "claude:other")
    assert len(requests(lattices)) == 1

    handled(pad, lattices, "claude:s1")
    press_until(pad, APPROVE, lambda: not requests(lattices))
    assert decision_of(hook) == ALLOW


def test_the_pad_comes_back_after_a_replug_and_the_end_of_any_process(jack, lattices):
    pad = connected(jack, lattices)
    hook, _ = ask(lattices)
    pad.unplug()
    eventually(lambda: "No pad was found" in (lattices.pad.status().midi.problem or ""))
    pad = jack.plug("x")
    pad.shows({APPROVE: GREEN})

    seen = len(pad.received)
    os.kill(midi_process(lattices).pid, signal.SIGTERM)
    pad.until(lambda: len(pad.received) > seen + 2 * len(KEYS) and pad.lights[APPROVE])

    pad.unplug()
    eventually(lambda: "No pad was found" in (lattices.pad.status().midi.problem or ""))
    jack.close()
    eventually(lambda: "server is not running" in lattices.pad.status().midi.problem)
    jack.start()
    pad = jack.plug("x")
    pad.shows({APPROVE: GREEN})
    pad.press(APPROVE)
    assert decision_of(hook) == ALLOW

    hook, _ = ask(lattices)
    pad.shows({APPROVE: GREEN})
    crash(lattices)
    dark_and_normal(pad)
    assert decision_of(hook) is None
    cli("agents", "list")
    tell("UserPromptSubmit")
    pad.shows({52: BLUE})
    lattices.pad.disconnect()
    dark_and_normal(pad)
    assert lattices.pad.status().midi is None


def test_several_ports_or_profiles_give_a_diagnostic(jack, lattices, agent, home):
    with fails_with("pad_not_found", "no MIDI input"):
        lattices.pad.connect()
    mini, x = jack.plug("mini-mk3"), jack.plug("x")
    with fails_with("ambiguous_profile", "novation/launchpad/x"):
        lattices.pad.connect()
    twin = jack.plug("x", client="Second")
    with fails_with("ambiguous_port", "'Second"):
        lattices.pad.connect("x")
    with fails_with("person_only"):
        agent.pad.connect("mini-mk3")
    assert (mini.received, x.received, twin.received, lattices.pad.status().midi) == ([], [], [], None)
    assert "Several profiles fit" in cli("pad", "devices").stdout

    assert "Second" in cli("pad", "connect", "--input", "second").stdout
    twin.until(lambda: twin.programmer)

    # A failed change of pad leaves the old one working.
    with fails_with("profile_not_found"):
        lattices.pad.connect("mk9")
    with fails_with("pad_not_found"):
        lattices.pad.connect("pro-mk3")
    tell("UserPromptSubmit")
    twin.shows({52: BLUE})
    assert (mini.received, x.received) == ([], [])


def test_a_port_pattern_that_would_never_finish_is_named(jack, lattices, tmp_path):
    jack.plug(client="a" * 50)
    profile = json.loads((BUILT_IN / "novation-launchpad-mini-mk3.json").read_text())
    profile["ports"]["input"] = ["(a|aa)+$"]
    (path := tmp_path / "slow.json").write_text(json.dumps(profile))
    with fails_with("invalid_config", "(a|aa)+$"):
        lattices.pad.connect(str(path), system="jack")


def test_a_surface_that_fails_closes_those_opened_before_it(jack, lattices, home):
    pad = jack.plug()
    with fails_with("no_audio_device"):
        lattices.pad.connect(earcons=True)
    pad.until(lambda: pad.received)
    dark_and_normal(pad)
    status = lattices.pad.status()
    assert (status.midi, status.earcons, (home / "pad.json").exists()) == (None, False, False)


def test_the_guided_test_finds_keys_that_a_profile_has_wrong(jack, lattices, home):
    profile = json.loads((BUILT_IN / "novation-launchpad-x.json").read_text())
    (mine := home.parent / "mine.json").write_text(json.dumps(profile | {"id": "my/own/pad"}))
    pad = jack.plug("x")
    with fails_with("pad_not_connected"):
        lattices.pad.test()
    lattices.pad.connect(str(mine))
    order = [APPROVE, REJECT, RETRY, STOP, *map(selector, range(8)), 81, 88, 11, 18]

    def person():
        for key in order:
            pad.until(lambda: [each for each, light in pad.lights.items() if light] == [key])  # noqa: B023
            pad.press(93 if key == RETRY else key)

    threading.Thread(target=person, daemon=True).start()
    report = lattices.pad.test()
    assert (report.profile, report.passed, report.ending, len(report.keys)) == ("my/own/pad", False, "finished", 16)
    assert [(each.key, each.expected, each.heard) for each in report.keys if not each.ok] == [("Retry", "cc97", "cc93")]
    cli("pad", "test", "--patience", "0.05", status=1)


def test_the_green_key_of_the_guided_test_never_turns_into_approve(jack, lattices):
    pad = connected(jack, lattices)
    with ThreadPoolExecutor() as pool, sdk.connect() as other:
        trial = pool.submit(other.pad.test)
        pad.shows({APPROVE: GREEN})
        seen = len(pad.received)
        hook, _ = ask(lattices)
        assert trial.result().ending == "interrupted"
    pad.until(lambda: [each[2] for _, each in pad.received[seen:] if each[1] == APPROVE] == [OFF, GREEN])
    pad.press(APPROVE)
    assert decision_of(hook) == ALLOW


def test_without_the_extra_only_the_device_is_missing(home, monkeypatch):
    (home.parent / "sitecustomize.py").write_text("import sys\nsys.modules.update(mido=None, rtmidi=None)\n")
    monkeypatch.setenv("PYTHONPATH", str(home.parent))
    for verb in ("connect", "devices"):
        assert "Install the `midi` extra" in cli("pad", verb, status=1).stderr
    assert "valid profile" in cli("pad", "validate", BUILT_IN / "novation-launchpad-x.json").stdout
    assert "is playing" in cli("pad", "demo").stdout
    assert "demo/1" in cli("pad", "frame").stdout.splitlines()[1]
