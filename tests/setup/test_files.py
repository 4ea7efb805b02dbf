"""What `setup` and `uninstall` do to the person's files."""

import json
import os
import shutil
import stat
import subprocess
import tomllib
from pathlib import Path

import psutil
import pytest
from rig.clients import LATTICES, cli, fails_with
from rig.waiting import eventually

from lattices.surfaces.setup.formats import JsonServers
from lattices.surfaces.setup.ledger import Ledger, Part

BOM = b"\xef\xbb\xbf"
SAVED = {
    "tidy": {
        ".codex/config.toml": b'model = "o3"  # mine\n\n[mcp_servers.docs]\ncommand = "docs"\n',
        ".claude.json": b'{\n  "tips": 3,\n  "mcpServers": {\n    "docs": {"command": "docs"}\n  }\n}\n',
        ".kimi-code/mcp.json": b'{"mcpServers":{}}',
        ".bashrc": b"alias l=ls\n",
        ".zshrc": b"",
    },
    "windows": {
        ".codex/config.toml": BOM + b'# caf\xc3\xa9\r\nmcp_servers.docs.command = "docs"\r\n[tui]\r\nx = nan',
        ".claude.json": BOM + b'{\r\n\t"name": "\\u00e9",\r\n\t"cost": 1.50\r\n}',
        ".kimi/mcp.json": b'// mine\r\n{ "mcpServers": { "docs": {"command": "docs"}, /* last */ }, }\r\n',
        ".bashrc": b"# caf\xe9\nalias l=ls",
        ".bash_profile": b". ~/.bashrc\r\n",
    },
    "empty": {".codex/config.toml": b"", ".claude.json": b"\n", ".kimi-code/mcp.json": b""},
    "absent": {},
}


