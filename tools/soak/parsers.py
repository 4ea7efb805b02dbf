"""Give each parser many inputs that are nearly right, and some that are huge."""

import contextlib
import itertools
import math
import os
import re
import time
import traceback
from pathlib import Path

import hypothesis
from rig import mutations, parsers
from rig.wires import WIRES

import lattices

_given = itertools.count()


def faults_of(parser, inputs, chance):
    """The shortest input for each place that failed."""
    faults = {}

    def give(content):
        next(_given)
        try:
            parsers.check(parser, content)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [each for each in frames if "/src/lattices/" in each.filename] or frames
            where = f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}"
            if where not in faults or len(content) < len(faults[where][0]):
                faults[where] = content, str(error)[:200]

    settings = hypothesis.settings(
        max_examples=inputs, database=None, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
    )
    hypothesis.seed(chance.random())(settings(hypothesis.given(mutations.near(parser.samples))(give)))()
    for content in mutations.swaps(parser.samples, 3 * inputs, chance):
        give(content)
    for content in itertools.islice(mutations.huge(parser.samples, parser.largest, chance), inputs // 30):
        give(content)
    return faults


def shown(content):
    short = re.sub(rb"(?s)(.{1,40}?)\1{20,}", lambda run: b"%s(x%d)" % (run[1], len(run[0]) // len(run[1])), content)
    return repr(short[:1000])


def run(options, chance):
    wrong = 0
    for name in options.parser or [*parsers.NAMES, *WIRES]:
        started = time.monotonic()
        with contextlib.ExitStack() as cleanup:
            if name in WIRES:
                person = cleanup.enter_context(lattices.connect())
                person.daemon.status()
                parser = WIRES[name](person, cleanup)
            else:
                parser = parsers.named(name, Path(os.environ["HOME"]))
            faults = faults_of(parser, math.ceil(options.inputs * parser.share), chance)
        print(f"{name}: {len(faults)} faults, {time.monotonic() - started:.0f} s", flush=True)
        for where, (content, said) in faults.items():
            print(f"  WRONG: {where}: {said!r}\n    {shown(content)}", flush=True)
        wrong += len(faults)
    print(f"{next(_given):,} inputs")
    if wrong:
        raise SystemExit(f"{wrong} faults")
