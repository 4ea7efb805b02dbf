"""Timing contenders in turn, and reporting the ratio."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

_HEADER = ("Work", "Lattices (p95)", "Peers (p95)", "Result", "Target", "Met")


@dataclass
class Contender:
    """Each function gets the sample's number. Only `act` is timed, and only a sample that passes `check` counts."""

    name: str
    act: Callable[[int], object]
    #: Also gets what `act` returned. It asks the desktop, the page or tmux, not the contender.
    check: Callable[[int, object], object]
    before: Callable[[int], object] = lambda sample: None


@dataclass
class Timing:
    median: float
    p95: float

    def __str__(self):
        return f"{_digits(self.median)} ms ({_digits(self.p95)})"


def _digits(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def interleave(contenders, samples, warmup=2):
    """Each contender's timing, or None for one whose effect did not happen in half the samples."""
    times = {each.name: [] for each in contenders}
    for sample in range(warmup + samples):
        # The order turns, so that nobody always runs in another's wake.
        turn = sample % len(contenders)
        for each in (*contenders[turn:], *contenders[:turn]):
            each.before(sample)
            start = time.perf_counter()
            result = each.act(sample)
            took = (time.perf_counter() - start) * 1000
            if each.check(sample, result) and sample >= warmup:
                times[each.name].append(took)
    if len(ours := times[contenders[0].name]) < samples:
        raise SystemExit(f"{contenders[0].name}: only {len(ours)} of {samples} samples had their effect")
    return {
        name: Timing(statistics.median(took), sorted(took)[int(0.95 * len(took))]) if 2 * len(took) >= samples else None
        for name, took in times.items()
    }


class Bench:
    #: The Lattices home of the running module's sandbox.
    home: Path

    def __init__(self):
        self.rows = []
        #: The text of further files that `--write` keeps, by path.
        self.files = {}

    def compare(self, work, ours, *peers, faster=None, within=None, samples=40, warmup=2):
        """Report against the fastest peer. The target is to be `faster` times faster, or `within` times its time."""
        mine, *theirs = (timings := interleave([ours, *peers], samples, warmup)).values()
        best = min((each.median for each in theirs if each), default=None)
        shown = "; ".join(f"{each.name} {timings[each.name] or 'failed'}" for each in peers)
        if not best:
            self.report(work, mine, shown)
        elif within:
            ratio = mine.median / best
            self.report(work, mine, shown, f"{ratio:.2f}× its time", f"at most {within}×", ratio <= within)
        else:
            ratio = best / mine.median
            self.report(
                work, mine, shown, f"{ratio:.1f}× faster", f"{faster}×" if faster else "", faster and ratio >= faster
            )
        return timings

    def report(self, work, ours, peers="", result="", target="", met=None):
        """Add a row. Use it directly for what is not a time."""
        row = (work, str(ours), peers, result, target, "" if met is None else "yes" if met else "**no**")
        self.rows.append(row)
        print(" | ".join(filter(None, row)), flush=True)

    def table(self):
        return "\n".join(f"| {' | '.join(row)} |" for row in (_HEADER, ["---"] * len(_HEADER), *self.rows))
