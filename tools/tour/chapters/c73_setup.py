"""Setting up and uninstalling, for a user of its own, since uninstalling stops the daemon."""

import os
from unittest import mock

from rig.sandbox import sandbox

CONFIG = b'model = "o3"  # my own comment\r\n'


async def run(tour):
    tour.heading("One step connects the agents, and one takes it all back")
    with sandbox() as home, mock.patch.dict(os.environ, PATH=os.defpath):
        config = home.parent / ".codex/config.toml"
        config.parent.mkdir()
        config.write_bytes(CONFIG)
        tour.cli("setup", "--yes")
        tour.expect(config.read_bytes().startswith(CONFIG + b"\r\n[mcp_servers.lattices]"), "Codex got the server")
        tour.cli("uninstall", "--yes", show=False)
        tour.expect(config.read_bytes() == CONFIG, "its config came back to the byte")
