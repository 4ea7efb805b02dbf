"""200 agents and 20 browsers beside one of each, in two daemons."""

from contextlib import closing

from rig.sandbox import sandbox

from bench.agents.pads import Lattices, Pad
from bench.harness import interleave


def run(bench):
    with closing(Lattices("one")) as alone, sandbox(), closing(Lattices("crowd", agents=200, browsers=20)) as crowd:
        for work, contender in (("hook start to Approve lit in all", Pad.lighting), ("tap to decision", Pad.tapping)):
            many, one = interleave([contender(crowd), contender(alone)], samples=150).values()
            ratio = many.p95 / one.p95
            result = f"p95 {ratio:.2f}× that of one"
            bench.report(f"200 agents, 20 browsers: {work}", many, f"One of each {one}", result, "under 2×", ratio < 2)
