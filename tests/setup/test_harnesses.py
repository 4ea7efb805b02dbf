"""After `setup`, what the real shells and the real agents see."""

import contextlib
import json
import os
import shutil
import subprocess

import pytest
from rig.clients import LATTICES, cli
from rig.harnesses import Claude, Codex
from rig.hooks import only_agent
from rig.models import HANG
from rig.waiting import eventually


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_the_plain_command_runs_under_lattices_with_the_server_and_the_skill(lattices, kind):
    with contextlib.closing(kind()) as harness:

        def run(*argv):
            done = subprocess.run(argv, env=harness.env, cwd=harness.project, input="", capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        moved = harness.home / "moved here"
        if kind is Codex:
            harness.env["CODEX_HOME"] = str(harness.config.parent.rename(moved))
            once = ["exec", "--skip-git-repo-check", Codex.TRUSTING, "go"]
        else:
            moved.mkdir()
            (harness.home / ".claude.json").rename(moved / ".claude.json")
            harness.env["CLAUDE_CONFIG_DIR"], once = str(moved), ["-p", "go"]
        plain = ["bash", "-c", f'. ~/.bashrc; exec {harness.name} "$@"', "bash"]
        run(LATTICES, "setup", "--yes")
        assert LATTICES in run(*plain, "mcp", "get", "lattices")

        harness.model.steps = [HANG]
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen([*plain, *once], env=harness.env, cwd=harness.project, **quiet) as agent:
            try:
                asked = json.dumps(eventually(lambda: harness.model.asked, 40))
                assert only_agent(lattices, leased=True).backend == harness.name
            finally:
                agent.terminate()
        assert r"\n- lattices: " in asked  # in its list of skills

        run(*plain, "mcp", "add", *["--scope=user"] * (kind is Claude), "docs", "--", "true")
        run(LATTICES, "uninstall", "--yes")
        listed = run(harness.name, "mcp", "list")
        assert "docs" in listed and LATTICES not in listed and not list(moved.glob("skills/lattices"))


def test_each_shell_finds_the_shim_which_outlives_lattices(home):
    user = home.parent
    real, ours = user / ".local/bin/claude", user / "it's $here/lattices"
    for program in (real, ours):
        program.parent.mkdir(parents=True)
    real.write_text('#!/bin/sh\nfor last; do :; done\necho "${LATTICES_LEASE:+under }[$last] $(command -v claude)"\n')
    real.chmod(0o755)
    shutil.copy(LATTICES, ours)
    (user / ".profile").write_text('. ~/.bashrc\nPATH="$HOME/.local/bin:$PATH"\n')
    (user / ".zshrc").touch()
    (user / ".config/fish").mkdir(parents=True)
    (user / ".config/fish/config.fish").touch()
    env = os.environ | {"PATH": f"{real.parent}:{os.environ['PATH']}"}
    subprocess.run([ours, "setup", "--yes"], env=env, check=True)

    def output(command, shell=("bash", "-lc")):
        done = subprocess.run(
            [*shell, command], env=env, input="", capture_output=True, text=True, start_new_session=True
        )
        return done.stdout.strip()

    for shell in (("bash", "-lc"), ("bash", "-ic"), ("zsh", "-ic"), ("fish", "-c")):
        assert output("claude 'a $b'", shell) == f"under [a $b] {real}", shell
    assert output(f"{LATTICES} claude hi") == f"under [hi] {real}"
    assert output("claude mcp list") == f"[list] {real}"
    assert output("LATTICES_PLAIN=1 claude hi") == f"[hi] {real}"
    assert output("LATTICES_LEASE=1 claude") == f"under [] {real}"  # and no --settings
    ours.unlink()
    assert output("claude hi") == f"[hi] {real}"
    cli("setup", "--yes", env=env)
    assert output("claude hi") == f"under [hi] {real}"
