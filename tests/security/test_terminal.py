"""What the CLI sends to a terminal."""

import contextlib
import json
import os
import pty
import subprocess

from rig.clients import LATTICES, cli
from rig.tmux import screen, tmux
from rig.waiting import eventually

from lattices import LatticesError
from lattices.surfaces.cli import complaint

#: It would set the title, clear the screen by an 8-bit control, overwrite the line and reverse what follows.
ODD = "a\x1b]0;title\x07b\x9b2Jc\rd\u202ee"
SPELT = "a⟨U+001B⟩]0;title⟨U+0007⟩b⟨U+009B⟩2Jc⟨U+000D⟩d⟨U+202E⟩e"


def on_a_terminal(*words):
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([LATTICES, *words], stdout=theirs, stderr=theirs, env=os.environ | {"NO_COLOR": "1"}):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while more := os.read(ours, 1 << 16):
                shown += more
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def is_plain(text):
    return text.replace("\n", "").isprintable()


def test_outside_text_is_shown_and_never_obeyed(lattices):
    body = ODD.replace("\r", "")
    lattices.canvas.notes.create("Odd", body)
    shown = on_a_terminal("canvas", "notes", "get", "odd")
    assert is_plain(shown) and "a⟨U+001B⟩]0;title" in shown
    shown = on_a_terminal("canvas", "notes", "get", "odd", "--json")
    assert is_plain(shown) and json.loads(shown)["body"] == body
    assert body in cli("canvas", "notes", "get", "odd").stdout
    assert SPELT in on_a_terminal("sessions", "launch", ODD)

    tmux("new-session", "-d", "-s", "red", r"printf '\033[31mfailed'; sleep 600")
    eventually(lambda: "failed" in screen("red:"))
    assert "\x1b[31mfailed" in on_a_terminal("terminals", "capture", "red", "--escape")


def test_another_machines_error_is_shown_and_never_obeyed():
    error = LatticesError.from_wire({"data": {"code": ODD, "message": ODD, "hint": ODD, "candidates": [{"id": ODD}]}})
    assert complaint(error, as_json=False).count(SPELT) == 4
    assert str(error) == f"{SPELT} {SPELT}"
    printed = complaint(error, as_json=True)
    assert is_plain(printed) and json.loads(printed) == error.data()
