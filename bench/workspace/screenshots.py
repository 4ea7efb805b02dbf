"""A whole display as a PNG, with real apps on it."""

import base64
import contextlib
import io
import os
from pathlib import Path

from PIL import Image
from rig.clients import cli
from rig.desktop import Desktop
from rig.waiting import eventually

import lattices
from bench import peers
from bench.harness import Contender


def run(bench):
    for size in ("1920x1080", "3840x2160"):
        with contextlib.closing(Desktop(bench.home.parent, size=size)) as desktop:
            os.environ["DISPLAY"] = desktop.display
            compare(bench, desktop, tuple(map(int, size.split("x"))))
            # The daemon keeps to its display's number, which another X server may take once this one has ended.
            cli("daemon", "stop", "--all")


def compare(bench, desktop, size):
    text = Path(os.__file__)
    desktop.start("mousepad", "--disable-server", text)
    for _ in range(2):
        desktop.start("xterm", "-fa", "DejaVu Sans Mono", "-e", "sh", "-c", f"sleep 1; cat {text}; sleep 600")
    eventually(lambda: len(desktop.wids) == 3 and all(map(desktop.is_showing, desktop.wids)))
    with lattices.connect() as sdk:
        sdk.layout.distribute()
        marker = desktop.open_window()
        sdk.windows.place(marker.wid, {"kind": "frame", "x": 0, "y": 0, "w": 100, "h": 100})

    def paint(sample):
        marker.change_attributes(background_pixel=sample)
        marker.clear_area()
        desktop.sync()

    def shows(sample, result):
        (data,) = (each["data"] for each in result["content"] if each["type"] == "image")
        picture = Image.open(io.BytesIO(base64.b64decode(data)))
        return picture.size == size and picture.getpixel((50, 60))[:3] == (0, 0, sample)

    with peers.lattices() as ours, peers.xa11y() as xa11y:
        bench.compare(
            f"{size[1]}p PNG (MCP)",
            Contender("Lattices", lambda _: ours.call("capture_screenshot", display=0), shows, paint),
            Contender("xa11y", lambda _: xa11y.call("screenshot"), shows, paint),
            faster=4,
            warmup=10,
        )
