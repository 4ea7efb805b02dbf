"""The surfaces, as their users reach them."""

import contextlib
import json
import os
import select
import signal
import socket
import subprocess

import mcp
import pytest

from lattices import LatticesError
from rig.sandbox import LATTICES


def cli(*words, env=None, cwd=None, status=0, input=None):
    """Run the command and check its exit status."""
    done = subprocess.run(
        [LATTICES, *map(str, words)],
        env=os.environ | (env or {}),
        cwd=cwd,
        input=input,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def cli_json(*words, **options):
    done = cli(*words, "--json", **options)
    return json.loads(done.stderr if done.returncode else done.stdout)


def crash(client):
    """Kill the daemon outright, and return when it has gone."""
    daemon = os.pidfd_open(client.daemon.status().pid)
    signal.pidfd_send_signal(daemon, signal.SIGKILL)
    select.select([daemon], [], [])
    os.close(daemon)


def mcp_client(*flags, env=None, **options):
    """The official client, for `async with`. The server gets little more than PATH and HOME, as in a harness."""
    env = {"LATTICES_HOME": os.environ["LATTICES_HOME"]} | (env or {})
    return mcp.Client(mcp.StdioServerParameters(command=LATTICES, args=["mcp", *flags], env=env), **options)


@contextlib.contextmanager
def fails_with(code, mentioning=""):
    with pytest.raises(LatticesError) as caught:
        yield caught
    assert caught.value.code == code, caught.value
    assert caught.value.hint
    assert mentioning in str(caught.value)


class Socket:
    """A raw client of a running daemon or helper."""

    def __init__(self, name="daemon"):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(30)
        self.socket.connect(os.path.join(os.environ["LATTICES_HOME"], "run", f"{name}.sock"))
        self._lines = self.socket.makefile("rb")

    def send(self, message):
        self.socket.sendall(message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n")

    def receive(self):
        line = self._lines.readline()
        return json.loads(line) if line else None

    def call(self, method, /, **params):
        self.send({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        return self.receive()

    def close(self):
        self._lines.close()
        self.socket.close()
