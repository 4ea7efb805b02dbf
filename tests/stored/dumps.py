"""A Lattices home as text that names no machine and does not age, and the answers that it should give."""

import contextlib
import functools
import json
import re
import socket
import sqlite3
import time
from pathlib import Path

from rig.repository import git, repository

_LEFT_OUT = re.compile(r"run/|captures/|tls/|agent-shims/|log/.*\.log|.*(-wal|-shm|\.png|\.jpg|\.webp|\.lock)$")
#: Stands for the moment of the dump, so that nothing in it is past its retention when it is restored.
_NOW = 1_500_000_000
_NOT_STORED = ("host", "description", "desktop", "spaces", "voice")
#: The calls that between them read every format.
READS = {
    "agents.history": {},
    "browser.profiles": {},
    "canvas.list": {},
    "canvas.notes.get": {"id": "release"},
    "canvas.notes.search": {"query": "announce"},
    "canvas.workspaces.list": {},
    "deck.snapshot": {"sessions": False},
    "gateway.audit": {},
    "gateway.clients": {},
    "history.list": {},
    "hotkeys.list": {},
    "layers.list": {},
    "mouse.shortcuts.get": {},
    "ocr.search": {"query": "hydraulic"},
    "pad.paired": {},
    "pad.spare": {},
    "runs.list": {},
    "sessions.layers.list": {},
    "settings.get": {"name": "ui.theme"},
    "worktrees.list": {"path": "~/shop"},
}


def shop():
    """The project that the home speaks of."""
    folder = repository(panes=[{"name": "log", "cmd": "echo Hydraulic pressure is low"}])
    git(folder, "worktree", "add", "-b", "cart", f"{folder}.worktrees/cart")
    return folder


def portable(text):
    return _moved(text.replace(str(Path.home()), "@HOME@"), int(time.time()), _NOW)


@functools.cache
def _nobody():
    """Holds a port on which nothing listens, for the address of a paired host."""
    (held := socket.socket()).bind(("127.0.0.1", 0))
    return held


def local(text):
    text = text.replace('"@PORT@"', str(_nobody().getsockname()[1]))
    return _moved(text.replace("@HOME@", str(Path.home())), _NOW, int(time.time()))


def _moved(text, then, now):
    """Times in seconds, or a finer unit, that are within an hour of `then`."""

    def move(found):
        return str(int(found[0]) - then + now) if abs(int(found[0]) - then) < 3600 else found[0]

    return re.sub(r"(?<![\w.])\d{10}(?=(\d{3})*\b)", move, text)


def dump(home, folder):
    for file in sorted(each for each in home.rglob("*") if each.is_file()):
        if not _LEFT_OUT.match(name := str(file.relative_to(home))):
            name, text = (f"{name}.sql", "".join(_sql(file))) if file.suffix == ".db" else (name, file.read_text())
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(portable(text))


def restore(folder, home):
    for file in (each for each in folder.rglob("*") if each.is_file()):
        (path := home / file.relative_to(folder)).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if file.suffix == ".sql":
            with contextlib.closing(sqlite3.connect(path.with_suffix(""))) as database:
                database.executescript(local(file.read_text()))
        else:
            path.write_text(local(file.read_text()))


def _sql(file):
    """`iterdump` cannot do a full-text index. Its rows are in tables that it makes for itself."""
    with contextlib.closing(sqlite3.connect(file)) as database:
        yield f"PRAGMA user_version = {database.execute('PRAGMA user_version').fetchone()[0]};\n"
        kinds = {name: kind for _, name, kind, *_ in database.execute("PRAGMA table_list")}
        schema = database.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        for kind, name, sql in sorted(schema, key=lambda each: (each[0] != "table", kinds.get(each[1]) == "shadow")):
            if kinds.get(name) != "shadow" and not name.startswith("sqlite_"):
                yield f"{sql};\n"
            for row in (
                database.execute(f"SELECT * FROM {name}") if kind == "table" and kinds[name] != "virtual" else ()
            ):
                yield f"REPLACE INTO {name} VALUES ({', '.join(map(_literal, row))});\n"


def _literal(value):
    if isinstance(value, bytes):
        is_text = value[:1] in (b"{", b"[", b'"') and value.isascii() and value.decode().isprintable()
        return f"CAST({_literal(value.decode())} AS BLOB)" if is_text else f"X'{value.hex()}'"
    if isinstance(value, str):
        return "'" + value.replace("'", "''").replace("\0", "' || char(0) || '") + "'"
    return json.dumps(value)


def shared(one, other):
    """What two answers agree on."""
    if isinstance(one, dict) and isinstance(other, dict):
        agreed = {key: shared(one[key], other[key]) for key in one if key in other and key not in _NOT_STORED}
        return {key: value for key, value in agreed.items() if value is not None}
    if isinstance(one, list) and isinstance(other, list):
        return [shared(*pair) for pair in zip(one, other, strict=True)]
    return one if one == other else None


def holds(answer, expected):
    """Whether an answer has all that was expected. A later release may add to it."""
    if isinstance(expected, dict):
        return isinstance(answer, dict) and all(holds(answer.get(key), value) for key, value in expected.items())
    if isinstance(expected, list):
        return isinstance(answer, list) and all(any(holds(each, item) for each in answer) for item in expected)
    return answer == expected
