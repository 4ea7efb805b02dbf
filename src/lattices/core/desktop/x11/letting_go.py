"""Letting go of the keys and buttons that a killed Action held, since the X server keeps them down for ever.

A shell waits beside Action, and runs this module when Action has been killed. The root window names the
connection that may be holding something, so that the next one's acts are left alone.
"""

import contextlib
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

import xcffib
import xcffib.xtest
from xcffib import xproto

HOLDER = "_LATTICES_HANDS"
_KEY_UP, _BUTTON_UP = 3, 5
_BUTTONS = range(1, 8)
_WAIT = 'trap "" HUP INT TERM; read -r _; exec "$@"'


def watcher(env: Mapping[str, str], holder: str) -> subprocess.Popen[bytes]:
    argv = ["/bin/sh", "-c", _WAIT, "lattices-hands", sys.executable, "-m", __name__, holder]
    return subprocess.Popen(argv, 0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=env, process_group=0)


def dismiss(waiting: subprocess.Popen[bytes]) -> None:
    waiting.kill()
    waiting.communicate()


def release(xcb: Any, keymap: Any) -> None:
    test, down = xcb(xcffib.xtest.key), int.from_bytes(bytes(keymap.keys), "little")
    for code in (each for each in range(256) if down >> each & 1):
        test.FakeInput(_KEY_UP, code, 0, 0, 0, 0, 0)
    for button in _BUTTONS:
        test.FakeInput(_BUTTON_UP, button, 0, 0, 0, 0, 0)


def _after(holder: str) -> None:
    xcb: Any = xcffib.connect()
    core, root = xcb.core, xcb.setup.roots[xcb.pref_screen].root
    atom = core.InternAtom(False, len(HOLDER), HOLDER).reply().atom
    core.GrabServer()
    if core.GetProperty(False, root, atom, xproto.Atom.STRING, 0, 64).reply().value.to_string() == holder:
        release(xcb, core.QueryKeymap().reply())
        core.DeleteProperty(root, atom)
    core.UngrabServer()
    core.GetInputFocus().reply()


if __name__ == "__main__":
    with contextlib.suppress(xcffib.XcffibException):  # the desktop has ended too
        _after(sys.argv[1])
