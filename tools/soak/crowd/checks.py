"""Each check asks the disk, the X server or the kernel, while the clients rest, and yields what is wrong."""

import contextlib
import re
import sqlite3
import time
from collections import Counter, defaultdict
from pathlib import Path

import psutil
from rig.gateway import Caller, code_of

import lattices
from soak._warden import own_processes, private_bytes
from soak.crowd.blows import KINDS, command_of, of_kind

_PATIENCE = 20
#: The seconds in which a process sees that a rush is over, and gives back what it has freed.
_SETTLING = 1
#: What a process may gain from its second rest to its last.
MORE_MEGABYTES, MORE_FILES = 4, 12
_LASTING = ("daemon", "action", "blink", "voice", "gateway")


def lasting(look):
    """What `look` still finds after a while."""
    deadline = time.monotonic() + _PATIENCE
    while (found := look()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return found


class Checks:
    def __init__(self, world, ledger):
        self._world, self._ledger = world, ledger
        #: Megabytes and open files at each rest, by kind and process.
        self.sizes = defaultdict(list)

    def all(self):
        checks = (self.notes, self.receipts, self.pairings, self.approvals, self.keys, self.twins, self.growth)
        return [problem for check in (*checks, self.errors, self.traces) for problem in check()]

    def notes(self):
        for path, lines in self._ledger.notes.items():
            kept = Counter(Path(path).read_text().splitlines() if Path(path).exists() else ())
            yield from (f"{path} has {line[:30]!r} {kept[line]} times" for line in lines if kept[line] != 1)

    def receipts(self):
        if not self._ledger.receipts:
            return
        with contextlib.closing(sqlite3.connect(f"file:{self._world.home}/history.db?mode=ro", uri=True)) as file:
            kept = {each for (each,) in file.execute("SELECT json_extract(receipt, '$.receiptId') FROM receipts")}
        if lost := set(self._ledger.receipts) - kept:
            yield f"{len(lost)} receipts are lost, such as {min(lost)}"

    def pairings(self):
        with lattices.connect() as person:
            at = person.gateway.start(address="127.0.0.1", port=0).listening

        def refusal(token):
            with contextlib.closing(Caller(f"{at.address}:{at.port}", token)) as caller:
                return code_of(caller.first)

        for name, token in self._ledger.paired.items():
            if code := refusal(token):
                yield f"the pairing of {name} is lost: {code}"
        if self._ledger.revoked and not refusal(self._ledger.revoked[-1]):
            yield "a revoked client got in"

    def approvals(self):
        for command in self._ledger.allowed - self._ledger.said_yes:
            yield f"{command!r} was approved, and no person had said yes to it"

    def keys(self):
        desktop = self._world.desktop

        def down():
            pressed = int.from_bytes(desktop.x.query_keymap(), "little")
            keys = [code for code in range(256) if pressed >> code & 1]
            buttons = desktop.root.query_pointer().mask >> 8 & 0b11111
            return (keys or buttons) and f"keys {keys} and buttons {buttons:05b} stay down"

        if problem := lasting(down):
            yield problem

    def twins(self):
        for kind in _LASTING:
            if lasting(lambda kind=kind: of_kind(kind)[1:]):
                yield f"there is more than one {kind}"

    def orphans(self):
        """For when everything has been asked to stop."""
        return [f"{each.pid} is left: {command_of(each)[:150]}" for each in lasting(own_processes)]

    def growth(self):
        time.sleep(_SETTLING)
        for process in own_processes():
            for kind in (each for each in _LASTING if re.search(KINDS[each], command_of(process))):
                with contextlib.suppress(psutil.Error):
                    sizes = self.sizes[kind, process.pid]
                    sizes.append((private_bytes(process) / 2**20, process.num_fds()))
                    (megabytes, files), (megabytes_now, files_now) = sizes[:2][-1], sizes[-1]
                    if megabytes_now > megabytes + MORE_MEGABYTES:
                        yield f"the {kind}'s memory grew from {megabytes:.1f} to {megabytes_now:.1f} MB"
                    if files_now > files + MORE_FILES:
                        yield f"the {kind}'s open files grew from {files} to {files_now}"

    def errors(self):
        while self._ledger.unclear:
            (what, kind), example = self._ledger.unclear.popitem()
            yield f"{what} failed with no clear error ({kind}): {example}"

    def traces(self):
        """Each is told once, by its last lines."""
        found = {}
        for log in self._world.logs.glob("*.log*"):
            text = log.read_text(errors="replace")
            log.write_text("")
            for trace in re.findall(r"^.*\n?Traceback.*\n(?:(?!\d{4}-).*\n)*", text, re.MULTILINE):
                found[re.sub(r"\d+|'.*'", "", "".join(trace.splitlines()[-4:]))] = f"{log.name} has a trace:\n{trace}"
        return found.values()
