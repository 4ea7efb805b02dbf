import base64
import io
import os
import subprocess

from PIL import Image
from rig.sway import Sway
from rig.waiting import eventually

from bench.desktops import sides
from bench.harness import Contender


def run(bench):
    with sides.beside_x11(bench, Sway) as (ours, x11, cua):
        sides.windows(bench, "sway", ours, x11, cua)
        tree = ours.listing("`swaymsg -t get_tree`", lambda _: ours.desktop.run("swaymsg", "-t", "get_tree"))
        for count in (sides.WINDOWS, 50):
            ours.windows += [ours.desktop.open_window(f"Mail {each}") for each in range(len(ours.windows), count)]
            bench.compare(f"sway: list {count} windows (MCP)", ours.listing(), tree, faster=2, samples=60)
        screenshots(bench, ours, cua)


def screenshots(bench, side, cua):
    desktop, marker = side.desktop, side.moved
    for window in {*side.windows} - {marker}:
        window.close()
    desktop.command("output HEADLESS-2 position 1920 0; output HEADLESS-1 mode 1920x1080")
    for _ in range(3):
        desktop.start("foot", "sh", "-c", f"sleep 1; cat {os.__file__}; sleep 600")
    eventually(lambda: "foot" in desktop.windows())
    side.server.call("windows_place", wid=side.wid, placement={"kind": "frame", "x": 0, "y": 0, "w": 300, "h": 300})

    def grim(_):
        return subprocess.run(["grim", "-o", "HEADLESS-1", "-"], capture_output=True, check=True).stdout

    def shows(sample, result):
        if isinstance(result, dict):
            images = [each["data"] for each in result["content"] if each["type"] == "image"]
            result = base64.b64decode(images[0]) if images else None
        picture = result and Image.open(io.BytesIO(result))
        return picture and picture.height == 1080 and picture.getpixel((150, 250))[:3] == (0, 0, sample)

    def paint(sample):
        marker.ask("paint", sample)
        eventually(lambda: shows(sample, grim(sample)))

    bench.compare(
        "sway: 1080p PNG (MCP)",
        Contender("Lattices", lambda _: side.server.call("capture_screenshot", display=0), shows, paint),
        Contender("`grim`", grim, shows, paint),
        Contender("cua-driver", lambda _: cua.call("get_desktop_state"), shows, paint),
        faster=2,
        samples=20,
        warmup=5,
    )
