"""A spoken command, without the microphone."""


async def run(tour):
    sdk = tour.quietly
    before = sdk.windows.get(app="calculator").frame

    tour.heading("What `lattices voice listen` does with the words that it hears")
    tour.cli("voice", "simulate", "Put the calculator top right.")
    tour.expect(sdk.windows.get(app="calculator").frame != before, "the calculator moved")
    tour.cli("voice", "simulate", "Kill the cidery session.")
    tour.cli("voice", "simulate", "No.")
    tour.expect(any("cidery" in each.name for each in sdk.sessions.list().sessions), "the session lives on")
    tour.cli("voice", "simulate", "Put it back.")
    tour.expect(sdk.windows.get(app="calculator").frame == before, "undo put it back")
