"""Every kind of file that people write or save and Lattices reads: a sample, and the product's reader for it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from lattices.core import domains
from lattices.core.browser import cookie_files
from lattices.core.desktop.sway.config import bound_in
from lattices.core.domains.apps import entries
from lattices.core.domains.gateway.joining import Pins
from lattices.core.domains.notes.texts import NoteText
from lattices.core.domains.projects.detection import Detection
from lattices.core.domains.projects.importing import Import
from lattices.core.domains.worktrees.git import branch_at
from lattices.core.host import configs, settings
from lattices.core.pad import catalogue, documents
from lattices.core.pad.manifests import DemoManifest, PerformanceManifest
from lattices.core.pad.profiles import Profile
from lattices.surfaces.launchers.injection import for_claude
from lattices.surfaces.setup.formats import FORMATS as SETUP_FORMATS
from lattices.surfaces.setup.formats import MARK_VARIABLE
from lattices.surfaces.setup.ledger import Ledger, Part

domains.load()
configs.publish("settings", settings.file_type(tuple(settings.SETTINGS)))


class Format(NamedTuple):
    read: Callable[[Path], object]
    sample: str
    #: False where the program that owns the format does not take it either.
    utf16: bool = True


def _config(schema, sample):
    return Format(lambda path: configs.ConfigFile(path, configs.PUBLISHED[schema]).read(), sample)


def _imported(path):
    found = Import.read(path, path.parent)
    return found.panes, found.losses


def _detected(path):
    return Detection(path.parent).dev_command


def _note(path):
    text = NoteText.parse(path.read_bytes())
    again = NoteText.parse(text.with_field("workspace", "shop").content())
    return text.title(""), text.tags, text.body.split(), again.field("workspace"), again.body.split()


def _app(path):
    folders = {"XDG_DATA_HOME": str(path.parents[1]), "XDG_DATA_DIRS": str(path.parent)}
    return [(each.handles, each.categories, each.command([])) for each in entries.installed(folders)]


def _set_up(kind, value):
    def read(path):
        """What the rest of the file means with our part in it. Taken out again, that leaves the file as it was."""
        ledger, part, before = Ledger(), Part("a part", path, kind, value), path.read_bytes()
        if ledger.state(part) != "due":
            return None
        try:
            ledger.put(part)
            ours, rest = SETUP_FORMATS[kind].split(path.read_bytes())
            ledger.take(part)
        finally:
            ledger.forget([part])
        assert (ours, path.read_bytes()) == (value, before)
        return b" ".join(rest).decode("utf-8-sig", "replace").split() if kind == "shell" else repr(rest)

    return read


def _claude_settings(path):
    joined = Path(for_claude(["--settings", str(path)])[1])
    try:
        return joined.read_text()
    finally:
        os.close(int(joined.name))


def _pad_file(kind, path):
    return Format(lambda path: documents.read(path, kind), msgspec.json.format(path.read_text(), indent=1) + "\n")


_SERVER = {"command": "lattices", "env": {MARK_VARIABLE: "1"}}
_ACTION = '"action": {"type": "windows.place", "params": {"placement": "left"}}'

#: By the file's name.
FORMATS = {
    ".lattices.json": _config(
        "lattices",
        """{"ensure": true, "panes": [{"name": "café", "cmd": "npm run dev", "size": 60}],
"worktree": {"copy": [".env", "config/*.json"], "setup": "npm ci"}}\n""",
    ),
    "grid.json": _config(
        "grid",
        """{"presets": {"reading": {"x": 0.2, "y": 0, "w": 0.6, "h": 1}},
"layouts": {"code": {"windows": [{"app": "Code", "tile": "left", "display": 1}]}}}\n""",
    ),
    "workspace.json": _config(
        "workspace",
        """{"groups": [{"id": "shop", "tabs": [{"path": "~/src/api"}]}],
"layers": [{"id": "web", "label": "Café", "projects": [{"group": "shop", "tile": "left"},
{"app": "firefox", "display": 1, "tile": {"kind": "grid"}, "frame": {"x": 0, "y": 0, "w": 9, "h": 9}}]}]}\n""",
    ),
    "layers.json": _config(
        "layers", '[{"id": "mail",\n"match": [{"titleRegex": "In.*x", "not": [{"app": "firefox", "spaceId": 1}]}]}]\n'
    ),
    "settings.json": _config("settings", '{"version": 1,\n"gateway.linkTimeout": 20,\n"hosts.sshConfig": "~/é"}\n'),
    "hotkeys.json": _config(
        "hotkeys",
        f'{{"mod": "super",\n"bindings": [{{"keys": "mod+s", "enabled": false}}, {{"keys": "f9", {_ACTION}}}]}}\n',
    ),
    "mouse-shortcuts.json": _config(
        "mouse-shortcuts",
        f'{{"rules": [\n{{"id": "a", "trigger": {{"button": "button4", "kind": "click"}}, {_ACTION}}}]}}\n',
    ),
    "deck.json": _config(
        "deck",
        f'{{"buttons": [\n{{"label": "Write", "icon": "✎", "do": "editor left"}}, {{"label": "L", {_ACTION}}}]}}\n',
    ),
    "spare-pads.json": _config(
        "spare-pads", f'{{"version": 1,\n"pads": {{"top3": {{"colour": "sky", {_ACTION}}}}}}}\n'
    ),
    "hosts.json": _config("hosts", '{"version": 1,\n"hosts": {"box": {"command": "/opt/lattices"}}}\n'),
    "note-workspaces.json": _config(
        "note-workspaces", '{"workspaces":\n{"shop": {"title": "É", "brand": "#aa00ff"}}}\n'
    ),
    "gateways.json": Format(
        lambda path: configs.ConfigFile(path, Pins).read(),
        '{"version": 1,\n"hosts": {"box": {"address": "10.0.0.2", "port": 9399, "token": "t", "key": "%s"}}}\n'
        % ("ab" * 32),
    ),
    "show.json": _pad_file(PerformanceManifest, catalogue.BUILT_IN.parent / "programme/show.json"),
    "profile.json": _pad_file(Profile, catalogue.BUILT_IN / "novation-launchpad-x.json"),
    "demo.json": _pad_file(DemoManifest, catalogue.BUILT_IN.parent / "programme/demo.json"),
    "plan.md": Format(_note, "---\ntitle: Café plan\ntags: [shop, release]\n---\n# Steps\n\n- [ ] Tag the build\n"),
    ".tmuxinator.yml": Format(
        _imported,
        """name: shop
