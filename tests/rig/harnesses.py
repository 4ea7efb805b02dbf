"""The real Codex and Claude Code, each with an empty home, a clean environment and a mock model."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

from rig.clients import LATTICES
from rig.models import MockModel, Use
from rig.waiting import eventually

PROGRAMS = Path(__file__).parents[2] / ".cache/agent-clis/node_modules/.bin"
HOOK = str(Path(LATTICES).with_name("lattices-hook"))


class Harness:
    name: str
    #: What its terminal shows when it is ready for a prompt, and when it asks for approval.
    ready: str
    asking: str

    def __init__(self):
        assert (PROGRAMS / self.name).exists(), "Run scripts/setup test"
        self.home = Path(os.environ["HOME"], self.name)
        self.project = self.home / "shop"
        self.project.mkdir(parents=True)
        self.model = MockModel()
        path = f"{PROGRAMS}:{Path(sys.executable).parent}:{os.environ['PATH']}"
        self.env = {"HOME": str(self.home), "PATH": path, "LATTICES_HOME": os.environ["LATTICES_HOME"]}
        self.env |= {"LANG": "C.UTF-8", "SHELL": "/bin/bash", "TMUX_TMPDIR": os.environ["TMUX_TMPDIR"]}
        self._running = []

    def start(self, *words):
        """Run `lattices …` with no terminal."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self._running.append(subprocess.Popen([LATTICES, *words], env=self.env, cwd=self.project, text=True, **pipes))
        return self._running[-1]

    def open_in_tmux(self, *words):
        """Start the terminal UI under a shell, and wait until it takes a prompt."""
        self.tmux("new-session", "-d", "-s", self.name, "-x", "120", "-y", "40", "-c", self.project, "bash --norc")
        self.type(" ".join(["lattices", self.name, *words]))
        self.shows(self.ready)

    def tmux(self, *words):
        return subprocess.run(["tmux", *words], env=self.env, capture_output=True, text=True, check=True).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p", "-t", f"{self.name}:")

    def shows(self, text):
        try:
            eventually(lambda: text in self.screen())
        except AssertionError:
            raise AssertionError(f"{text!r} is not in:\n{self.screen()}") from None

    def press(self, key):
        self.tmux("send-keys", "-t", f"{self.name}:", key)

    def say_yes(self, until):
        """Answer the prompt at the keyboard. It ignores keys for a moment, in case they were typed ahead."""
        self.shows(self.asking)
        while not until():
            self.press("Enter")
            with contextlib.suppress(AssertionError):
                eventually(until, timeout=2)

    def type(self, text):
        self.tmux("set-buffer", text, ";", "paste-buffer", "-dp", "-t", f"{self.name}:")
        self.shows(text[:60])
        self.press("Enter")

    def close(self):
        for each in self._running:
            each.terminate()
            each.communicate()
        self.model.close()


class Codex(Harness):
    name = "codex"
    ready = "mock default"
    asking = "Would you like to run"
    #: Tests alone skip the step in which the person trusts the hooks.
    TRUSTING = "--dangerously-bypass-hook-trust"

    def __init__(self):
        super().__init__()
        self.config = self.home / ".codex/config.toml"
        self.config.parent.mkdir()
        self.config.write_text(f"""
            model = "mock"
            model_provider = "mock"
            approval_policy = "on-request"
            sandbox_mode = "read-only"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            features = {{plugins = false, apps = false}}
            model_providers.mock = {{name = "mock", base_url = "{self.model.url}/v1", wire_api = "responses"}}
            projects."{self.project}".trust_level = "trusted"
        """)

    def shell(self, command):
        return Use("exec_command", {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Why"})

    def run_once(self, *words):
        return self.start("codex", "exec", "--skip-git-repo-check", self.TRUSTING, *words, "go")

    def open(self, *words):
        self.open_in_tmux(*words, self.TRUSTING)


class Claude(Harness):
    name = "claude"
    ready = " mode on"
    asking = "Do you want to proceed?"

    def __init__(self):
        super().__init__()
        self.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": "dummy", "DISABLE_TELEMETRY": "1"}
        self.env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
        settled = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
        settled["projects"] = {str(self.project): {"hasTrustDialogAccepted": True}}
        (self.home / ".claude.json").write_text(json.dumps(settled))

    def shell(self, command):
        return Use("Bash", {"command": command, "description": "Why"})

    def run_once(self, *words):
        return self.start("claude", "-p", "go", "--permission-mode", "manual", *words)

    def open(self, *words, mode="manual"):
        self.open_in_tmux(*words, "--permission-mode", mode)
