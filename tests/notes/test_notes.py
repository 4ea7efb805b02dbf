"""Notes are files that verbs and editors share, on a machine with no display."""

import itertools
import os
import shutil
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig.clients import cli, cli_json, crash, fails_with
from rig.waiting import eventually

from lattices import LatticesError
from lattices.core.domains.notes.appends import Appends
from lattices.core.domains.notes.folder import Folder
from lattices.core.domains.notes.merging import merged
from lattices.core.domains.notes.texts import NoteText
from lattices.core.domains.notes.unseen import Unseen


def in_place(path, text):
    path.write_text(text)


def by_rename(path, text):
    path.with_name(".draft").write_text(text)
    path.with_name(".draft").replace(path)


def with_backup(path, text):
    path.rename(f"{path}~")
    path.write_text(text)


def ids(found):
    return [each.id for each in found.notes]


def test_notes_are_made_changed_found_and_grouped(lattices, home):
    notes, workspaces = lattices.canvas.notes, lattices.canvas.workspaces
    first = cli_json("canvas", "notes", "create", "Grocery run", "- milk", "--tags", "home")
    second = notes.create("Grocery run", "Café crème\n", workspace="Web Shop")
    assert (first["id"], second.id, second.body) == ("grocery-run", "grocery-run-2", "Café crème\n")
    assert notes.create("../../日本語 $(x)").path == str(home / "notes/日本語-x.md")
    notes.append("grocery-run", "- eggs")
    assert cli("canvas", "notes", "get", "grocery-run").stdout == "- milk\n- eggs\n"
    assert Path(first["path"]).read_text().endswith("---\n- milk\n- eggs\n")
    assert os.stat(first["path"]).st_mode & 0o077 == 0

    os.utime(second.path, (1e9, 1e9))
    assert ids(notes.list())[-1] == second.id
    assert ids(notes.list(tag="home")) == ids(notes.search("grocery NOT creme")) == ["grocery-run"]
    assert [each.snippet for each in notes.search("cafe").notes] == ["«Café» crème"]
    assert ids(notes.search("grocrey egg")) == ["grocery-run"]
    (home / "notes/From outside.md").write_text("# Invoices\n\nzeppelin hire\n")
    (home / "notes/.#From outside.md").write_text("zeppelin")
    os.mkfifo(home / "notes/pipe.md")
    (hit,) = lattices.search.query("zeppelin", sources=["notes"]).results
    assert (hit.kind, hit.title, hit.action.params) == ("note", "Invoices", {"id": "From outside"})

    workspaces.create("Web Shop", brand="#25c2a0")
    again = workspaces.create("web-shop")
    assert (again.title, again.brand, again.count) == ("Web Shop", "#25c2a0", 1)
    notes.write("From outside", workspace="web-shop")
    assert ids(workspaces.list("web-shop")) == ["From outside", "grocery-run-2"]

    assert "zeppelin" in Path(notes.delete("From outside").path).read_text()
    assert not notes.search("zeppelin").notes
    (home / "secret.md").write_text("secret")
    for name in ("From outside", "../secret", "pipe", "", "a\0", "x" * 300):
        with fails_with("note_not_found"):
            notes.get(name)
    with fails_with("too_large"):
        notes.append("grocery-run", "x" * (4 << 20))

    crash(lattices)
    Path(second.path).write_text("changed while the daemon was away")
    assert ids(notes.search("away")) == [second.id]
    shutil.rmtree(home / "notes")
    assert not notes.list().notes
    (home / "notes/back.md").write_text("again")
    assert ids(notes.list()) == ["back"]


