"""Starting agents in new worktrees, beside a shell script that does the same, and what an idle one costs."""

import contextlib
import itertools
import os
import subprocess
import time
from pathlib import Path

import psutil
from rig.clients import cli
from rig.crew import Crew
from rig.repository import commit, git, repository
from rig.sandbox import LATTICES
from rig.tmux import tmux
from rig.waiting import eventually

import lattices
from bench.harness import Contender
from bench.workspace.footprint import wakeups

_FILES, _IDLE_SECONDS = 1000, 5
#: Each gets the harness and then the branches. A branch's name is also its prompt.
_BY_HAND = """harness=$1; shift
for each; do
  (until git worktree add -q -b "$each" "../by-hand/$each" || [ -d "../by-hand/$each" ]; do git branch -qD "$each"; done
   tmux new-session -d -s "$each" -x 200 -y 50 -c "$PWD/../by-hand/$each" "$harness 'Do $each.'") &
done; wait"""
_WITH_LATTICES = f"""harness=$1; shift
for each; do {LATTICES} agents start "Do $each." --worktree "$each" --harness "$harness" >/dev/null & done; wait"""
_numbers = itertools.count()


def contender(name, script, crew, shop, harness, count):
    """Timed until the model has been asked about every prompt."""
    model, env = crew.by_name[harness].model, os.environ | crew.env

    def start(sample):
        branches = [f"task-{next(_numbers)}" for _ in range(count)]
        running = subprocess.Popen(["sh", "-c", script, "sh", harness, *branches], cwd=shop, env=env)
        eventually(lambda: len(model.asked) >= count, timeout=120)
        return branches, running

    def check(sample, result):
        branches, running = result
        worked = not running.wait() and all(eventually(lambda b=each: model.heard(f"Do {b}.")) for each in branches)
        listed = git(shop, "worktree", "list")
        end_agents()
        model.asked.clear()
        return worked and all(f"[{each}]" in listed for each in branches)

    return Contender(name, start, check)


def end_agents():
    for line in tmux("list-panes", "-a", "-F", "#{session_name} #{pane_pid}"):
        if not line.startswith("own "):
            with contextlib.suppress(psutil.NoSuchProcess):
                shell = psutil.Process(int(line.split()[1]))
                for each in (*shell.children(recursive=True), shell):
                    with contextlib.suppress(psutil.NoSuchProcess):
                        each.kill()
    eventually(lambda: tmux("list-sessions", "-F", "#{session_name}") == ["own"])
    eventually(lambda: not list(Path(os.environ["LATTICES_HOME"]).glob("run/desktops/*.lock")))


def run(bench):
    shop = repository()
    commit(shop, {f"src/{each % 40}/part{each}.js": f"export const n = {each};\n" * 100 for each in range(_FILES)})
    with contextlib.closing(Crew(shop)) as crew, lattices.connect() as sdk:
        subprocess.run(["tmux", "new-session", "-d", "-s", "own"], env=os.environ | crew.env, check=True)
        sdk.agents.list()
        for harness, title, count, within, samples in (
            ("claude", "Claude Code", 1, 1.5, 9),
            ("codex", "Codex", 1, 1.5, 5),
            ("claude", "five of Claude Code", 5, 2, 3),
        ):
            bench.compare(
                f"`agents start` of {title}, in new worktrees of {_FILES:,} files, until the model is asked",
                contender("Lattices", _WITH_LATTICES, crew, shop, harness, count),
                contender("A shell script", _BY_HAND, crew, shop, harness, count),
                within=within,
                samples=samples,
                warmup=count == 1,
            )
        idle(bench, sdk, shop)


def idle(bench, sdk, shop):
    cli("agents", "start", "Rest.", "--worktree", "idle", "--harness", "claude", cwd=shop)
    sdk.agents.wait("idle", "waiting_for_reply")
    time.sleep(5)
    daemon = sdk.daemon.status().pid
    ours = [each for each in psutil.process_iter() if each.pid != daemon and _is_ours(each)]
    assert len(ours) == 2, "the holder of its lease and the keeper of its desktop"
    watched = [daemon, *(each.pid for each in ours)]
    time.sleep(0.5)
    before = sum(map(wakeups, watched))
    time.sleep(_IDLE_SECONDS)
    woken = sum(map(wakeups, watched)) - before
    bench.report(f"An idle agent: our wakeups in {_IDLE_SECONDS} seconds", woken, "", "", "none", woken == 0)
    sizes = [each.memory_full_info() for each in ours]
    resident, share = (sum(getattr(each, kind) for each in sizes) / 1e6 for kind in ("rss", "pss"))
    note = f"{share:.1f} MB with shared pages divided"
    bench.report("An idle agent: our two processes' memory", f"{resident:.1f} MB", "", note, "25 MB", resident < 25)


def _is_ours(process):
    with contextlib.suppress(psutil.Error):
        mine = process.environ().get("LATTICES_HOME") == os.environ["LATTICES_HOME"]
        return mine and Path(process.exe()).name.startswith("python") and process.pid != os.getpid()
    return False
