"""The Demo and the Show, on a MIDI pad and in a terminal."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig.clients import Socket, cli, fails_with
from rig.hooks import ask, decision_of, only_agent, requests, tell
from rig.launchpad import APPROVE, GREEN, KEYS, OFF, REJECT, RETRY, STOP, connected, press_until, selector
from rig.sandbox import LATTICES
from rig.waiting import eventually

import lattices as sdk
from lattices.core.pad.catalogue import BUILT_IN as PROFILES
from lattices.core.pad.manifests import BUILT_IN

SHOW = json.loads((BUILT_IN / "show.json").read_text())


def held(folder, cue, ms=600_000):
    """A Show of one of our cues."""
    fields = {"cues": [SHOW["cues"][cue] | {"duration_ms": ms}], "duration_ms": ms}
    (path := folder / "held.json").write_text(
        json.dumps(SHOW | fields | {"audio": SHOW["audio"] | {"duration_ms": ms}})
    )
    return path


def test_the_demo_borrows_a_pad_teaches_every_key_and_gives_it_back(jack, lattices):
    pad, pressed = jack.plug(), []
    assert "Launchpad Mini Mk3" in cli("pad", "demo").stdout
    while (stage := lattices.pad.frame().playing) and stage.guide:
        actions = {"approve": APPROVE, "reject": REJECT, "retry": RETRY, "stop": STOP}
        pressed.append(key := actions.get(stage.guide) or selector(int(stage.guide) - 1))
        pad.until(lambda: pad.lights[key] != OFF)
        press_until(pad, key, lambda: lattices.pad.frame().playing != stage)
    assert set(pressed) == {APPROVE, REJECT, RETRY, STOP, *map(selector, range(3))}
    assert (lattices.agents.list().agents, lattices.agents.history().decisions) == ([], [])
    pad.until(lambda: not pad.programmer)
    assert set(pad.lights.values()) == {OFF}


@pytest.mark.parametrize(("model", "highest"), [("pro-mk1", 63), ("x", 127), ("x", None)])
def test_the_show_is_drawn_in_the_devices_colours_until_an_agent_asks(jack, lattices, home, model, highest):
    if not highest:
        profile = json.loads((PROFILES / "novation-launchpad-x.json").read_text())
        (home / "pad-profiles").mkdir(parents=True)
        (home / "pad-profiles/plain.json").write_text(json.dumps(profile | {"capabilities": {"text_scroll": False}}))
    pad, frame = connected(jack, lattices, model), SHOW["cues"][66]["frame"]
    lattices.pad.show(held(home, 66))
    indexes = [
        *frame["top"],
        *(each for row, key in zip(frame["grid"], frame["right"], strict=True) for each in (*row, key)),
    ]
    hues = dict(zip(KEYS, (SHOW["palette"][each] for each in indexes), strict=True))
    if highest:
        pad.shows({key: tuple(round(each * highest / 255) for each in hue["rgb"]) for key, hue in hues.items()})
    else:
        pad.shows({key: GREEN - 4 for key, hue in hues.items() if hue["fallback"] == "accent:lime:selected"})
        pad.until(lambda: OFF not in pad.lights.values())

    hook, _ = ask(lattices)
    assert lattices.pad.status().playing is None
    pad.shows({APPROVE: GREEN, 11: OFF, 93: OFF, selector(7): OFF})
    pad.press(APPROVE)
    assert decision_of(hook) == {"behavior": "allow"}


def test_real_agents_come_first_and_no_press_of_the_demo_reaches_one(lattices, agent, home):
    with fails_with("person_only"):
        agent.pad.demo()
    tell("SessionStart")
    only_agent(lattices, state="waiting_for_reply")
    lattices.pad.demo()
    drawn = lattices.pad.press("select", "demo/2")
    tell("UserPromptSubmit")
    assert lattices.pad.status().playing == "demo"
    _, request = ask(lattices)
    assert lattices.pad.frame().request == request.id
    with fails_with("action_unavailable"):
        lattices.pad.press("approve", drawn.agent, drawn.request)
    with fails_with("agent_waiting", "shop"):
        lattices.pad.show()
    assert len(requests(lattices)) == 1
    lattices.agents.reject(request.id)
    eventually(lambda: lattices.agents.get("s1").agent.state == "running")

    with ThreadPoolExecutor() as pool, sdk.connect() as other:
        waiting = pool.submit(other.pad.demo, wait=True)
        eventually(lambda: lattices.pad.status().playing)
        Socket("pad").send({"protocol": 1, "type": "state", "state": "waiting_for_reply"})
        assert waiting.result().ending == "interrupted"
    assert lattices.pad.show(held(home, 0, 30), wait=True).ending == "finished"

    (broken := home / "broken.json").write_text(json.dumps(SHOW | {"acts": []}))
    lattices.pad.demo()
    with fails_with("invalid_manifest", "`acts`"):
        lattices.pad.show(broken)
    with fails_with("invalid_manifest", "`audio.asset`"):
        lattices.pad.show(held(home, 0), sound=True)
    assert lattices.pad.status().playing == "demo"


def test_the_demo_runs_in_a_terminal_and_ends_with_it(lattices):
    def tmux(*words):
        return subprocess.run(["tmux", *words], capture_output=True, text=True, check=True).stdout

    def shows(text):
        eventually(lambda: text in tmux("capture-pane", "-p"))

    tmux("new-session", "-d", "-x", "100", "-y", "30", f"{LATTICES} pad demo; read; {LATTICES} pad demo")
    shows("docs wants something")
    for key, text in (("2", "Press a"), ("r", "docs took your no"), ("q", "“First keys” was stopped")):
        tmux("send-keys", key)
        shows(text)
    tmux("send-keys", "Enter")
    shows("Press 2")
    tmux("kill-server")
    eventually(lambda: lattices.pad.status().playing is None)