@pytest.fixture
def user(home, monkeypatch):
    """The HOME of someone with all three agents."""
    for name in ("claude", "codex", "kimi"):
        save(home.parent, {f"bin/{name}": b"#!/bin/sh\n"})
        (home.parent / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{home.parent}/bin:{os.environ['PATH']}")
    return home.parent


def save(user, files):
    for name, content in files.items():
        (user / name).parent.mkdir(parents=True, exist_ok=True)
        (user / name).write_bytes(content)


def everything(user):
    """All but the Lattices home, and what a login shell's programs may cache."""
    paths = (each for each in user.rglob("*") if each.relative_to(user).parts[0] not in (".lattices", ".cache"))
    return {each: (stat.filemode(each.lstat().st_mode), each.is_file() and each.read_bytes()) for each in paths}


def is_within(old, new):
    rest = iter(new)
    return all(byte in rest for byte in old)


@pytest.mark.parametrize("manner", SAVED)
def test_files_come_back_to_the_byte(user, manner):
    save(user, SAVED[manner])
    if manner == "tidy":
        (user / "dotfiles").mkdir()
        for name in (".claude.json", ".codex", ".bashrc"):
            (user / name).symlink_to((user / name).rename(user / "dotfiles" / name))
    before = everything(user)

    cli("setup", "--yes")
    after = everything(user)
    assert all(
        after[path][0] == mode and is_within(old or b"", after[path][1] or b"") for path, (mode, old) in before.items()
    )
    entry = tomllib.loads((user / ".codex/config.toml").read_text("utf-8-sig"))["mcp_servers"]["lattices"]
    assert entry["args"] == ["mcp"] and shutil.which(entry["command"])
    for name in (".claude.json", ".kimi-code/mcp.json"):
        assert json.loads((user / name).read_bytes())["mcpServers"]["lattices"] == entry
    for folder in (".codex", ".claude", ".kimi-code"):
        assert (user / folder / "skills/lattices/SKILL.md").read_text().startswith("---\nname: lattices\n")
    assert "Nothing to change" in cli("setup").stdout and everything(user) == after

    cli("uninstall", "--yes")
    assert everything(user) == before
    assert not (user / ".lattices/agent-shims").exists()


def test_what_kimi_runs_in_its_shell_is_not_the_persons(user):
    (user / "bin/kimi").write_text(f'#!/bin/sh\n{LATTICES} "$@"\n')
    cli("setup", "--yes")
    done = subprocess.run(["bash", "-c", ". ~/.bashrc; kimi agents approve 1"], capture_output=True, text=True)
    assert "person_only" in done.stderr


def test_nothing_changes_without_the_persons_consent(user):
    before = everything(user)
    for answer in ("n\n", "\n", ""):
        assert "~/.codex/config.toml" in cli("setup", input=answer, status=1).stdout
    assert "~/.bashrc" in cli("setup", "--dry-run", "--yes").stdout
    assert "person_only" in cli("setup", "--yes", env={"CLAUDECODE": "1"}, status=1).stderr
    assert everything(user) == before and not (user / ".lattices").exists()
    assert "lattices setup" in cli("doctor").stdout

    cli("setup", input="y\n")
    assert "✓ setup" in cli("doctor").stdout
    after = everything(user)
    assert "~/.claude.json" in cli("uninstall", input="n\n", status=1).stdout
    assert "person_only" in cli("uninstall", "--yes", env={"LATTICES_AGENT": "a"}, status=1).stderr
    assert everything(user) == after != before


def test_broken_files_and_the_persons_own_entries_are_left_alone(user):
    untouched = {
        ".codex/config.toml": b'model = "o3\n',
        ".claude.json": b'{"mcpServers": {"lattices": {"command": "lattices", "args": ["mcp", "--all-tools"]}}}',
        ".claude/skills/lattices/SKILL.md": b"My own.",
        ".kimi/mcp.json": b'{"mcpServers": []}',
        ".zshrc": b"# From a store\n",
    }
    save(user, untouched)
    (user / ".zshrc").chmod(0o444)
    before = everything(user)
    done = cli("setup", "--yes", status=1)
    assert all(f"{name} is left alone" in done.stderr for name in ("config.toml", ".kimi/mcp.json", ".zshrc"))
    assert "line 1" in done.stderr and done.stdout.count("your own") == 2
    assert {name: (user / name).read_bytes() for name in untouched} == untouched
    assert "lattices" in json.loads((user / ".kimi-code/mcp.json").read_text())["mcpServers"]

    good = (user / ".kimi-code/mcp.json").read_bytes()
    save(user, {".kimi-code/mcp.json": good[:-5]})
    assert ".kimi-code/mcp.json is left alone" in cli("uninstall", "--yes", status=1).stderr
    save(user, {".kimi-code/mcp.json": good})
    cli("uninstall", "--yes")
    assert everything(user) == before


@pytest.mark.parametrize("record_lost", [False, True])
def test_later_edits_stay(user, record_lost):
    save(user, {".bashrc": b"alias l=ls", ".claude.json": b'{"tips":3}', ".codex/config.toml": b'model = "o3"\n'})
    cli("setup", "--yes")
    for name, more in {".bashrc": "alias g=git\n", ".codex/config.toml": "timeout = 9\n# Mine\n[tui]\nx = 1\n"}.items():
        with (user / name).open("a") as file:
            file.write(more)
    (user / ".claude.json").write_text(json.dumps(json.loads((user / ".claude.json").read_text()) | {"new": 1}))
    assert "Nothing to change" in cli("setup").stdout
    if record_lost:
        (user / ".lattices/setup.json").unlink()

    cli("uninstall", "--yes")
    assert (user / ".bashrc").read_text() == "alias l=ls\nalias g=git\n"
    assert (user / ".codex/config.toml").read_text() == 'model = "o3"\n\n# Mine\n[tui]\nx = 1\n'
    assert json.loads((user / ".claude.json").read_text()) == {"tips": 3, "mcpServers": {}, "new": 1}
    assert not list(user.rglob("SKILL.md"))


def test_what_a_running_agent_writes_during_an_edit_is_not_overwritten(user, monkeypatch):
    save(user, {".claude.json": b'{"tips": 3}'})
    part = Part("The server", user / ".claude.json", "json", {"command": "lattices", "env": {"LATTICES_SETUP": "1"}})
    split = JsonServers.split

    def interrupted(self, content):
        part.path.write_bytes(part.path.read_bytes().replace(b"3", b"4"))
        return split(self, content)

    for edit in (Ledger.put, Ledger.take):
        before = part.path.read_bytes()
        with monkeypatch.context() as meanwhile, fails_with("file_changed", ".claude.json"):
            meanwhile.setattr(JsonServers, "split", interrupted)
            edit(Ledger(), part)
        assert part.path.read_bytes() == before.replace(b"3", b"4") != before
        part.path.write_bytes(before)
        edit(Ledger(), part)
    assert part.path.read_bytes() == b'{"tips": 3}'


def test_uninstall_takes_what_other_commands_installed_and_keeps_notes(user, lattices):
    note = lattices.canvas.notes.create(title="Plan", body="Keep me")
    lattices.ui.autostart(via="systemd")
    lattices.settings.set("hotkeys.mode", "on")
    units = user / ".config/systemd/user"
    unit = shutil.copy(Path(__file__).parents[2] / "examples/lattices-host.service", units)
    save(user, {".local/share/applications/lattices-kwin.desktop": b"", ".config/systemd/user/other.service": b""})
    (units / "default.target.wants").mkdir()
    (units / "default.target.wants/lattices-host.service").symlink_to(unit)
    ours = [psutil.Process(each.pid) for each in (lattices.daemon.status(), lattices.helpers.start("action"))]

    cli("uninstall", "--yes")
    left = [each.name for top in (".config", ".local") for each in (user / top).rglob("*") if not each.is_dir()]
    assert left == ["other.service"]
    eventually(lambda: not any(map(is_alive, ours)))
    assert any("Keep me" in each.read_text() for each in (user / ".lattices/notes").rglob("*.md")), note
    assert "auto" in cli("settings", "get", "hotkeys.mode").stdout


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
