"""How a model fares with nothing but the default MCP tool list. You bring the model."""

import argparse
import contextlib
import json
import os
from pathlib import Path

from rig.sandbox import sandbox

from bench import peers
from bench.cold import choosing
from bench.cold.jobs import JOBS
from bench.cold.working import Shift, World


def default_tools():
    with peers.lattices() as server:
        return server.request("tools/list")["tools"]


def tasks(options, home):
    print(choosing.prompt(default_tools()))


def mark(options, home):
    misses = list(choosing.misses(json.loads(options.answers.read_bytes()), default_tools()))
    print(*misses, f"{len(choosing.TASKS) - len(misses)} of {len(choosing.TASKS)} right", sep="\n")


def jobs(options, home):
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tools.jsonl").write_text("\n".join(json.dumps(each, ensure_ascii=False) for each in default_tools()))
    del os.environ["LATTICES_CUES"]  # the HUD is part of the product
    with contextlib.ExitStack() as stack:
        world = World(home, stack)
        stack.enter_context(contextlib.chdir(world.documents))  # where an agent works, and so may upload from
        server = stack.enter_context(peers.lattices())
        shift = Shift(world, server, [each for each in JOBS if each.__name__ in options.only], folder)
        shift.serve(server.greeting["instructions"])
    print(f"{sum(each['done'] for each in shift.results)} of {len(shift.results)} done")


def main():
    parser = argparse.ArgumentParser("scripts/bench cold", description=__doc__)
    commands = parser.add_subparsers(required=True)
    commands.add_parser("tasks", help="print the prompt with the 40 tasks").set_defaults(run=tasks)
    marking = commands.add_parser("mark", help="mark the model's answers to it")
    marking.add_argument("answers", type=Path)
    marking.set_defaults(run=mark)
    working = commands.add_parser("jobs", help="set up the 15 jobs, print the agent's brief, and check each job")
    working.add_argument("folder", type=Path, help="for the agent's command, its pictures and a log of its calls")
    names = [each.__name__ for each in JOBS]
    working.add_argument("--only", nargs="+", choices=names, default=names, metavar="JOB")
    working.set_defaults(run=jobs)
    options = parser.parse_args()
    with sandbox() as home:
        options.run(options, home)


main()
