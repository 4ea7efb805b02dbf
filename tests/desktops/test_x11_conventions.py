"""What the EWMH and the ICCCM ask of a pager and of a selection's owner, tried with a client of our own."""

import asyncio
import contextlib
import os
import select
import struct
from concurrent.futures import ThreadPoolExecutor

from rig.clients import fails_with
from rig.waiting import eventually
from Xlib import X, Xatom, Xutil
from Xlib.protocol import event

from lattices.core.desktop.port import Seat
from lattices.core.desktop.x11 import clients, popups
from lattices.core.desktop.x11.connection import XConnection
from lattices.core.desktop.x11.properties import Property

TYPE = "_NET_WM_WINDOW_TYPE"


def next_event(desktop, kind):
    while True:
        while not desktop.x.pending_events():
            select.select([desktop.x], [], [])
        if (heard := desktop.x.next_event()).type == kind:
            return heard


def test_the_clipboard_has_every_required_target_and_reads_latin_1(openbox, lattices):
    atom, window = openbox.atom, openbox.root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)

    def held(name):
        return window.get_full_property(atom(name), X.AnyPropertyType).value

    def converts(target, into="ANSWER"):
        window.convert_selection(atom("CLIPBOARD"), atom(target), into and atom(into), X.CurrentTime)
        return bool(next_event(openbox, X.SelectionNotify).property)

    lattices.computer.clipboard("café ż")
    assert converts("TARGETS")
    assert set(held("ANSWER")) >= set(map(atom, ("TARGETS", "MULTIPLE", "TIMESTAMP", "STRING", "UTF8_STRING")))
    assert not converts("PIXMAP") and not converts("MULTIPLE", into=X.NONE) and not converts("MULTIPLE", "UNSET")
    pairs = list(map(atom, ("STRING", "A", "PIXMAP", "B", "UTF8_STRING", "C", "TIMESTAMP", "D")))
    window.change_property(atom("PAIRS"), atom("ATOM_PAIR"), 32, pairs)
    assert converts("MULTIPLE", "PAIRS")
    assert list(held("PAIRS")) == [*pairs[:2], X.NONE, *pairs[3:]]
    assert (held("A"), held("C")) == (b"caf\xe9 ?", "café ż".encode())

    # The server hands a selection over only for a time that is not before the owner's.
    (since,) = held("D")
    for time, taken in ((since - 1, False), (since, True)):
        window.set_selection_owner(atom("CLIPBOARD"), time)
        assert (openbox.x.get_selection_owner(atom("CLIPBOARD")) == window) is taken

    with ThreadPoolExecutor() as pool:
        reading, served = pool.submit(lattices.computer.clipboard), False
        while not served:
            asked = next_event(openbox, X.SelectionRequest)
            assert asked.time >= since
            if served := asked.target == Xatom.STRING:
                asked.requestor.change_property(asked.property, Xatom.STRING, 8, b"na\xefve")
            echo = {name: getattr(asked, name) for name in ("time", "requestor", "selection", "target")}
            asked.requestor.send_event(event.SelectionNotify(**echo, property=asked.property if served else X.NONE))
            openbox.x.flush()
        assert reading.result().text == "naïve"


def test_types_go_by_preference_and_a_manager_must_prove_itself(openbox, lattices):
    plain = openbox.open_window(**{TYPE: ["_OUR_OWN_TYPE", f"{TYPE}_UTILITY", f"{TYPE}_DOCK"]})
    openbox.open_window(**{TYPE: ["_OUR_OWN_TYPE", f"{TYPE}_DOCK", f"{TYPE}_NORMAL"]})
    assert [each.wid for each in lattices.windows.list().windows] == [plain.wid]

    openbox.window_manager.kill()
    openbox.window_manager.wait()
    openbox.root.change_property(openbox.atom("_NET_SUPPORTING_WM_CHECK"), Xatom.WINDOW, 32, [plain.wid])
    openbox.x.sync()
    eventually(lambda: "no window manager" in str(lattices.computer.capabilities()))
    with fails_with("unsupported", "no window manager"):
        lattices.windows.place(plain.wid, "left")


def test_a_modal_dialog_with_no_parent_stops_its_group(openbox):
    main, stranger, dialog = (openbox.open_window(title) for title in ("main", "stranger", "Quit?"))
    for window, leader in ((main, main), (stranger, stranger), (dialog, main)):
        window.set_wm_hints(flags=Xutil.WindowGroupHint, window_group=leader)
    dialog.set_wm_transient_for(openbox.root)
    openbox.add_state(dialog, "MODAL")

    async def waited_for():
        x = await XConnection.open(Seat("", openbox.env), popups.ATOMS)
        with contextlib.closing(x):
            return [await popups.modal_over(x, each) for each in (main, stranger, dialog)]

    assert asyncio.run(waited_for()) == ["Quit?", None, None]


def test_the_pid_that_another_machines_window_claims_is_none_of_ours():
    def pid_on(machine):
        said = {
            "_NET_WM_PID": Property(data=struct.pack("=I", 7)),
            "WM_CLIENT_MACHINE": Property(data=machine.encode()),
        }
        return clients.Client(1, {}, said).claimed_pid

    assert (pid_on(f"{os.uname().nodename}.example"), pid_on("elsewhere.example")) == (7, None)
