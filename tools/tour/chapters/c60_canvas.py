"""An agent shows the person things on their screen."""

from rig.waiting import eventually


async def run(tour):
    tour.heading("The canvas: an agent points things out. Clicks go through, and nothing takes the focus")
    desk = {"desktop": (await tour.mcp("desktop_open", name="canvas", size="1200x620"))["name"]}
    (plan := tour.user / "release.txt").write_text("Release 2.4\n\nFreeze: Monday\nShip: 31 February\n")
    await tour.mcp("apps_open", app="mousepad", files=[str(plan)], placement="left", **desk)
    wid = eventually(lambda: tour.quietly.windows.list(**desk).windows)[0].wid
    stays = {"ttlMs": 0, **desk}
    await tour.mcp("canvas_draw", kind="highlight", wid=wid, x=6, y=97, w=190, h=20, style="danger", **stays)
    arrow = {"x": 360, "y": 200, "toX": 215, "toY": 112, "style": "danger"}
    await tour.mcp("canvas_draw", kind="arrow", text="No such day", wid=wid, **arrow, **stays)
    await tour.mcp("canvas_draw", kind="toast", text="One date needs your eye", style="warning", **stays)

    tour.heading("An actor stands for a task until it is cleared")
    tour.cli("canvas", "actors", "put", "ci", "3 of 7 jobs are done", "--state", "working", "--desktop", "canvas")
    await tour.mcp("capture_screenshot", display=0, path=tour.picture("canvas.png"), **desk)
    tour.expect(len(tour.sdk("canvas.clear", **desk).cleared) == 4, "three drawings and an actor were up")
    await tour.mcp("desktop_close", name="canvas")
