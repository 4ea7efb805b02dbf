"""Another machine, played by a second home folder behind a real sshd that opens no port."""

from rig.hooks import decision_of, next_request, start_hook
from rig.ssh import Ssh

import lattices


async def run(tour):
    box = Ssh().serve_without_port("box", tour.user / "box")

    tour.heading("Another machine, over your own ssh. The first call logs in and starts its daemon")
    tour.cli("hosts", "add", "box")
    try:
        tour.cli("--host", "box", "desktop", "open", "--size", "1000x600", show=False)
        with lattices.connect(host="box") as there:
            there.apps.open("mousepad", placement="maximize")
            there.computer.type("Typed from the other room.", app="mousepad")
        tour.cli("--host", "box", "windows", "list")
        tour.cli("--host", "box", "capture", "screenshot", tour.picture("remote.png"))
        results = tour.sdk("hosts.call", "windows.list", hosts=["local", "box"]).results
        tour.say("\n".join(f"{each.host} has {len(each.result['windows'])} open" for each in results))

        tour.heading("An agent that runs there asks here")
        hook = start_hook("PermissionRequest", env=box.env, tool_name="Bash", tool_input={"command": "make deploy"})
        request = next_request(tour.quietly)
        tour.cli("agents", "list")
        tour.cli("agents", "approve", request.id, show=False)
        tour.expect(decision_of(hook)["behavior"] == "allow", "the answer reached the other machine")
    finally:
        tour.quietly.hosts.call("daemon.stop", {"all": True}, hosts=["box"])
        tour.quietly.hosts.remove("box")
