"""The four ways to call a verb. Each takes parameters by their names in the SDK, and gives the result's JSON."""

import contextlib
import functools
import json
import subprocess
import time

import msgspec
from rig.clients import Socket
from rig.mcp_pipe import McpPipe
from rig.sandbox import LATTICES

import lattices as sdk
from lattices.core.api.spelling import kebab, snake, tool_name
from lattices.core.api.verbs import VERBS


class Refused(Exception):
    def __init__(self, data):
        super().__init__(data)
        self.code = data["code"]


def on_the_wire(verb, params):
    names = {snake(each): each for each in VERBS[verb].wire_names}
    return msgspec.to_builtins({names[name]: value for name, value in params.items()}, enc_hook=str)


class Surface:
    name: str
    #: The seconds that the last call took, from sending it to having parsed its reply.
    took = 0.0

    def refusal_of(self, verb):
        """The code with which this surface must refuse a verb, if it must."""

    @contextlib.contextmanager
    def timed(self):
        start = time.perf_counter()
        try:
            yield
        finally:
            self.took = time.perf_counter() - start


class Sdk(Surface):
    name = "SDK"

    def __init__(self):
        self._client = sdk.connect()

    def call(self, verb, params):
        *nouns, name = map(snake, verb.split("."))
        domain = functools.reduce(getattr, nouns, self._client)
        method = getattr(domain, name, None) or getattr(domain, f"{name}_")  # `import` is a keyword
        try:
            with self.timed():
                result = method(**params)
        except sdk.LatticesError as error:
            raise Refused(error.data()) from None
        assert type(result) is getattr(sdk.types, VERBS[verb].signature.result.__name__)
        return json.loads(msgspec.json.encode(result))

    def next_event(self, name):
        return msgspec.to_builtins(next(self._client.listen(name, timeout=20)))

    def close(self):
        self._client.close()


class Cli(Surface):
    name = "CLI"
    _listener = None

    def call(self, verb, params):
        argv = [LATTICES, *map(kebab, verb.split(".")), *self._flags(on_the_wire(verb, params)), "--json"]
        if verb == "events.subscribe":
            return self._listen(argv)
        with self.timed():
            done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=False)
            said = json.loads(done.stderr if done.returncode else done.stdout)
        if done.returncode:
            raise Refused(said)
        assert not done.stderr
        return said

    def next_event(self, name):
        event = json.loads(self._listener.stdout.readline())
        self.close()
        return event["data"]

    def close(self):
        if self._listener:
            self._listener.terminate()
            self._listener.communicate()
            self._listener = None

    def _listen(self, argv):
        with self.timed():
            self._listener = subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
            said = self._listener.stderr.readline()
        return {"events": said.removeprefix("Listening for ").removesuffix(".\n").split(", ")}

    def _flags(self, params):
        for name, value in params.items():
            if isinstance(value, bool):
                yield f"--{'' if value else 'no-'}{kebab(name)}"
                continue
            for each in value if isinstance(value, list) else [value]:
                yield from (f"--{kebab(name)}", each if isinstance(each, str) else json.dumps(each))


class Rpc(Surface):
    """It sends no greeting, as a script with a socket would not."""

    name = "RPC"
    _socket = None

    def call(self, verb, params):
        self._socket = self._socket or Socket()
        params = on_the_wire(verb, params)
        with self.timed():
            reply = self._socket.call(verb, **params)
            while "id" not in reply:
                reply = self._socket.receive()
        if "error" in reply:
            raise Refused(reply["error"]["data"])
        return reply["result"]

    def next_event(self, name):
        event = self._socket.receive()
        assert event["method"] == name
        return event["params"]

    def close(self):
        if self._socket:
            self._socket.close()
            self._socket = None


class Mcp(Surface):
    """Its caller is an agent. The other three are the person."""

    name = "MCP"

    def __init__(self):
        self._server = McpPipe(LATTICES, "mcp", "--all-tools")
        self.tools = {each["name"]: each for each in self._server.request("tools/list")["tools"]}

    def refusal_of(self, verb):
        if VERBS[verb].listing == "stream":
            return "unsupported"
        return "person_only" if VERBS[verb].who == "person" else None

    def call(self, verb, params):
        assert (tool_name(verb) in self.tools) != bool(self.refusal_of(verb))
        request = {"name": tool_name(verb), "arguments": on_the_wire(verb, params)}
        with self.timed():
            result = self._server.request("tools/call", request)
        assert result["content"], result
        if result["isError"]:
            raise Refused(result["structuredContent"])
        return result["structuredContent"]

    def close(self):
        self._server.close()
