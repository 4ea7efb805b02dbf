"""The test's own tmux server, asked directly."""

import hashlib
import json
import os
import subprocess
from pathlib import Path

from rig.waiting import eventually


def tmux(*words, env=None):
    done = subprocess.run(
        ["tmux", "-u", *map(str, words)], env=os.environ | (env or {}), capture_output=True, text=True, check=False
    )
    return done.stdout.splitlines()


def sessions(env=None):
    return tmux("list-sessions", "-F", "#{session_name}", env=env)


def panes(session, field="pane_title"):
    return tmux("list-panes", "-s", "-t", f"={session}:", "-F", f"#{{{field}}}")


def screen(pane):
    return "\n".join(tmux("capture-pane", "-p", "-J", "-t", pane))


def runs(session, *commands):
    """Wait until the session's panes run these commands."""
    eventually(lambda: panes(session, "pane_current_command") == list(commands))


def project(name="app", **file):
    """A folder in the test's HOME, with a .lattices.json if any field is given."""
    folder = Path(os.environ["HOME"], name)
    folder.mkdir(exist_ok=True)
    if file:
        (folder / ".lattices.json").write_text(json.dumps(file))
    return folder


def hash_of(folder):
    return hashlib.sha256(str(folder).encode()).hexdigest()[:6]
