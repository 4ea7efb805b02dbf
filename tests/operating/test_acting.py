import os
import re
import signal

import pytest
from rig.clients import Socket, fails_with
from rig.waiting import eventually

FORM = """
<label>Name <input oninput="tell({name: value})"></label>
<label>Secret <input type=password value=hunter2 oninput="tell({secret: value.length})"></label>
<label><input type=checkbox onchange="tell({wrap: checked})"> Gift wrap</label>
<label>Size <select onchange="tell({size: value})"><option>Small<option>Medium<option>Large</select></label>
<input type=range max=9999999 aria-label=Volume oninput="tell({volume: value})">
<button onclick="requestAnimationFrame(() => out.textContent = 'A frame later')">Soon</button>
<button onclick="setTimeout(() => out.textContent = 'After a request', 40)">Later</button>
<button onclick="tell({replaced: 1}); outerHTML = `<button onclick='tell({wrong: 1})'>Once</button>`">Once</button>
<button disabled>Pay</button><p id=out>Waiting</p>
"""
PAD = """
<div style="position: fixed; inset: 0; user-select: none" aria-label=Pad role=img
  onmousedown="tell({down: [event.screenX, event.screenY, event.button, event.detail, event.shiftKey]})"
  onmouseup="tell({up: [event.screenX, event.screenY]})" oncontextmenu="return false"
  onwheel="tell({wheel: [Math.sign(event.deltaX), Math.sign(event.deltaY)]})">Painted</div>
"""


def test_an_agent_works_in_the_background_and_the_person_keeps_pointer_and_focus(apps, agent):
    editor, calculator = apps.mousepad(), apps.calculator()
    # An app that is still starting may yet ask for the focus.
    assert agent.computer.verify("=", wid=calculator, timeout=20).verified
    own = apps.desktop.open_window(frame=(0, 0, 1900, 1000))
    pointer = apps.pointer
    for key in "11×7=":
        clicked = agent.computer.click(key, wid=calculator)
    assert (clicked.via, clicked.input) == ("accessibility", "action") and 'textbox = "77"' in clicked.changed
    assert agent.computer.type("77 żółw", wid=editor).verified
    agent.computer.click(menu="File > Save", wid=editor)
    eventually(lambda: (apps.folder / "notes.txt").read_text() == "77 żółw")
    for real_input in (
        lambda: agent.computer.press("ctrl+a", wid=editor),
        lambda: agent.computer.click(wid=editor, x=50, y=200, relative=True),
        lambda: agent.computer.scroll(wid=editor),
        lambda: agent.computer.clipboard(),
        lambda: agent.windows.focus(editor, via="computer"),
    ):
        with fails_with("attention_required"):
            real_input()
    with fails_with("target_required"):
        agent.computer.type("anywhere")
    assert (apps.pointer, apps.desktop.focused) == (pointer, own.wid)
    assert apps.copied_from(calculator) == "77"


@pytest.mark.parametrize("editor", ["mousepad", "featherpad"])
def test_a_click_that_opens_a_modal_dialog_returns_and_names_it(apps, lattices, editor):
    wid = getattr(apps, editor)("kept")
    before = set(apps.desktop.wids)
    clicked = lattices.computer.click(menu="File > Save As", wid=wid)
    dialog = apps.new_window(before, "Save")
    assert clicked.opened == [dialog] and apps.title(dialog) in clicked.changed and 'button "Cancel"' in clicked.changed
    label = {"mousepad": "Name", "featherpad": "File name"}[editor]
    assert lattices.computer.type(str(apps.folder / "copy.txt"), label=label, replace=True, wid=dialog).verified
    assert lattices.computer.click("Save", wid=dialog).closed
    eventually(lambda: (apps.folder / "copy.txt").exists() and (apps.folder / "copy.txt").read_text().strip() == "kept")


