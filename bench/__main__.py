import argparse
import importlib
import pkgutil
import re
import signal
from pathlib import Path

from rig.sandbox import sandbox

from bench import chart
from bench.harness import Bench

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "performance.md"
CHART = PAGE.with_name("images") / "targets.svg"


def write(area, table):
    """Replace the area's table in the docs, between its two markers."""
    start, end = f"<!-- bench {area} -->", "<!-- end -->"
    page = PAGE.read_text()
    if start not in page:
        page += f"\n## {area.capitalize()}\n\n{start}\n{end}\n"
    PAGE.write_text(re.sub(f"(?s){start}.*?{end}", lambda _: f"{start}\n{table}\n{end}", page))


def main():
    # A script's background job ignores SIGINT, and so would a peer that is stopped with it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    areas = [each.name for each in pkgutil.iter_modules([str(HERE)]) if each.ispkg]
    parser = argparse.ArgumentParser("scripts/bench")
    parser.add_argument("areas", nargs="*", metavar="area", help=", ".join(areas))
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", default="", metavar="TEXT", help="run the modules with this in their name")
    choice.add_argument("--write", action="store_true", help="put the figures and their chart in docs/")
    options = parser.parse_args()
    if unknown := set(options.areas) - set(areas):
        parser.error(f"no area {unknown.pop()}; they are {', '.join(areas)}")
    for area in options.areas or areas:
        bench = Bench()
        for found in pkgutil.iter_modules([str(HERE / area)]):
            module = importlib.import_module(f"bench.{area}.{found.name}")
            if options.only in found.name and hasattr(module, "run"):
                with sandbox() as bench.home:
                    module.run(bench)
        if options.write and bench.rows:
            write(area, bench.table())
            for path, text in bench.files.items():
                path.write_text(text)
    if options.write:
        CHART.write_text(chart.svg(PAGE.read_text()))


main()
