"""An agent works out a price in the calculator and writes it into a file with the editor."""

import re
import subprocess

from rig.waiting import eventually


def prepare(tour):
    # The calculator would otherwise fetch exchange rates.
    subprocess.run(["gsettings", "set", "org.gnome.calculator", "refresh-interval", "0"], check=True)
    (invoice := tour.user / "invoice.txt").touch()
    return invoice


async def run(tour):
    invoice = prepare(tour)

    tour.heading("Computer use: an agent opens two apps on a desktop of its own, and reads one")
    desk = {"desktop": (await tour.mcp("desktop_open", name="sums", size="1200x620"))["name"]}
    await tour.mcp("apps_open", app="mousepad", files=[str(invoice)], placement="right", **desk)
    await tour.mcp("apps_open", app="calculator", placement="left", **desk)
    tour.say((await tour.mcp("computer_observe", app="calculator", find="textbox", **desk))["text"])

    tour.heading("Each act says what it changed, and a batch does many in one call")
    tour.say((await tour.mcp("computer_click", app="calculator", label="4", **desk))["changed"])
    steps = [*({"do": "click", "label": key} for key in "8×12"), {"do": "click", "label": "=", "expect": "576"}]
    played = await tour.mcp("computer_play", app="calculator", steps=steps, **desk)
    tour.say(changed := played["steps"][-1]["result"]["changed"])
    total = re.search(r'textbox = "(\d+)"', changed)[1]

    tour.heading("The result goes into the editor, which is in the background, and is saved by its menu")
    line = f"48 crates × 12 € = {total} €"
    tour.say((await tour.mcp("computer_type", app="mousepad", text=line, **desk))["changed"])
    await tour.mcp("computer_click", app="mousepad", menu="File > Save", **desk)
    eventually(invoice.read_text)
    tour.expect(invoice.read_text() == "48 crates × 12 € = 576 €", "the file holds the sum")
    await tour.mcp("capture_screenshot", display=0, path=tour.picture("computer.png"), **desk)
    await tour.mcp("desktop_close", name="sums")
