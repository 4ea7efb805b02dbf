"""The times of every case, in a world of the usual size and one of ten times that."""

import time
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from every_verb.world import areas

from bench.verbs import bare

DATA = Path(__file__).with_name("times.tsv")
SURFACES, SIZES = ("SDK", "CLI", "RPC", "MCP"), (1, 10)
_MOST_ROUNDS, _SECONDS_A_VERB = 5, 0.1
#: In ms: what any verb may take, and each KB of its result.
_ALLOWED, _ALLOWED_A_KB = 1, 0.1


@dataclass
class Sized:
    """A verb at one size, in ms."""

    best: dict[str, float] = field(default_factory=dict)
    floors: dict[str, float] = field(default_factory=dict)
    kilobytes: float = 0
    bare: float = 0

    @property
    def own(self):
        """Over the floor, on the quickest surface that keeps its connection."""
        return max(0, min(took - self.floors[name] for name, took in self.best.items() if name != "CLI"))

    @property
    def slowness(self):
        return self.own / (_ALLOWED + _ALLOWED_A_KB * self.kilobytes + self.bare)


def _floor(surface):
    times = []
    for _ in range(3):
        surface.call("settings.get", {"name": "terminal"})
        times.append(surface.took * 1000)
    return min(times)


def _sized(world, verb, floors):
    sized, surfaces = Sized(floors=floors), world.serving(verb)
    world.run(verb, surfaces[0])  # loads the verb's code, and starts its helper
    deadline = time.monotonic() + _SECONDS_A_VERB
    for _ in range(_MOST_ROUNDS):
        for surface in surfaces:
            call = world.run(verb, surface)
            sized.best[surface.name] = min(call.took * 1000, sized.best.get(surface.name, float("inf")))
        if time.monotonic() > deadline:
            break
    sized.kilobytes = len(msgspec.json.encode(call.result)) / 1000
    return sized


def measure(area, scale, verbs=None):
    with area(scale) as world:
        verbs = [each for each in world.cases() if verbs is None or each in verbs]
        floors = {each.name: _floor(each) for each in world.surfaces}
        found = {verb: _sized(world, verb, floors) for verb in verbs}
        needed = {work for verb in verbs for work in bare.WORK.get(verb, ())}
        works = {work: min(work(world) for _ in range(3)) * 1000 for work in needed}
    for verb, sized in found.items():
        sized.bare = sum(works[each] for each in bare.WORK.get(verb, ()))
    return found


def table(times):
    header = ["verb", *(f"{name} ms at {size}x" for size in SIZES for name in SURFACES)]
    rows = [[*header, "KB at 10x", "bare work", "bare ms at 10x", "slowness at 1x", "slowness at 10x"]]
    for verb, (usual, large) in sorted(times.items()):
        cells = [f"{each.best[name]:.2f}" if name in each.best else "" for each in (usual, large) for name in SURFACES]
        work = " + ".join(each.__name__ for each in bare.WORK.get(verb, ()))
        ranks = ["" if verb in bare.UNRANKED else f"{each.slowness:.1f}" for each in (usual, large)]
        rows.append([verb, *cells, f"{large.kilobytes:.1f}", work, f"{large.bare:.1f}" if work else "", *ranks])
    return "".join("\t".join(row) + "\n" for row in rows)


def report(bench, times):
    for name in SURFACES:
        medians = []
        for size in range(len(SIZES)):
            took = sorted(each[size].best[name] for each in times.values() if name in each[size].best)
            medians.append(took[len(took) // 2])
        bench.report(f"The median of {len(took)} verbs ({name})", f"{medians[0]:.2f} ms; {medians[1]:.2f} at 10×")
    ranked = sorted(times.keys() - bare.UNRANKED, key=lambda verb: -times[verb][1].slowness)
    for verb in ranked[:10]:
        usual, large = times[verb]
        work = f"bare work {large.bare:.1f} ms" if large.bare else ""
        bench.report(f"`{verb}`", f"{usual.own:.1f} ms; {large.own:.1f} at 10×", work, f"slowness {large.slowness:.1f}")


def run(bench):
    times = {}
    for name, area in areas().items():
        print(f"Timing {name}", flush=True)
        usual, large = (measure(area, size) for size in SIZES)
        times |= {verb: (usual[verb], large[verb]) for verb in usual}
    report(bench, times)
    bench.files[DATA] = table(times)
