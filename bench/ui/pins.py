"""Fifty pins on an X server. A sample ends when the server has the new pixels."""

import os
import time

from rig.blink import Onlooker, blink_pid
from rig.desktop import Desktop, Rect
from Xlib import XK, X
from Xlib.ext import xtest

import lattices
from bench.harness import Contender, interleave
from bench.workspace.footprint import megabytes, wakeups

_FRAME = 16.7
_BODY = "- [x] Tag **2.4**\n- [ ] Ship\n\n| Route | ms |\n|---|--:|\n| /cart | 58 |\n\n```python\nreturn {}\n```"


def until_repainted(desktop, name, frame, act):
    def pixels():
        return desktop.root.get_image(*frame, X.ZPixmap, 0xFFFFFFFF).data

    def settle(sample):
        time.sleep(0.05)
        before[:] = [pixels()]

    def timed(sample):
        act(sample)
        deadline = time.monotonic() + 2
        while pixels() == before[0] and time.monotonic() < deadline:
            time.sleep(0.0005)

    before = []
    return Contender(name, timed, lambda *_: pixels() != before[0], settle)


def measure(bench, desktop, sdk):
    person, canvas = Onlooker(desktop), sdk.canvas
    for number in range(49):
        canvas.pin(title=f"Note {number}", body=_BODY.format(number), at="top-left")
    canvas.pin(title="Live", body=_BODY, x=1500, y=700)
    person.sees("Pin: live")
    first_line, spare = Rect(1516, 742, 330, 20), canvas.notes.create("Spare", _BODY).id

    def key(sample):
        code = desktop.x.keysym_to_keycode(XK.XK_m)
        for kind in (X.KeyPress, X.KeyRelease):
            xtest.fake_input(desktop.x, kind, code)
        desktop.x.flush()

    def report(work, frame, act, target=_FRAME):
        timing = interleave([until_repainted(desktop, work, frame, act)], 30)[work]
        bench.report(f"{work}, with 50 pins", timing, target=f"{target} ms", met=timing.median <= target)

    report("A write to its pixels", first_line, lambda n: canvas.notes.write("live", f"Step {n}\n\n{_BODY}"))
    report("A move to its pixels", Rect(1490, 780, 40, 4), lambda n: canvas.move("live", x=1510 - n % 2 * 10, y=700))
    corner = Rect(1560, 1040, 60, 10)
    pinning = until_repainted(desktop, "pin", corner, lambda _: canvas.pin(spare, at="bottom-right"))
    settle, pinning.before = pinning.before, lambda sample: (canvas.unpin(spare), settle(sample))
    bench.report("One more pin to its pixels, with 50 pins", interleave([pinning], 20)["pin"])

    canvas.notes.write("live", "")
    canvas.focus("live", edit=True)
    person.type("m")
    report("A key in a pin to its pixels", Rect(1516, 742, 330, 14), key)
    person.press("Escape")

    time.sleep(1)
    processes = sdk.daemon.status().pid, blink_pid(sdk)
    before = sum(map(wakeups, processes))
    time.sleep(3)
    woken = sum(map(wakeups, processes)) - before
    bench.report("Wakeups of the daemon and Blink in 3 idle seconds, with 50 pins", woken, target="0", met=not woken)
    bench.report("Blink's memory with 50 pins", f"{megabytes(processes[1]):.0f} MB")


def run(bench):
    desktop = Desktop(bench.home.parent)
    os.environ["DISPLAY"] = desktop.display
    try:
        with lattices.connect() as sdk:
            measure(bench, desktop, sdk)
    finally:
        desktop.close()
