"""The real Codex and Claude Code as a user has them: on the PATH of their shell, with a mock model behind each."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from rig.harnesses import HOOK, PROGRAMS, Claude, Codex
from rig.models import MockModel, Use
from rig.sandbox import LATTICES
from rig.tmux import tmux
from rig.waiting import eventually

_STAND_IN = """#!/bin/sh
for last; do :; done
printf %%s "$last" >prompt
said='"prompt": "Go", "last_assistant_message": "Done."'
tell() { echo '{"session_id": "'$$'", "hook_event_name": "'$1'", '"$said}" | %s claude; }
tell UserPromptSubmit
%s &
tell Stop
wait
"""


def stand_in(user, command="sleep 600"):
    """Put a script in Claude Code's place, which saves its prompt and runs a command. Returns the profile."""
    (programs := user / "stand-in").mkdir()
    (programs / "claude").write_text(_STAND_IN % (shlex.quote(HOOK), command))
    (programs / "claude").chmod(0o755)
    (profile := user / ".bash_profile").write_text(f"PATH={programs}:$PATH")
    return profile


def said_in(asked):
    return json.dumps(asked.get("messages") or asked["input"], ensure_ascii=False)


class Crew:
    def __init__(self, *trusted):
        """`trusted` are the folders whose trust dialog the user has been through."""
        self.claude, self.codex = Claude(), Codex()
        self.by_name = {"claude": self.claude, "codex": self.codex}
        self._plans = {}
        for each in self.by_name.values():
            each.model.next_step = lambda asked, model=each.model: self._next_step(model, asked)
        settled = json.loads((self.claude.home / ".claude.json").read_text())
        settled["hasSeenAutoDefaultNudge"] = True
        settled["projects"] = {str(each): {"hasTrustDialogAccepted": True} for each in trusted}
        (self.claude.home / ".claude.json").write_text(json.dumps(settled))
        (self.claude.home / "settings.json").write_text(json.dumps({"permissions": {"defaultMode": "manual"}}))
        with self.codex.config.open("a") as config:
            config.writelines(f'projects.{json.dumps(str(each))}.trust_level = "trusted"\n' for each in trusted)
            config.write(f'mcp_servers.lattices = {{command = "{LATTICES}", args = ["mcp"]}}\n')
        self.programs = Path(os.environ["HOME"], "bin")
        self.programs.mkdir(exist_ok=True)
        (self.programs / "claude").symlink_to(PROGRAMS / "claude")
        (self.programs / "codex").write_text(f'#!/bin/sh\nexec {PROGRAMS}/codex {Codex.TRUSTING} "$@"\n')
        (self.programs / "codex").chmod(0o755)
        self.env = {name: value for name, value in self.claude.env.items() if name not in os.environ}
        self.env |= {"CLAUDE_CONFIG_DIR": str(self.claude.home), "CODEX_HOME": str(self.codex.config.parent)}
        self.env["PATH"] = f"{self.programs}:{Path(sys.executable).parent}:{os.environ['PATH']}"
        exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in self.env.items())
        # As with nvm, only a shell at a terminal knows where they are.
        Path(os.environ["HOME"], ".bash_profile").write_text(f"if [ -t 0 ]; then\n{exports}fi\n")

    def plan(self, prompt, harness, *steps):
        """What the model does in the conversation that holds this prompt: `$ ` and a command, or text."""
        shell = self.by_name[harness].shell
        self._plans[prompt] = [shell(each[2:]) if str(each).startswith("$ ") else each for each in steps]

    def conversation(self, prompt):
        """All that the model was last sent along with this prompt."""
        asked = [said_in(each) for harness in self.by_name.values() for each in harness.model.asked]
        return next((each for each in reversed(asked) if prompt in each), "")

    def has_saved(self, text):
        """Wait until a harness has written this to a conversation's file, which it does after its hooks have run."""

        def saved():
            files = (*self.claude.home.glob("projects/*/*.jsonl"), *self.codex.home.glob(".codex/sessions/**/*.jsonl"))
            return any(text.encode() in each.read_bytes() for each in files)

        eventually(saved)

    def _next_step(self, model, asked):
        said = said_in(asked)
        steps = next((steps for prompt, steps in self._plans.items() if prompt in said and steps), None)
        if not (steps and asked.get("tools")):
            return MockModel.next_step(model, asked)
        model.asked.append(asked)
        return [step] if isinstance(step := steps.pop(0), str | Use) else step

    def close(self):
        power_off()
        self.claude.close()
        self.codex.close()


def processes_of_the_user():
    """Those that have the sandbox's own LATTICES_HOME and came from its tmux server."""
    marks = (f"LATTICES_HOME={os.environ['LATTICES_HOME']}\0".encode(), b"TMUX_PANE=")
    found = []
    for each in Path("/proc").glob("[0-9]*"):
        try:
            environment = (each / "environ").read_bytes()
        except OSError:
            continue
        if all(mark in environment for mark in marks):
            found.append(int(each.name))
    return found


def power_off():
    """End tmux and all that runs in it, then the daemon, its helpers and the hidden desktops."""
    tmux("kill-server")

    def all_gone():
        for pid in (left := processes_of_the_user()):
            subprocess.run(["kill", f"-{signal.SIGKILL:d}", str(pid)], capture_output=True, check=False)
        return not left

    eventually(all_gone)
    subprocess.run([LATTICES, "daemon", "stop", "--all"], stdout=subprocess.DEVNULL, check=True)
