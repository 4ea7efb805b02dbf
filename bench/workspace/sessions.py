"""Launching a project's session."""

import json
import subprocess

from rig import tmux
from rig.sandbox import LATTICES
from rig.waiting import eventually

from bench.harness import Contender


def run(bench):
    # The same quick shell for both, so that the machine's own login scripts are not what is timed.
    (bench.home.parent / ".tmux.conf").write_text("set -g default-command 'bash --norc'\n")
    tmux.tmux("new-session", "-d", "-s", "resident")
    for count, target in ((4, 5), (12, None)):
        folder = tmux.project(f"app{count}", panes=[{"name": f"p{n}", "cmd": "sleep 600"} for n in range(count)])
        window = {"app": {"layout": "main-vertical", "panes": ["sleep 600"] * count}}
        (folder / "peer.yml").write_text(json.dumps({"name": "peer", "root": str(folder), "windows": [window]}))

        def launching(*argv):
            return lambda _: subprocess.run(argv, capture_output=True, check=True)

        def all_run(sample, result, count=count):
            (session,) = set(tmux.sessions()) - {"resident"}
            eventually(lambda: tmux.panes(session, "pane_current_command") == ["sleep"] * count)
            tmux.tmux("kill-session", "-t", f"={session}")
            return True

        bench.compare(
            f"Launch a {count}-pane session (CLI)",
            Contender("Lattices", launching(LATTICES, "sessions", "launch", folder, "--no-attach"), all_run),
            Contender(
                "tmuxinator", launching("tmuxinator", "start", "-p", folder / "peer.yml", "--no-attach"), all_run
            ),
            faster=target,
            samples=20 if target else 8,
        )
