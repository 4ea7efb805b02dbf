"""The Demo through the presses that any surface sends, until a real agent needs the pad."""

from rig.hooks import ask, decision_of, tell


def _picture(frame):
    rows = [frame.top, *([*row, key] for row, key in zip(frame.grid, frame.right, strict=True))]
    return "\n".join(" ".join("·" if light == "off" else "■" for light in row) for row in rows)


async def run(tour):
    tour.heading("The pad teaches itself, on a Launchpad, the web page or a terminal")
    tour.cli("pad", "demo", show=False)
    frame = tour.sdk("pad.press", "select", tour.quietly.pad.frame().slots[1])
    tour.say(f"{_picture(frame)}\n{frame.playing.text} Press {frame.playing.guide}.")

    tour.heading("A real agent asks, and the pad is its at once")
    hook, request = ask(tour.quietly, "make deploy", "77c1", cwd=str(tour.user / "orchard"))
    frame = tour.sdk("pad.press", "select", request.agent)
    tour.expect(not frame.playing and frame.request == request.id, "the Demo gave way")
    tour.cli("pad", "press", "approve", frame.agent, frame.request, show=False)
    tour.expect(decision_of(hook) == {"behavior": "allow"}, "the press approved the request that was drawn")
    tell("SessionEnd", "77c1")
