"""A person's machine with all that the manual's examples name. As a program, it runs them and prints what failed.

The pages run in turn and each from the top, so an example can build on the ones above it. What it starts ends
with the machine that it runs on.
"""

import contextlib
import itertools
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from manual.examples import ROOT, examples
from rig.apps import Apps
from rig.audio import SoundServer
from rig.clients import cli
from rig.desktop import Desktop
from rig.harnesses import HOOK
from rig.repository import commit, git
from rig.site import Site
from rig.ssh import Ssh
from rig.web import Visitor

import lattices

USER = Path.home()
HOME, SHOP = USER / ".lattices", USER / "src/shop"

#: The file that a JSON example is, by a key that it has.
_FILES = {
    "panes": SHOP / ".lattices.json",
    "presets": HOME / "grid.json",
    "layers": HOME / "workspace.json",
    "bindings": HOME / "hotkeys.json",
    "buttons": HOME / "deck.json",
}
_PROGRAMS = {
    "claude": f"""[ -t 0 ] || exit 0
        tell() {{ echo '{{"session_id": "'$$'", "hook_event_name": "'$1'"}}' | {HOOK} ${{0##*/}}; }}
        tell UserPromptSubmit; tell Stop; read -r prompt""",
    "npm": '[ "$1" = ci ] || exec sleep 600',
    "ssh": '/usr/bin/ssh -F ~/ssh/config "$@"',
    "editor": 'echo "- [ ] Party" >>"$1"',
}
_PROGRAMS["codex"] = _PROGRAMS["claude"]
_FORM = """<label>Email <input></label> <label>Country <select><option>Peru<option>Chile</select></label>
<label><input type=checkbox> I agree</label> <button>Create account</button>"""
_LOGIN = """<label>User <input></label> <input id=otp> <button onclick="this.after('Dashboard')">Sign in</button>"""


