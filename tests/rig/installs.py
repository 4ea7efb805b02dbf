"""Lattices as a user has it: installed by `uv tool` into the sandbox's home."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
#: The commit of the last release.
RELEASE = "073c0fd"


def released(folder):
    """The release's source. A clone without history has only its own, which still makes an older install."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], capture_output=True, check=False)
    if archive.returncode:
        return ROOT
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    return folder


class Install:
    def __init__(self):
        self.programs = Path.home() / ".local/bin"
        self.lattices = self.programs / "lattices"

    def of(self, source):
        uv = [ROOT / ".cache/bin/uv", "tool", "install", "--quiet", "--python", sys.executable]
        uv += ["--cache-dir", ROOT / ".cache/uv", "--constraints", ROOT / "constraints.txt"]
        subprocess.run([*uv, "--reinstall-package", "lattices-workspace", source], check=True)
        return self

    def run(self, *words, env=None):
        argv = [self.lattices, *map(str, words)]
        done = subprocess.run(argv, env=os.environ | (env or {}), capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{words}: {done.stdout}{done.stderr}"
        return done.stdout

    def call(self, method, /, **params):
        return json.loads(self.run("call", method, json.dumps(params)))
