import signal
import sqlite3

from rig.clients import cli, cli_json, fails_with
from rig.desktop import Rect
from rig.tmux import project

import lattices as sdk


def test_undo_walks_back_across_restarts(openbox, lattices):
    window = openbox.open_window()
    frames = []
    for placement in ("left", "top", "center"):
        frames.append(openbox.frame_of(window))
        receipt = lattices.windows.place(window.wid, placement).receipt
    assert Rect.of(receipt.mutations[0].from_) == frames[-1]
    assert cli_json("history", "undo", "--dry-run")["undoOf"] == receipt.receipt_id
    while frames:
        cli("daemon", "stop")
        assert lattices.history.undo().verified
        assert openbox.frame_of(window) == frames.pop()
    with fails_with("nothing_to_undo"):
        lattices.history.undo()
    assert [each.status for each in lattices.history.list(wid=window.wid, source="sdk").receipts] == ["undone"] * 3


def test_an_agent_undoes_its_own_and_the_person_anyones(openbox, lattices, agent):
    mine, theirs = openbox.open_window(), openbox.open_window()
    before = openbox.frame_of(theirs)
    agent.windows.place(theirs.wid, "left")
    persons = lattices.windows.place(mine.wid, "right").receipt
    with fails_with("person_only"):
        agent.history.undo(persons.receipt_id)
    with fails_with("nothing_to_undo"):
        sdk.connect(agent="another").history.undo()
    agent.history.undo()
    assert (openbox.frame_of(theirs), openbox.frame_of(mine).x) == (before, 960)

    agent.windows.place(theirs.wid, "top")
    assert lattices.history.undo().receipt.agent == "tester"


def test_a_window_that_has_moved_since_is_left_unless_forced(openbox, lattices):
    window = openbox.open_window()
    before = openbox.frame_of(window)
    lattices.windows.place(window.wid, "top-left")
    window.configure(x=500)
    openbox.sync()
    with fails_with("current_frame_mismatch", "force"):
        lattices.history.undo()
    assert openbox.frame_of(window).x == 500
    lattices.history.undo(force=True)
    assert openbox.frame_of(window) == before


def test_a_terminal_that_rounds_its_size_down_afterwards_has_not_moved(openbox, lattices):
    window = openbox.open_window()
    before = openbox.frame_of(window)
    lattices.windows.place(window.wid, "top-left")
    window.configure(height=window.get_geometry().height - 16)
    openbox.sync()
    lattices.history.undo()
    assert openbox.frame_of(window) == before


def test_what_a_frozen_window_manager_does_late_can_be_undone(openbox, lattices):
    window = openbox.open_window()
    before = openbox.frame_of(window)
    lattices.windows.list()
    openbox.window_manager.send_signal(signal.SIGSTOP)
    with fails_with("desktop_frozen"):
        lattices.windows.place(window.wid, "right")
    openbox.window_manager.send_signal(signal.SIGCONT)
    openbox.sync()
    assert openbox.frame_of(window).x == 960
    assert not lattices.history.undo().receipt.verified
    assert openbox.frame_of(window) == before


def test_steps_that_stop_halfway_say_how_far_they_got(openbox, lattices):
    closing, staying = openbox.open_window(), openbox.open_window()
    lattices.windows.place(closing.wid, "left")
    lattices.windows.place(staying.wid, "right")
    openbox.close_window(closing)
    with fails_with("cannot_undo", "Undid 1 of 2"):
        lattices.history.undo(steps=2)


def test_undo_never_touches_a_new_window_with_an_old_id(openbox, lattices):
    earlier, old = openbox.open_window(), openbox.open_window()
    lattices.windows.place(earlier.wid, "right")
    lattices.windows.place(old.wid, "left")
    cli("daemon", "stop")
    openbox.close_window(old)
    openbox.x.display.last_resource_id = old.wid & openbox.x.display.info.resource_id_mask
    openbox.x.display.free_resource_id(old.wid)
    new = openbox.open_window()
    assert new.wid == old.wid
    before = openbox.frame_of(new)
    with fails_with("cannot_undo", "closed"):
        lattices.history.undo(force=True)
    assert openbox.frame_of(new) == before
    assert lattices.history.undo().receipt.mutations[0].wid == earlier.wid


def test_what_cannot_be_undone_says_so(lattices):
    receipt = lattices.sessions.launch(project(), attach=False).receipt
    assert not receipt.undoable
    with fails_with("nothing_to_undo", "cannot be undone"):
        lattices.history.undo()
    with fails_with("cannot_undo", "sessions.launch"):
        lattices.history.undo(receipt.receipt_id)


def test_a_history_from_a_newer_release_or_a_damaged_one_is_left_alone(lattices, home):
    lattices.daemon.status()
    with sqlite3.connect(home / "history.db") as database:
        database.execute("PRAGMA user_version = 99")
    database.close()
    with fails_with("storage_too_new"):
        lattices.history.list()
    (home / "history.db").write_text("not a database, " * 100)
    with fails_with("storage_failed", "history.db"):
        lattices.history.list()
