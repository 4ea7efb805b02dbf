import asyncio
import importlib
import pkgutil
import sys
from pathlib import Path

from rig.sandbox import LATTICES, sandbox

from tour.guide import Tour, styled

CHAPTERS = {
    found.name.partition("_")[2]: f"tour.chapters.{found.name}"
    for found in pkgutil.iter_modules([str(Path(__file__).with_name("chapters"))])
}

ON_YOUR_OWN = f"""
{styled("On your own desktop", "1")}
  uv tool install .                    or use {LATTICES} as it is
  lattices doctor                      what works here, and how to fix what does not
  lattices start                       in a project's folder: its panes, in this terminal
  lattices windows place left          and `lattices history undo`
  lattices mcp --print-config claude   to give an agent the same verbs"""


async def main(chosen):
    out = Path("out").absolute()
    out.mkdir(exist_ok=True)
    with sandbox() as home:
        async with Tour.begin(home.parent, out) as tour:
            for name in chosen:
                await importlib.import_module(CHAPTERS[name]).run(tour)
    print(f"\nThe hidden desktop is closed. The tour left {', '.join(f'out/{each}' for each in tour.pictures)}.")
    print(ON_YOUR_OWN)


async def record():
    from tour import film  # it needs the tests' libraries, which the chapters do without

    with sandbox() as home:
        async with Tour.begin(home.parent, Path("out").absolute(), film.SIZE) as tour:
            await film.record(tour)


if sys.argv[1:] == ["--record"]:
    asyncio.run(record())
elif unknown := set(sys.argv[1:]) - CHAPTERS.keys():
    sys.exit(f"No chapter {unknown.pop()}; they are {', '.join(CHAPTERS)}.")
else:
    asyncio.run(main(sys.argv[1:] or CHAPTERS))
