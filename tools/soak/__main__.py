import argparse
import importlib
import pkgutil
import random
import signal
import sys
from pathlib import Path

from rig.sandbox import sandbox

from soak import _warden

AREAS = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)]) if not each.name.startswith("_")]


def read_options():
    parser = argparse.ArgumentParser("scripts/soak", formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("areas", nargs="*", metavar="area", default=AREAS, help="what to run")
    parser.add_argument("--seed", type=int, default=random.randrange(10_000), help="of every choice")
    parser.add_argument("--minutes", type=float, default=45, help="an area fails when it takes longer")
    parser.add_argument("--megabytes", type=int, default=4000, help="or when all its processes together take more")
    parser.add_argument("--clients", type=int, default=50, help="crowd: how many call at once")
    parser.add_argument("--calls", type=int, default=100_000, help="crowd: how many calls they make")
    parser.add_argument("--gap", type=int, default=250, help="crowd: the mean number of calls between two blows")
    parser.add_argument("--rounds", type=int, default=200, help="browser: how many kills")
    parser.add_argument("--inputs", type=int, default=1000, help="parsers: each gets up to four times as many")
    parser.add_argument("--parser", action="append", metavar="NAME", help="parsers: only this one")
    parser.add_argument("--only", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.areas) - set(AREAS):
        parser.error(f"no area {unknown.pop()}; they are {', '.join(AREAS)}")
    return options


def run(area, options):
    with sandbox() as home:
        importlib.import_module(f"soak.{area}").run(options, random.Random(options.seed))
        for log in home.glob("log/*.log"):
            if "Traceback" in (text := log.read_text()):
                raise SystemExit(f"{log.name} has a trace:\n{text[text.index('Traceback') :][:4000]}")


def main():
    options = read_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that each process clears up after itself
    if _warden.is_watched():
        return run(options.only, options)
    failed = False
    for area in options.areas:
        print(f"{area}, with seed {options.seed}", flush=True)
        argv = [sys.executable, "-m", "soak", *sys.argv[1:], f"--seed={options.seed}", f"--only={area}"]
        problem = _warden.watch(argv, options.minutes, options.megabytes)
        print(f"{area} failed: {problem}" if problem else f"{area} passed", flush=True)
        failed |= bool(problem)
    return int(failed)


sys.exit(main())
