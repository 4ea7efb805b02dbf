import json

from rig.clients import cli, fails_with
from rig.launchpad import OFF, connected
from rig.waiting import eventually

LIME, SKY = 17, 41


def test_a_spare_pad_goes_to_a_layer_and_the_active_one_is_lit(jack, openbox, lattices, home):
    window, frames = openbox.open_window(), {}
    for side in ("left", "right"):
        lattices.windows.place(window.wid, side)
        lattices.layers.save(side)
        frames[side] = openbox.frame_of(window)
    pad = connected(jack, lattices)
    cli("pad", "bind", "bottom1", "layers.activate", '{"name": "Left"}', "--colour", "lime")
    lattices.pad.bind("top3", "layers.switch", {"index": 1})
    lattices.pad.bind("cc80", "windows.place", {"wid": window.wid, "placement": "top"})
    pad.shows({11: LIME + 2, 93: SKY, 80: SKY + 2})

    pad.press(11)
    pad.shows({11: LIME, 93: SKY + 2})
    eventually(
        lambda: (
            openbox.frame_of(window) == frames["left"]
            and lattices.history.list().receipts[0].action == "layers.activate"
        )
    )
    lattices.history.undo()
    pad.shows({11: LIME + 2, 93: SKY})
    pad.press(80)
    eventually(lambda: openbox.frame_of(window).w > frames["left"].w)

    lattices.pad.unbind("cc80")
    pad.shows({80: OFF})
    file = home / "spare-pads.json"
    file.write_text(file.read_text().replace("bottom1", "bottom2"))
    pad.shows({11: OFF, 12: LIME + 2})
    for approve in ("cc91", "note91", "cc91@2"):
        with fails_with("pad_not_spare", f"uses {approve} itself"):
            lattices.pad.bind(approve, "windows.list")


def test_a_binding_shadows_nothing_and_has_its_authors_rights(lattices, agent, home):
    for key in ("top1", "top5", "bottom4", "bottom8", "approve", "cc128"):
        with fails_with("pad_not_spare", "top3, top4, top6"):
            lattices.pad.bind(key, "windows.list")
    with fails_with("invalid_params"):
        lattices.pad.bind("top3", "layers.activate", {"nme": "web"})
    with fails_with("person_only"):
        agent.pad.bind("top3", "pad.stop")
    lattices.pad.bind("top3", "pad.stop")
    for refused in (lambda: agent.pad.bind("top3", "windows.list"), lambda: agent.pad.press("top3")):
        with fails_with("person_only"):
            refused()
    agent.pad.bind("top4", "windows.list")

    file = home / "spare-pads.json"
    written = json.loads(file.read_text())
    written["pads"]["top1"] = written["pads"]["top3"]
    written["pads"]["top4"]["action"]["type"] = "pad.stop"
    file.write_text(json.dumps(written))
    states = {each.key: each.state for each in lattices.pad.spare().pads}
    assert (states["top3"], "Only the person" in states["top4"], "no spare pad" in states["top1"]) == ("ready", 1, 1)
    file.write_text("{")
    assert "spare-pads.json:1" in lattices.pad.spare().warning
    assert [each.key for each in lattices.pad.frame().spare] == ["top3"]
