"""Making calls through each surface, and printing each with its time."""

import contextlib
import functools
import io
import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import mcp
from rig.sandbox import LATTICES
from rig.waiting import eventually

import lattices

_WIDEST = 140
#: The environment that the tour was started in, before its sandbox replaced it.
OUTSIDE = dict(os.environ)


def styled(text, style):
    return f"\x1b[{style}m{text}\x1b[0m" if sys.stdout.isatty() else text


class Tour:
    """The only desktop of its sandbox is a hidden one, which is therefore every verb's default."""

    def __init__(self, user, out, sdk, agent):
        #: The sandbox's HOME.
        self.user = user
        self.pictures = []
        #: For calls that are not part of the story.
        self.quietly = sdk
        self.last_heading, self.last_call = "", ("", "")
        self._out = out
        self._agent = agent

    @classmethod
    @contextlib.asynccontextmanager
    async def begin(cls, user, out, size=(1600, 1080)):
        os.environ["GTK_THEME"] = "Adwaita:dark"
        server = mcp.StdioServerParameters(
            command=LATTICES, args=["mcp"], env={"LATTICES_HOME": os.environ["LATTICES_HOME"]}
        )
        with lattices.connect() as sdk:
            async with mcp.Client(server) as agent:
                tour = cls(user, out, sdk, agent)
                tour.heading("A hidden desktop. This first call also starts the daemon")
                tour.cli("desktop", "open", "tour", "--size", "{}x{}".format(*size), show=False)
                yield tour

    def heading(self, text):
        self.last_heading = text
        print(f"\n{styled(text, '1')}", flush=True)

    def say(self, text):
        for line in str(text).splitlines():
            print(styled(f"{'':17}{self._short(line)}", "2"), flush=True)

    def picture(self, name):
        """Where to save a picture that the tour leaves."""
        self.pictures.append(name)
        return str(self._out / name)

    def cli(self, *words, show=True):
        words = list(map(str, words))
        with self._timed("CLI", shlex.join(["lattices", *words])):
            printed = subprocess.run([LATTICES, *words], stdout=subprocess.PIPE, text=True, check=True).stdout
        if show:
            self.say(printed)
        return printed

    def sdk(self, method, *args, **kwargs):
        written = [*map(repr, args), *(f"{name}={value!r}" for name, value in kwargs.items())]
        with self._timed("SDK", f"lattices.{method}({', '.join(written)})"):
            return functools.reduce(getattr, method.split("."), self.quietly)(*args, **kwargs)

    async def mcp(self, tool, **arguments):
        """The structured result of a call by the official MCP client."""
        with self._timed("MCP", f"{tool} {json.dumps(arguments, ensure_ascii=False)}"):
            result = await self._agent.call_tool(tool, arguments)
        if result.is_error:
            raise SystemExit(f"{tool} failed: {result.content[0].text}")
        return result.structured_content

    def let_apps_draw(self):
        """Wait until ten screenshots in a row are the same, and give that picture."""
        shots = []

        def still():
            shots.append(Path(self.quietly.capture.screenshot(display=0).path).read_bytes())
            return shots[-10:] == [shots[-1]] * 10

        eventually(still)
        return io.BytesIO(shots[-1])

    def expect(self, holds, what):
        if not holds:
            raise SystemExit(f"The tour expected that {what}.")

    @contextlib.contextmanager
    def _timed(self, surface, call):
        start = time.perf_counter()
        yield
        self.last_call = surface, self._short(call)
        took = f"{(time.perf_counter() - start) * 1000:7.1f} ms"
        print(f"{styled(took, '32')}  {styled(surface, '36')}  {self._short(call)}", flush=True)

    def _short(self, text):
        text = text.replace(str(self.user), "~").replace(str(self._out), "out")
        return text if len(text) <= _WIDEST else text[: _WIDEST - 1] + "…"
