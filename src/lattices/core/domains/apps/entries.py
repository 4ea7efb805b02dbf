"""Installed apps, from their desktop entries (the freedesktop.org Desktop Entry Specification)."""

import configparser
import functools
import re
import shlex
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lattices.core.api import LatticesError, nearest
from lattices.core.api.spelling import did_you_mean
from lattices.core.host import programs, xdg
from lattices.core.host.programs import Environment

_ESCAPES = {"s": " ", "n": "\n", "t": "\t", "r": "\r", "\\": "\\"}
_ARGUMENT = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\s"'\\])+""")
_FILE_CODE = re.compile(r"%[fFuU]")
_RUNNABLE = re.compile(r"[^\0]{1,10000}")
_LARGEST_FILE = 256 << 10


@dataclass
class Entry:
    id: str
    path: Path
    fields: dict[str, str]

    @property
    def name(self) -> str:
        return self.fields.get("name", self.id)

    def flag(self, key: str) -> bool:
        return self.fields.get(key, "").lower() == "true"

    @property
    def categories(self) -> list[str]:
        return self.fields.get("categories", "").split(";")

    @property
    def words(self) -> tuple[str, ...]:
        return _arguments(self.fields.get("exec", ""))

    @functools.cached_property
    def handles(self) -> list[str]:
        """What people and windows call it, in lower case, the most exact first."""
        program = Path(self.words[0]).name if self.words else ""
        names = (self.id, self.name, self.id.rpartition(".")[2], self.fields.get("startupwmclass", ""), program)
        return [each.casefold() for each in names]

    def command(self, files: list[str]) -> list[str]:
        if len(files) > (1 if re.search("%[fu]", self.fields["exec"]) else 0) and not {"%F", "%U"} & set(self.words):
            takes = "one file at a time" if _FILE_CODE.search(self.fields["exec"]) else "no files"
            raise LatticesError("invalid_params", f"{self.name} takes {takes}.", "Open it without them.")
        icon = self.fields.get("icon")
        lists = {"%F": files, "%U": files, "%f": files, "%u": files, "%i": ["--icon", icon] if icon else []}
        # A file is only ever a whole argument: spliced into a longer one, it could be read as a script.
        if files and not any(map(_FILE_CODE.fullmatch, self.words)):
            raise LatticesError("unsupported", f"{self.name} takes its file inside a command.", "Open it without one.")
        lists |= {f"%{deprecated}": [] for deprecated in "dDnNvm"}
        inline = {"%%": "%", "%c": self.name, "%k": str(self.path)}
        return [
            argument
            for word in self.words
            for argument in lists.get(word, [re.sub("%.", lambda code: inline.get(code[0], ""), word)])
        ]


@functools.lru_cache(8192)
def _arguments(line: str) -> tuple[str, ...]:
    """Of an Exec line. Inside double quotes a backslash also escapes `$` and a backtick."""
    return tuple("".join(shlex.split(re.sub(r"\\(.)", _for_shlex, each))) for each in _ARGUMENT.findall(line))


def _for_shlex(escape: re.Match[str]) -> str:
    return escape[1] if escape[1] in "$`" else escape[0]


def installed(env: Environment) -> list[Entry]:
    """Every app that can be started. The user's entry hides the system's of the same id."""
    found: dict[str, Entry] = {}
    for folder in _folders(env):
        for path in sorted(folder.rglob("*.desktop")):
            name = "-".join(path.relative_to(folder).with_suffix("").parts)
            if name not in found and (fields := _read(path)):
                found[name] = Entry(name, path, fields)
    return [
        each
        for each in found.values()
        if each.fields.get("type", "Application") == "Application"
        and _RUNNABLE.fullmatch(each.fields.get("exec", ""))
        and not each.flag("hidden")
        and ("tryexec" not in each.fields or programs.which(each.fields["tryexec"], env))
    ]


def named(app: str, entries: list[Entry]) -> Entry:
    """The app with this id, name, window class or program; failing that, the only one with it in its name."""
    wanted = app.removesuffix(".desktop").casefold()
    listed = [each for each in entries if not each.flag("nodisplay") or each.id.casefold() == wanted]
    if exact := [each for each in listed if wanted in each.handles]:
        return min(exact, key=lambda each: (each.handles.index(wanted), len(each.words)))
    close = [each for each in listed if wanted in f"{each.id} {each.name} {each.fields.get('genericname')}".casefold()]
    if len(close) == 1:
        return close[0]
    if close:
        candidates = [{"app": each.id, "name": each.name} for each in close[:20]]
        raise LatticesError("ambiguous_target", f"Several apps match {app!r}.", "Name one exactly.", candidates)
    near = nearest(app, [each.name for each in listed])
    hint = did_you_mean(near, "Apps open by desktop entry, not command line; apps.list shows them.")
    raise LatticesError("app_not_found", f"No installed app is called {app[:100]!r}.", hint, near)


def _folders(env: Environment) -> Iterator[Path]:
    yield xdg.data_folder(env) / "applications"
    for folder in (env.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":"):
        if folder:
            yield Path(folder, "applications")


def _read(path: Path) -> dict[str, str]:
    try:
        status = path.stat()
    except OSError:
        return {}
    if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_FILE:
        return {}
    return _parsed(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@functools.lru_cache(8192)
def _parsed(path: Path, stamp: tuple[int, ...]) -> dict[str, str]:
    """An entry's main group with its keys in lower case. One broken entry must not hide the other apps."""
    parser = configparser.RawConfigParser(strict=False, delimiters="=", allow_no_value=True)
    try:
        lines = path.read_text("utf-8-sig", "replace").splitlines()
        parser.read_file(line.strip() for line in lines if not re.match(r"\w+\[", line))
        fields = parser["Desktop Entry"].items()
    except (OSError, KeyError, configparser.Error):
        return {}
    return {key: re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), value or "") for key, value in fields}
