import json
import os

import psutil
from rig.clients import cli, fails_with
from rig.desktop import Rect
from rig.tmux import panes, project, sessions, tmux
from rig.waiting import eventually

TWO = {"size": "3200x1080", "monitors": [(0, 0, 1920, 1080), (1920, 0, 1280, 720)]}


def reboot(desktop):
    cli("daemon", "stop", "--all")
    tmux("kill-server")
    desktop.close()


def process_of(desktop, wid):
    return psutil.Process(desktop.numbers(wid, "_NET_WM_PID")[0])


def test_a_saved_desk_comes_back_after_a_reboot(start_desktop, lattices, home):
    desktop = start_desktop(**TWO)
    folder, notes = project("café", panes=[{"name": "edit"}]), project("notes")
    (notes / "todo.txt").write_text("milk")
    terminal = lattices.sessions.launch(folder, placement="left").wid
    editor = lattices.apps.open("mousepad", [str(notes / "todo.txt")], placement="top-right").wid
    desktop.start("sh", "-c", f"cd {notes} && exec xterm -T scratch -e sh -c 'echo once >> ran; sleep 600'")
    eventually(lambda: (notes / "ran").exists() and len(desktop.wids) == 3)
    (shell,) = set(desktop.wids) - {terminal, editor}
    lattices.windows.place(shell, "right", display=1)
    lattices.windows.focus(shell)
    saved = lattices.layers.save("desk")
    assert "Mousepad ~/notes/todo.txt" in [each.opens for each in saved.windows]
    frames = [desktop.frame_of(each.wid) for each in saved.windows]
    assert not lattices.layers.activate("desk").receipt.mutations

    reboot(desktop)
    desktop = start_desktop(**TWO)
    items = json.loads(cli("layer", "desk", "--json").stdout)["items"]
    assert [desktop.frame_of(each["wid"]) for each in items] == frames
    wids = dict(zip((each.wid for each in saved.windows), (each["wid"] for each in items), strict=True))
    assert panes(sessions()[0]) == ["edit"]
    eventually(lambda: "todo.txt" in desktop.title_of(wids[editor]))
    assert (process_of(desktop, wids[shell]).cwd(), desktop.focused) == (str(notes), wids[shell])
    assert (notes / "ran").read_text() == "once\n"


def test_a_window_from_a_monitor_that_has_gone_keeps_its_proportions(start_desktop, lattices):
    desktop = start_desktop(**TWO)
    lattices.windows.place(desktop.open_window("plan").wid, "right", display=1)
    lattices.layers.save("desk")
    reboot(desktop)
    desktop = start_desktop()
    window = desktop.open_window("another title")
    assert "M1 is not connected" in cli("layer", "desk").stdout
    assert desktop.frame_of(window) == Rect(960, 0, 960, 1080)


def test_each_layer_gets_its_own_terminal_in_its_own_folder(openbox, lattices, layers):
    layers(**{name: [{"app": "XTerm", "folder": str(project(name))}] * 2 for name in ("one", "two")})
    for name in ("one", "two", "one"):
        wids = {each.wid for each in lattices.layers.activate(name).items}
        assert [os.path.basename(process_of(openbox, each).cwd()) for each in wids] == [name] * 2
    assert len(openbox.wids) == 4


def test_a_tmux_session_of_the_persons_own_is_made_again(openbox, lattices, layers):
    folder = project("#(touch PWNED)")
    layers(a=[{"session": "mine", "folder": str(folder)}])
    (item,) = lattices.layers.activate("a").items
    assert panes("mine", "pane_current_path") == [str(folder)]
    eventually(lambda: tmux("list-clients"))
    assert [each.wid for each in lattices.layers.activate("a").items] == openbox.wids == [item.wid]
    assert lattices.layers.save("b").windows[0].opens == "tmux session mine in ~/#(touch PWNED)"


