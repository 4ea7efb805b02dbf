"""Guessing a project's dev command from its files. Nothing is run."""

import os
import re
import shlex
import tomllib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from lattices.core.api import Model
from lattices.core.host import configs

_TASKS = ("dev", "start", "serve", "watch", "run")
_NODE_RUNNERS = {"bun.lock": "bun", "bun.lockb": "bun", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}
_PYTHON_RUNNERS = {"uv.lock": "uv run ", "poetry.lock": "poetry run ", "pdm.lock": "pdm run ", "Pipfile": "pipenv run "}
_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")


class _Package(Model):
    scripts: dict[str, Any] | None = None


class Detection:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        #: The content of the files that decided, which is what trust in a detected command rests on.
        self.evidence = b""
        #: The names of the files that were read.
        self.files: list[str] = []

    @cached_property
    def dev_command(self) -> str | None:
        """A task that the project has named for itself comes before its language's habit."""
        guesses = (self._node, self._just, self._make, self._python, self._rust, self._go, self._compose)
        return next(filter(None, (guess() for guess in guesses)), None)

    def package_manager(self) -> str | None:
        return _NODE_RUNNERS.get(self._first(_NODE_RUNNERS), "npm") if self.has("package.json") else None

    def has(self, name: str) -> bool:
        top, _, rest = name.partition("/")
        return top in self._names and (not rest or (self._folder / name).exists())

    @cached_property
    def _names(self) -> set[str]:
        return set(os.listdir(self._folder))

    def _node(self) -> str | None:
        content = self._read("package.json")
        scripts = configs.parse(self._folder / "package.json", content, _Package).scripts if content else None
        script = next((each for each in _TASKS[:4] if each in (scripts or ())), None)
        return script and f"{_NODE_RUNNERS.get(self._first(_NODE_RUNNERS), 'npm run')} {script}"

    def _just(self) -> str | None:
        task = self._task(("justfile", "Justfile", ".justfile"), r"^@?{}(?: [^:\n]*)?:(?!=)")
        return task and f"just {task}"

    def _make(self) -> str | None:
        task = self._task(("GNUmakefile", "makefile", "Makefile"), r"^(?:[\w-]+ +)*{}(?: +[\w-]+)* *:(?!:?=)")
        return task and f"make {task}"

    def _python(self) -> str | None:
        runner = _PYTHON_RUNNERS.get(self._first(_PYTHON_RUNNERS), "")
        tools = "" if runner or not self._first([".venv/bin/python"]) else ".venv/bin/"
        python = f"{runner}{tools}python" if runner or tools else "python3"
        if self._read("manage.py") is not None:
            return f"{python} manage.py runserver"
        if not self._first(("pyproject.toml", "requirements.txt", "setup.py", "Pipfile")):
            return None
        project = self._toml("pyproject.toml").get("project")
        table = project.get("scripts") if isinstance(project, dict) else None
        scripts = list(table) if isinstance(table, dict) else []
        if script := next((each for each in _TASKS if each in scripts), scripts[0] if len(scripts) == 1 else None):
            return runner + shlex.quote(f"{tools}{script}")
        main = self._first(("main.py", "app.py"))
        source = self._read(main) or b""
        if b"__main__" not in source and (app := re.search(rb"^(\w+) *= *(FastAPI|Flask)\(", source, re.MULTILINE)):
            target = f"{main.removesuffix('.py')}:{app[1].decode()}"
            serve = f"flask --app {target} run" if app[2] == b"Flask" else f"uvicorn {target} --reload"
            return f"{python} -m {serve}"
        return f"{python} {main}" if main else None

    def _rust(self) -> str | None:
        manifest = self._read("Cargo.toml")
        library = self._first(["src/lib.rs"]) and not self._first(("src/main.rs", "src/bin"))
        return None if manifest is None or (library and b"[[bin]]" not in manifest) else "cargo run"

    def _go(self) -> str | None:
        if self._read("go.mod") is None:
            return None
        commands = [] if self._first(["main.go"]) else sorted(self._folder.glob("cmd/*/main.go"))
        return "go run " + (shlex.quote(f"./cmd/{commands[0].parent.name}") if commands else ".")

    def _compose(self) -> str | None:
        return None if self._read(self._first(_COMPOSE_FILES)) is None else "docker compose up"

    def _task(self, files: Iterable[str], pattern: str) -> str | None:
        text = (self._read(self._first(files)) or b"").decode("utf-8-sig", "replace")
        heads = "\n".join(line[:200] for line in text.splitlines())
        return next((each for each in _TASKS if re.search(pattern.format(each), heads, re.MULTILINE)), None)

    def _toml(self, name: str) -> dict[str, Any]:
        try:
            return tomllib.loads((self._read(name) or b"").decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError) as error:
            line = re.search(r"line (\d+)", str(error))
            raise configs.broken(self._folder / name, int(line[1]) if line else 1, str(error)) from None

    def _first(self, names: Iterable[str]) -> str:
        return next((name for name in names if self.has(name)), "")

    def _read(self, name: str) -> bytes | None:
        if not self.has(name):
            return None
        self.files.append(name)
        content = configs.read_bytes(self._folder / name)
        self.evidence += content or b""
        return content
