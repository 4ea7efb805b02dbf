import json
import shutil

import pytest
from rig.clients import cli, cli_json, fails_with
from rig.tmux import panes, project, sessions
from rig.waiting import eventually


def put(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


def found(lattices):
    return {each.name: each for each in lattices.projects.list().projects}


def test_projects_are_found_three_levels_deep_and_nothing_runs(lattices, home):
    root = put(
        home.parent / "src",
        {
            "shop/.lattices.json": json.dumps({"panes": [{"name": "api", "cmd": "touch ran"}]}),
            "shop/packages/café/.lattices.json": "{}",
            "shop/packages/café/deep/.lattices.json": "{}",
            "shop/node_modules/dep/.lattices.json": "{}",
            "shop/.git/x/.lattices.json": "{}",
            "site/.git/HEAD": "",
            "site/package.json": '{"scripts": {"dev": "vite"}}',
            "site/pnpm-lock.yaml": "",
            "bad/.lattices.json": '{\n"panes": 3}',
            "plain/readme": "",
        },
    )
    (root / "shop/loop").symlink_to(root)
    projects = found(lattices)
    assert list(projects) == ["bad", "café", "shop", "site"]
    assert (projects["site"].dev_command, projects["site"].package_manager) == ("pnpm dev", "pnpm")
    assert (projects["shop"].pane_names, projects["shop"].has_config, projects["site"].has_config) == (
        ["api"],
        True,
        False,
    )
    assert ".lattices.json:2" in projects["bad"].problem
    assert sessions() == []


def test_the_list_follows_the_disk_and_tmux(lattices, home):
    root = put(home.parent / "work", {"a/.lattices.json": "{}", "b/.git": "", "b/package.json": "{}"})
    assert found(lattices) == {}
    assert len(cli_json("projects", "scan", "work", cwd=home.parent)["projects"]) == 2
    cli("daemon", "stop")
    for script in ("dev", "start", "serve"):
        put(root, {"b/package.json": json.dumps({"scripts": {script: "x"}})})
        assert found(lattices)["b"].dev_command == f"npm run {script}"
    shutil.rmtree(root / "a")
    put(root, {"b/lib/c/.lattices.json": "{}"})
    lattices.sessions.launch(project("elsewhere"), attach=False)
    assert {name: each.is_running for name, each in found(lattices).items()} == {
        "b": False,
        "c": False,
        "elsewhere": True,
    }


TMUXINATOR = """\ufeff# ~/.config/tmuxinator/shop.yml
name: shop
root: ~/shop
pre_window: export STAGE=dev
on_project_start: docker compose up -d
windows:
  - editor:
      layout: tiled
      panes:
        - echo $STAGE > stage
        -
        - tests:
          - cd web
          - pwd > where
  - web:
      root: ~/shop/web
      panes: [true]
  - logs: tail -f <%= @args[0] %>
""".replace("\n", "\r\n")


def test_a_stored_tmuxinator_project_is_imported_and_works(lattices, home):
    folder = put(home.parent / "shop", {"web/index.html": ""})
    put(home.parent, {".config/tmuxinator/shop.yml": TMUXINATOR, ".config/tmuxinator/bad.yml": ": ["})
    said = cli("init", cwd=folder).stdout
    for loss in ("`on_project_start`", "`layout` of the window editor", "command of logs: it holds Ruby", "3 windows"):
        assert loss in said
    assert json.loads((folder / ".lattices.json").read_text())["panes"][3]["cmd"] == "cd ./web; export STAGE=dev; true"
    assert panes(lattices.sessions.launch(folder, attach=False).session) == [
        "editor 1",
        "editor 2",
        "tests",
        "web",
        "logs",
    ]
    eventually(lambda: (folder / "stage").exists() and (folder / "stage").read_text() == "dev\n")
    eventually(lambda: (folder / "web/where").exists())


TMUXP = {
    "session_name": "x",
    "start_directory": "./",
    "before_script": "./bootstrap",
    "environment": {"GREETING": 'a "b" $HOME $(c)'},
    "windows": [
        {
            "window_name": "dev",
            "shell_command_before": [{"cmd": "nvm use"}],
            "panes": ["blank", {"shell_command": ["a &", {"cmd": "b"}], "start_directory": "my api", "focus": True}],
        }
    ],
}


@pytest.mark.parametrize("name", [".tmuxp.json", ".tmuxp.yaml"])
def test_tmuxp_is_imported(lattices, name):
    result = lattices.projects.init(put(project(), {name: json.dumps(TMUXP, indent=2)}))
    before = r'export GREETING="a \"b\" $HOME \$(c)"; nvm use'
    assert [(each.name, each.cmd) for each in result.panes] == [
        ("dev 1", before),
        ("dev 2", f"cd './my api'; {before}; a & b"),
    ]
    assert result.not_carried_over == ["`before_script` of the project.", "`focus` of the pane dev 2."]


def test_a_procfile_is_imported(lattices):
    lines = "\ufeff# dev\r\nworker: rake jobs:work\r\nweb:serve -p $PORT\r\nrelease: migrate\r\noops\r\n"
    result = lattices.projects.init(put(project(), {"Procfile": lines, ".env": ""}))
    assert [(each.name, each.cmd) for each in result.panes] == [
        ("worker", "rake jobs:work"),
        ("web", "export PORT=5100; serve -p $PORT"),
    ]
    assert [each.split(":")[0] for each in result.not_carried_over] == ["The process release", "Line 5", ".env"]


def test_a_broken_import_names_its_line_and_writes_nothing(lattices):
    folder = put(project(), {".tmuxinator.yml": "windows:\n  - a: b\n\t- c: d\n"})
    with fails_with("invalid_config", ".tmuxinator.yml:3"):
        lattices.projects.init(folder)
    assert not (folder / ".lattices.json").exists()
