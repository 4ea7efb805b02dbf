import json
import re
import threading

from rig.clients import cli, fails_with
from rig.waiting import eventually


def clicks(labels):
    return [{"do": "click", "label": each} for each in labels]


def test_a_batch_crosses_apps_on_a_hidden_desktop(agent, home):
    file = home.parent / "sum.txt"
    file.touch()
    (settings := home.parent / ".config/glib-2.0/settings").mkdir(parents=True)
    (settings / "keyfile").write_text("[org/gnome/calculator]\nrefresh-interval=0\n")
    steps = [
        {"do": "open", "app": "calculator"},
        *clicks("66×7"),
        {"do": "click", "label": "=", "expect": "462"},
        {"do": "press", "keys": "ctrl+a ctrl+c"},
        {"do": "open", "app": "mousepad", "files": [str(file)]},
        {"do": "click", "menu": "Edit > Paste", "expect": "462"},
        {"do": "click", "label": "Save", "expectGone": "*"},
    ]
    played = agent.computer.play(steps, desktop=agent.desktop.open().name)
    assert len(played.steps) == len(steps) and 'textbox = "462"' in played.text
    eventually(lambda: file.read_text() == "462")


def test_a_batch_that_begins_with_a_ref_stays_in_its_window(apps, lattices):
    wid = apps.mousepad()
    ref = re.search(r"\[(e\d+)] textbox", lattices.computer.observe(wid).text)[1]
    apps.desktop.open_window("Tip of the day")
    lattices.computer.play([{"do": "type", "ref": ref, "text": "one"}, {"do": "press", "keys": "enter x"}])
    assert apps.copied_from(wid) == "one\nx"


def test_a_batch_stops_at_the_first_miss_and_a_wrong_one_never_starts(apps, lattices):
    wid = apps.mousepad()
    one, two = ({"do": "type", "text": text} for text in ("one", "two"))
    with fails_with("invalid_params", "Step 2 is wrong"):
        lattices.computer.play([one, {"do": "click", "lable": "Save"}], wid=wid)
    with fails_with("invalid_params", "cannot do"):
        lattices.computer.play([one, {"do": "settings.set"}], wid=wid)
    with fails_with("expectation_failed", "Stopped at step 1 of 2"):
        lattices.computer.play([one | {"expect": "absent", "within": 0.1}, two], wid=wid)
    assert apps.copied_from(wid) == "one"


def test_a_text_is_gone_when_its_window_has_closed(apps, lattices):
    wid, act = apps.mousepad("kept"), lattices.computer
    (dialog,) = act.click(menu="File > Save As", wid=wid).opened
    assert not act.verify(not_contains="Cancel", wid=dialog).verified
    act.play([{"do": "click", "label": "Cancel", "expectGone": "Cancel"}], wid=dialog)
    assert apps.desktop.wids == [wid]
    act.play([{"do": "click", "menu": "File > Quit", "expectGone": "kept"}], app="mousepad")
    eventually(lambda: not apps.desktop.wids)
    for named in ({"wid": wid}, {"app": "mousepad"}):
        assert act.verify(not_contains="kept", **named).verified
        with fails_with("window_not_found"):
            act.verify("File", not_contains="kept", **named)
    with fails_with("window_not_found"):
        act.verify(not_contains="kept", app="mousepda")


def test_steps_have_their_callers_rights_and_stop_on_revocation(apps, lattices, agent):
    wid = apps.mousepad()
    with fails_with("attention_required", "step 1"):
        agent.computer.play([{"do": "press", "keys": "x"}], wid=wid)
    errors = []

    def play():
        steps = [{"do": "type", "text": "one"}, {"do": "wait", "ms": 25_000}, {"do": "type", "text": "two"}]
        with fails_with("lease_revoked") as caught:
            agent.computer.play(steps, wid=wid)
        errors.append(caught.value)

    (playing := threading.Thread(target=play)).start()
    eventually(lambda: apps.title(wid).startswith("*"))
    lattices.computer.revoke()
    playing.join()
    assert errors and apps.copied_from(wid) == "one"


def test_a_run_is_replayed_by_labels_in_another_window_elsewhere(apps, lattices, home):
    first, process = apps.calculator(), apps.process
    for label in "9×8=":
        lattices.computer.click(ref=lattices.computer.resolve(label, wid=first).ref)
    (run,) = (each.name for each in (home / "runs").iterdir())
    process.terminate()
    eventually(lambda: not apps.desktop.wids)
    second = apps.calculator()
    lattices.windows.place(second, "right")
    lattices.computer.play(run=run)
    assert apps.copied_from(second) == "72"


def test_old_names_still_act(apps, lattices):
    def call(name, **params):
        return json.loads(cli("call", name, json.dumps(params)).stdout)

    wid = apps.mousepad("old")
    assert call("computer.windowState", wid=wid, mode="both")["picture"]["width"]
    field = call("resolve_target", wid=wid, query={"role": "textbox"})["ref"]
    call("computer.typeElement", elementId=field, snapshotId="s1", text="a", treatment="execute")
    call("computer.typeElement", elementId=field, text="b", append=True)
    call("act_execute", action={"kind": "type", "target": {"bundleId": "mousepad"}, "input": {"text": "c"}})
    call("computer.pressKey", wid=wid, key="d", modifiers=["shift"])
    call("drive_play", title="Finish", beats=[{"do": "act", "action": {"kind": "press-key", "key": "e"}}])
    # The old API only staged such a call, so it must not act now.
    cli("call", "computer.pressKey", json.dumps({"wid": wid, "key": "x", "treatment": "stage"}), status=1)
    call("computer.hotkey", wid=wid, shortcut="cmd+s")
    eventually(lambda: (apps.folder / "notes.txt").read_text() == "abcDe")
