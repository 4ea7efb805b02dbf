"""What is kept from a paired client, whatever its grant."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from rig.gateway import knock
from rig.hooks import next_request
from rig.waiting import eventually

from lattices import LatticesError
from lattices.core import domains
from lattices.core.agents.models import Card, Identity
from lattices.core.api import Call, Peer
from lattices.core.api.grants import Grant, Guest
from lattices.core.api.router import Router
from lattices.core.api.services import Services
from lattices.core.domains.agents.switchboard import Switchboard

RED = (255, 0, 0)


def test_a_client_sees_no_denied_app_and_takes_no_recording_of_the_persons(openbox, pair, lattices):
    vault = openbox.open_window("Vault", "KeePassXC", colour=0xFF0000)
    page = openbox.open_window("Lattices Pad - Chromium", frame=(900, 100, 300, 200), colour=0xFF0000)
    client = pair("see")
    for method in ("capture.screenshot", "windows.preview", "capture.record", "computer.observe"):
        assert client.refusal(method, wid=vault.wid) == "app_denied"
        assert client.refusal(method, wid=page.wid) == "window_denied"
    picture = Image.open(client.result("capture.screenshot", display=0)["path"]).convert("RGB")
    assert RED not in {colour for _, colour in picture.getcolors(1 << 24)}

    persons = lattices.capture.record(wid=vault.wid, fps=1)
    assert client.refusal("capture.stop", id=persons.id) == "not_granted"
    assert client.refusal("capture.stop") == "recording_not_found"
    client.result("daemon.hello", surface="cli")
    own = client.result("capture.record", region={"x": 0, "y": 0, "w": 64, "h": 64}, fps=1)["id"]
    lattices.gateway.revoke("laptop")
    eventually(lambda: [each for each in lattices.capture.status().recordings if each.id == own and each.reason])
    assert [each.state for each in lattices.capture.status().recordings if each.id == persons.id] == ["recording"]


def test_a_client_has_an_agents_browser_and_not_the_persons(pair, lattices, home):
    (secret := home.parent / ".secret").write_text("key")
    lattices.browser.open("data:text/html,The person's")
    client = pair("browser.open", "browser.read", "browser.fill")
    assert client.refusal("browser.read") == "no_tab"
    assert client.refusal("browser.open", url=secret.as_uri()) == "url_not_allowed"
    client.result("browser.open", url="data:text/html,<input type=file>")
    assert client.refusal("browser.fill", selector="input", files=[str(secret)]) == "upload_not_allowed"


def test_two_clients_that_give_one_name_share_no_browser(pair):
    first, second = (pair("browser.open", "browser.read", name="localhost") for _ in range(2))
    first.result("browser.open", url="data:text/html,The first's")
    assert second.refusal("browser.read") == "no_tab"


def test_a_client_lets_no_other_in_and_presses_none_of_the_persons_bindings(pair, lattices):
    client = pair("agents", "agents.press", "all")
    with ThreadPoolExecutor() as pool:
        knocking = pool.submit(knock, lattices.gateway.invite(grant=["all"]).link, "stranger")
        request = next_request(lattices)
        try:
            for method in ("agents.approve", "agents.reject"):
                assert client.refusal(method, request=request.id) == "not_granted"
            press = {"action": "approve", "agent": request.agent, "request": request.id}
            assert client.refusal("agents.press", **press) == "not_granted"
        finally:
            lattices.agents.reject(request.id)
        assert "error" in knocking.result()
    for name in ("pad.press", "pad.unbind", "hotkeys.press", "mouse.shortcuts.remove"):
        assert not Grant([name]).allows(name)


@pytest.mark.anyio
async def test_a_client_reaches_no_agent_of_a_machine_that_the_host_follows(home):
    domains.load()
    services, far = Services(), Identity("claude", "s1@lab")
    board, router = services.get(Switchboard), services.get(Router)
    board.plane.join(far, 0, {"label": "api@lab"})
    board.relays[far] = lambda verb, params: pytest.fail(f"{verb} went on")
    request, ended = board.ask(far, Card(kind="command", tool="Bash", summary="make deploy"))
    guest = Guest("1", "laptop", Grant(["agents"]), lambda *_: None)
    call = Call(Peer(lambda *_: None, guest=guest), lambda _: None)
    calls = {f"agents.{each}": {"agent": "api@lab"} for each in ("stop", "retry", "card")}
    calls |= {"agents.approve": {"request": request.id}, "agents.reply": {"agent": "api@lab", "text": "Go"}}
    for method, params in calls.items():
        with pytest.raises(LatticesError, match="third machine"):
            await router.run(method, params, call)
    assert not ended.done()
    await services.close()


def test_a_client_fetches_only_files_that_its_own_results_named(pair, home):
    assert pair("all").refusal("hosts.read", path=str(home / "tls/gateway.pem"), offset=0) == "file_not_found"