def test_states_are_saved(desktop, lattices):
    window = desktop.open_window()
    if desktop.manager == "openbox":
        desktop.add_state(window, "MAXIMIZED_VERT", "MAXIMIZED_HORZ")
    before = desktop.frame_of(window), desktop.states_of(window)
    lattices.layers.save("desk")
    lattices.windows.place(window.wid, "top-left")
    assert lattices.layers.activate("desk").verified
    assert (desktop.frame_of(window), desktop.states_of(window)) == before


def test_saving_keeps_what_the_person_wrote(openbox, lattices, write):
    window = openbox.open_window()
    lines = [
        "\ufeff{",
        "  // mine",
        '  "theme": {"é": 1},',
        '  "Layers": [',
        '    {"id": "hand", "projects": [{"app": "X"}]}, // old',
    ]
    path = write("workspace.json", "\r\n".join([*lines, "  ],", "}", ""]))
    for _ in range(2):
        saved = lattices.layers.save("new")
    text = path.read_bytes().decode()
    assert text.startswith("\r\n".join(lines))
    assert "\n" not in text.replace("\r\n", "")
    assert [each.id for each in lattices.layers.list().layers] == ["hand", "new"]
    assert [(each.wid, each.opens) for each in saved.windows] == [(window.wid, None)]

    with fails_with("already_exists", "replace"):
        lattices.layers.save("HAND")
    lattices.layers.save("hand", replace=True)
    assert (path.parent / "workspace.json.bak").read_bytes().decode() == text
    write("workspace.json", "{\n\nbroken")
    with fails_with("invalid_config", "workspace.json:3"):
        lattices.layers.save("new")
    assert path.read_text() == "{\n\nbroken"


def test_an_agent_saves_no_command_line(openbox, lattices, agent, home):
    openbox.start("xterm", "-class", "Odd", "-T", "mine")
    eventually(lambda: openbox.wids and lattices.layers.save("persons").windows[0].opens)
    with fails_with("already_exists"):
        agent.layers.save("persons")
    agent.layers.save("agents")
    launches = [
        each["projects"][0].get("launch") for each in json.loads((home / "workspace.json").read_text())["layers"]
    ]
    assert launches == ["xterm -class Odd -T mine", None]


def test_saving_again_keeps_what_was_added_to_an_entry_and_does_not_trust_it(openbox, lattices, agent, home, write):
    window = openbox.open_window("plan", "Odd")
    lattices.layers.save("desk")
    workspace = json.loads((home / "workspace.json").read_text())
    workspace["layers"][0]["projects"][0] |= {"Launch": "odd --plan", "why": "mine"}
    path = write("workspace.json", workspace)
    lattices.windows.place(window.wid, "right")
    assert [each.opens for each in lattices.layers.save("desk").windows] == ["odd --plan"]
    (entry,) = json.loads(path.read_text())["layers"][0]["projects"]
    assert (entry["Launch"], entry["why"], Rect(**entry["frame"])) == ("odd --plan", "mine", openbox.frame_of(window))

    write("workspace.json", path.read_text().replace('"Odd"', '"Gone"'))
    with fails_with("approval_required"):
        agent.layers.activate("desk")
    lattices.layers.save("desk", replace=True)
    assert "odd --plan" not in path.read_text()


def test_a_save_is_undone_unless_the_file_was_edited_since(openbox, lattices, home):
    openbox.open_window()
    path = home / "workspace.json"
    lattices.layers.save("one")
    first = path.read_bytes()
    lattices.layers.save("two")
    assert lattices.history.undo().verified
    assert (path.read_bytes(), lattices.layers.list().active) == (first, 0)
    assert lattices.history.undo().verified
    assert not path.exists()
    assert lattices.layers.list().layers == []

    lattices.layers.save("three")
    path.write_text(f"// mine\n{path.read_text()}")
    with fails_with("cannot_undo", "edited since"):
        lattices.history.undo(force=True)
    assert path.read_text().startswith("// mine")


def test_a_private_windows_title_is_not_saved(openbox, lattices, home):
    openbox.open_window("gift ideas — Mozilla Firefox Private Browsing", "firefox")
    lattices.layers.save("desk")
    assert "gift" not in (home / "workspace.json").read_text()