def test_a_file_keeps_the_form_that_its_editor_gave_it(lattices, home):
    notes, path = lattices.canvas.notes, home / "notes/saved.md"
    notes.list()
    front = "---\n# mine\nTitle: Żółw\ntags:\n  - a\n  - b\nblink:\n  workspace: shop\n---\n"
    for (mark, encoding), newline in itertools.product(
        [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")], ["\n", "\r\n", "\r"]
    ):
        path.write_bytes((mark + front + "één\ntwo").replace("\n", newline).encode(encoding))
        note = notes.get("saved")
        assert (note.title, note.tags, note.workspace, note.body) == ("Żółw", ["a", "b"], "shop", "één\ntwo")
        notes.append("saved", "три")
        notes.write("saved", "one\ntwo", base=note.body, tags=["c"])
        expected = mark + front.replace("\n  - a\n  - b", ' ["c"]') + "one\ntwo\nтри\n"
        assert path.read_bytes() == expected.replace("\n", newline).encode(encoding)
        notes.delete("saved")  # or the next form would be a stale save of this one

    for text in ("---\nA rule, not front matter\n---\nmore", "---\n[: broken\n---\nmore", ""):
        path.write_text(text)
        assert notes.get("saved").body == text

    path.write_bytes(b"one\r\ntwo\n")
    notes.append("saved", "three")
    assert path.read_bytes() == b"one\r\ntwo\nthree\r\n"
    notes.delete("saved")

    path.write_bytes("one\ncafé\n".encode("cp1252"))
    assert "saved.md:2" in notes.get("saved").warning
    with fails_with("invalid_note", "saved.md:2"):
        notes.write("saved", "two", base="one")
    notes.append("saved", "more")
    assert path.read_bytes() == b"one\ncaf\xe9\nmore\n"


@pytest.mark.parametrize("save", [in_place, by_rename, with_backup])
def test_an_editors_save_and_an_agents_appends_both_survive(lattices, agent, save):
    note = lattices.canvas.notes.create("Plan", "first\nlast")
    path = Path(note.path)

    def body():
        return lattices.canvas.notes.get(note.id).body

    buffer = path.read_text()
    agent.canvas.notes.append(note.id, "again")
    agent.canvas.notes.append(note.id, "again")
    lattices.canvas.notes.search("again")
    save(path, buffer.replace("first", "edited"))
    eventually(lambda: path.read_text().endswith("edited\nlast\nagain\nagain\n"))

    agent.canvas.notes.append(note.id, "unwanted")
    body()
    # A read in the very instant of one of the daemon's own is not told apart from it, so the test makes sure.
    eventually(lambda: save(path, path.read_text().replace("unwanted\n", "")) or "unwanted" not in body())

    def edit():
        for number in range(60):
            save(path, path.read_text().replace("last\n", f"person {number}\nlast\n"))
            body()

    with ThreadPoolExecutor() as pool:
        editing = pool.submit(edit)
        for number in range(60):
            agent.canvas.notes.append(note.id, f"agent {number}")
        editing.result()
    written = [f"{who} {number}" for who in ("person", "agent") for number in range(60)]
    assert sorted(body().split("\n")) == sorted(["edited", "last", "again", "again", *written])

    agent.canvas.notes.append(note.id, "late")
    save(path, "Something else altogether\n")
    assert body() == "Something else altogether"


def test_a_stale_save_loses_nothing_after_a_read_a_write_or_a_restart(lattices, agent, home):
    notes = lattices.canvas.notes
    between = {
        "read": lambda note: Path(note.path).read_text(),
        "write": lambda note: notes.write(note.id, "one\ntwo\nthree\n- [ ] task 2", tags=["new"]),
        "restart": lambda note: (crash(lattices), lattices.daemon.status()),
    }
    for name, happen in between.items():
        path = Path((note := notes.create(name, "one\ntwo\nthree")).path)
        buffer = path.read_text()
        agent.canvas.notes.append(note.id, "- [ ] task 2")
        happen(note)
        by_rename(path, buffer + "- [ ] task 1\n")
        eventually(lambda path=path: path.read_text().endswith("three\n- [ ] task 1\n- [ ] task 2\n"))

    agent.canvas.notes.append("read", "of the old note")
    (home / "notes/read.md").unlink()
    assert notes.create("read", "one two three, anew").body == "one two three, anew"


@pytest.mark.parametrize(
    ("saved", "minutes", "put_back", "deleted"),
    [
        ("one\ntwo\nmine", 1, ["- [ ] tag the build", "call Ada\ncall Bob"], []),
        ("one\ntwo\nmine\n- [ ] tag the build", 1, ["call Ada\ncall Bob"], []),
        ("one\ntwo\n- [x] tag the build", 1, ["call Ada\ncall Bob"], []),
        ("one\ntwo\nmine\ncall Bob today", 1, [], []),
        ("one\ntwo\n- [ ] tag the build\n", 1, [], ["call Ada\ncall Bob"]),
        ("one\ntwo\nmine\n- [ ] tag the build", 11, [], ["call Ada\ncall Bob"]),
        ("all new", 1, [], ["- [ ] tag the build", "call Ada\ncall Bob"]),
    ],
)
def test_appends_that_were_read_are_judged_by_the_save(saved, minutes, put_back, deleted):
    appends = Appends.to(NoteText(body="one\ntwo"))
    appends.add("one\ntwo", ["- [ ] tag the build", "call Ada\ncall Bob"], b"", 0)
    appends.unread = 0
    assert appends.dropped(NoteText(body=saved), 60 * minutes) == (put_back, deleted)


@pytest.mark.parametrize("read", ["never", "before the restart", "after the restart"])
def test_old_appends_that_nobody_has_read_are_put_back_after_a_restart(tmp_path, monkeypatch, read):
    unread = read == "never" and not os.statvfs(tmp_path).f_flag & os.ST_NOATIME  # which hides reads
    monkeypatch.setattr("lattices.core.domains.notes.appends.DOUBT", -1)
    path = tmp_path / "plan.md"
    path.write_text("one\n")

    def started():
        return Folder(tmp_path, Unseen(tmp_path / "appends"))

    started().append("plan", "the agent's")
    for each in (path, tmp_path / "appends/plan"):
        os.utime(each, (1e9, 1e9))
    started().read("plan")
    if read == "before the restart":
        path.read_text()
    folder = started()
    if read == "after the restart":
        path.read_text()
    by_rename(path, "one\nmine\n")
    assert folder.read("plan").text.body == "one\nmine" + "\nthe agent's" * unread


def test_a_write_keeps_a_save_that_comes_while_it_is_made(tmp_path):
    path, saves = tmp_path / "plan.md", ["one\nthe person's\n"]
    path.write_text("one\n")

    def change(text):
        if saves:
            by_rename(path, saves.pop())
        return NoteText(body=merged("one", "the agent's\none", text.body))

    Folder(tmp_path, Unseen(tmp_path / "appends")).rewrite("plan", change)
    assert path.read_text() == "the agent's\none\nthe person's\n"


def test_a_kill_leaves_whole_writes_only(lattices, agent, home):
    note = lattices.canvas.notes.create("Big", "a" * 500_000)
    wrote = threading.Event()

    def write():
        with pytest.raises(LatticesError):
            for letter in itertools.cycle("bc"):
                agent.canvas.notes.write(note.id, letter * 500_000)
                wrote.set()
                if killed.is_set():
                    raise LatticesError("daemon_lost", "between two calls")

    killed = threading.Event()
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        wrote.wait()
        crash(lattices)
        killed.set()
        writing.result()
    body = lattices.canvas.notes.get(note.id).body
    assert body in ("b" * 500_000, "c" * 500_000)

    crash(lattices)
    intent = {"id": note.id, "offset": os.path.getsize(note.path), "addition": b"cut short\n", "version": 1}
    (home / "notes/.appending").write_bytes(msgspec.msgpack.encode(intent))
    with open(note.path, "a") as file:
        file.write("cut s")
    assert lattices.canvas.notes.get(note.id).body == body + "\ncut short"


@given(st.text(), st.text(min_size=1).filter(str.strip))
def test_any_body_and_title_come_back(body, title):
    text = NoteText.parse(NoteText(body=body).with_field("title", title).content())
    assert (text.body, text.field("title")) == (body, title)


@given(st.data())
def test_a_merge_keeps_what_either_side_wrote_and_what_neither_removed(data):
    base = [f"line {number}" for number in range(6)]

    def edited(who):
        choices = [[[each], [], [f"{who} {each}"], [each, f"{who} after {each}"]] for each in base]
        return [line for choice in choices for line in data.draw(st.sampled_from(choice))]

    ours, theirs = edited("we"), edited("they")
    result = merged(*map("\n".join, (base, ours, theirs))).splitlines()
    assert sorted(result) == sorted({*ours, *theirs} - {*base} | {*ours} & {*theirs})
    for side in (ours, theirs):
        assert [each for each in result if each in side] == [each for each in side if each in result]


def test_appends_are_put_back_after_other_notes_were_appended_to(lattices):
    notes = lattices.canvas.notes
    plan, other = notes.create("Plan", "Begun"), notes.create("Other")
    buffer = Path(plan.path).read_bytes()
    for line in ("one", "two"):
        notes.append(plan.id, line)
        notes.append(other.id, line)
    Path(plan.path).write_bytes(buffer + b"mine\n")
    assert notes.get(plan.id).body == "Begun\nmine\none\ntwo"


def test_appends_that_cannot_be_stored_are_guarded_in_little_memory(tmp_path):
    folder = Folder(tmp_path, Unseen(tmp_path / "appends"))
    (tmp_path / "appends").symlink_to("nowhere")  # fails each write there, as a full disk does
    notes = [folder.create("Log", NoteText(body="Begun")).id for _ in range(20)]
    lines = [f"line {number}" + " and more" * 200 for number in range(20)]
    tracemalloc.start()
    try:
        for line, note in itertools.product(lines, notes):
            folder.append(note, f"{note} {line}")
        # The large blocks are tables of the interpreter's own.
        held = sum(each.size for each in tracemalloc.take_snapshot().traces if each.size < 100_000)
    finally:
        tracemalloc.stop()
    assert held < len(notes) * sum(map(len, lines)) / 3
    folder.file("log").write_text("Begun\nmine\n")
    assert folder.read("log").text.body.split("\n") == ["Begun", "mine", *(f"log {line}" for line in lines)]
