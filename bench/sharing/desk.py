"""Taking turns, stopping, recording and reporting, on a 1080p desktop."""

import contextlib
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from rig.desktop import Desktop
from rig.waiting import eventually

import lattices
from bench.harness import Contender, interleave


def run(bench):
    with contextlib.closing(Desktop(bench.home.parent)) as desktop:
        os.environ["DISPLAY"] = desktop.display
        with lattices.connect() as person:
            for part in (leases, revoking, recording, reports, hidden_desktops):
                part(bench, desktop, person)


def timed(bench, work, act, check, before=lambda _: None, samples=20):
    bench.report(work, interleave([Contender("ours", act, check, before)], samples)["ours"])


def leases(bench, desktop, person):
    def turn(_):
        person.computer.lease("bench", "A turn")
        return person.computer.release()

    timed(bench, "Take and release a lease (SDK)", turn, lambda _, released: released.ended, samples=300)


def revoking(bench, desktop, person):
    person.settings.set("computer.attention", "allow")
    wid = desktop.open_window().wid

    def drag(sample):
        with lattices.connect(agent=f"agent {sample}") as agent, contextlib.suppress(lattices.LatticesError):
            agent.computer.drag(wid=wid, x=300, y=300, to_x=500, to_y=400, duration_ms=30_000)

    def begin(sample):
        threads.submit(drag, sample)
        eventually(lambda: desktop.root.query_pointer().mask)

    def revoke(_):
        ended = person.computer.revoke().ended
        while desktop.root.query_pointer().mask:
            pass
        return ended

    with ThreadPoolExecutor() as threads:
        timed(bench, "Revoke mid-drag, until the button is up (SDK)", revoke, lambda _, ended: ended, begin)


def recording(bench, desktop, person):
    def plays(_, stopped):
        return not subprocess.run(["ffmpeg", "-v", "error", "-i", stopped.path, "-f", "null", "-"]).returncode

    def start(_):
        return person.capture.record(display=0)

    timed(bench, "Start a 1080p recording (SDK)", start, lambda n, _: plays(n, person.capture.stop()), samples=6)
    timed(bench, "Stop it and finish the file (SDK)", lambda _: person.capture.stop(), plays, start, samples=6)
    for screen in ("still", "scrolling"):
        if screen == "scrolling":
            script = f"while read -r line; do echo $line; sleep 0.02; done < {os.__file__}"
            desktop.start("xterm", "-maximized", "-e", "sh", "-c", script)
        start(0)
        action = psutil.Process(person.daemon.status().helpers["action"].pid)
        both = [action, *action.children()]
        time.sleep(1)
        used = -sum(sum(each.cpu_times()[:2]) for each in both)
        time.sleep(4)
        used += sum(sum(each.cpu_times()[:2]) for each in both)
        assert plays(0, person.capture.stop())
        bench.report(f"Recording a {screen} 1080p screen at 15 fps: Action and ffmpeg", f"{used / 4:.0%} of a core")


def reports(bench, desktop, person):
    desktop.start("mousepad", "--disable-server", os.__file__)
    eventually(lambda: any(each.app == "Mousepad" for each in person.windows.list().windows))
    person.runs.create("Paging")
    for _ in range(50):
        person.computer.press("Down", app="mousepad")

    def has_pictures(_, report):
        return Path(report.path).read_text().count("<img") == 50

    timed(bench, "Report of 50 steps with pictures (SDK)", lambda _: person.runs.report(), has_pictures, samples=3)


def hidden_desktops(bench, desktop, person):
    def answers(_, opened):
        answered = subprocess.run(["xdotool", "getmouselocation"], env=os.environ | opened.env, capture_output=True)
        person.desktop.close(opened.name)
        return not answered.returncode

    timed(bench, "Open a hidden desktop (SDK)", lambda _: person.desktop.open(), answers, samples=6)
