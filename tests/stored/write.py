"""Has the last release write every format, and keeps its home here: PYTHONPATH=tests python -m stored.write

Run it once for each release, with `rig.installs.RELEASE` moved on.
"""

import contextlib
import json
import os
import re
import shutil
import tempfile
from pathlib import Path

from rig.crew import HOOK, stand_in
from rig.desktop import Desktop
from rig.hooks import decision_of, start_hook
from rig.installs import Install, released
from rig.sandbox import sandbox
from rig.waiting import eventually
from rig.web import Visitor
from stored import dumps

_BY_HAND = {
    "deck.json": {"buttons": [{"label": "Write", "do": "editor left"}]},
    "grid.json": {"presets": {"reading": {"x": 0.2, "y": 0, "w": 0.6, "h": 1}}},
    "layers.json": [{"id": "docs", "match": [{"app": "firefox"}]}],
}
_COMMANDS = (
    "setup --yes",
    "settings set ui.theme dark",
    "sessions launch ~/shop",
    "agents start Go --project ~/shop --worktree cart --harness claude",
    "windows place xterm reading",
    "layers save day",
    "sessions layers create scratch",
    "ocr enable",
    "ocr scan",
    "ocr disable",
    "canvas workspaces create Shop --brand #25c2a0",
    "canvas pin --title Release --body Tag",
    "canvas notes append release Announce",
    "canvas notes search announce",
    "hotkeys bind mod+w history.undo",
    "mouse shortcuts restore-defaults",
    "pad bind top3 history.undo",
    "pad earcons off",
    "voice select de --provider system",
    "runs create Expenses",
    "computer press x --app xterm",
    "browser cookies import ~/cookies.txt --into work",
    "gateway start --address 127.0.0.1 --port 0",
)


@contextlib.contextmanager
def machine():
    with sandbox() as home, contextlib.closing(Desktop(home.parent)) as desktop:
        os.environ["DISPLAY"] = desktop.display
        dumps.shop()
        yield home


def use(install, home):
    home.mkdir(mode=0o700)
    for name, content in _BY_HAND.items():
        (home / name).write_text(json.dumps(content) + "\n")
    (home.parent / "cookies.txt").write_text("shop.example\tFALSE\t/\tFALSE\t0\tcart\tapples\n")
    for harness in (".codex", ".claude"):  # a skill of the user's own keeps the text of ours out of setup.json
        (skill := home.parent / harness / "skills/lattices").mkdir(parents=True)
        (skill / "SKILL.md").write_text("Mine")
    stand_in(home.parent).write_text("PATH=~/stand-in:$PATH PS1='$ '")
    script = home.parent / "stand-in/claude"
    script.write_text(script.read_text().replace(HOOK, str(install.programs / "lattices-hook")))
    for command in _COMMANDS:
        install.run(*map(os.path.expanduser, command.split()))
    install.run("hosts", "pair", "desk", install.call("gateway.invite", approve=True)["link"], "--known-as", "laptop")
    install.run("hosts", "add", "desk")
    Visitor(install.call("pad.serve", port=0)["url"]).pair(name="Browser")
    hook = start_hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make deploy"})
    install.run("agents", "approve", eventually(lambda: install.call("agents.list")["queue"])[0])
    assert decision_of(hook)
    install.run("pad", "close")
    install.run("daemon", "stop", "--all")
    (pins := home / "gateways.json").write_text(re.sub(r'(?<="port": )\d+', '"@PORT@"', pins.read_text()))
    (ledger := home / "setup.json").write_text(ledger.read_text().replace(str(install.programs.parents[1]), "@HOME@"))


def answers(install, folder):
    with machine() as home:
        dumps.restore(folder / "home", home)
        given = {method: install.call(method, **params) for method, params in dumps.READS.items()}
        return json.loads(dumps.portable(json.dumps(given)))


with tempfile.TemporaryDirectory() as programs:
    os.environ["HOME"] = programs
    install = Install().of(f"{released(Path(programs, 'release'))}[all]")
    folder = Path(__file__).with_name(install.run("--version").split()[-1])
    shutil.rmtree(folder, ignore_errors=True)
    with machine() as home:
        use(install, home)
        dumps.dump(home, folder / "home")
    lasting = dumps.shared(answers(install, folder), answers(install, folder))
    (folder / "answers.json").write_text(json.dumps(lasting, indent=1, ensure_ascii=False) + "\n")