@pytest.mark.parametrize("editor", ["mousepad", "featherpad"])
def test_nothing_is_done_behind_a_modal_dialog(apps, agent, editor):
    wid = getattr(apps, editor)("kept")
    (dialog,) = agent.computer.click(menu="File > Save As", wid=wid).opened
    with fails_with("blocked_by_dialog", "Save"):
        agent.computer.type("behind its back", wid=wid)
    with fails_with("blocked_by_dialog"):
        agent.computer.click(menu="File > Quit", wid=wid)
    agent.computer.click("Cancel", wid=dialog)
    agent.computer.type("now ", wid=wid)
    assert apps.copied_from(wid) == "now kept"


def test_cells_that_qt_makes_anew_keep_their_refs(apps, lattices):
    (apps.folder / "other.txt").write_text("other")
    (dialog,) = lattices.computer.click(menu="File > Save As", wid=apps.featherpad("kept")).opened
    cell = r'\[(e\d+)] cell "other.txt"'
    ref = eventually(lambda: re.search(cell, lattices.computer.observe(dialog).text))[1]
    changed = lattices.computer.type("final.txt", label="File name", replace=True, wid=dialog).changed
    assert "other.txt" not in changed
    assert 'other.txt" selected' in lattices.computer.click(ref=ref).changed


def test_a_gtk_3_dialog_that_an_action_opened_takes_keys_without_hanging(apps, lattices):
    wid = apps.mousepad("kept")
    (copy := apps.folder / "copy.txt").write_text("old")
    (dialog,) = lattices.computer.click(menu="File > Save As", wid=wid).opened
    lattices.computer.type(str(copy), label="Name", replace=True, wid=dialog)
    before = set(apps.desktop.wids)
    lattices.computer.click("Save", wid=dialog)
    question = apps.new_window(before, "")
    lattices.helpers.stop("action")
    lattices.computer.observe(wid=question)
    lattices.computer.press("shift", wid=question)
    lattices.computer.click("Replace", wid=question)
    eventually(lambda: copy.read_text().strip() == "kept")


def test_a_web_form_is_filled_in_and_each_act_tells_what_changed(apps, lattices):
    wid = apps.chromium(FORM)
    act = lattices.computer
    assert 'combobox "Size" = "Small"' in act.observe(wid).text
    assert 'checkbox "Gift wrap" checked' in act.click("gift wrap", wid=wid).changed
    assert '"Size" = "Large"' in act.click("Size", choose="Large", wid=wid).changed
    assert act.type("Zoë", label="Name", wid=wid).verified
    assert act.type("Ada", label="Name", replace=True, wid=wid).verified
    assert act.type("1234567", label="Volume", wid=wid).verified
    eventually(lambda: apps.told(wid) == {"wrap": True, "size": "Large", "name": "Ada", "volume": "1234567"})
    assert act.verify("checked", label="Gift wrap", wid=wid).verified
    assert not act.verify("Zoë", label="Name", wid=wid).verified
    assert "A frame later" in act.click("Soon", wid=wid).changed
    assert "After a request" in act.click("Later", wid=wid).changed
    with fails_with("element_disabled", "Pay"):
        act.click("Pay", wid=wid)
    with fails_with("element_not_found", "Medium"):
        act.click("Size", choose="Medum", wid=wid)
    with fails_with("element_not_found", 'checkbox "Gift wrap"') as caught:
        act.click("Gift warp", wid=wid)
    assert caught.value.candidates[0]["name"] == "Gift wrap"


def test_a_ref_never_names_another_element_and_a_password_never_shows(apps, lattices, home):
    wid = apps.chromium(FORM)
    once = lattices.computer.resolve("Once", wid=wid).ref
    lattices.computer.click(ref=once)
    with fails_with("stale_ref"):
        lattices.computer.click(ref=once)
    typed = lattices.computer.type("tr0ub4dor", label="Secret", replace=True, wid=wid)
    assert typed.verified
    lattices.helpers.stop("action")
    seen = lattices.computer.observe(wid).text
    assert once not in re.findall(r"e\d+", seen)
    with fails_with("stale_ref"):
        lattices.computer.click(ref=once)
    eventually(lambda: apps.told(wid) == {"replaced": 1, "secret": 9})
    kept = "".join(each.read_text() for each in [*home.glob("runs/*/*.json*"), *home.glob("log/*")])
    assert "Secret" in kept and not re.search("hunter2|tr0ub4dor|•", seen + str(typed) + kept)


