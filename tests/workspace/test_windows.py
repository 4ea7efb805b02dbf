import pytest
from rig.clients import Socket, fails_with
from rig.desktop import Rect
from rig.waiting import eventually
from Xlib import Xatom


def test_the_list_is_what_the_x_server_has(desktop, lattices):
    desktop.add_panel(top=30)
    first, second = desktop.open_window("one", "Editor"), desktop.open_window("two", "Browser")
    for window in (first, second):
        lattices.windows.place(window.wid, "center")
    lattices.windows.focus(first.wid)
    front, back = lattices.windows.list().windows
    assert (front.wid, front.app, front.title, front.is_on_screen) == (first.wid, "Editor", "one", True)
    assert (back.wid, Rect.of(back.frame)) == (second.wid, desktop.frame_of(second))
    assert lattices.windows.get().wid == first.wid

    desktop.set_title(second, "renamed")
    desktop.close_window(first)
    assert [(each.wid, each.title) for each in lattices.windows.list().windows] == [(second.wid, "renamed")]


def test_a_move_by_somebody_else_is_seen(openbox, lattices):
    window = openbox.open_window()
    lattices.windows.list()
    window.configure(x=700, y=500)
    openbox.sync()
    assert Rect.of(lattices.windows.get(window.wid).frame) == openbox.frame_of(window)
    assert openbox.frame_of(window).x == 700


def test_the_pid_is_the_real_one_not_the_one_claimed(openbox, lattices):
    xterm = openbox.start("xterm")
    (wid,) = eventually(lambda: openbox.wids)
    openbox.window(wid).change_property(openbox.atom("_NET_WM_PID"), Xatom.CARDINAL, 32, [2])
    openbox.sync()
    assert lattices.windows.get(wid).pid == xterm.pid


@pytest.mark.parametrize(
    ("title", "start"),
    [(b"caf\xe9 \xff\xfe", "caf� "), ("é".encode() * 50_000, "éé"), (b"a\0b\nc", "a b c")],
    ids=["not UTF-8", "100 KB", "control"],
)
def test_any_title_is_readable_and_bounded(desktop, lattices, title, start):
    shown = lattices.windows.get(desktop.open_window(title).wid).title
    assert shown.startswith(start)
    assert len(shown) <= 1024


def test_nonsense_properties_harm_nothing(openbox, lattices):
    window = openbox.open_window()
    for name in ("WM_CLASS", "_NET_WM_DESKTOP", "_GTK_FRAME_EXTENTS", "_NET_WM_STRUT", "WM_NORMAL_HINTS"):
        window.change_property(openbox.atom(name), Xatom.STRING, 8, b"\xff\x01\x02\xff\xff")
    openbox.sync()
    assert [each.wid for each in lattices.windows.list().windows] == [window.wid]


def test_targets(openbox, lattices):
    back, front = openbox.open_window("Inbox", "Mail"), openbox.open_window("Draft", "Mail")
    plugin = openbox.open_window("Inbox rules", "MailPlugin")
    assert lattices.windows.get(app="mail").wid == front.wid
    assert lattices.windows.get(app="MAIL", title="inbox").wid == back.wid
    assert lattices.windows.get(app="plug").wid == plugin.wid
    with fails_with("ambiguous_target") as caught:
        lattices.windows.get(title="inbox")
    assert {each["wid"] for each in caught.value.candidates} == {back.wid, plugin.wid}
    with fails_with("window_not_found", "Did you mean Mail?"):
        lattices.windows.get(app="Mial")
    with fails_with("invalid_params"):
        lattices.windows.get(app="")

    lattices.windows.move(front.wid, space_id=1)
    assert lattices.windows.get(app="mail").wid == back.wid
    assert [(each.wid, each.match_source) for each in lattices.windows.search("RULES mail").windows] == [
        (plugin.wid, "title")
    ]


def test_a_snapshot_holds_the_workspace(desktop, lattices):
    desktop.add_panel(top=30)
    window = desktop.open_window()
    snapshot = lattices.desktop.snapshot()
    assert snapshot.frontmost.wid == window.wid
    assert Rect.of(snapshot.displays[0].visible_frame) == Rect(0, 30, 1920, 1050)
    assert desktop.manager in snapshot.backend.lower()
    desktop.switch_to_space(1)
    spaces = lattices.spaces.list()
    assert [each.id for each in spaces.spaces if each.is_current] == [spaces.current_space_id] == [1]


def test_a_restarted_window_manager_is_followed(start_desktop, lattices):
    i3 = start_desktop("i3")
    window = i3.open_window()
    lattices.windows.list()
    i3.run("i3-msg", "restart")
    i3.sync()
    eventually(lambda: lattices.windows.list().windows)
    assert lattices.windows.place(window.wid, "left").verified


@pytest.mark.parametrize("where", ["inside", "title bar", "escape"])
def test_pick_takes_the_window_that_is_clicked(openbox, lattices, where):
    window, _ = openbox.open_window(frame=(100, 100, 300, 300)), openbox.open_window(frame=(900, 100, 300, 300))
    lattices.windows.list()
    caller = Socket()
    caller.send({"id": 1, "method": "windows.pick"})
    assert caller.receive()["method"] == "$/progress"
    if where == "escape":
        openbox.run("xdotool", "key", "Escape")
        assert caller.receive()["error"]["data"]["code"] == "cancelled"
    else:
        openbox.run("xdotool", "mousemove", 250, 250 if where == "inside" else 108, "click", 1)
        assert caller.receive()["result"]["wid"] == window.wid
    eventually(openbox.pointer_is_free)


def test_distribute_tiles_the_work_area_and_is_one_undo(desktop, lattices):
    desktop.add_panel(top=30)
    windows = [desktop.open_window() for _ in range(5)]
    before = [lattices.windows.get(each.wid).state for each in windows]
    assert lattices.layout.distribute().verified
    frames = [desktop.frame_of(each) for each in windows]
    assert sorted(frames) == sorted(
        [*(Rect(x, 30, 640, 525) for x in (0, 640, 1280)), *(Rect(x, 555, 960, 525) for x in (0, 960))]
    )
    lattices.spaces.optimize()
    assert [desktop.frame_of(each) for each in windows] == frames
    lattices.history.undo(steps=2)
    assert [lattices.windows.get(each.wid).state for each in windows] == before
    assert {desktop.frame_of(each) for each in windows}.isdisjoint(frames)


def test_distribute_takes_a_scope_and_a_region(openbox, lattices):
    terminals = [openbox.open_window(app="XTerm") for _ in range(2)]
    editor = openbox.open_window(app="Mousepad")
    assert lattices.layout.distribute(type="terminal", region="right").scope == "type"
    assert {openbox.frame_of(each) for each in terminals} == {Rect(960, 0, 480, 1080), Rect(1440, 0, 480, 1080)}
    assert lattices.spaces.optimize(scope="active-type").wids == [editor.wid]
    assert set(lattices.layout.distribute(app="xterm", dry_run=True).wids) == {each.wid for each in terminals}
    lattices.spaces.optimize(window_ids=[terminals[1].wid, editor.wid], strategy="mosaic")
    assert openbox.frame_of(terminals[1]) == Rect(0, 0, 1152, 1080)
    with fails_with("invalid_placement", "Did you mean right?"):
        lattices.layout.distribute(region="rigth")
    with fails_with("window_not_found"):
        lattices.layout.distribute(app="xter")
