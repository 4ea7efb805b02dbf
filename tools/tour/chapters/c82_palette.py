"""The palette and the map, opened as the person would."""

from rig.waiting import eventually


async def run(tour):
    sdk = tour.quietly

    tour.heading("Hotkeys for any verb, a palette over everything, and a map to drag windows on")
    tour.cli("hotkeys", "bind", "mod+w", "intents.run", '{"text": "calculator left"}')
    tour.cli("palette", "open", "tile top", show=False)
    rows = eventually(lambda: [each for each in sdk.palette.status().rows if each.startswith("Tile top")])
    tour.say(", ".join(rows[:4]))
    sdk.capture.screenshot(display=0, path=tour.picture("palette.png"))
    tour.cli("palette", "map", show=False)
    tour.expect(sdk.palette.status().map, "the map opened")
    sdk.palette.map()
