"""What an agent must not learn, and must not take from the person."""

import re
import sys
from pathlib import Path

import pytest
from rig.clients import fails_with
from rig.waiting import eventually
from Xlib import X

LOGIN = Path(__file__).parents[1] / "rig" / "gtk4_login.py"


def recorded(home):
    return "".join(each.read_text() for each in [*home.glob("runs/*/*.json*"), *home.glob("log/*")])


def test_no_password_shows_whichever_way_it_is_entered(apps, lattices, home):
    wid, act = apps.open(sys.executable, LOGIN, title="login"), lattices.computer
    seen = act.observe(wid).text
    assert len(re.findall(r"] password\b", seen)) == 2
    typed = act.type("tr0ub4dor", label="PIN", replace=True, wid=wid)
    assert typed.verified
    tabbed = act.type("ada\tc0rrecthorse", label="User", wid=wid)
    assert not tabbed.verified
    eventually(lambda: apps.title(wid) == "login 3 12 9 0")
    act.type("lovelace", label="User", as_keys=True, replace=True, wid=wid)
    act.press("tab ż 9 ż", wid=wid)
    fresh = act.type("b4ttery", label="Repeat", wid=wid)
    assert fresh.verified
    eventually(lambda: apps.title(wid) == "login 8 5 9 7")
    seen += f"{typed}{tabbed}{fresh}{act.observe(wid)}{recorded(home)}"
    assert "lovelace" in recorded(home)
    assert not re.search(r"hunter2|swordfish|tr0ub4dor|c0rrect|b4ttery|ż|\\u017c", seen)


def keyboard_is_free(desktop):
    status = desktop.root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
    desktop.x.ungrab_keyboard(X.CurrentTime)
    desktop.x.sync()
    return status == X.GrabSuccess


def test_a_popover_opens_only_with_attention(apps, agent, lattices):
    wid = apps.calculator()
    assert agent.computer.verify("Primary menu", wid=wid, timeout=20).verified
    for how in (
        {"label": "Primary menu"},
        {"label": "Basic"},
        {"label": "Basic", "action": "click"},
        {"menu": "Basic > Advanced"},
    ):
        with fails_with("attention_required", "popup"):
            agent.computer.click(wid=wid, **how)
    assert 'textbox = "7"' in agent.computer.click("7", wid=wid).changed
    assert keyboard_is_free(apps.desktop)
    lattices.settings.set("computer.attention", "allow")
    agent.computer.click("Basic", wid=wid)
    eventually(lambda: not keyboard_is_free(apps.desktop))


def test_a_popup_that_nothing_foretold_gives_the_keyboard_back(apps, agent):
    wid = apps.open("/usr/bin/python3", LOGIN.with_name("plain_popup.py"), title="popup")
    own = apps.desktop.open_window()
    assert "took the person's keyboard and was closed" in agent.computer.click("More", wid=wid).changed
    assert keyboard_is_free(apps.desktop) and apps.desktop.focused == own.wid
    eventually(lambda: apps.title(wid) == "popup came and went")


@pytest.mark.parametrize("editor", ["mousepad", "featherpad"])
def test_a_menu_is_used_in_the_background_without_taking_the_keyboard(apps, agent, editor):
    wid = getattr(apps, editor)()
    agent.computer.type("kept", wid=wid)
    assert 'menuitem "Save As' in agent.computer.click("File", wid=wid).changed
    assert keyboard_is_free(apps.desktop)
    with fails_with("element_not_found", "Save As"):
        agent.computer.click("Sve As", wid=wid)
    agent.computer.click(menu="File > Save", wid=wid)
    eventually(lambda: (apps.folder / "notes.txt").read_text().strip() == "kept")