class World:
    def __init__(self):
        self._install()
        self.desktop = Desktop(USER, size="2560x900", monitors=[(0, 0, 1600, 900), (1600, 0, 960, 900)])
        os.environ |= {"DISPLAY": self.desktop.display, "EDITOR": "editor", "LATTICES_CUES": "0"}
        self.apps = Apps(self.desktop)
        self._sound = SoundServer(USER)
        site = Site(port=3000)
        site.page(_FORM, "/"), site.page(_LOGIN, "/login")
        ssh = Ssh()
        for name in ("box", "lab"):
            ssh.serve_without_port(name, USER / name)
        windows = {"Firefox": "Shop: invoice", "Slack": "general", "Code": "main.py", "XTerm": "bash"}
        firefox, slack, *_ = (self.desktop.open_window(title, app).wid for app, title in windows.items())
        #: What stands in an example for something that only the reader can know, and what it is here.
        self.instead = {
            r"4194311|4194307": str(firefox),
            r"6291459": str(slack),
            r"api-4c1f0e": _asking("sessions launch ~/src/api --no-attach", ".session"),
            r"cart-3f9c": _asking("agents get cart", ".agent.metadata.desktop"),
            r"3fa9c2d1": _asking("gateway clients", ".clients[-1].id"),
            r"lattices://\S+": _asking("gateway invite", ".link") + " --known-as laptop & pairing=$!",
            r"lattices gateway approve": r"until \g<0> 2>/dev/null; do kill -0 $pairing || break; done; wait $pairing",
            r"timeout=60": "timeout=0.1",
            r"examples/": f"{ROOT}/examples/",
        }
        threading.Thread(target=_answer_the_nightly_build, daemon=True).start()

    def _install(self):
        (USER / "bin").mkdir()
        for name, script in _PROGRAMS.items():
            (USER / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (USER / "bin" / name).chmod(0o755)
        os.environ["PATH"] = f"{USER}/bin:{os.environ['PATH']}"
        (USER / ".bash_profile").write_text(f"PATH={os.environ['PATH']}\n")
        for name in ("api", "shop", "site"):
            (folder := USER / "src" / name).mkdir(parents=True)
            git(folder, "init", "-b", "main")
            commit(folder, {"README": name, ".gitignore": "*\n!README\n!.gitignore\n"})
            (folder / ".lattices.json").write_text('{"panes": [{"name": "server", "cmd": "npm run dev"}]}')
        (USER / "voices").mkdir()
        os.chdir(SHOP)

    def run_page(self, page, on_it):
        """Yields each example that failed, with what it printed."""
        getattr(self, f"before_{page.removesuffix('.md').replace('-', '_')}", bool)()
        for _, block in itertools.groupby(on_it, lambda each: each.block):
            first, *_ = block = list(block)
            if first.language == "json":
                block = [first._replace(language="sh", text=_using(first.text))]
            yield from self._run(block)
        for name in ("model.url", "model.name", "model.api", "terminal", "notify.ntfy", "notify.command"):
            lattices.settings.reset(name)

    def _run(self, block):
        texts = [self._filled_in(each.text) for each in block]
        if block[0].language == "python":
            argv = [sys.executable, "-c", f"import lattices\n{texts[0]}"]
        else:
            steps = (f"{{ {text}\n}} || exit {number}" for number, text in enumerate(texts, 1))
            argv = ["bash", "-o", "pipefail", "-c", "\n".join(steps)]
        # `lattices setup` reads the answer to its question, and an MCP server ends with its input.
        with (printed := USER / "printed").open("w") as file:
            status = subprocess.run(["timeout", "150", *argv], input=b"y\ny\n", stdout=file, stderr=file).returncode
        if status:
            failed = block[status - 1 if 0 < status <= len(block) else 0]
            yield f"{failed} ended with {status}: {printed.read_text()[-500:]}"

    def _filled_in(self, text):
        for placeholder, real in self.instead.items():
            text = re.sub(placeholder, real, text)
        return text

    def before_browser(self):
        (SHOP / "cookies.txt").write_text("")

    def before_cards(self):
        lattices.agents.start("Mend the total", worktree="fix/cart-total")

    def before_deck(self):
        tablet = Visitor(lattices.deck.pair(lan=True).link, source="")
        tablet.post("/deck/pair", {"code": tablet.code, "name": "Tablet"})

    def before_computer(self):
        self.apps.mousepad()
        self.apps.calculator()
        lattices.runs.create("A sum", pictures=False)
        lattices.computer.click(label="2", app="calculator")
        self.instead["RUN_ID"] = lattices.runs.list().runs[0].id

    def before_intents(self):
        lattices.layers.save("review")

    def before_gateway(self):
        cli("--host", "box", "gateway", "start", "--port", 0)

    def before_pad(self):
        shutil.copy(ROOT / "src/lattices/core/pad/devices/novation-launchpad-x.json", "my-pad.json")

    def before_remote(self):
        cli("hosts", "remove", "box")  # the pairing, which would go before SSH
        cli("hosts", "add", "box")
        cli("--host", "box", "desktop", "open", "--size", "800x600")

    def before_runs(self):
        lattices.capture.screenshot(app="mousepad", path="desk.png")

    def before_starting(self):
        lattices.layers.save("shop")


def _asking(words, field):
    return f'"$(lattices {words} --json | jq -r {field})"'


def _using(text):
    """The command that puts a JSON example to use."""
    (USER / "example.json").write_text(text)
    if text.startswith("["):
        return 'lattices browser play "$(cat ~/example.json)"'
    file = next(path for key, path in _FILES.items() if f'"{key}"' in text)
    return f"cp ~/example.json {file}"


def _answer_the_nightly_build():
    with contextlib.suppress(lattices.LatticesError):
        for event in lattices.listen("agents.requested"):
            if event.request.label == "Nightly build":
                lattices.agents.approve(event.request.id, ["staging"] if "Where" in event.request.summary else [])


if __name__ == "__main__":
    world = World()
    chosen = [each for each in examples() if each.runs and each.page in (sys.argv[1:] or [each.page])]
    for page, on_it in itertools.groupby(chosen, lambda each: each.page):
        for failure in world.run_page(page, list(on_it)):
            print(failure, flush=True)