root: .
pre_window: nvm use
windows:
  - editor:
      layout: main-vertical
      panes:
        - vim
        - logs: [cd log, tail -f café.log]
  - server: rails s -p <%= @args[0] %>
""",
    ),
    ".tmuxp.yaml": Format(
        _imported,
        """session_name: shop
environment:
  MODE: dev
windows:
  - window_name: editor
    start_directory: src
    panes:
      - shell_command:
          - cmd: vim
      - blank
""",
    ),
    ".tmuxp.json": Format(
        _imported, '{"session_name": "shop",\n"windows": [{"window_name": "é", "panes": ["vim"]}]}\n'
    ),
    "Procfile": Format(_imported, "web: gunicorn app -b :$PORT\n# café\nworker: celery worker\n"),
    "package.json": Format(_detected, '{"name": "café",\n"scripts": {"dev": "vite"}}\n'),
    "pyproject.toml": Format(
        _detected, '[project]\nname = "café"\n\n[project.scripts]\nserve = "shop:main"\n', utf16=False
    ),
    "Makefile": Format(_detected, "dev run: build\n\t./shop\n\nbuild:\n\tcc shop.c\n", utf16=False),
    "justfile": Format(_detected, "serve port='80':\n    ./shop {{port}}\n", utf16=False),
    ".git/HEAD": Format(lambda path: branch_at(path.parents[1]), "ref: refs/heads/café\n", utf16=False),
    "cookies.txt": Format(
        cookie_files.read,
        "# Netscape HTTP Cookie File\n.example.com\tTRUE\t/\tTRUE\t2000000000\tid\tabc\n"
        "#HttpOnly_example.com\tFALSE\t/\tFALSE\t0\tsession\txyz\n",
    ),
    "cookies.json": Format(
        cookie_files.read,
        '[{"name": "id", "value": "a", "domain": ".example.com",\n"sameSite": "lax", "expirationDate": 2000000000}]\n',
    ),
    "applications/editor.desktop": Format(
        _app,
        '[Desktop Entry]\nType=Application\nName=Café\nName[de]=Kaffee\nExec=edit "a \\\\$b" %U\nCategories=Utility;\n',
        utf16=False,
    ),
    "sway/config": Format(
        lambda path: sorted(map(sorted, bound_in(path))),
        "set $mod Mod4\ninclude more/*\nbindsym $mod+Return \\\n  exec foot\nbindsym --release {\n  $mod+d kill\n}\n",
        utf16=False,
    ),
    ".claude.json": Format(
        _set_up("json", _SERVER), '{"theme": "é",\n"mcpServers": {"db": {"command": "db", "args": []}}}\n', utf16=False
    ),
    "config.toml": Format(_set_up("toml", _SERVER), 'model = "é"\n\n[mcp_servers.db]\ncommand = "db"\n', utf16=False),
    ".bashrc": Format(_set_up("shell", "PATH=/x:$PATH"), "# café\nalias l='ls -l'\n", utf16=False),
    "claude-settings.json": Format(_claude_settings, '{"model": "é",\n"hooks": {"Stop": [{"hooks": []}]}}\n'),
}


def read_as(name, content, folder):
    """What the product makes of a file, in a folder that holds nothing else."""
    path = folder / name.replace("/", "-") / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return FORMATS[name].read(path)
