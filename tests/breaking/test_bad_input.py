"""A short, seeded run of the fuzzing that `scripts/soak parsers` does at length, and what that has found."""

import contextlib
import random

import pytest
from rig import mutations, parsers
from rig.wires import WIRES

_LAUGHS = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
FOUND = {
    "command line": ["search " + "a " * 500_000],
    "tmux output": ["vim", "#" * 200_000],
    "browser keys": ["Shift+" * 20_000 + "Tab"],
    "codex flags": ["[" * 2000, "[9999-12-31]"],
    ".tmuxinator.yml": ['windows: [a: {"\\ud800": 1}]', "a:" + "\n" * 30_000 + "b", "a: " + "<%" * 15_000],
    ".tmuxp.yaml": [f"a0: &a0 x\n{_LAUGHS}windows: [window_name: *a12]", 'windows: [start_directory: "~a\\0"]'],
    "pyproject.toml": ["a = " + "9" * 5000, "a = " + "[" * 2000, "project.scripts = 5"],
    "applications/editor.desktop": ["[Desktop Entry]\nExec=" + "[" * 200_000],
    "layers.json": [
        f'[{{"id": "a", "match": [{{"titleRegex": "{each}"}}]}}]'
        for each in ("a{99999999999999999999}", "((a{300}){300}){300}", "(" * 22 + "a" + ")+" * 22, "(?au)", "(?V0V1)")
    ],
    "claude-settings.json": ["[" * 2000],
    "git": ["a\n\nb", "caf\udce9", "a\u2028b\xa0"],
    "process": ["редактор-заметок", "caf\udce9"],
    "wayland events": ["\2\0\0\0\0\0\x08\0", "\2\0\0\0\1\0\x0c\0abcd", "\1\0\0\0\1\0\x0c\0abcd"],
    "daemon": ["\n" * 8_000_000],
    "mcp": [
        '{"id": "\\ud800", "method": "ping"}',
        '{"id": 1, "method": "\\ud800"}',
        '[{"id": NaN, "method": "ping"}]',
        '{"method": "notifications/cancelled", "params": {"requestId": NaN}}',
        '{"id": "%s", "method": "tools/call", "params": {"name": "daemon_status"}}' % ("a" * 2000),
    ],
}


def inputs(name, parser, count):
    yield from mutations.swaps(parser.samples, round(count * parser.share), random.Random(name))
    yield from (each.encode(errors="surrogateescape") for each in FOUND.get(name, ()))


@pytest.mark.parametrize("name", parsers.NAMES)
def test_a_parser_answers_or_refuses_clearly(name, tmp_path, monkeypatch):
    monkeypatch.setenv("LATTICES_HOME", str(tmp_path / "home"))
    parser = parsers.named(name, tmp_path)
    for content in inputs(name, parser, 30):
        parsers.check(parser, content)


def test_no_message_ends_or_confuses_a_server(lattices):
    lattices.daemon.status()
    for name, connect in WIRES.items():
        with contextlib.ExitStack() as cleanup:
            wire = connect(lattices, cleanup)
            for content in inputs(name, wire, 5 if name == "hook" else 40):
                parsers.check(wire, content)
