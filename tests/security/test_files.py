"""Which files other users and other machines can get at."""

import asyncio
import os
from types import SimpleNamespace

import msgspec
import pytest
from rig.clients import cli
from rig.hooks import ask, decision_of
from rig.tmux import project

import lattices as sdk
from lattices.core.api import Call, Peer
from lattices.core.api.router import Router
from lattices.core.api.services import Services
from lattices.core.domains.hosts.forwarding import Forwarder
from lattices.core.domains.hosts.returning import Returns
from lattices.core.domains.hosts.serving import Piece, Served


def test_whatever_the_umask_nothing_in_the_home_is_open_to_others(home):
    usual = os.umask(0)
    try:
        home.mkdir(0o755)
        cli("daemon", "status")
    finally:
        os.umask(usual)
    with sdk.connect() as lattices:
        lattices.canvas.notes.append(lattices.canvas.notes.create("Plan", "one").id, "two")
        lattices.canvas.notes.search("two")
        lattices.canvas.workspaces.create("work")
        lattices.projects.trust(project())
        lattices.settings.set("terminal", "xterm")
        lattices.hotkeys.bind("super+f9", "windows.list")
        lattices.runs.create("Work")
        lattices.pad.serve(port=0)
        lattices.gateway.start(address="127.0.0.1", port=0)
        lattices.gateway.invite()
        lattices.gateway.clients()
        hook, request = ask(lattices)
        lattices.agents.reject(request.id)
        decision_of(hook)
        lattices.agents.history()
        modes = {each.name: each.stat().st_mode & 0o077 for each in home.iterdir()}
    assert {"run", "notes", "agents.db", "tls", "log"} <= modes.keys()
    assert not [name for name, mode in modes.items() if mode]


@pytest.mark.anyio
async def test_a_host_chooses_no_place_for_its_files_and_names_none_of_ours(home):
    (ours := home.parent / "private.png").write_text("ours")
    router, call = Router(Services()), Call(Peer(lambda *_: None, surface="mcp"), lambda _: None)

    async def screenshot(*files):
        """From a host that says that the picture is at the path of our file."""
        result = msgspec.json.encode({"path": str(ours), "width": 1, "height": 1})
        reply = msgspec.json.encode(Served(msgspec.Raw(result), "Picture", list(files)))
        circuit = SimpleNamespace(host="box", ended=asyncio.Event(), call=lambda *_: asyncio.sleep(0, reply))
        directory = SimpleNamespace(host=lambda name: None, circuit=lambda *_: asyncio.sleep(0, circuit))
        found, _ = router.resolve("browser.screenshot", {})
        return await Forwarder(router, directory, Returns()).run(call, "box", found, {}, among_others=False)

    with pytest.raises(sdk.LatticesError, match="names a file that it did not send"):
        await screenshot()
    brought = await screenshot(Piece(str(ours), 6, b"theirs"))
    assert brought.path.startswith(f"{home}/from-hosts/")
    assert ours.read_text() == "ours"
