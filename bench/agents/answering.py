"""A hook, a request and its answer, and what waiting costs."""

import time
from contextlib import closing

from bench.agents.pads import Lattices, PadLattice
from bench.workspace.footprint import wakeups

_IDLE_SECONDS = 10
_SCRIPT = "".join(f"psql -c 'UPDATE orders SET total = total + 1 WHERE id = {row}'\n" for row in range(1500))


def run(bench):
    with closing(Lattices()) as ours, closing(PadLattice(bench.home.parent)) as theirs:
        pads = (ours, theirs)
        bench.compare("One hook event, whole process", *(each.reporting() for each in pads), faster=3)
        large = (each.reporting(tool_response=_SCRIPT * 10) for each in pads)
        bench.compare("The same, with 1 MB of tool output", *large, faster=3, samples=20)
        bench.compare("Hook start to Approve lit", *(each.lighting() for each in pads), faster=3, samples=30)
        large = (each.lighting(_SCRIPT) for each in pads)
        bench.compare("The same, with a 100 KB command, which only Lattices shows", *large, faster=3, samples=20)
        bench.compare("Tap to the hook's decision", *(each.tapping() for each in pads), faster=5, samples=30)

        for each in pads:
            each.ask()
        time.sleep(2)
        before = [wakeups(each.pid) for each in pads]
        time.sleep(_IDLE_SECONDS)
        mine, peer = (wakeups(each.pid) - count for each, count in zip(pads, before, strict=True))
        work = f"Wakeups in {_IDLE_SECONDS} seconds, with a request waiting and a page open"
        bench.report(work, mine, f"Pad-Lattice {peer}", "", "none", mine == 0)
        for each in pads:
            each.allowed(each.decide())
