import itertools
import json
import os
import subprocess


class McpPipe:
    """The least that an MCP client can be, so that its own time does not blur the servers'."""

    def __init__(self, *argv, env=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(argv, env=os.environ | (env or {}), **pipes)
        self._numbers = itertools.count(1)
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        self.greeting = self.request("initialize", hello)
        self._send({"method": "notifications/initialized"})

    def request(self, method, params=None):
        number = next(self._numbers)
        self._send({"id": number, "method": method, "params": params or {}})
        while (reply := json.loads(self.process.stdout.readline())).get("id") != number or "method" in reply:
            pass
        return reply.get("result") or {"isError": True, "content": [], "error": reply.get("error")}

    def call(self, tool, **arguments):
        return self.request("tools/call", {"name": tool, "arguments": arguments})

    def close(self):
        self.process.stdin.close()
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