def test_gtk_tabs_combo_boxes_and_spin_buttons_work_in_the_background(apps, agent):
    (dialog,) = agent.computer.click(menu="Edit > Preferences", wid=apps.mousepad()).opened
    assert 'tab "Editor" selected' in agent.computer.click("Editor", wid=dialog).changed
    assert "Insert Spaces" in agent.computer.click("Tab mode", choose="Insert Spaces", wid=dialog).changed
    above = "Home/End: Detect leading/trailing whitespace"
    assert "Always" in agent.computer.click(above, choose="Always", wid=dialog).changed
    assert agent.computer.type("3", label="Tab width", replace=True, wid=dialog).verified
    for key, value in (("insert-spaces", "true"), ("tab-width", "3")):
        asked = ("gsettings", "get", "org.xfce.mousepad.preferences.view", key)
        eventually(lambda: apps.desktop.run(*asked).split()[-1] == value)  # noqa: B023


def test_a_qt_combo_box_is_chosen_from(apps, lattices):
    (dialog,) = lattices.computer.click(menu="Options > Preferences", wid=apps.featherpad()).opened
    assert "South" in lattices.computer.click("Tab position", choose="South", wid=dialog).changed
    lattices.computer.click("Tab position", choose="North", wid=dialog)
    lattices.computer.click(role="combobox", wid=dialog)
    assert 'combobox "South"' in lattices.computer.click("South", wid=dialog).changed
    assert lattices.computer.click("Close", wid=dialog).closed
    settings = apps.folder / ".config/featherpad/fp.conf"
    eventually(lambda: settings.exists() and "tabPosition=1" in settings.read_text())


@pytest.mark.parametrize(
    "start",
    [
        lambda apps: (apps.calculator(GDK_SCALE="2"), "Undo"),
        lambda apps: (apps.mousepad(GDK_SCALE="2"), "Document"),
        lambda apps: (apps.featherpad(QT_SCALE_FACTOR="2"), "Options"),
        lambda apps: (
            apps.chromium("<p style='margin: 99px'><a href=#>Marker</a>", "--force-device-scale-factor=2"),
            "Marker",
        ),
    ],
    ids=["gtk4", "gtk3", "qt", "chromium"],
)
def test_at_scale_2_the_tree_and_the_picture_share_one_space(apps, lattices, start):
    wid, label = start(apps)
    assert lattices.computer.verify(label, wid=wid, mode="ocr", timeout=20).verified
    (drawn,) = (each.frame for each in lattices.computer.observe(wid, mode="ocr").words if each.text == label)
    box = lattices.computer.resolve(label, wid=wid).frame
    assert box.x <= drawn.x + drawn.w / 2 <= box.x + box.w and box.y <= drawn.y + drawn.h / 2 <= box.y + box.h


