"""One way to call each surface. A failed call raises `Refused`; anything else that it raises is a fault."""

import contextlib
import json
import os
import socket
import subprocess

from rig.sandbox import LATTICES

import lattices


class Refused(Exception):
    def __init__(self, data):
        super().__init__(data)
        self.code, self.message, self.hint = data["code"], data["message"], data["hint"]


def _cut_off(what):
    return Refused({"code": "cut_off", "message": f"{what} has gone.", "hint": "Connect again."})


def _request(method, params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"


def _reply(lines):
    """None when they end first."""
    whole = (json.loads(line) for line in lines if line.endswith(b"\n"))
    return next((message for message in whole if "id" in message), None)


class Sdk:
    def __init__(self, agent):
        self._client = lattices.connect(agent=agent)
        self.close = self._client.close

    def call(self, method, params):
        try:
            return self._client.call(method, params)
        except lattices.LatticesError as error:
            raise Refused(error.data()) from None


class Rpc:
    def __init__(self, agent):
        self._agent, self._stream = agent, None

    def call(self, method, params):
        reply = None
        with contextlib.suppress(ConnectionError, FileNotFoundError):
            if self._stream or self._connect():
                reply = self._exchange(method, params)
        if not reply:
            self.close()
            raise _cut_off("The daemon")
        if "error" in reply:
            raise Refused(reply["error"]["data"])
        return reply["result"]

    def _connect(self):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(os.path.join(os.environ["LATTICES_HOME"], "run", "daemon.sock"))
            self._stream = connection.makefile("rwb")
        return "result" in (self._exchange("daemon.hello", {"agent": self._agent}) or {})

    def _exchange(self, method, params):
        self._stream.write(_request(method, params))
        self._stream.flush()
        return _reply(self._stream)

    def close(self):
        stream, self._stream = self._stream, None
        with contextlib.suppress(ConnectionError):
            if stream:
                stream.close()


class Mcp:
    """A harness, which starts its server again after that was killed."""

    def __init__(self, agent):
        self._env, self._server = os.environ | {"LATTICES_AGENT": agent}, None

    def call(self, method, params):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._server = server = self._server or subprocess.Popen(
            [LATTICES, "mcp", "--all-tools"], env=self._env, **pipes
        )
        with contextlib.suppress(BrokenPipeError):
            server.stdin.write(_request("tools/call", {"name": method.replace(".", "_"), "arguments": params}))
            server.stdin.flush()
        if not (reply := _reply(server.stdout)):
            self.close()
            assert server.returncode == -9, f"the MCP server ended by itself, with status {server.returncode}"
            raise _cut_off("The MCP server")
        if reply["result"]["isError"]:
            raise Refused(reply["result"]["structuredContent"])
        return reply["result"].get("structuredContent")

    def close(self):
        server, self._server = self._server, None
        if server:
            with contextlib.suppress(BrokenPipeError):
                server.stdin.close()
            server.stdout.close()
            server.wait()


class Cli:
    def __init__(self, agent):
        self._env = os.environ | {"LATTICES_AGENT": agent or ""}

    def call(self, method, params):
        argv = [LATTICES, "call", method, json.dumps(params)]
        done = subprocess.run(argv, env=self._env, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        assert not done.returncode or done.stderr.startswith(b"{"), done
        if done.returncode:
            raise Refused(json.loads(done.stderr))
        return json.loads(done.stdout)

    def close(self):
        pass


SURFACES = {"sdk": Sdk, "rpc": Rpc, "mcp": Mcp, "cli": Cli, "hook": Cli}
