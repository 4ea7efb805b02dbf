"""Two desks, saved as layers, and switching between them with one command."""

import json

_PANES = [{"name": "recipes", "cmd": "clear; cat cider.md", "size": 55}, {"name": "shell"}]


def frames(tour, saved):
    return [tour.quietly.windows.get(each.wid).frame for each in saved.windows]


async def run(tour):
    folder = tour.user / "cidery"
    folder.mkdir()
    (folder / "cider.md").write_text("# Cider\n\n1. Press the apples\n2. Add yeast\n3. Wait\n")
    (folder / ".lattices.json").write_text(json.dumps({"panes": _PANES}))
    sdk = tour.quietly
    if not sdk.windows.list().windows:
        sdk.apps.open("calculator", placement="center")

    tour.heading("Layers: save the desk as it is")
    first = tour.sdk("layers.save", "orchard")
    before = frames(tour, first)

    tour.heading("Another project's desk, declared in workspace.json and opened by one command")
    file = tour.user / ".lattices" / "workspace.json"
    workspace = json.loads(file.read_text())
    entries = [{"path": "~/cidery", "tile": "3x1:1,1-2,1"}, {"app": "Calculator", "tile": "right-third"}]
    workspace["layers"].append({"id": "cidery", "projects": entries})
    file.write_text(json.dumps(workspace, indent=2))
    tour.cli("layer", "cidery")
    tour.cli("map", "--width", "56")

    tour.heading("An agent switches back, and you can take that back too")
    await tour.mcp("layers_activate", name="orchard")
    tour.expect(frames(tour, first) == before, "the first desk came back as it was saved")
    tour.cli("history", "undo")
    tour.expect(sdk.desktop.snapshot().active_layer.id == "cidery", "undo went back to the other layer")
    tour.cli("layer", "orchard", show=False)
