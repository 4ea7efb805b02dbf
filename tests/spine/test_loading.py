"""A daemon imports a domain when it is first needed."""

import ast
import graphlib
import json
import os
import re
import shutil
from pathlib import Path

from rig.clients import cli, cli_json
from rig.hooks import decision_of, start_hook
from rig.waiting import eventually

import lattices as sdk


def imported(home):
    """The domains that a daemon started with PYTHONVERBOSE has imported, as Python itself logs them."""
    log = "".join(each.read_text() for each in home.glob("log/daemon.log*"))
    return set(re.findall(r"import 'lattices\.core\.domains\.(\w+)", log))


def test_no_import_is_circular_so_any_module_can_come_first():
    root = Path(sdk.__file__).parent
    files = {".".join(each.relative_to(root.parent).with_suffix("").parts): each for each in root.glob("core/**/*.py")}
    graph = {
        module: {
            name
            for line in ast.parse(file.read_text()).body
            if isinstance(line, ast.ImportFrom)
            for name in (line.module, *(f"{line.module}.{each.name}" for each in line.names))
        }
        for module, file in files.items()
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) > files.keys()


def test_a_daemon_imports_only_what_it_is_asked_for_or_is_set_up_to_do(home, monkeypatch):
    monkeypatch.setenv("PYTHONVERBOSE", "1")
    home.mkdir()
    (home / "settings.json").write_text(json.dumps({"Mouse.Shortcuts": True}))
    with sdk.connect() as client:
        assert client.settings.get("mouse.shortcuts").value is True
        assert "mouse" in imported(home)
        assert imported(home).isdisjoint({"notes", "pad", "ocr", "voice", "crew", "layers"})
        client.canvas.notes.list()
        assert "notes" in imported(home)


def test_listing_and_placing_windows_loads_nothing_of_screen_memory_or_the_ui(home, openbox, monkeypatch):
    monkeypatch.setenv("PYTHONVERBOSE", "1")
    openbox.open_window()
    with sdk.connect() as client:
        client.windows.place(client.windows.list().windows[0].wid, "left")
    assert "windows" in imported(home)
    assert imported(home).isdisjoint({"ocr", "canvas", "hotkeys", "notes", "pad", "voice", "crew"})


def test_a_busy_daemon_says_that_it_was_upgraded_and_makes_way_once_it_is_free(home, monkeypatch):
    core = shutil.copytree(Path(sdk.__file__).parent, home.parent / "site/lattices") / "core"
    monkeypatch.setenv("PYTHONPATH", str(home.parent / "site"))
    old = cli_json("daemon", "status")["pid"]
    hook = start_hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make"})
    (request,) = eventually(lambda: cli_json("agents", "list")["queue"])

    def rewrite(file, was, now):
        (core / file).write_text((core / file).read_text().replace(was, now))

    # The new release needs a new name, as a module loads and as a verb runs, and it has moved a verb.
    rewrite("link/home.py", "import os\n", "import os\nNEW = 1\n")
    rewrite("domains/notes/library.py", "import os\n", "import os\nfrom lattices.core.link.home import NEW\n")
    rewrite("domains/api.py", "    whole = ", "    from lattices.core.link.home import NEW\n    whole = ")
    (core / "domains/diagnostics.py").rename(core / "domains/moved.py")
    (core / "domains/diagnostics.py").touch()
    rewrite("api/index.tsv", "domains.diagnostics\n", "domains.moved\n")
    os.utime(core / "link", (later := (core / "link").stat().st_mtime + 60, later))

    calls = [("canvas", "notes", "list"), ("api", "schema", "daemon"), ("diagnostics", "list")]
    assert [cli_json(*each, status=1)["code"] for each in calls] == ["upgrade_pending"] * 3
    cli("agents", "approve", "--request", request)
    assert decision_of(hook) == {"behavior": "allow"}
    eventually(lambda: cli_json("daemon", "status")["pid"] != old)
    for each in calls:
        cli(*each)
