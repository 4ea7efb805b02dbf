"""OCR of real windows whose words are known, against Tesseract and RapidOCR reading the whole picture."""

import collections
import json
import os
import re
import subprocess
import textwrap
import time
from pathlib import Path

from rig.waiting import eventually

from bench import peers
from bench.computer.desk import hidden_apps
from bench.harness import Contender

_RAPID = """
import json, sys, time
from rapidocr_onnxruntime import RapidOCR
read = RapidOCR()
read(sys.argv[1])
for path in sys.argv[1:]:
    start = time.perf_counter()
    lines = read(path)[0] or []
    print(json.dumps([" ".join(each[1] for each in lines), time.perf_counter() - start]))
"""
#: Prose and code that every machine with Python has.
_PROSE = textwrap.fill(" ".join(Path(os.__file__).with_name("LICENSE.txt").read_text().split()[40:230]), 70)
_CODE = "\n".join(line[:78] for line in Path(textwrap.__file__).read_text().splitlines()[150:260] if line.strip())
_CODE = "\n".join(_CODE.splitlines()[:22])


def words(text):
    return collections.Counter(re.findall(r"[A-Za-z0-9]{4,}", text))


def share_read(truth, text):
    """RapidOCR drops spaces between words, which is not held against it."""
    squeezed = "".join(text.split())
    return sum(min(count, squeezed.count(word)) for word, count in words(truth).items()) / words(truth).total()


def tesseract(path):
    """On one thread, which is its quicker setting for a screen."""
    env = os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(["tesseract", path, "-"], env=env, capture_output=True, text=True, check=True).stdout


def run(bench):
    with hidden_apps(bench) as apps, peers.lattices(env=apps.desktop.env) as ours:
        (apps.folder / "code").write_text(_CODE)
        shown = f"cat {apps.folder}/code; echo; cat"
        windows = {
            "Mousepad": (lambda: apps.mousepad(_PROSE), _PROSE),
            "Chromium": (lambda: apps.chromium(f"<p style='font: 14px sans-serif'>{_PROSE}"), _PROSE),
            "xterm, its 6×13 bitmap font": (lambda: apps.xterm(shown), _CODE),
            "xterm, light on dark": (lambda: apps.xterm(shown, "-fa", "DejaVu Sans Mono", "-fs", "10", "-rv"), _CODE),
        }
        rows = []
        for name, (start, truth) in windows.items():
            wid = start()
            path = still_picture(ours, wid, apps.folder / f"{len(rows)}.png")
            ours.call("computer_capabilities")
            seen, mine = timed(lambda: ours.call("computer_observe", wid=wid, mode="ocr"))  # noqa: B023
            text = " ".join(each["text"] for each in seen["structuredContent"]["words"])
            rows.append((name, truth, path, (text, mine), timed(lambda: tesseract(path))))  # noqa: B023
            if name.startswith(("Mousepad", "xterm, light")):
                small_change(bench, apps, ours, name, wid)
            apps.quit(wid)
    python = peers.from_pypi("rapidocr-onnxruntime==1.4.4") / "python"
    rapid = subprocess.run(
        [python, "-c", _RAPID, *(row[2] for row in rows)], capture_output=True, text=True, check=True
    )
    for (name, truth, _, *readings), last in zip(rows, rapid.stdout.splitlines(), strict=True):
        shares = [(share_read(truth, text), seconds) for text, seconds in (*readings, json.loads(last))]
        mine, whole, other = (f"{share:.0%} in {seconds * 1000:,.0f} ms" for share, seconds in shares)
        met = round(shares[0][0], 2) >= round(shares[1][0], 2)
        bench.report(
            f"Words read at first sight: {name}",
            mine,
            f"Tesseract {whole}; RapidOCR {other}",
            "",
            "Tesseract's share",
            met,
        )


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def still_picture(ours, wid, path):
    """Taken once the window has text on it and has stopped changing, but for its caret."""
    sizes = []

    def still():
        ours.call("capture_screenshot", wid=wid, path=str(path))
        sizes.append(path.stat().st_size)
        return len(sizes) > 30 and min(sizes[-30:]) > max(12_000, 0.99 * max(sizes[-30:]))

    eventually(still)
    return str(path)


def small_change(bench, apps, ours, name, wid):
    path, typed = str(apps.folder / "now.png"), []
    fresh = iter(
        sorted(words(Path(os.__file__).read_text()).keys() - words(_PROSE + _CODE).keys(), key=str.lower)[200::3]
    )

    def change(_):
        typed.append(next(each for each in fresh if each.isalpha() and each.islower() and len(each) > 4))
        apps.desktop.run(
            "xdotool", "key", "--delay", 0, *(["ctrl+Home", "shift+End"] if name == "Mousepad" else ["ctrl+u"])
        )
        apps.desktop.run("xdotool", "type", "--delay", 0, f"the next word is {typed[-1]} today ")
        still_picture(ours, wid, Path(path))

    def shows(_, result):
        return "today" in str(result)

    bench.compare(
        f"OCR after a line has changed: {name} (MCP)",
        Contender("Lattices", lambda _: ours.call("computer_observe", wid=wid, mode="ocr"), shows, change),
        Contender("Tesseract", lambda _: tesseract(path), shows, change),
        faster=4,
        samples=6,
        warmup=0,
    )
