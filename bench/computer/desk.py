"""A hidden desktop, which Lattices and its peers all work on, and which the tests' rig can look at."""

import contextlib
import os
import socket
import struct
from pathlib import Path

from rig.apps import Apps
from rig.desktop import Desktop
from Xlib import display

import lattices
from bench import peers


class _Hidden(Desktop):
    def __init__(self, folder, env):
        self.processes = []
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"} | env
        # python-xlib does not know a cookie that is for any address.
        cookie = Path(env["XAUTHORITY"]).read_bytes()[-16:]
        fields = (socket.gethostname().encode(), env["DISPLAY"][1:].encode(), b"MIT-MAGIC-COOKIE-1", cookie)
        entry = struct.pack(">H", 256) + b"".join(struct.pack(">H", len(each)) + each for each in fields)
        (folder / ".Xauthority").write_bytes(entry)
        self.x = display.Display(env["DISPLAY"])
        self.root = self.x.screen().root


@contextlib.contextmanager
def hidden_apps(bench):
    with lattices.connect() as sdk:
        env = {name: value for name, value in sdk.desktop.open("bench").env.items() if value}
    with contextlib.closing(_Hidden(bench.home.parent, env)) as desktop:
        yield Apps(desktop, env)


@contextlib.contextmanager
def servers(apps):
    """Lattices, cua-driver and xa11y."""
    env = apps.desktop.env
    with peers.lattices(env=env) as ours, peers.cua_driver(env) as cua, peers.xa11y(env) as xa11y:
        yield ours, cua, xa11y


def said(result):
    return "" if result.get("isError") else str(result)
