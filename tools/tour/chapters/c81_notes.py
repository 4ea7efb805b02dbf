"""An agent pins a plan, and adds to it while the person has the file open in an editor."""

from pathlib import Path

_PLAN = "- [x] Tag the build\n- [ ] Check the **checkout** flow"
_FIX = "| Route | Before | After |\n|---|--:|--:|\n| /cart | 182 ms | 58 ms |\n\n```python\nrows = db.fetch(ids)\n```"


async def run(tour):
    tour.heading("Pins: an agent shows you things, and takes no focus")
    plan = await tour.mcp("canvas_pin", title="Release", body=_PLAN)
    await tour.mcp("canvas_pin", title="Checkout is faster", body=_FIX)

    tour.heading("A note is a file. You tick a box in an editor while the agent adds a line, and both stay")
    path = Path(plan["path"])
    buffer = path.read_text()
    await tour.mcp("canvas_notes_append", id=plan["id"], text="- [ ] Announce it")
    path.write_text(buffer.replace("[ ]", "[x]"))
    body = tour.cli("canvas", "notes", "get", plan["id"])
    tour.expect("[x] Check" in body and "Announce" in body, "both changes survived")
    tour.expect("«Announce»" in tour.cli("search", "anounce", "--sources", "notes"), "the search found the note")

    tour.let_apps_draw()
    tour.quietly.capture.screenshot(display=0, path=tour.picture("pins.png"))
    tour.cli("canvas", "unpin", "--all", show=False)
