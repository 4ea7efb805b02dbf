"""An agent shows the person things on their screen."""


async def run(tour):
    tour.heading("The canvas: an agent points things out. Clicks go through, and nothing takes the focus")
    desk = {"desktop": (await tour.mcp("desktop_open", name="canvas", size="1200x620"))["name"]}
    await tour.mcp("apps_open", app="mousepad", placement="left", **desk)
    menu = (await tour.mcp("computer_resolve", app="mousepad", label="Document", **desk))["frame"]
    stays = {"ttlMs": 0, **desk}
    await tour.mcp("canvas_draw", kind="highlight", **menu, **stays)
    below = {"x": menu["x"] + menu["w"] // 2, "y": menu["y"] + menu["h"] + 8}
    await tour.mcp("canvas_draw", kind="arrow", text="Word wrap is in here", **below, **stays)
    await tour.mcp("canvas_draw", kind="toast", text="The tests pass", style="success", **stays)

    tour.heading("An actor stands for a task until it is cleared")
    tour.cli("canvas", "actors", "put", "ci", "3 of 7 jobs are done", "--state", "working", "--desktop", "canvas")
    await tour.mcp("capture_screenshot", display=0, path=tour.picture("canvas.png"), **desk)
    tour.expect(len(tour.sdk("canvas.clear", **desk).cleared) == 4, "three drawings and an actor were up")
    await tour.mcp("desktop_close", name="canvas")
