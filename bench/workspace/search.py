"""Searching 200 windows and their remembered text, beside ripgrep over the same text in one file."""

import contextlib
import os
import random
import re
import shutil
import subprocess
from collections import Counter

from rig.desktop import Desktop
from rig.tmux import project, tmux

import lattices
from bench import peers
from bench.harness import Contender, interleave
from bench.workspace import footprint, screen_texts

_SIZES = {100_000: 60, 1_000_000: 40}


def slipped(word, chance):
    at = chance.randrange(1, len(word) - 2)
    return chance.choice([word[:at] + word[at + 1 :], word[:at] + word[at + 1] + word[at] + word[at + 2 :]])


def queries(count, samples):
    """For each kind, what is typed and the word that must be found. Every sample has a word of its own."""
    chance = random.Random()
    uses = Counter(re.findall(r"\b[a-z]{4,}\b", " ".join(screen_texts.manual())))
    rare = [screen_texts.name_in(chance.randrange(count)) for _ in range(samples)]
    common = chance.sample([word for word, _ in uses.most_common(100)], samples)
    middling = [word for word, _ in uses.most_common(3000) if len(word) > 6]
    slips = ((slipped(word, chance), word) for word in chance.sample(middling, len(middling)))
    known = " ".join(screen_texts.manual()).lower()
    misspelt = (each for each in slips if each[0] not in known)
    return {
        "rare": [(word, word) for word in rare],
        "common": [(word, word) for word in common],
        "misspelt": [next(misspelt) for _ in range(samples)],
    }


def contenders(server, plain, words):
    def lattices_by(tool):
        def found(sample, result):
            typed, meant = words[sample]
            snippets = " ".join(each.get("snippet", "") for each in result["structuredContent"]["results"])
            marked = {each.lower() for each in re.findall("«(.*?)»", snippets)}
            # A slip can be as near to another word as to the one that was meant.
            return meant in marked or (typed != meant and any(abs(len(each) - len(typed)) < 2 for each in marked))

        return Contender(tool, lambda sample: server.call(tool, query=words[sample][0], limit=20), found)

    # It only counts, and for a misspelt word it need not find anything.
    def ripgrep(sample):
        return subprocess.run(["rg", "-icF", words[sample][0], plain], capture_output=True, check=False)

    def counted(sample, done):
        return done.returncode == 0 or (done.returncode == 1 and words[sample][0] != words[sample][1])

    return lattices_by("search_query"), lattices_by("ocr_search"), Contender("ripgrep", ripgrep, counted)


def report(bench, work, ours, theirs):
    ratio = theirs.p95 / ours.p95
    bench.report(work, ours, f"ripgrep {theirs}", f"{ratio:.1f}× faster at p95", "5×", ratio >= 5)


def measure(bench, sdk, titles, count, samples):
    made, plain = screen_texts.made(count), bench.home.parent / "texts.txt"
    shutil.copy(made / "texts.txt", plain)
    with plain.open("a") as opened:
        opened.writelines(f"{each}\n" for each in titles)
    os.sync()
    with peers.lattices() as server:
        for kind, words in queries(count, samples + 2).items():
            timings = interleave(contenders(server, plain, words), samples)
            report(bench, f"`search.query`, {count:,} texts, {kind} (MCP)", timings["search_query"], timings["ripgrep"])
            report(bench, f"`ocr.search`, {count:,} texts, {kind} (MCP)", timings["ocr_search"], timings["ripgrep"])
        first, _, ripgrep = contenders(server, plain, queries(count, 10)["rare"])
        first.before = lambda sample: tmux("send-keys", "more output", "Enter")
        timings = interleave([first, ripgrep], 10, warmup=0)
        report(bench, f"`search.query`, {count:,} texts, first after a terminal changed", *timings.values())
    size = footprint.megabytes(sdk.daemon.status().pid)
    bench.report(f"Daemon's memory after searching {count:,} texts", f"{size:.1f} MB", "", "", "60 MB", size <= 60)


def run(bench):
    with contextlib.closing(Desktop(bench.home.parent)) as desktop:
        os.environ["DISPLAY"] = desktop.display
        lines = screen_texts.manual()
        titles = random.sample(lines, 200)
        for number, title in enumerate(titles):
            desktop.open_window(title, f"App{number % 12}", (number, number, 200, 100))
        (bench.home.parent / "dev").mkdir()
        for number in range(50):
            (project(f"dev/{screen_texts.name_in(-number)}") / ".git").mkdir(exist_ok=True)
        for number in range(4):
            (log := bench.home.parent / f"{number}.log").write_text("\n".join(random.sample(lines, 300)))
            tmux("new-session", "-d", "cat", log, "-")
        for count, samples in _SIZES.items():
            bench.home.mkdir(exist_ok=True, mode=0o700)
            shutil.copy(screen_texts.made(count) / "ocr.db", bench.home)
            (bench.home / "settings.json").write_text('{"ocr.retentionDays": 36500, "ocr.maxMegabytes": 10000}')
            with lattices.connect() as sdk:
                measure(bench, sdk, titles, count, samples)
                sdk.daemon.stop()
