import json
import sys

import pytest
from rig.clients import fails_with
from rig.desktop import Rect
from rig.waiting import eventually


@pytest.fixture
def install(home):
    def write(name, command, **keys):
        (folder := home.parent / ".local/share/applications").mkdir(parents=True, exist_ok=True)
        fields = {"Type": "Application", "Name": name, "Name[fr]": "Autre", "Exec": command} | keys
        (folder / f"{name}.desktop").write_text("\r\n".join(["\ufeff[Desktop Entry]", *map("=".join, fields.items())]))

    return write


def test_an_app_opens_with_its_file_where_it_is_asked_to(desktop, lattices, home):
    (file := home.parent / "my $(notes).txt").write_text("hello")
    desktop.open_window("bystander")
    opened = lattices.apps.open("mousepad", [str(file)], placement="right")
    eventually(lambda: file.name in desktop.title_of(opened.wid))
    assert desktop.frame_of(opened.wid) == Rect(960, 0, 960, 1080)
    assert not opened.already_running


def test_arguments_follow_the_desktop_entry_rules_and_files_stay_files(openbox, lattices, install, home, monkeypatch):
    (script := home.parent / "show args.py").write_text(
        "import json, os, sys\njson.dump(sys.argv[1:], open('args', 'w'))\nos.execvp('xterm', ['xterm'])"
    )
    install("Echoer", f'{sys.executable} "{script}" "a \\\\"b\\\\" \\\\$c" 100%% %c %d %U')
    monkeypatch.chdir(home.parent)
    assert lattices.apps.open("echo", ["--evil", "https://example.org/?a b"]).wid in openbox.wids
    wanted = ['a "b" $c', "100%", "Echoer", f"{home.parent}/--evil", "https://example.org/?a b"]
    assert json.loads((home.parent / "args").read_text()) == wanted


def test_a_document_that_is_still_loading_is_waited_for(openbox, lattices, install, home):
    # It is at work until its window shows, and a while longer, and only then takes the document's title.
    (script := home.parent / "load.sh").write_text(
        "until xdotool search --onlyvisible --name LibreOffice; do :; done; timeout 0.3 sh -c 'while :; do :; done'\n"
        "printf '\\033]2;letter.odt\\007'; exec sleep 600"
    )
    install("Office", f'xterm -T "LibreOffice 7.4" -e sh {script}')
    assert lattices.apps.open("office").title == "letter.odt"


def test_a_url_with_a_nul_is_refused(openbox, lattices):
    with fails_with("invalid_params", "NUL"):
        lattices.apps.open("mousepad", ["http://a\0b"])


def test_a_terminal_app_opens_in_the_users_emulator(openbox, lattices, install):
    install("Pager", "sleep 600", Terminal="true")
    assert lattices.apps.open("Pager").app.endswith("XTerm")


def test_a_single_instance_app_gives_the_window_it_has(openbox, lattices, install):
    install("Solo", "true", StartupWMClass="OnlyOne")
    window = openbox.open_window(app="OnlyOne")
    opened = lattices.apps.open("solo")
    assert (opened.wid, opened.already_running) == (window.wid, True)


def test_what_does_not_open_says_why(openbox, agent, install):
    install("Crasher", "false")
    install("Shy", "sleep 2")
    install("Gone", "no-such-program")
    install("Spliced", 'sh -c "cat %f"')
    with fails_with("app_not_found", "desktop entry"):
        agent.apps.open("xterm -e 'touch hacked; id'")
    with fails_with("app_not_found", "Did you mean Mousepad?"):
        agent.apps.open("mouspad")
    with fails_with("launch_failed", "status 1"):
        agent.apps.open("crasher")
    with fails_with("timeout", "no window"):
        agent.apps.open("shy", timeout_ms=100)
    with fails_with("missing_program", "no-such-program"):
        agent.apps.open("gone")
    with fails_with("invalid_params", "takes no files"):
        agent.apps.open("shy", ["a"])
    with fails_with("unsupported"):
        agent.apps.open("spliced", ["a; touch hacked"])


def test_an_entry_that_is_edited_is_read_anew(home, lattices):
    (folder := home.parent / ".local/share/applications").mkdir(parents=True, exist_ok=True)
    for name in ("Old", "Renamed"):
        (folder / "edited.desktop").write_text(f"[Desktop Entry]\nName={name}\nExec=true\n")
        assert [each.name for each in lattices.apps.list().apps if each.app == "edited"] == [name]
