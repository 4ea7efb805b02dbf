"""10,000 notes, beside ripgrep over the same folder."""

import random
import re
import subprocess
import time
from collections import Counter

import lattices
from bench.harness import Contender, interleave
from bench.workspace import footprint, screen_texts
from bench.workspace.search import slipped

_NOTES, _SAMPLES = 10_000, 30


def write_notes(folder):
    lines, chance = screen_texts.manual(), random.Random()
    folder.mkdir(parents=True)
    for number in range(_NOTES):
        at = chance.randrange(len(lines) - 20)
        front = f"---\ntitle: Note {number}\ntags: [t{number % 50}]\n---\n"
        (folder / f"note-{number}.md").write_text(front + "\n".join([*lines[at : at + 20], f"ref{number}x\n"]))


def timed(work):
    start = time.perf_counter()
    work()
    return f"{(time.perf_counter() - start) * 1000:,.0f} ms"


def searches(bench, notes, folder):
    chance, text = random.Random(), " ".join(screen_texts.manual())
    known = [word for word, _ in Counter(re.findall(r"\b[a-z]{4,}\b", text)).most_common(1500)]
    slips = [slip for word in known if len(word) > 7 and (slip := slipped(word, chance)) not in text.lower()]
    kinds = {"rare": [f"ref{each}x" for each in range(_NOTES)], "common": known[:100], "misspelt": slips}
    for kind, choice in kinds.items():
        words = chance.sample(choice, _SAMPLES + 2)

        def ripgrep(sample, words=words):
            return subprocess.run(["rg", "-ilF", words[sample], folder], capture_output=True, check=False)

        bench.compare(
            f"Search 10,000 notes for a {kind} word (SDK)",
            Contender("ours", lambda n, words=words: notes.search(words[n]), lambda _, found: "«" in str(found)),
            Contender("ripgrep", ripgrep, lambda _, done: done.returncode < 2),
            faster=2,
            samples=_SAMPLES,
        )


def run(bench):
    folder = bench.home / "notes"
    write_notes(folder)
    with lattices.connect() as sdk:
        notes = sdk.canvas.notes
        sdk.daemon.status()
        bench.report("Index 10,000 notes, once", timed(notes.list))
        sdk.daemon.stop()
        sdk.daemon.status()
        bench.report("First list of 10,000 notes by a new daemon", timed(notes.list))
        searches(bench, notes, folder)

        def holds(sample, _):
            return (folder / f"note-{sample}.md").read_text().endswith("\nadded\n")

        works = {
            "Append to one of 10,000 notes": (lambda sample: notes.append(f"note-{sample}", "added"), holds),
            "List the newest 100 of them": (lambda _: notes.list(), lambda _, listed: len(listed.notes) == 100),
        }
        for work, timing in interleave([Contender(name, *each) for name, each in works.items()], _SAMPLES).items():
            bench.report(f"{work} (SDK)", timing, target="16.7 ms", met=timing.median < 16.7)
        bench.report("The daemon's memory after that", f"{footprint.megabytes(sdk.daemon.status().pid):.0f} MB")
