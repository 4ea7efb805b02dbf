"""Turning a tmuxinator project, a tmuxp workspace or a Procfile into panes. Nothing is run."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lattices.core.api import LatticesError
from lattices.core.api.wording import printable
from lattices.core.domains.projects.project import LONGEST_COMMAND, MOST_PANES, PaneSpec
from lattices.core.domains.projects.tmux_files import RUBY_MARK, load
from lattices.core.host import configs

_TMUX_FILES = (".tmuxinator.yml", ".tmuxinator.yaml", ".tmuxp.yaml", ".tmuxp.yml", ".tmuxp.json")
_PROCFILES = ("Procfile.dev", "Procfile")
_STORES = (".config/tmuxinator", ".tmuxinator", ".config/tmuxp", ".tmuxp")
_ROOT_KEYS = ("root", "project_root", "start_directory")
_LARGEST = 32 << 10
_PROCESS = re.compile(r"([\w-]+)\s*:\s*(.+)")
_FIRST_PORT, _PORT_STEP = 5000, 100


@dataclass
class Import:
    source: Path
    folder: Path
    panes: list[PaneSpec] = field(default_factory=list)
    #: What could not be carried over, a sentence each.
    losses: list[str] = field(default_factory=list)
    #: Whether its commands are servers, which are safe to run again when they have ended.
    ensure: bool = False

    @classmethod
    def read(cls, source: Path, folder: Path) -> "Import":
        content = configs.read_bytes(source, _LARGEST)
        if content is None:
            raise LatticesError("file_not_found", f"There is no file {source}.", "Check its path.")
        result, text = cls(source, folder), configs.text_of(source, content)
        if source.suffix.lower() in (".yml", ".yaml", ".json"):
            result._tmux_project(load(source, text, result.losses))
        else:
            result._procfile(text)
        if not result.panes:
            raise configs.broken(source, 1, "it declares no windows or processes")
        result.losses = [*dict.fromkeys(result.losses)]
        return result

    def _procfile(self, text: str) -> None:
        self.ensure = True
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            process = _PROCESS.fullmatch(line)
            if process and process[1] == "release":
                self.losses.append("The process release: it runs once for each deployment.")
            elif process:
                port = _FIRST_PORT + _PORT_STEP * len(self.panes)
                self._pane(process[1], [*[f"export PORT={port}"] * bool(re.search(r"\$\{?PORT\b", line)), process[2]])
            elif line and not line.startswith("#"):
                self.losses.append(f"Line {number}: it is not `name: command`.")
        if (self.folder / ".env").is_file():
            self.losses.append(".env: panes do not load it, as foreman does.")

    def _tmux_project(self, project: dict[str, Any]) -> None:
        tmuxp = "session_name" in project or "tmuxp" in self.source.name
        windows = _as_list(project.pop("windows", None) or project.pop("tabs", None))
        root = _take(project, *_ROOT_KEYS)
        base = self.source.parent if tmuxp and self.source.parent == self.folder else self.folder
        start, before = self._within(base, root), _before(project)
        _take(project, "name", "project_name", "session_name", "attach")
        self._lose("the project", project)
        for index, window in enumerate(windows[: MOST_PANES + 1]):
            name, options = _tmuxp_window(window, index) if tmuxp else _tmuxinator_window(window, index)
            self._window(name, options, start, before, tmuxp)
        if len(windows) > 1:
            self.losses.append(f"The {len(windows)} windows: they are panes of one window now.")

    def _window(self, name: str, window: dict[str, Any], start: Path, before: list[str], tmuxp: bool) -> None:
        start, before = self._within(start, _take(window, *_ROOT_KEYS)), before + _before(window, "pre")
        panes = _as_list(window.pop("panes", None)) or [None]
        if window.get("layout") == "main-vertical":
            del window["layout"]
        self._lose(f"the window {name}", window)
        for index, pane in enumerate(panes[: MOST_PANES + 1], 1):
            label, here, commands = name if len(panes) == 1 else f"{name} {index}", start, pane
            if isinstance(pane, dict) and tmuxp:
                pane = dict(pane)
                here = self._within(start, _take(pane, "start_directory"))
                commands = _before(pane) + self._tmuxp_commands(label, pane.pop("shell_command", None))
                self._lose(f"the pane {label}", pane)
            elif isinstance(pane, dict):
                label, commands = next(iter(pane.items()), (label, None))
            elif tmuxp:
                commands = self._tmuxp_commands(label, pane)
            moving = [] if here == self.folder else [f"cd {shlex.quote(self._relative(here))}"]
            self._pane(str(label), [*moving, *before, *_as_list(commands)])

    def _tmuxp_commands(self, label: str, given: Any) -> list[Any]:
        commands = []
        for each in _as_list(given):
            if isinstance(each, dict):
                self._lose(f"the pane {label}", {key: value for key, value in each.items() if key != "cmd"})
                each = None if each.get("enter") == "false" else each.get("cmd")
            commands += [] if each in ("blank", "pane") else [each]
        return commands

    def _pane(self, name: str, commands: list[Any]) -> None:
        if len(self.panes) == MOST_PANES:
            self.losses.append(f"Panes after the first {MOST_PANES}.")
            return
        name = name.replace(RUBY_MARK, "")[:200]
        try:
            if not all(isinstance(each, str | None) for each in commands):
                raise ValueError("it is not text")
            if any(RUBY_MARK in (each or "") for each in commands):
                raise ValueError("it holds Ruby")
            self.panes.append(PaneSpec(name, _joined([each.strip() for each in commands if each and each.strip()])))
        except ValueError as error:
            self.losses.append(f"The command of {name}: {error}.")
            self.panes.append(PaneSpec(printable(name)))

    def _within(self, base: Path, folder: Any) -> Path:
        if not isinstance(folder, str) or RUBY_MARK in folder:
            return base
        return Path(os.path.normpath(base / os.path.expandvars(os.path.expanduser(folder))))

    def _relative(self, folder: Path) -> str:
        return f"./{folder.relative_to(self.folder)}" if folder.is_relative_to(self.folder) else str(folder)

    def _lose(self, owner: str, options: Mapping[str, Any]) -> None:
        self.losses += [f"`{key}` of {owner}." for key, value in options.items() if value is not None]


def _joined(commands: list[str]) -> str | None:
    """One line where that is safe, since a second line would be typed into whatever the first has started."""
    line = ""
    for command in commands:
        gap = " " if line.endswith(("&", ";")) else "\n" if re.search(r"(^|\s)#", line) else "; "
        line = f"{line}{gap}{command}" if line else command
        if len(line) > LONGEST_COMMAND:
            break  # no pane takes it
    return line or None


def _tmuxp_window(window: Any, index: int) -> tuple[str, dict[str, Any]]:
    options = dict(window) if isinstance(window, dict) else {}
    return str(_take(options, "window_name") or f"window {index + 1}"), options


def _tmuxinator_window(window: Any, index: int) -> tuple[str, dict[str, Any]]:
    name, body = next(iter(window.items()), (None, None)) if isinstance(window, dict) else (window, None)
    name = name if isinstance(name, str) else f"window {index + 1}"
    return name, dict(body) if isinstance(body, dict) else {"panes": [body]}


def _before(options: dict[str, Any], *more_keys: str) -> list[Any]:
    """Take out what is to run in each pane before its own command."""
    environment = options.pop("environment") if isinstance(options.get("environment"), dict) else {}
    exports = [
        f"export {name}={_expandable(value)}"
        for name, value in environment.items()
        if isinstance(value, str) and str(name).isidentifier()
    ]
    commands = _as_list(_take(options, "pre_window", "pre_tab", "shell_command_before", *more_keys))
    return [*exports, *(each.get("cmd") if isinstance(each, dict) else each for each in commands)]


def _expandable(value: str) -> str:
    """Quoted so that `$NAME` is expanded, as tmuxp does, and nothing else."""
    return '"' + re.sub(r'["\\`]|\$(?!\w|\{\w+})', r"\\\g<0>", value) + '"'


def _take(options: dict[str, Any], *keys: str) -> Any:
    return next(filter(None, [options.pop(each, None) for each in keys]), None)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def source_for(folder: Path) -> Path | None:
    """The folder's own tmuxinator or tmuxp file, or else a stored project whose root it is, or else its Procfile."""
    own, procfiles = (
        [folder / name for name in names if (folder / name).is_file()] for names in (_TMUX_FILES, _PROCFILES)
    )
    return next(iter(own), None) or next(_stored_for(folder), None) or next(iter(procfiles), None)


def _stored_for(folder: Path) -> Iterator[Path]:
    for file in (each for store in _STORES for each in sorted((Path.home() / store).glob("*.[jy]*"))):
        try:
            root = _take(load(file, configs.text_of(file, configs.read_bytes(file, _LARGEST) or b""), []), *_ROOT_KEYS)
        except (LatticesError, OSError):  # another project's broken file is no reason to stop
            continue
        if isinstance(root, str) and Path(os.path.expandvars(os.path.expanduser(root))) == folder:
            yield file
