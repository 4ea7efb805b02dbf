"""Saying what is wanted, and taking it back."""


async def run(tour):
    sdk = tour.quietly
    before = sdk.windows.get(app="calculator").frame

    tour.heading("In plain words, offline: one sentence, and one undo")
    tour.cli("do", "put the calculator on the left and my cidery terminal top right")
    tour.expect(sdk.windows.get(app="calculator").frame.x == 0, "the calculator went to the left")
    tour.cli("assistant", "preview", "put photoshop on the right")
    tour.cli("do", "put it back")
    tour.expect(sdk.windows.get(app="calculator").frame == before, "undo put it back")
