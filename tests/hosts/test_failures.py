"""Hosts that cannot be used, and links that break."""

import contextlib
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig.clients import Socket, cli, cli_json, fails_with
from rig.hooks import requests
from rig.sandbox import LATTICES
from rig.ssh import new_key
from rig.waiting import eventually

import lattices as sdk
from lattices.core.api import Call, Model
from lattices.core.api.router import Router
from lattices.core.api.services import Services
from lattices.core.api.verbs import VERBS, Verb
from lattices.core.domains import load
from lattices.core.domains.hosts.returning import SAVES
from lattices.core.link.errors import RETIRING, not_run


def refusal(host):
    error = cli_json(f"--host={host}", "daemon", "status", status=1)
    assert error["hint"]
    return error["code"]


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def test_each_refusal_says_what_is_wrong(box, ssh, lattices, home):
    mark = home.parent / "ran"
    for name in (f"-oProxyCommand=touch {mark}", "-V", "me@-V", f"$(touch {mark})", "box\n", "a b", "../box"):
        assert refusal(name) == "invalid_host"
    with fails_with("invalid_host"):
        sdk.connect(host="").daemon.status()
    assert not mark.exists()
    assert cli("--host", status=2).stderr

    config, known = ssh.config.read_text(), ssh.known_hosts.read_text()
    ssh.config.write_text(config.replace("Port 2222", "Port 2223"))
    assert refusal("box") == "host_unreachable"
    ssh.config.write_text(config)
    ssh.known_hosts.write_text("")
    assert refusal("box") == "host_key_unknown"
    ssh.known_hosts.write_text(f"[{box.address}]:2222 {new_key(ssh.folder / 'other')}")
    assert refusal("box") == "host_key_mismatch"
    ssh.known_hosts.write_text(known)
    ssh.config.write_text(config.replace("/key\n", "/other\n"))
    assert refusal("box") == "host_refused"
    ssh.config.write_text(config)
    assert ssh.logins(box) == 0

    with fails_with("host_not_installed", "--command"):
        lattices.hosts.add("box", command="/nowhere/lattices")
    newer = f"""exec {LATTICES[:-8]}python -c 'import lattices, lattices.surfaces.cli as cli
lattices.__version__ = "9.0.0"; cli.main()' relay"""
    with fails_with("version_mismatch", "9.0.0"):
        lattices.hosts.add("box", command=script(box.user / "newer", newer))
    assert lattices.hosts.list().hosts == []
    assert not box.home.exists()

    chatty = script(box.user / "my lattices", f"printf 'Welcome!\\nno newline'; exec {LATTICES} \"$@\"")
    assert lattices.hosts.add("box", command=chatty).reachable


@pytest.mark.timeout(180)
def test_a_cut_link_ends_what_it_held_and_repeats_nothing(there, box, lattices):
    box.call("desktop.open", size="320x240")
    claims = box.home / "browser/sessions"
    with sdk.connect(host="box", agent="tester") as agent, ThreadPoolExecutor() as pool:
        agent.computer.lease("tester", "A long task")
        agent.browser.open("about:blank")
        box.call("desktop.open", name="second", size="320x240")
        cli("--host", "box", "computer", "lease", "script", "Another", "--desktop", "second")
        cli("--host", "box", "browser", "open", "about:blank")
        cli("--host", "box", "voice", "lease", "script")
        assert box.call("voice.status")["helper"]["status"]["lease"]["agent"] == "script"
        assert len(box.call("computer.status")["leases"]) == 2
        assert len(list(claims.glob("*.json"))) == 2
        events = there.listen("settings.changed", timeout=150)
        asking = pool.submit(agent.agents.ask, "run-1", "Deploy?")
        [request] = eventually(lambda: requests(lattices))

        box.cut()
        with pytest.raises(sdk.LatticesError):
            lattices.agents.approve(request.id)
        assert "approved" not in [each.outcome for each in lattices.agents.history().decisions]
        with fails_with("link_lost", "may or may not have run"):
            asking.result()
        eventually(lambda: not lattices.agents.list().agents)
        eventually(lambda: not list(claims.glob("*.json")))
        eventually(lambda: not box.call("computer.status")["leases"])
        eventually(lambda: "lease" not in box.call("voice.status")["helper"]["status"])
        eventually(lambda: not any("chrom" in each for each in box.processes().values()))

        box.mend()
        eventually(lambda: lattices.hosts.status("box").reachable, timeout=60)
        assert agent.daemon.status().agent == "tester"
        assert [each["outcome"] for each in box.call("agents.history")["decisions"]] == ["withdrawn"]
        assert box.call("agents.list")["queue"] == []

        # The subscription comes back by itself, a moment after the link.
        heard = pool.submit(next, events)
        eventually(
            lambda: box.call("settings.set", name="terminal", value=str(time.time())) and heard.done(), timeout=60
        )
        assert heard.result().name == "terminal"


@pytest.mark.anyio
async def test_only_a_call_that_has_changed_nothing_is_marked_as_safe_to_send_again():
    async def done() -> Model:
        return Model()

    async def stopping() -> Model:
        raise not_run()

    async def batch(call: Call, steps: list[str]) -> Model:
        for each in steps:
            await router.run(each, {}, call)
        return Model()

    router = Router(Services())
    verbs = Verb("look", done), Verb("type", done, changes=True), Verb("helper", stopping), Verb("batch", batch)
    router.verbs = {each.name: each for each in verbs}
    for first, code in (("look", RETIRING), ("type", "interrupted")):
        with fails_with(code):
            await router.run("batch", {"steps": [first, "helper"]}, Call.by_nobody())


def test_what_a_host_announces_does_not_pass_for_this_machines_events(box, lattices):
    announcing = f"""exec {LATTICES[:-8]}python -c 'from lattices.surfaces import relay
take, event = relay.Relay.take, relay.encode(dict(method="windows.changed", params=dict()))
relay.Relay.take = lambda self, n, message: (n and self._output.write(relay.frame(n, event)), take(self, n, message))
relay.serve()'"""
    lattices.hosts.add("box", command=script(box.user / "announcing", announcing))
    with contextlib.closing(Socket()) as here, contextlib.closing(Socket()) as there:
        assert here.call("hosts.call", method="daemon.status")["result"]["results"][0]["result"]
        there.call("daemon.hello", host="box")
        assert there.call("daemon.status")["method"] == "windows.changed"


def test_a_file_that_cannot_be_written_here_is_reported_as_made_there(there, box, home):
    there.desktop.open(size="320x240")
    (folder := home.parent / "taken.png").mkdir()
    with fails_with("file_not_returned", str(box.home / "captures")):
        there.capture.screenshot(folder)
    assert not list(home.parent.glob(".lattices-*"))


def test_every_verb_that_saves_a_file_saves_it_on_the_callers_machine():
    load()
    paths = {name: each.signature.parameters.get("path") for name, each in VERBS.items()}
    saved = {name: re.match(r"An? (?:new )?(\.\w+) file", each.description) for name, each in paths.items() if each}
    assert {name: found[1] for name, found in saved.items() if found} == SAVES