def test_the_pointer_clicks_drags_and_scrolls_where_it_is_told(apps, lattices):
    wid = apps.chromium(PAD)
    assert lattices.computer.verify("Painted", mode="ocr", wid=wid, timeout=20).verified
    frame, act = lattices.windows.get(wid).frame, lattices.computer
    x, y = frame.x + 300, frame.y + 400
    assert act.click(wid=wid, x=x, y=y, button="right", hold=["shift"]).via == "point"
    assert eventually(lambda: apps.told(wid).get("down")) == [x, y, 2, 1, True]
    act.click(wid=wid, x=100, y=500, relative=True, count=2)
    eventually(lambda: apps.told(wid)["down"] == [frame.x + 100, frame.y + 500, 0, 2, False])
    lattices.call("computer.rightClick", {"wid": wid, "xRatio": 0.25, "yRatio": 0.75})
    place = [frame.x + round((frame.w - 1) / 4), frame.y + round((frame.h - 1) * 0.75)]
    eventually(lambda: apps.told(wid)["down"][:3] == [*place, 2])
    act.drag(wid=wid, x=x, y=y, to_x=x + 200, to_y=y + 50)
    eventually(lambda: (apps.told(wid)["down"][:2], apps.told(wid)["up"]) == ([x, y], [x + 200, y + 50]))
    act.scroll("up", label="Pad", wid=wid)
    eventually(lambda: apps.told(wid).get("wheel") == [0, -1])
    pointer = apps.pointer
    assert act.aim("Reload", wid=wid).frame.w and apps.pointer == pointer


def test_a_click_never_lands_on_another_window(apps, lattices):
    window = apps.desktop.open_window(frame=(100, 100, 600, 600))
    apps.desktop.add_state(apps.desktop.open_window(frame=(200, 200, 200, 200)), "ABOVE")
    with fails_with("window_covered"):
        lattices.computer.click(wid=window.wid, x=300, y=300)
    with fails_with("outside_window", "relative"):
        lattices.computer.click(wid=window.wid, x=20, y=20)


def test_a_window_with_no_tree_is_clicked_by_its_text(apps, lattices):
    wid = apps.xterm("echo alpha bravo charlie; read answer", "-fa", "DejaVu Sans Mono", "-fs", "11")
    assert lattices.computer.verify("charlie", wid=wid, timeout=20).verified
    assert lattices.computer.click("bravo", count=2, wid=wid).via == "ocr"
    eventually(lambda: apps.desktop.run("sh", "-c", "xclip -o 2>/dev/null; true") == "bravo")


@pytest.mark.parametrize("victim", ["caller", "daemon", "action", "daemon and action"])
def test_nothing_stays_down_when_a_process_dies_mid_drag(apps, lattices, victim):
    wid = apps.desktop.open_window().wid
    lattices.computer.capabilities()
    status, caller = lattices.daemon.status(), Socket()
    params = {"wid": wid, "x": 50, "y": 100, "toX": 300, "toY": 200, "relative": True, "durationMs": 30_000}
    caller.send({"jsonrpc": "2.0", "id": 1, "method": "computer.drag", "params": params})
    eventually(lambda: apps.held)
    if victim == "caller":
        caller.close()
    elif victim == "daemon and action":  # nobody is left to start another, and a key was on its way down too
        apps.desktop.run("xdotool", "keydown", "shift")
        os.kill(status.pid, signal.SIGSTOP)
        os.kill(status.helpers["action"].pid, signal.SIGKILL)
        os.kill(status.pid, signal.SIGKILL)
    else:
        os.kill(status.pid if victim == "daemon" else status.helpers["action"].pid, signal.SIGKILL)
    eventually(lambda: not apps.held, timeout=10)
    caller.close()


def test_via_computer_moves_the_pointer_to_the_title_bar_and_can_be_undone(apps, lattices):
    window = apps.desktop.open_window(frame=(900, 500, 400, 300))
    apps.desktop.open_window(frame=(100, 100, 300, 200))
    before = apps.desktop.frame_of(window)
    assert lattices.windows.focus(window.wid, via="computer").verified
    assert apps.desktop.focused == window.wid
    assert before.x < apps.pointer[0] < before.x + before.w and before.y < apps.pointer[1] < before.y + 20
    assert lattices.windows.place(window.wid, "bottom-left", via="computer").verified
    assert apps.desktop.frame_of(window) == (0, 540, 960, 540) and 540 < apps.pointer[1] < 560
    lattices.history.undo()
    assert apps.desktop.frame_of(window) == before
    opened = lattices.apps.open("mousepad", via="computer")
    assert opened.frame.y < apps.pointer[1] < opened.frame.y + 20 and apps.desktop.focused == opened.wid
