"""Many people and agents call at once, while processes are killed and the disk fills.

The run is in laps, with a rest after each for the checks. A leak shows only in a process that lives, so the daemon is
spared in the second half, and the helpers in the last quarter.
"""

import contextlib
import random
import subprocess
import threading
import time
from collections import Counter

from rig import tmux
from rig.sandbox import LATTICES

from soak.crowd import blows
from soak.crowd.checks import Checks, lasting
from soak.crowd.clients import Client
from soak.crowd.ledger import Ledger
from soak.crowd.world import World

_CALLS_A_LAP, _FEWEST_LAPS = 5000, 4
_HUNG_AFTER = 180
_HELPERS = {"action", "blink", "voice", "gateway"}
#: A run in which one of these never worked has proved little.
_MUST_WORK = (
    *("canvas.notes.append", "canvas.notes.create", "windows.place", "pair", "agents.approve", "agents.reject"),
    *("computer.drag", "capture.screenshot", "browser.fill", "terminals.capture", "canvas.draw", "desktop.open"),
)


class Crowd:
    def __init__(self, cleanup, size, gap, chance):
        self.chance, self.dealt, self._gap = chance, Counter(), gap
        self.world, self.ledger = World(cleanup), Ledger()
        self.checks = Checks(self.world, self.ledger)
        self.clients = [Client(each, self.world, self.ledger, random.Random(chance.random())) for each in range(size)]

    def lap(self, until, spared):
        def work(client):
            while self.ledger.calls < until:
                client.act()

        workers = [threading.Thread(target=work, args=[each], daemon=True) for each in self.clients]
        for worker in workers:
            worker.start()
        kinds = {kind: weight for kind, weight in blows.BLOWS.items() if kind not in spared}
        while self._await_calls(until):
            self._strike(kinds, until)
        while any(each.is_alive() for each in workers):
            self._pause()
        for client in self.clients:  # so that as many are connected at every rest
            client.do(Client.read)

    def _strike(self, kinds, until):
        (kind,) = self.chance.choices(list(kinds), list(kinds.values()))
        if kind != "disk":
            self.dealt[kind] += blows.kill(kind, self.world, self.chance)
            return
        self.dealt["full disk"] += 1
        with self.world.full_disk(of_files=self.chance.random() < 0.3):
            if self._await_calls(until) and self.chance.random() < 0.5:
                self._strike({each: weight for each, weight in kinds.items() if each != "disk"}, until)
                self._await_calls(until)

    def _await_calls(self, until):
        """Whether the lap goes on."""
        goal = min(until, self.ledger.calls + self.chance.randint(1, 2 * self._gap))
        while self.ledger.calls < goal:
            self._pause()
        return goal < until

    def _pause(self):
        time.sleep(0.05)
        for client in self.clients:
            if (busy := client.busy) and time.monotonic() - busy[1] > _HUNG_AFTER:
                raise SystemExit(f"{busy[0]} over {client.surface} has had no answer for {_HUNG_AFTER} seconds")

    def cut_a_drag(self, spared):
        """With nobody else calling, so that no later act lets go of the button by the way."""
        drag = (
            f"computer drag --wid {self.world.terminal} --x 20 --y 20 --to-x 90 --to-y 90 --relative --duration-ms 5000"
        )
        with subprocess.Popen(
            [LATTICES, *drag.split()], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as caller:
            lasting(lambda: caller.poll() is None and not self.world.desktop.root.query_pointer().mask >> 8)
            kinds = [each for each in ("action", "daemon", "caller") if each not in spared]
            victims = self.chance.sample(kinds, self.chance.randint(1, len(kinds)))
            self.dealt["cut drag"] += caller.poll() is None
            for victim in victims:
                caller.kill() if victim == "caller" else blows.kill(victim, self.world, self.chance)
        return self.checks.keys()

    def disperse(self):
        for client in self.clients:
            client.connection.close()
        subprocess.run([LATTICES, "daemon", "stop", "--all"], stdout=subprocess.DEVNULL, check=True)
        tmux.tmux("kill-server")
        self.world.desktop.close()
        return [*self.checks.orphans(), *self.checks.traces()]


def run(options, chance):
    laps, started, problems = max(_FEWEST_LAPS, options.calls // _CALLS_A_LAP), time.monotonic(), []

    def tell(found):
        for problem in found:
            problems.append(problem)
            print(f"  WRONG: {problem}", flush=True)

    with contextlib.ExitStack() as cleanup:
        crowd = Crowd(cleanup, options.clients, options.gap, chance)
        for lap in range(1, laps + 1):
            spared = ({"daemon"} if lap > laps / 2 else set()) | (_HELPERS if lap > laps * 3 / 4 else set())
            crowd.lap(options.calls * lap // laps, spared)
            tell(crowd.checks.all())
            tell(crowd.cut_a_drag(spared))
            done = f"{crowd.ledger.calls:,} calls, {crowd.dealt.total()} blows, {len(problems)} problems"
            print(f"lap {lap} of {laps} after {time.monotonic() - started:.0f} s: {done}", flush=True)
        tell(crowd.disperse())
    tell(f"{each} never worked" for each in _MUST_WORK if not crowd.ledger.worked[each])
    _sum_up(crowd)
    if problems:
        raise SystemExit(f"{len(problems)} problems")


def _sum_up(crowd):
    ledger = crowd.ledger
    lines = sum(map(len, ledger.notes.values()))
    rows = {
        "calls": ledger.by_surface,
        "worked": ledger.worked,
        "refused": ledger.refusals,
        "blows": crowd.dealt,
        "checked": ledger.totals + Counter({"lines of notes": lines, "approvals": len(ledger.allowed)}),
    }
    for name, counts in rows.items():
        print(f"{name}: " + ", ".join(f"{each} {count:,}" for each, count in counts.most_common()))
    print(f"slowest: {ledger.slowest[1]}, {ledger.slowest[0]:.1f} s")
    for (kind, _), sizes in crowd.checks.sizes.items():
        if len(sizes) > 2:
            print(f"{kind} at each rest, in private MB/files: " + " ".join(f"{mb:.1f}/{files}" for mb, files in sizes))
