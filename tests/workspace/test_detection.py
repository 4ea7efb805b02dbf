import pytest
from rig.clients import fails_with

from lattices.core.domains.projects.project import Project

SCRIPTS = '{"scripts": {"watch": "w", "start": "s"}}'


def commands_of(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return [(each.name, each.cmd) for each in Project.read(folder).panes.values()]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"package.json": SCRIPTS}, "npm run start"),
        ({"package.json": "\ufeff" + SCRIPTS, "yarn.lock": ""}, "yarn start"),
        ({"package.json": SCRIPTS, "pnpm-lock.yaml": "", "yarn.lock": ""}, "pnpm start"),
        ({"package.json": SCRIPTS, "bun.lockb": "", "pnpm-lock.yaml": ""}, "bun start"),
        ({"package.json": "{}", "Makefile": "dev := 1\n.PHONY: run\nrun: build\n\t./app\n"}, "make run"),
        ({"justfile": "set x := true\n@dev port='80':\n  serve\n", "Cargo.toml": ""}, "just dev"),
        ({"manage.py": "", "uv.lock": ""}, "uv run python manage.py runserver"),
        ({"pyproject.toml": "[project.scripts]\napi = 'a:b'", "poetry.lock": ""}, "poetry run api"),
        ({"requirements.txt": "", "main.py": "app = FastAPI()"}, "python3 -m uvicorn main:app --reload"),
        ({"requirements.txt": "", "app.py": "", ".venv/bin/python": ""}, ".venv/bin/python app.py"),
        ({"Cargo.toml": "", "src/main.rs": ""}, "cargo run"),
        ({"go.mod": "", "main.go": ""}, "go run ."),
        ({"go.mod": "", "cmd/my api/main.go": ""}, "go run './cmd/my api'"),
        ({"compose.yaml": ""}, "docker compose up"),
        ({".lattices.json": '{"ensure": true}', "docker-compose.yml": ""}, "docker compose up"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_dev_command_is_detected(tmp_path, files, command):
    assert commands_of(tmp_path, files) == [("shell", None), ("server", command)]


@pytest.mark.parametrize("files", [{}, {"Cargo.toml": "", "src/lib.rs": ""}, {"Makefile": "all:\n\tcc a.c\n"}], ids=str)
def test_with_nothing_to_run_there_is_only_a_shell(tmp_path, files):
    assert commands_of(tmp_path, files) == [("shell", None)]


def test_a_broken_manifest_is_named_with_its_line(tmp_path):
    with fails_with("invalid_config", "package.json:2"):
        commands_of(tmp_path, {"package.json": '{\n"scripts" {}}'})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it_reads_the_same(tmp_path, encoding):
    text = '// panes\r\n{"Panes": [ /* one */ {"NAME": "é", "Cmd": "curl //x, ]",},\r\n],}\r\n'
    (tmp_path / ".lattices.json").write_bytes(text.encode(encoding))
    assert commands_of(tmp_path, {}) == [("é", "curl //x, ]")]
