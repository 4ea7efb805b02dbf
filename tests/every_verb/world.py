"""An area's surroundings, and running its cases in them."""

import contextlib
import functools
import importlib
import inspect
import itertools
import json
import os
import pkgutil
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from every_verb import cases
from every_verb.surfaces import Cli, Mcp, Refused, Rpc, Sdk
from rig.clients import cli
from rig.desktop import Desktop, Rect
from rig.sandbox import sandbox
from rig.tmux import project
from rig.waiting import eventually

import lattices as sdk
from lattices.core import domains
from lattices.core.api.spelling import snake
from lattices.core.api.verbs import VERBS

domains.load()
PUBLIC = {snake(name).replace(".", "_"): name for name, each in VERBS.items() if each.listing != "internal"}
LEFT, RIGHT = Rect(0, 0, 960, 1080), Rect(960, 0, 960, 1080)


def areas():
    modules = (
        importlib.import_module(f"{cases.__name__}.{each.name}") for each in pkgutil.iter_modules(cases.__path__)
    )
    return {module.__name__.rpartition(".")[2]: module.Area for module in modules}


def typed(verb, wire):
    """A result as its declared type, which must have room for every field of it."""
    result = msgspec.convert(wire, VERBS[verb].signature.result)
    assert not list(_undeclared(wire, result))
    return result


def _undeclared(wire, value):
    if isinstance(value, msgspec.Struct):
        fields = dict(zip(value.__struct_encode_fields__, msgspec.structs.astuple(value), strict=True))
        for name, each in wire.items():
            yield from _undeclared(each, fields[name]) if name in fields else [name]
    elif isinstance(value, list | tuple):
        for pair in zip(wire, value, strict=True):
            yield from _undeclared(*pair)


class Caller:
    """What a case calls its verb with. Those that must refuse the verb are asked first, with the same parameters."""

    def __init__(self, verb, surface, refusing):
        self.verb, self.surface, self._refusing = verb, surface, refusing
        self.result = self.took = None

    def __call__(self, **params):
        assert self.result is None, "A case calls its verb once"
        for other in self._refusing:
            with pytest.raises(Refused) as refused:
                other.call(self.verb, params)
            assert refused.value.code == other.refusal_of(self.verb)
        self.result = self.also(self.verb, **params)
        self.took = self.surface.took
        return self.result

    def also(self, verb, /, **params):
        """Another verb, by the same caller: for what is each caller's own, such as a tab, a lease or an undo."""
        return typed(verb, self.surface.call(verb, params))


class World(contextlib.ExitStack):
    """A case is a method that takes `call`, named as its verb: `windows_place`, or `voice_stop_listening`.

    It makes what it needs, calls once and checks the effect. It can run any number of times, after any other.
    `scale` multiplies whatever a person has many of.
    """

    def __init__(self, scale=1):
        super().__init__()
        self.scale = scale
        self._numbers = itertools.count(1)

    def __enter__(self):
        try:
            self.home = self.enter_context(sandbox())
            self.user = self.home.parent
            self.home.mkdir(mode=0o700)
            self.callback(self._read_logs)
            self._threads = ThreadPoolExecutor(2)
            self.push(self._end_threads)
            self.person = self.enter_context(sdk.connect())
            self.build()
            self.person.settings.set("computer.attention", "allow")
            self.surfaces = [self.closing(kind()) for kind in (Sdk, Cli, Rpc, Mcp)]
        except BaseException:
            self.close()
            raise
        return self

    def build(self):
        raise NotImplementedError

    @classmethod
    @functools.cache
    def cases(cls):
        """By the verb's name; a case of no verb keeps its own."""
        methods = {name: each for name, each in vars(cls).items() if inspect.isfunction(each) and name[0] != "_"}
        found = {name: each for name, each in methods.items() if "call" in inspect.signature(each).parameters}
        return {PUBLIC.get(name, name): each for name, each in found.items()}

    def serving(self, verb):
        return [each for each in self.surfaces if not each.refusal_of(verb)]

    def run(self, verb, surface):
        refusing = [each for each in self.surfaces if each.refusal_of(verb) and surface is self.surfaces[0]]
        self.cases()[verb](self, call := Caller(verb, surface, refusing))
        assert call.result is not None, "The case did not call its verb"
        return call

    def closing(self, thing):
        return self.enter_context(contextlib.closing(thing))

    def meanwhile(self, act, *arguments, **options):
        """For the other party of a call that waits."""
        return self._threads.submit(act, *arguments, **options)

    def reconnect(self):
        """Start a daemon after one has ended. Only a raw socket does not find it by itself."""
        self.person.daemon.status()
        self.surfaces[2].close()

    def agent(self, name):
        return sdk.connect(agent=name)

    def fresh(self, word):
        return f"{word}{next(self._numbers)}"

    def many(self, usual):
        return range(usual * self.scale)

    def write(self, name, content):
        (self.home / name).write_text(json.dumps(content))

    def open_desktop(self, windows=10):
        """The person's, with windows of five apps, and then `self.mail` and `self.chat` in front."""
        self.x = self.closing(Desktop(self.user))
        os.environ["DISPLAY"] = self.x.display
        for number in self.many(windows)[2:]:
            self.x.open_window(f"Document {number}", f"App{number % 5}", (20 + 9 * number, 40 + 5 * number, 500, 400))
        self.mail = self.x.open_window("Inbox", "Mail", colour=0x3366CC).wid
        self.chat = self.x.open_window("General", "Chat").wid

    def put(self, wid, x=300, y=200):
        """Move a window out of any named position and raise it, behind the daemon's back. Returns its frame."""
        self.activate(wid)
        self.x.tell(wid, "_NET_WM_STATE", 0, "_NET_WM_STATE_MAXIMIZED_VERT", "_NET_WM_STATE_MAXIMIZED_HORZ")
        self.x.window(wid).configure(x=x, y=y, width=400, height=300)
        self.x.sync()
        left, right, top, bottom = self.x.numbers(wid, "_NET_FRAME_EXTENTS")
        frame = Rect(x, y, 400 + left + right, 300 + top + bottom)
        eventually(lambda: self.x.frame_of(wid) == frame == Rect.of(self.person.windows.get(wid).frame))
        return frame

    def activate(self, wid):
        self.x.tell(wid, "_NET_ACTIVE_WINDOW", 2)
        eventually(lambda: self.x.focused == wid == self.person.windows.get().wid)

    def add_projects(self, usual=10):
        (self.user / "src").mkdir(exist_ok=True)
        panes = [{"name": "server", "cmd": "exec cat"}, {"name": "tests", "cmd": "exec cat"}]
        return [project(f"src/site{number}", panes=panes) for number in self.many(usual)]

    def _end_threads(self, failure, *_):
        if failure:  # one of them may be waiting in a call
            cli("daemon", "stop")
        self._threads.shutdown()

    def _read_logs(self):
        log = "".join(each.read_text() for each in self.home.glob("log/*.log"))
        assert "Traceback" not in log, log
