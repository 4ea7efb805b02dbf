"""From a sentence, or a mouse button, to windows in their places."""

import contextlib
import os
import subprocess

from rig.desktop import Desktop
from rig.sandbox import LATTICES

import lattices
from bench.harness import Contender

SIDES = ("left", "right")


def crowd(desktop, user):
    for number in range(198):
        desktop.open_window(f"Report {number} of the quarter - Office", f"Office{number % 20}")
    for number in range(500):
        (user / "src" / f"service-{number}" / ".git").mkdir(parents=True)
    (apps := user / ".local/share/applications").mkdir(parents=True)
    for number in range(300):
        (apps / f"tool{number}.desktop").write_text(f"[Desktop Entry]\nName=Tool {number}\nExec=true\n")


def run(bench):
    with contextlib.closing(Desktop(bench.home.parent)) as desktop:
        os.environ["DISPLAY"] = desktop.display
        firefox, slack = (desktop.open_window(app=app) for app in ("firefox", "Slack"))

        def phrase(sample):
            return f"put firefox on the {SIDES[sample % 2]} and slack top {SIDES[~sample % 2]}"

        def placed(sample, result):
            return (desktop.frame_of(firefox).x, desktop.frame_of(slack).x) == [(0, 960), (960, 0)][sample % 2]

        def by_cli(sample):
            subprocess.run([LATTICES, "do", phrase(sample)], capture_output=True, check=True)

        with lattices.connect() as client:
            by_sdk = Contender("Lattices", lambda sample: client.intents.run(text=phrase(sample)), placed)
            bench.compare("A sentence that places two windows (SDK)", by_sdk)
            bench.compare("The same (CLI)", Contender("Lattices", by_cli, placed))
            crowd(desktop, bench.home.parent)
            bench.compare("The same among 200 windows, 500 projects and 300 apps (SDK)", by_sdk, samples=20)
