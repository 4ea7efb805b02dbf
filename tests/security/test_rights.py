"""What is the person's alone, and the ways round the router that an agent might try."""

import json
import os
import subprocess

from rig.clients import LATTICES, Socket
from rig.hooks import ask, decision_of, requests
from rig.waiting import eventually

from lattices.core import domains
from lattices.core.api.aliases import aliases
from lattices.core.api.grants import Grant, table
from lattices.core.api.verbs import VERBS
from lattices.core.host.settings import SETTINGS

domains.load()

PERSONS = """
    agents.approve agents.focus agents.glance agents.history agents.next agents.operate agents.press agents.proof
    agents.reject agents.reply agents.resume agents.retry agents.screen agents.seen agents.select agents.stop
    agents.view
    browser.cookies.import
    canvas.jot canvas.seize
    computer.revoke
    daemon.stop
    deck.pair
    desktop.handBack desktop.prepare desktop.takeOver
    gateway.approve gateway.audit gateway.clients gateway.enter gateway.grant gateway.invite gateway.knock
    gateway.reject gateway.revoke gateway.start gateway.stop
    helpers.install helpers.start helpers.stop
    hosts.add hosts.pair hosts.remove
    hotkeys.disable hotkeys.enable hotkeys.press
    mouse.shortcuts.disable mouse.shortcuts.enable
    notify.status notify.test
    ocr.disable ocr.enable ocr.forget
    pad.clip pad.close pad.connect pad.demo pad.disconnect pad.earcons pad.pair pad.paired pad.press pad.revoke
    pad.serve pad.show pad.stop pad.test pad.workspace
    palette.act palette.map palette.open palette.scene palette.status palette.stock palette.toggle
    palette.understand
    projects.devCommand projects.trust
    ui.autostart ui.menu ui.quit ui.settings ui.start
"""


def test_these_verbs_and_settings_are_the_persons_alone():
    assert {name for name, each in VERBS.items() if each.who == "person"} == set(PERSONS.split())
    open_to_agents = {name for name, each in SETTINGS.items() if each.agents_may_set}
    assert open_to_agents == {"cursor.shape", "cursor.size", "cursor.angleDeg", "projects.roots"}


def test_of_the_persons_verbs_presets_hold_only_answering_agents():
    held = {
        (preset, name)
        for preset in table().presets
        for name, each in VERBS.items()
        if each.by_name_only and Grant([preset]).allows(name, by_name_only=True)
    }
    answering = ("approve", "reject", "reply", "stop", "retry", "seen", "proof", "history")
    assert held == {("agents", f"agents.{each}") for each in answering}


def test_no_indirection_gives_an_agent_the_persons_rights(lattices):
    hook, request = ask(lattices)
    approving = {"request": request.id}
    action = {"type": "agents.approve", "params": approving}
    rule = {"id": "mine", "trigger": {"button": "forward", "kind": "click"}, "action": action, "author": None}
    ways = {
        "agents.approve": approving,
        "hosts.call": {"method": "agents.approve", "params": approving, "hosts": ["local"]},
        "hosts.serve": {"method": "agents.approve", "params": approving},
        "palette.act": {"method": "agents.approve", "params": approving},
        "hotkeys.bind": {"keys": "super+f9", "verb": "agents.approve", "params": approving},
        "pad.bind": {"key": "bottom1", "verb": "agents.approve", "params": approving},
        "mouse.shortcuts.upsert": {"rule": rule},
        "agents.hook": {"harness": "claude", "event": {"hook_event_name": "SessionEnd", "session_id": "s1"}},
        "agents.lease": {"lease": "mine", "backend": "claude", "binding": {"sessionId": "s1", "state": "success"}},
        "agents.history": {},
    }
    raw = Socket()
    raw.call("daemon.hello", agent="tester")
    raw.call("daemon.hello", agent=None)
    for method, params in ways.items():
        assert raw.call(method, **params)["error"]["data"]["code"] == "person_only", method
        printed = raw.call("cli.run", words=["call", method, json.dumps(params)])["result"]
        assert json.loads(printed["text"])["code"] == "person_only", method
    assert raw.call("intents.run", actions=[action])["error"]
    assert raw.call("browser.play", steps=[{"do": "agents.approve", **approving}])["error"]
    for name, alias in aliases().items():
        if alias.resolve({})[0] in PERSONS.split():
            assert raw.call(name)["error"]["data"]["code"] in ("person_only", "invalid_params"), name
    raw.close()

    assert [each.id for each in requests(lattices)] == [request.id]
    lattices.agents.reject(request.id)
    assert decision_of(hook)["behavior"] == "deny"


def test_an_app_that_an_agent_opens_on_the_persons_hidden_desktop_is_that_agent(home, lattices, agent):
    (apps := home.parent / ".local/share/applications").mkdir(parents=True)
    (script := home.parent / "who").write_text(f"{LATTICES} daemon status --json >~/draft; mv ~/draft ~/status; read")
    (apps / "who.desktop").write_text(f"[Desktop Entry]\nName=Who\nExec=xterm -e bash {script}\n")
    desktop = lattices.desktop.open("work", size="320x240")
    agent.apps.open("who", desktop="work")
    eventually((home.parent / "status").exists)
    assert json.loads((home.parent / "status").read_text())["agent"] == "tester"

    # Another user can reach the server's socket, but not the cookie.
    stranger = {"DISPLAY": desktop.env["DISPLAY"], "XAUTHORITY": "/dev/null", "PATH": os.environ["PATH"]}
    assert subprocess.run(["xwininfo", "-root"], env=stranger, capture_output=True, check=False).returncode
    assert os.stat(os.path.dirname(desktop.env["XAUTHORITY"])).st_mode & 0o077 == 0
