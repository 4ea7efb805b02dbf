import argparse
import importlib
import pkgutil
import random
from pathlib import Path

from rig.sandbox import sandbox


def main():
    areas = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)]) if each.name != "__main__"]
    parser = argparse.ArgumentParser("scripts/soak")
    parser.add_argument("areas", nargs="*", metavar="area", help=", ".join(areas))
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=random.randrange(10_000))
    options = parser.parse_args()
    if unknown := set(options.areas) - set(areas):
        parser.error(f"no area {unknown.pop()}; they are {', '.join(areas)}")
    for area in options.areas or areas:
        print(f"{area}: {options.rounds} rounds, seed {options.seed}", flush=True)
        with sandbox() as home:
            importlib.import_module(f"soak.{area}").run(options.rounds, random.Random(options.seed))
            for log in home.glob("log/*.log"):
                if "Traceback" in (text := log.read_text()):
                    raise SystemExit(f"{log.name} has a trace:\n{text[text.index('Traceback') :][:4000]}")


main()
