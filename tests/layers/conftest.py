import json

import pytest


@pytest.fixture
def write(home):
    """Writes a file of the Lattices home, as text or as JSON."""

    def write(name, content):
        home.mkdir(mode=0o700, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
        (home / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return home / name

    return write


@pytest.fixture
def layers(write):
    """Writes workspace.json, with a layer for each keyword."""

    def layers(groups=(), **entries):
        declared = [{"id": name, "label": name.title(), "projects": each} for name, each in entries.items()]
        return write("workspace.json", {"name": "test", "groups": groups, "layers": declared})

    return layers


@pytest.fixture
def install(home):
    """Installs an app: an xterm of its own class, with no size increments to speak of."""

    def install(name, command="sleep 600", before="true"):
        folder = home.parent / ".local/share/applications"
        folder.mkdir(parents=True, exist_ok=True)
        script = folder / f"{name}.sh"
        script.write_text(f'#!/bin/sh\necho "$@" >> ~/{name}.runs\n{before}\nexec xterm -class {name} -e {command}\n')
        script.chmod(0o700)
        entry = f"[Desktop Entry]\nType=Application\nName={name}\nExec={script} %U\n"
        (folder / f"{name.lower()}.desktop").write_text(entry)
        runs = home.parent / f"{name}.runs"
        return lambda: runs.read_text().splitlines() if runs.exists() else []

    return install
