"""Finding a window by a misspelt name, and text that has since left the screen."""

import json

from rig.waiting import eventually

_PANES = [{"name": "log", "cmd": "clear; cat press.log"}]


async def run(tour):
    folder, sdk = tour.user / "press", tour.quietly
    folder.mkdir()
    (folder / "press.log").write_text("09:14 crate 7 weighed\n09:15 Hydraulic pressure too low at valve 3\n")
    (folder / ".lattices.json").write_text(json.dumps({"panes": _PANES}))
    launched = sdk.sessions.launch(folder, placement="center")
    eventually(lambda: "valve" in sdk.terminals.capture(launched.session).text)

    tour.heading("Search: a terminal's text, misspelt")
    tour.expect("«Hydraulic»" in tour.cli("search", "hydralic", "presure"), "the search found the line")

    tour.heading("Screen memory is off until you turn it on. Then an agent finds what has left the screen")
    tour.cli("ocr", "enable", show=False)
    tour.cli("scan", launched.wid)
    tour.cli("sessions", "kill", launched.session, show=False)
    found = (await tour.mcp("ocr_search", query="valve"))["results"]
    tour.expect(found, "screen memory kept the line")
    tour.say(found[0]["snippet"])

    tour.heading("And it forgets when you ask")
    tour.cli("ocr", "disable", show=False)
    tour.cli("ocr", "forget", "--all")
    tour.expect(not sdk.ocr.search("valve").results, "the line was forgotten")
