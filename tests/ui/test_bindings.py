import json
import subprocess

from rig.clients import cli, fails_with
from rig.desktop import Rect
from rig.fingers import fingers_on
from rig.waiting import eventually
from Xlib import XK, X

RIGHT = Rect(960, 0, 960, 1080)


def does(client):
    return {each.keys: each.does for each in client.hotkeys.list().hotkeys}


def test_the_file_is_laid_over_the_defaults_and_keeps_its_comments(home, lattices):
    home.mkdir(exist_ok=True)
    (home / "hotkeys.json").write_text('{\n  // mine\n  "mod": "super",\n}\n')
    lattices.hotkeys.bind("Mod+W", "layers.activate", {"name": "web"})
    lattices.hotkeys.bind("super+w", "layers.activate", {"name": "mail"})
    lattices.hotkeys.unbind("mod+z")
    bound = does(lattices)
    assert (bound["super+w"], bound["super+left"]) == ("layers.activate mail", "windows.place left")
    assert "super+z" not in bound and "// mine" in (home / "hotkeys.json").read_text()
    lattices.hotkeys.unbind("super+w")
    assert "super+w" not in does(lattices)
    for keys, verb, code in (
        ("a", "history.undo", "invalid_params"),
        ("ctrl+a ctrl+b", "history.undo", "invalid_params"),
        ("ctrl+lefty", "history.undo", "invalid_params"),
        ("f9", "history.undoo", "unknown_method"),
        ("f9", "windows.place", "invalid_params"),
    ):
        with fails_with(code):
            lattices.hotkeys.bind(keys, verb)
    (home / "hotkeys.json").write_text('{"bindings": [\n{"keys": "ctrl+lefty", "action": {"type": "history.undo"}}]}')
    assert "hotkeys.json:2" in lattices.hotkeys.list().warning and "super+left" in does(lattices)


def test_an_agents_binding_has_its_rights_and_takes_nothing_of_the_persons(home, lattices, agent):
    for keys, verb in (("ctrl+c", "history.undo"), ("mod+x", "history.undo"), ("mod+q", "computer.revoke")):
        with fails_with("person_only"):
            agent.hotkeys.bind(keys, verb)
    for refused in (lambda: agent.hotkeys.unbind("mod+x"), agent.hotkeys.enable, lambda: agent.hotkeys.press("mod+z")):
        with fails_with("person_only"):
            refused()
    agent.hotkeys.bind("mod+q", "settings.set", {"name": "computer.attention", "value": "allow"})
    assert json.loads((home / "hotkeys.json").read_text())["bindings"][0]["author"] == "tester"
    events = lattices.listen("hotkeys.ran")
    lattices.hotkeys.press("mod+q")
    assert next(events).error["code"] == "person_only"
    agent.hotkeys.unbind("mod+q")


def test_keys_that_an_agent_presses_do_not_borrow_the_persons_rights(openbox, lattices, agent):
    window = openbox.open_window()
    lattices.settings.set("computer.attention", "allow")
    lattices.hotkeys.bind("f9", "settings.set", {"name": "computer.ocrLanguages", "value": "deu"})
    lattices.hotkeys.enable()
    events = lattices.listen("hotkeys.ran")
    agent.computer.lease("tester", "typing")
    agent.computer.press("f9", wid=window.id)
    assert next(events).error["code"] == "person_only"
    with fingers_on(openbox.env) as fingers:
        fingers.press("ctrl+alt+x")
    assert next(events).ok and not lattices.computer.status().leases


def test_x11_keeps_another_programs_key_and_follows_the_layout_and_the_file(home, openbox, lattices):
    window = openbox.open_window()
    code = openbox.x.keysym_to_keycode(XK.XK_c)
    openbox.root.grab_key(code, X.ControlMask | X.Mod1Mask, False, X.GrabModeAsync, X.GrabModeAsync)
    openbox.x.sync()
    assert "another program" in {each.keys: each.state for each in lattices.hotkeys.enable().hotkeys}["ctrl+alt+c"]
    action = {"type": "windows.place", "params": {"placement": "right"}}
    (home / "hotkeys.json").write_text(json.dumps({"bindings": [{"keys": "super+a", "action": action}]}))
    with fingers_on(openbox.env) as fingers:
        fingers.press("capslock")
        subprocess.run(["setxkbmap", "fr"], env=openbox.env, check=True)
        eventually(lambda: fingers.press("super+a") or openbox.frame_of(window) == RIGHT)


def test_printed_lines_are_read_by_i3(lattices, tmp_path):
    lattices.hotkeys.bind("f9", release="history.undo")
    config = tmp_path / "config"
    config.write_text("# i3 config file (v4)\nfont pango:monospace 8\n" + cli("hotkeys", "config", "i3").stdout)
    checked = subprocess.run(["i3", "-C", "-c", config], capture_output=True, text=True, check=True)
    assert "ERROR" not in checked.stdout + checked.stderr
    assert "bindr = , F9, exec, " in cli("hotkeys", "config", "hyprland").stdout
