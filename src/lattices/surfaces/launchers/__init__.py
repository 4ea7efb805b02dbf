"""`lattices codex`, `lattices claude` and `lattices codex-exec`: an agent, with hooks for that one process."""

import json
import os
import select
import shutil
import signal
import sys
from typing import NoReturn

from lattices.core.link.errors import missing_harness
from lattices.surfaces.launchers import injection, orders
from lattices.surfaces.launchers.lease import Lease, as_text

#: What each command does. All but a leading `--label NAME` goes to the agent, `--help` too.
LAUNCHERS = {
    "claude": "Run Claude Code, and answer it from anywhere.",
    "codex": "Run Codex, and answer it from anywhere.",
    "codex-exec": "Run one Codex task with no UI, showing its state and offering Stop.",
}
_EXEC_STATES = {"thread.started": "running", "turn.started": "running", "turn.completed": "success"}
_LONGEST_LABEL = 200
#: The folder, in the home, of the scripts by which plain `claude` and `codex` come here.
SHIMS = "agent-shims"


def path_without_shims() -> str:
    return os.pathsep.join(each for each in os.get_exec_path() if os.path.basename(each.rstrip("/")) != SHIMS)


def launch(backend: str, words: list[str]) -> NoReturn:
    label, words = _label_in(words)
    harness = backend.removesuffix("-exec")
    os.environ["PATH"] = path_without_shims()
    program = shutil.which(harness)
    order, about, desktop = None, {}, {}
    if len(words) == 1 and words[0].startswith(orders.FLAG):
        claimed = orders.claim(order := words[0].removeprefix(orders.FLAG), installed=bool(program))
        label, words, about, desktop = (claimed[each] for each in ("label", "words", "about", "desktop"))
    if not program:
        raise missing_harness(harness)
    lease = Lease(backend, label, order)
    lease.describe(words, about)
    name = f"{backend}:{label or os.path.basename(os.getcwd())}:{lease.id[:4]}"
    env = orders.on_desktop(os.environ | {"LATTICES_LEASE": lease.id, "LATTICES_AGENT": name}, desktop)
    if backend == "codex-exec":
        _follow_exec(
            [program, *injection.for_codex(["exec", "--json", *(w for w in words if w != "--json")])], env, lease
        )
    argv = [program, *(injection.for_claude if harness == "claude" else injection.for_codex)(words)]
    _hold_on_the_side(lease)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(program, argv, env)


def _label_in(words: list[str]) -> tuple[str | None, list[str]]:
    label = ""
    if words and words[0].startswith("--label="):
        label, words = words[0].removeprefix("--label="), words[1:]
    elif words[:1] == ["--label"] and words[1:]:
        label, words = words[1], words[2:]
    label = as_text(label)[:_LONGEST_LABEL]
    return label or None, words[1:] if words[:1] == ["--"] else words


def _hold_on_the_side(lease: Lease) -> None:
    """Leave the lease to a detached process, so that this one can become the agent: same pid, terminal and signals."""
    agent, (tried, trying) = os.pidfd_open(os.getpid()), os.pipe()
    if middle := os.fork():
        os.close(trying)
        os.waitpid(middle, 0)
        os.read(tried, 1)
        return
    try:
        os.setsid()
        if not os.fork():
            for standard in range(3):
                os.dup2(os.open(os.devnull, os.O_RDWR), standard)
            lease.keep()
            os.close(trying)
            select.select([agent], [], [])
    finally:
        os._exit(0)


def _follow_exec(argv: list[str], env: dict[str, str], lease: Lease) -> NoReturn:
    """Pass Codex's events through, reporting each turn's state on the way."""
    import subprocess

    lease.on_stop = lambda: child.terminate()
    lease.keep()
    child: subprocess.Popen[bytes] = subprocess.Popen(argv, env=env, stdout=subprocess.PIPE)
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(each, lambda number, frame: child.send_signal(number))
    thread = None
    try:
        for line in child.stdout or ():
            sys.stdout.buffer.write(line)
            sys.stdout.flush()
            event = _event_in(line)
            thread, kind = thread or event.get("thread_id"), str(event.get("type"))
            if thread and (state := "error" if kind == "turn.failed" else _EXEC_STATES.get(kind)):
                lease.report(str(thread), state, child.pid)
    except BrokenPipeError:
        child.terminate()
        raise
    if (status := child.wait()) < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def _event_in(line: bytes) -> dict[str, object]:
    try:
        event = json.loads(line)
    except ValueError:
        return {}
    return event if isinstance(event, dict) else {}
