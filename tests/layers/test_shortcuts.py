import wcwidth
from rig.clients import cli, cli_json
from rig.desktop import Rect
from rig.tmux import project, sessions

from lattices.core import domains
from lattices.core.api.verbs import VERBS
from lattices.surfaces.cli.shortcuts import shortcuts


def test_every_shortcut_names_a_verb_and_its_parameters():
    domains.load()
    for name, shortcut in shortcuts().items():
        used = {*shortcut.defaults, *"|".join(shortcut.positional or ()).split("|")} - {""}
        assert used <= VERBS[shortcut.to].wire_names, name


def test_session_shortcuts_mean_the_folder_that_you_are_in(home):
    folder = project(panes=[{"name": "edit"}, {"name": "server", "cmd": "sleep 600"}])
    cli("sync", cwd=folder)
    assert [each["name"] for each in cli_json("ls")["sessions"]] == sessions() != []
    assert "Restarted server" in cli("restart", "server", cwd=folder).stdout
    cli("kill", cwd=folder)
    assert sessions() == []


def test_dev_runs_the_dev_command_here(home):
    folder = project()
    cli("dev", cwd=folder, status=1)
    (folder / "main.py").write_text("print('serving')")
    (folder / "requirements.txt").write_text("")
    assert cli("dev", cwd=folder).stdout == "serving\n"


def test_place_finds_its_window_by_a_search_and_is_one_change(openbox):
    invoice, front = openbox.open_window("Résumé of invoices"), openbox.open_window("other")
    before = openbox.frame_of(invoice)
    cli("place", "resume", "nowhere", status=1)
    cli("place", "zebra", status=1)
    assert openbox.focused == front.wid
    cli("place", "resume", "left")
    assert (openbox.frame_of(invoice), openbox.focused) == (Rect(0, 0, 960, 1080), invoice.wid)
    cli("history", "undo")
    assert (openbox.frame_of(invoice), openbox.focused) == (before, front.wid)


def test_window_shortcuts(openbox):
    other, one, two = openbox.open_window(app="Other"), openbox.open_window(), openbox.open_window()
    cli("tile", "left")
    cli("place", "other")
    assert (openbox.frame_of(two), openbox.frame_of(other)) == (Rect(0, 0, 960, 1080), Rect(960, 540, 960, 540))
    cli("focus", str(two.wid))
    cli("tile", "family", "top")
    assert {openbox.frame_of(one), openbox.frame_of(two)} == {Rect(0, 0, 960, 540), Rect(960, 0, 960, 540)}
    cli("distribute", "other", "left")
    assert openbox.frame_of(other) == Rect(0, 0, 960, 1080)
    assert cli_json("windows") == cli_json("windows", "list")
    assert "Did you mean list?" in cli("windows", "lisst", status=2).stderr


def test_the_map_is_to_scale_whatever_the_titles(openbox, lattices):
    lattices.windows.place(openbox.open_window("日本語のタイトル🙂" * 9, "Left").wid, "left")
    lattices.windows.place(openbox.open_window("notes", "Right").wid, "bottom-right")
    lines = cli("map", "--width", "40").stdout.splitlines()
    assert [wcwidth.wcswidth(each) for each in lines[:11]] == [40] * 11
    assert lines[0] == "┌ 2 Left ──────────┐" + "·" * 20
    assert lines[6][20:] == "╔ 1 Right ═════════╗"
    assert "960×540 at 960,540" in lines[11]
