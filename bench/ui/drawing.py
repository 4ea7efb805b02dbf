"""From a call to pixels on the screen, beside a Qt program started for the purpose; and what Blink costs at rest."""

import contextlib
import os
import subprocess
import sys
import time

from rig.blink import DARK, Onlooker, blink_pid
from rig.desktop import Desktop

import lattices
from bench.harness import Contender
from bench.workspace.footprint import megabytes, wakeups

_IDLE_SECONDS = 5
_COLD_QT = f"""
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel
app, label = QApplication([]), QLabel("Saved", styleSheet="background: {DARK["green"]}")
label.setWindowFlags(Qt.ToolTip)
label.setGeometry(600, 500, 80, 30)
label.show()
app.exec()
"""


def run(bench):
    del os.environ["LATTICES_CUES"]
    with contextlib.closing(Desktop(bench.home.parent)) as desktop:
        os.environ["DISPLAY"] = desktop.display
        with lattices.connect() as sdk, lattices.connect(agent="bench") as agent:
            sdk.settings.set("ui.theme", "dark")
            measure(bench, Onlooker(desktop), sdk, agent)


def measure(bench, person, sdk, agent):
    started = []

    def until(point, colour, showing=True):
        deadline = time.monotonic() + 10
        while (person.pixel(*point) == colour) != showing:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.0005)
        return True

    def wipe(_):
        sdk.canvas.clear()
        while started:
            with started.pop() as process:
                process.kill()
        until((606, 514), DARK["green"], showing=False)

    def draw(_):
        sdk.canvas.draw("label", "Saved", x=600, y=500, style="success", ttl_ms=0)
        return until((606, 514), DARK["green"])

    def cold_qt(_):
        started.append(subprocess.Popen([sys.executable, "-c", _COLD_QT]))
        return until((670, 514), DARK["green"])

    def lease(_):
        agent.computer.lease("bench", "Measure the HUD")
        return until((960, 18), DARK["card"])

    def release(_):
        agent.computer.release()
        until((960, 18), DARK["card"], showing=False)

    def seen(sample, result):
        return result

    ours, peer = Contender("Lattices", draw, seen, wipe), Contender("a cold Qt start", cold_qt, seen, wipe)
    bench.compare("`canvas.draw` to its pixels", ours, peer, faster=5, samples=15)
    cold = Contender("Lattices", draw, seen, lambda sample: (wipe(sample), sdk.helpers.stop("blink")))
    bench.compare("The same when Blink has to start", cold, samples=5, warmup=0)
    bench.compare("`computer.lease` to the HUD's pixels", Contender("Lattices", lease, seen, release), samples=15)

    sdk.canvas.actors.put("ci", "Building", state="working")
    time.sleep(1.5)
    processes = blink_pid(sdk), sdk.daemon.status().pid
    before = sum(map(wakeups, processes))
    time.sleep(_IDLE_SECONDS)
    woken = sum(map(wakeups, processes)) - before
    work = f"Wakeups of Blink and the daemon in {_IDLE_SECONDS} idle seconds, with the HUD, a drawing and an actor up"
    bench.report(work, woken, "", "", "none", woken == 0)
    bench.report("Blink's memory", f"{megabytes(processes[0]):.0f} MB")
