"""The offline parser on the labelled phrases. A phrase is right when all its steps are, or when both ask a question."""

from rig.phrases import labelled, understood


def run(bench):
    for name, work, target in (("tuning", "Phrases tuned on", None), ("held-out", "Phrases kept aside", 0.9)):
        pairs = [(understood(phrase), steps) for phrase, steps in labelled(name)]
        right = sum(got == steps for got, steps in pairs)
        asked = sum(got is None and steps is not None for got, steps in pairs)
        misses = f"{asked} needless questions, {len(pairs) - right - asked} wrong acts"
        goal = (f"{target:.0%}", right >= target * len(pairs)) if target else ()
        bench.report(work, f"{right} of {len(pairs)} right", "", misses, *goal)
