"""Proof that the crowd's checks can fail: each is silent, the harm that it looks for is done, and then it speaks."""

import contextlib
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rig.clients import Socket, cli
from rig.hooks import next_request

import lattices
from soak.crowd import Crowd, checks


def lose_a_note(crowd, person, undo):
    crowd.clients[0].make_note()
    Path(next(iter(crowd.ledger.notes))).write_text("")
    return crowd.checks.notes


def lose_a_receipt(crowd, person, undo):
    crowd.clients[0].place()
    with contextlib.closing(sqlite3.connect(crowd.world.home / "history.db")) as history, history:
        history.execute("DELETE FROM receipts")
    return crowd.checks.receipts


def lose_a_pairing(crowd, person, undo):
    crowd.clients[0].pair()
    person.gateway.revoke(all=True)
    return crowd.checks.pairings


def approve_behind_the_persons_back(crowd, person, undo):
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(crowd.clients[3].ask, "bad")
        person.agents.approve(next_request(person).id)
        asking.result()
    return crowd.checks.approvals


def hold_a_key(crowd, person, undo):
    crowd.world.desktop.run("xdotool", "keydown", "ctrl")
    undo.callback(crowd.world.desktop.run, "xdotool", "keyup", "ctrl")
    return crowd.checks.keys


def hold_a_button(crowd, person, undo):
    crowd.world.desktop.run("xdotool", "mousedown", "1")
    undo.callback(crowd.world.desktop.run, "xdotool", "mouseup", "1")
    return crowd.checks.keys


def _bloat(crowd, undo, connections, message):
    crowd.checks.sizes.clear()
    assert not [*crowd.checks.growth(), *crowd.checks.growth()]
    for _ in range(connections):
        client = undo.enter_context(contextlib.closing(Socket()))
        client.call("daemon.status")
        client.send(message)
    undo.callback(crowd.checks.sizes.clear)
    return crowd.checks.growth


def leak_memory(crowd, person, undo):
    return _bloat(crowd, undo, 2, b" " * (7 << 20))


def leak_files(crowd, person, undo):
    return _bloat(crowd, undo, checks.MORE_FILES + 1, b"")


def start_a_twin(crowd, person, undo):
    elsewhere = {"LATTICES_HOME": str(crowd.world.user / "twin")}
    cli("daemon", "status", env=elsewhere)
    undo.callback(cli, "daemon", "stop", env=elsewhere)
    return crowd.checks.twins


def _damage_history(crowd):
    crowd.clients[0].place()
    with contextlib.closing(sqlite3.connect(crowd.world.home / "history.db")) as history, history:
        history.execute("UPDATE receipts SET receipt = '7'")
    crowd.clients[0].do(lambda client: client.call("history.list"))


def fail_unclearly(crowd, person, undo):
    _damage_history(crowd)
    undo.callback(crowd.checks.traces)
    return crowd.checks.errors


def log_a_trace(crowd, person, undo):
    _damage_history(crowd)
    undo.callback(crowd.ledger.unclear.clear)
    return crowd.checks.traces


def orphan_a_process(crowd, person, undo):
    subprocess.run(["setsid", "--fork", "sleep", "600"], check=True)
    return crowd.disperse


HARMS = (
    *(lose_a_note, lose_a_receipt, lose_a_pairing, approve_behind_the_persons_back, hold_a_key, hold_a_button),
    *(leak_memory, leak_files, start_a_twin, fail_unclearly, log_a_trace, orphan_a_process),
)


def run(options, chance):
    with contextlib.ExitStack() as cleanup, lattices.connect() as person:
        crowd = Crowd(cleanup, 4, options.gap, chance)
        for harm in HARMS:
            crowd.checks.sizes.clear()
            assert not (early := crowd.checks.all()), early
            with contextlib.ExitStack() as undo:
                found = list(harm(crowd, person, undo)())
            assert found, f"{harm.__name__} went unnoticed"
            print(f"{harm.__name__}: {found[0].splitlines()[0]}", flush=True)
            for kept in (crowd.ledger.notes, crowd.ledger.receipts, crowd.ledger.paired, crowd.ledger.allowed):
                kept.clear()
