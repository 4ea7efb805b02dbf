"""Switching between layers that are running, and scanning for projects."""

import contextlib
import json
import os
import subprocess

from rig.desktop import Desktop
from rig.sandbox import LATTICES

import lattices
from bench import peers
from bench.harness import Contender


def run(bench):
    bench.home.mkdir(mode=0o700, exist_ok=True)
    for columns, rows in ((4, 3), (8, 6)):
        with contextlib.closing(Desktop(bench.home.parent)) as desktop:
            os.environ["DISPLAY"] = desktop.display
            switching(bench, desktop, columns, rows)
    for count in (500, 5000):
        scanning(bench, count)


def command(*argv):
    return subprocess.run(argv, stdout=subprocess.PIPE, text=True, check=True).stdout


def switching(bench, desktop, columns, rows):
    """Every switch moves and raises every window of the layer: each is piled up under a cover first."""
    count, w, h = columns * rows, 1920 // columns, 1080 // rows
    titles = [f"Document {index}." for index in range(count)]
    windows = [desktop.open_window(title, f"App{index % 4}") for index, title in enumerate(titles)]
    cover = desktop.open_window("Cover", "Cover")
    frames = [(index % columns * w, index // columns * h, w, h) for index in range(count)]
    work = [
        {
            "app": f"App{index % 4}",
            "title": title,
            "tile": f"grid:{columns}x{rows}:{index % columns},{index // columns}",
        }
        for index, title in enumerate(titles)
    ]
    pile = [{"app": "Cover", "tile": "maximize"}, *({"title": title, "tile": "center"} for title in titles)]
    layers = [{"id": "work", "projects": work}, {"id": "pile", "projects": pile}]
    (bench.home / "workspace.json").write_text(json.dumps({"layers": layers}))

    left, right, top, bottom = desktop.numbers(cover, "_NET_FRAME_EXTENTS")
    script = "\n".join(
        f"wmctrl -F -r '{title}' -e 0,{x},{y},{w - left - right},{h - top - bottom}; wmctrl -F -a '{title}'"
        for title, (x, y, _, _) in reversed(list(zip(titles, frames, strict=True)))
    )

    def arranged(sample, result):
        stack = desktop.numbers(desktop.root, "_NET_CLIENT_LIST_STACKING")[::-1]
        return stack[:count] == [each.wid for each in windows] and [*map(desktop.frame_of, windows)] == frames

    with peers.lattices() as server, lattices.connect() as sdk:

        def contender(name, act):
            return Contender(name, act, arranged, lambda _: (sdk.layers.activate("pile"), desktop.sync()))

        wmctrl = contender("wmctrl script", lambda _: (command("sh", "-c", script), desktop.sync()))
        for surface, act in (
            ("CLI", lambda _: command(LATTICES, "layer", "work")),
            ("MCP", lambda _: server.call("layers_activate", name="work")),
        ):
            work = f"Switch to a running layer of {count} windows ({surface})"
            bench.compare(work, contender("Lattices", act), wmctrl, faster=5, samples=240 // count + 5)


def scanning(bench, count):
    root = bench.home.parent / f"code{count}"
    for index in range(count):
        repository = root / f"team{index % 20}" / f"repo{index}"
        for folder in (".git/objects", ".git/refs", "src/components", "tests", "docs", "node_modules/left-pad/lib"):
            (repository / folder).mkdir(parents=True)
        for file in ("README.md", "pnpm-lock.yaml", "src/main.ts", "src/app.ts", "tests/app.test.ts", "docs/index.md"):
            (repository / file).touch()
        (repository / "package.json").write_text('{"scripts": {"dev": "vite"}}')
        for folder in (".", "node_modules/left-pad"):
            (repository / folder / ".lattices.json").write_text('{"panes": [{"name": "server", "cmd": "pnpm dev"}]}')

    def add_one(sample):
        (root / f"team{sample % 20}" / f"new{sample}").mkdir(exist_ok=True)
        (root / f"team{sample % 20}" / f"new{sample}" / ".lattices.json").write_text("{}")

    def complete(sample, printed):
        return printed.count(f"{root}/") >= count + sample + 1 and "left-pad" not in printed

    def restart(sample):
        add_one(sample)
        command(LATTICES, "daemon", "stop")
        command(LATTICES, "settings", "list")

    def scan(sample):
        return command(LATTICES, "projects", "scan", root)

    pruning = ("(", "-name", "node_modules", "-o", "-name", ".git", ")", "-prune", "-o")
    argv = ("find", root, "-maxdepth", "4", *pruning, "-name", ".lattices.json", "-print")
    find = Contender("find", lambda _: command(*argv), complete, add_one)
    command(LATTICES, "settings", "set", "projects.roots", "[]")
    work = f"Scan {count:,} repositories, one of them new (CLI)"
    bench.compare(work, Contender("Lattices", scan, complete, add_one), find, within=1, samples=10_000 // count + 5)
    if count == 500:
        work = f"Scan {count} repositories, first time after a restart (CLI)"
        bench.compare(work, Contender("Lattices", scan, complete, restart), find, within=1, samples=5, warmup=0)
