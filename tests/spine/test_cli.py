import itertools
import json
import os
import select
import shlex
import subprocess
import sys

import pytest
from rig.clients import LATTICES, cli, cli_json
from rig.desktop import Rect
from rig.tmux import screen, tmux
from rig.waiting import eventually

from lattices.surfaces.cli import local, tree


def test_people_get_a_table_and_programs_json(openbox):
    window = openbox.open_window("日本語 \x1b[31m notes", "Editor")
    header, row = cli("windows", "list").stdout.splitlines()
    assert header.split()[:3] == ["WID", "APP", "TITLE"]
    assert row.split()[:3] == [str(window.wid), "Editor", "日本語"]
    assert "\x1b" not in row
    assert cli_json("windows", "list") == json.loads(cli("call", "windows.list").stdout) == cli_json("windows.list")
    assert "Editor" in cli().stdout


@pytest.mark.parametrize(
    "words",
    [
        "right",
        "WID right",
        "editor right",
        "--wid WID --placement right",
        "right --wid=WID --dry-run false",
        "--app editor right --dryRun=false",
        """WID '{"kind": "frame", "x": 960, "y": 0, "w": 960, "h": 1080}'""",
    ],
)
def test_a_parameter_is_a_flag_or_a_position(openbox, words):
    window = openbox.open_window(app="Editor")
    cli("windows", "place", *shlex.split(words.replace("WID", str(window.wid))))
    assert openbox.frame_of(window) == Rect(960, 0, 960, 1080)


def test_exit_statuses_and_did_you_mean(openbox):
    assert "Did you mean windows?" in cli("widnows", "list", status=2).stderr
    assert "Did you mean doctor?" in cli("docter", status=2).stderr
    assert "Did you mean place?" in cli("windows", "plase", status=2).stderr
    assert "history undo" in cli("undo", status=2).stderr
    assert "--placement" in cli("windows", "place", "--placment", "left", status=2).stderr
    assert "whole number" in cli("windows", "get", "--wid", "x", status=2).stderr
    assert "Missing --placement" in cli("windows", "place", status=2).stderr
    assert "JSON object" in cli("call", "windows.list", "{", status=2).stderr
    assert "UTF-8" in cli("windows", "search", "\udcff", status=1).stderr
    failed = cli("call", "window.focus", '{"wid": 1}', status=1)
    assert (failed.stdout, json.loads(failed.stderr)["code"]) == ("", "window_not_found")
    assert cli_json("windows", "place", status=2)["code"] == "bad_usage"


def test_relative_paths_are_the_callers(openbox, home):
    cli("daemon", "status")
    (folder := home.parent / "elsewhere").mkdir()
    assert cli("capture", "screenshot", "a.png", cwd=folder).stdout == f"{folder}/a.png\n"
    assert (folder / "a.png").read_bytes().startswith(b"\x89PNG")


def test_help_needs_no_daemon(home):
    assert "windows" in cli("--help").stdout
    assert "present" in cli("windows", "-h").stdout
    shown = cli("windows", "place", "--help").stdout
    assert "Put a window at a position" in shown
    assert "lattices windows place left" in shown
    assert cli("help", "windows.place").stdout == shown
    assert cli("--version").stdout.startswith("lattices ")
    assert not home.exists()


def test_every_verb_is_described_and_its_examples_parse(lattices):
    local.whole_tree()
    for method in lattices.api.schema().methods:
        assert method.use_when
        assert all(each.get("description") for each in method.params["properties"].values()), method.method
        for example in method.examples:
            words = shlex.split(example[example.index("lattices ") :], comments=True)[1:]
            ctx = tree.parse(list(itertools.takewhile(lambda word: word not in ("|", "&", "&&", ">"), words)))
            if isinstance(ctx.command, tree.VerbCommand):
                ctx.command.params_of(ctx)


def test_a_verb_call_imports_nothing_slow(home):
    cli("daemon", "status")
    command = [sys.executable, "-X", "importtime", LATTICES, "desktop", "list"]
    imported = {
        line.split()[-1] for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "lattices.core.link.line" in imported
    assert imported.isdisjoint({"json", "typing", "socket", "click", "msgspec", "asyncio"})


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        ("bash --norc", 'eval "$(lattices completion bash)"'),
        ("zsh -f", 'autoload -U compinit; compinit -u -D; eval "$(lattices completion zsh)"'),
        ("fish --no-config", "lattices completion fish | source"),
    ],
    ids=["bash", "zsh", "fish"],
)
def test_real_shells_complete_commands_flags_and_placements(home, shell, setup):
    path = f"{os.path.dirname(LATTICES)}:/usr/bin:/bin"
    tmux("new-session", "-d", "-s", "shell", "-x", "200", f"env PATH={shlex.quote(path)} {shell}")
    tmux("send-keys", "-t", "shell", f"{setup}; echo lo''aded", "Enter")
    eventually(lambda: "loaded" in screen("shell"))
    for keys, line in [
        ("lattices windo", "lattices windows"),
        ("pla", "lattices windows place"),
        ("maxi", "lattices windows place maximize"),
        ("--sess", "lattices windows place maximize --session"),
    ]:
        tmux("send-keys", "-t", "shell", "--", keys, "Tab")
        eventually(lambda line=line: line in screen("shell"))


def test_events_stream_as_lines_of_json(openbox):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([LATTICES, "events", "subscribe", "windows.*"], **pipes) as listener:
        listener.stderr.readline()
        window = openbox.open_window()
        assert select.select([listener.stdout], [], [], 20)[0]
        heard = json.loads(listener.stdout.readline())
        listener.terminate()
    assert (heard["event"], heard["data"]["added"]) == ("windows.changed", [window.wid])


def test_doctor_names_what_works_and_each_package_managers_fix(openbox, home):
    checks = {each["name"]: each for each in cli_json("doctor")["checks"]}
    assert "Openbox" in checks["desktop"]["detail"]
    assert all(checks[name]["ok"] for name in ("daemon", "desktop", "sessions", "terminal", "hidden desktops"))

    bare = {each["name"]: each for each in cli_json("doctor", env={"PATH": "/nowhere"})["checks"]}
    assert not bare["sessions"]["ok"]
    fixes = {manager: fix.removeprefix("sudo ") for manager, fix in bare["hidden desktops"]["fixes"].items()}
    assert fixes["apt"].startswith("apt-get install xvfb openbox")
    assert fixes["dnf"].startswith("dnf install xorg-x11-server-Xvfb")
    assert fixes["pacman"].startswith("pacman -S xorg-server-xvfb")
    assert "install tmux" in cli("doctor", env={"PATH": "/nowhere"}).stdout
