"""The palette, from a key at the X server to the pixels that the server then has."""

import os
import random
import select
import subprocess
import sys
import time
from pydoc_data.topics import topics

import psutil
from rig.blink import Onlooker, blink_pid
from rig.desktop import Desktop, Rect
from rig.waiting import eventually
from Xlib import XK, X
from Xlib.ext import xtest

import lattices
from bench.harness import Contender, Timing

ENTRIES, FRAME = 5000, 1000 / 60
_PALETTE = "Lattices palette"
_COLD_QT = """
from PySide6.QtWidgets import QApplication, QLineEdit
app = QApplication(["cold", "-platform", "xcb"])
box = QLineEdit(styleSheet="background: #345")
box.setGeometry(560, 240, 800, 600)
box.show()
app.exec()
"""
_PAPER = 0xFF00FF


class Watcher:
    """Presses keys, and looks at a strip of the screen until it changes."""

    def __init__(self, desktop):
        self.x, self.root = desktop.x, desktop.root

    def press(self, *names):
        codes = [self.x.keysym_to_keycode(XK.string_to_keysym(each)) for each in names]
        for kind, order in ((X.KeyPress, codes), (X.KeyRelease, codes[::-1])):
            for code in order:
                xtest.fake_input(self.x, kind, code)
        self.x.flush()

    def look(self, area):
        return self.root.get_image(*area, X.ZPixmap, 0xFFFFFFFF).data

    def until(self, area, wanted):
        deadline = time.monotonic() + 5
        while not wanted(self.look(area)):
            if time.monotonic() > deadline:
                return False
            select.select([], [], [], 0.0005)
        return True


def _names():
    """From the words of Python's own help, which the matcher was not made for."""
    words = sorted(
        {each for text in topics.values() for each in text.lower().split() if each.isalpha() and each.isascii()}
    )
    draw = random.Random(8)
    return [" ".join(draw.sample(words, draw.randint(2, 4))).title() for _ in range(ENTRIES)]


def _install(folder, names):
    folder.mkdir(parents=True)
    for number, name in enumerate(names):
        (folder / f"app{number}.desktop").write_text(f"[Desktop Entry]\nType=Application\nName={name}\nExec=true\n")


def _opening(bench, sdk, desktop, watcher, names):
    """rofi is spared the hotkey's way to it: its time begins when it is started."""
    middle, listing = Rect(760, 470, 400, 60), bench.home.parent / "names"
    listing.write_text("\n".join(names))
    bare, started = watcher.look(middle), []

    def painted(pixels):
        """Covered, and with more on it than a background."""
        return pixels[:4] != bare[:4] and pixels != pixels[:4] * (len(pixels) // 4)

    def program(name, argv, ready):
        def act(sample):
            started.append(subprocess.Popen(argv, env=desktop.env, stderr=subprocess.DEVNULL))
            return watcher.until(middle, ready)

        def check(sample, seen):
            started[-1].kill()
            started.pop().wait()
            return watcher.until(middle, bare.__eq__) and seen

        return Contender(name, act, check, settle)

    def settle(sample):
        eventually(lambda: psutil.Process(blink).cpu_percent(0.06) + psutil.Process(daemon).cpu_percent(0.06) == 0)

    def press(sample):
        watcher.press("Control_L", "Alt_L", "space")
        return watcher.until(middle, painted)

    def close(sample, seen):
        eventually(lambda: Onlooker(desktop).keyboard_is_in() == _PALETTE)
        watcher.press("Escape")
        return watcher.until(middle, bare.__eq__) and seen

    blink, daemon = blink_pid(sdk), sdk.daemon.status().pid
    ours = Contender("Lattices", press, close, settle)
    qt = program("a cold Qt window", [sys.executable, "-c", _COLD_QT], lambda pixels: pixels[:4] != bare[:4])
    rofi = program("rofi", ["rofi", "-no-config", "-dmenu", "-pid", f"{listing}.pid", "-input", listing], painted)
    bench.compare(f"Palette: hotkey to first paint, {ENTRIES:,} entries", ours, qt, faster=5, samples=10, warmup=1)
    bench.compare("The same, against rofi with the same entries", ours, rofi, within=1, samples=10, warmup=1)


def _typing(bench, sdk, desktop, watcher, names):
    person, draw, took = Onlooker(desktop), random.Random(9), []
    watcher.press("Control_L", "Alt_L", "space")
    eventually(lambda: person.keyboard_is_in() == _PALETTE)
    card = person.sees(_PALETTE)
    # Qt paints the box and the rows in one pass, and sends them to the server together.
    box = Rect(card.x + 16, card.y + 26, 400, 4)
    for name in draw.sample(names, 10):
        for letter in name.lower():
            select.select([], [], [], 0.07)
            before, start = watcher.look(box), time.perf_counter()
            watcher.press(letter.strip() or "space")
            if letter.strip() and watcher.until(box, before.__ne__):
                took.append((time.perf_counter() - start) * 1000)
        eventually(lambda name=name: sdk.palette.status().rows[:1] == [name])
        watcher.press("Control_L", "u")
    watcher.press("Escape")
    took.sort()
    timing = Timing(took[len(took) // 2], took[int(0.95 * len(took))])
    worst = f"slowest of {len(took)}: {took[-1]:.1f} ms"
    bench.report(f"Palette: key to paint, {ENTRIES:,} entries", timing, "", worst, "p95 in 16.7 ms", timing.p95 < FRAME)


def _idle(bench, sdk, desktop):
    Onlooker(desktop).sees_no(_PALETTE)
    processes = [psutil.Process(pid) for pid in (blink_pid(sdk), sdk.daemon.status().pid)]

    def wakeups():
        threads = [psutil.Process(thread.id) for each in processes for thread in each.threads()]
        return sum(each.num_ctx_switches().voluntary for each in threads)

    time.sleep(2)
    before = wakeups()
    time.sleep(5)
    count = wakeups() - before
    bench.report("Wakeups of Blink and the daemon in 5 idle seconds, hotkeys held", count, "", "", "none", not count)


def run(bench):
    names, desktop = _names(), Desktop(bench.home.parent, "openbox")
    _install(bench.home.parent / ".local/share/applications", names)
    os.environ["DISPLAY"] = desktop.display
    sdk = lattices.connect()
    try:
        desktop.open_window(frame=(0, 0, 1920, 1080), colour=_PAPER)
        watcher = Watcher(desktop)
        sdk.hotkeys.enable()
        eventually(lambda: sdk.palette.open(names[0]).rows[:1] == names[:1], 30)
        sdk.palette.toggle()
        Onlooker(desktop).sees_no(_PALETTE)
        _opening(bench, sdk, desktop, watcher, names)
        _typing(bench, sdk, desktop, watcher, names)
        _idle(bench, sdk, desktop)
    finally:
        sdk.close()
        desktop.close()
