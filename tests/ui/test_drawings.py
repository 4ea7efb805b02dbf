"""canvas.draw and the actors, as the X server shows them."""

import os
import subprocess
import sys

import pytest
from PIL import Image
from rig.blink import DARK, LIGHT, Onlooker, blink_pid, find_colour, kill_blink, middle
from rig.clients import cli, cli_json, fails_with
from rig.desktop import Rect
from rig.waiting import eventually
from Xlib import X


def shows(person, colour, **options):
    return eventually(lambda: find_colour(person.picture(), colour, **options))


def clicks_on(person, window):
    window.change_attributes(event_mask=X.ButtonPressMask)
    person.desktop.x.sync()
    heard = []

    def so_far():
        while person.desktop.x.pending_events():
            event = person.desktop.x.next_event()
            if event.type == X.ButtonPress:
                heard.append((event.root_x, event.root_y))
        return heard

    return so_far


@pytest.mark.parametrize("composited", [False, True], ids=["plain", "composited"])
def test_drawings_show_where_asked_take_nothing_and_go(person, lattices, composited):
    if composited:
        person.composite()
    lattices.settings.set("ui.theme", "dark")
    window = person.desktop.open_window("app", frame=(100, 100, 900, 600), colour=0x336699)
    clicks = clicks_on(person, window)

    lattices.canvas.draw("highlight", id="box", x=300, y=300, w=200, h=100, style="danger", ttl_ms=0)
    ring = shows(person, DARK["red"], least=60)
    assert ring == pytest.approx((297, 297, 206, 106), abs=2)
    assert person.pixel(400, 350) == "#336699"

    lattices.canvas.draw("arrow", x=600, y=200, to_x=800, to_y=400, style="warning", ttl_ms=0)
    arrow = shows(person, DARK["attention"], least=1)
    assert arrow == pytest.approx((600, 200, 200, 200), abs=5)

    cli("canvas", "draw", "label", "<b>Total</b>", "--x", 600, "--y", 500, "--style", "success", "--ttl-ms", 0)
    label = shows(person, DARK["green"])
    assert label[:2] == pytest.approx((600, 500), abs=3)
    assert label.w > 90  # the tags are text
    person.click(*middle(label))
    eventually(lambda: clicks() == [middle(label)])
    assert (person.keyboard_is_in(), [each.title for each in lattices.windows.list().windows]) == ("app", ["app"])

    lattices.settings.set("ui.theme", "light")
    shows(person, LIGHT["green"])
    brief = lattices.canvas.draw("toast", "Saved", id="box", ttl_ms=200)
    assert (brief.owner, bool(brief.expires_at)) == ("person", True)
    person.sees_no("Lattices highlight")
    person.sees_no("Lattices toast")
    assert len(lattices.call("overlay.clear")["cleared"]) == 2
    eventually(lambda: not person.windows() and person.pixel(*middle(label)) == "#336699")


def test_toasts_stack_on_every_display_and_agents_keep_to_their_own(start_desktop, lattices, agent):
    person = Onlooker(start_desktop(monitors=[(0, 0, 960, 1080), (960, 0, 960, 1080)]))
    lattices.canvas.draw("toast", "Mine", id="mine", ttl_ms=0)
    agent.call("overlay.publish", {"kind": "toast", "text": "x" * 500, "id": "its", "ttlMs": 0, "display": 0})
    eventually(lambda: len(person.windows()) == 3)
    (_, left), (_, right), (_, above) = person.windows()
    assert [middle(left)[0], middle(right)[0]] == pytest.approx([480, 1440], abs=1)
    assert above.y + above.h < left.y
    assert above.w <= 420

    with fails_with("person_only"):
        agent.canvas.clear("mine")
    with fails_with("person_only"):
        agent.canvas.draw("toast", "Replaced", id="mine")
    for bad in ({"kind": "toast"}, {"kind": "highlight", "x": 1, "y": 1}, {"kind": "arrow", "x": 5000, "y": 1}):
        with fails_with("invalid_params"):
            agent.call("canvas.draw", bad)
    for _ in range(49):
        agent.canvas.draw("label", "more", x=10, y=10, ttl_ms=0)
    with fails_with("too_many_drawings"):
        agent.canvas.draw("label", "one too many")
    assert len(agent.canvas.clear().cleared) == 50

    lattices.canvas.draw("toast", "Click me", id="mine", display=1, dismissible=True, ttl_ms=0)
    eventually(lambda: len(person.windows()) == 1)
    person.click(*middle(person.sees("Lattices toast")))
    person.sees_no("Lattices toast")

    crashed = blink_pid(lattices)
    kill_blink(lattices)
    lattices.canvas.draw("toast", "Back", ttl_ms=0)
    person.sees("Lattices toast")
    assert blink_pid(lattices) != crashed


def test_an_actor_speaks_walks_shows_its_panel_and_brings_its_app(person, lattices, home):
    person.desktop.open_window("wanted", "Wanted")
    person.desktop.open_window("front")
    Image.new("RGB", (64, 64), "#ff00aa").save(picture := home.parent / "face.png")
    actors = lattices.canvas.actors
    actors.put("ci", "Building", asset=str(picture), x=1000, y=500, target_app="Wanted")
    assert middle(shows(person, "#ff00aa")) == (1000, 500)
    person.sees("Lattices speech ci")

    lattices.call("overlay.actor.moveTo", {"id": "ci", "x": 1400, "y": 800, "durationMs": 100, "easing": "spring"})
    eventually(lambda: (box := find_colour(person.picture(), "#ff00aa")) and middle(box) == (1400, 800))
    assert actors.put("ci", "", asset="teal", state="done").target_app == "Wanted"
    person.sees_no("Lattices speech ci")
    shows(person, "#25c2a0")

    html = f'<table bgcolor="#00aa55"><tr><td width=200>3 of 7</td></tr></table><img src="{picture}">'
    lattices.call("overlay.actor.hud", {"id": "ci", "hudHTML": html})
    person.click(1400, 800)
    shows(person, "#00aa55")
    assert not find_colour(person.picture(), "#ff00aa")
    eventually(lambda: person.keyboard_is_in() == "wanted")

    with fails_with("unsupported", "network"):
        actors.attach("ci", hud_url="https://example.invalid/")
    with fails_with("invalid_params", "not a picture"):
        actors.put("ci", asset="/dev/null")
    with fails_with("actor_not_found"):
        actors.move("cd", 1, 1)
    assert not actors.show("toggle").visible
    eventually(lambda: not person.windows())
    assert [each.id for each in actors.show().actors] == ["ci"]
    person.sees("Lattices actor ci")
    assert lattices.canvas.clear("ci").cleared == ["ci"]
    person.sees_no("Lattices actor ci")


def test_at_scale_2_points_stay_and_sizes_double(person, lattices, monkeypatch):
    monkeypatch.setenv("QT_SCALE_FACTOR", "2")
    lattices.settings.set("ui.theme", "dark")
    lattices.canvas.draw("highlight", x=600, y=400, w=400, h=200, style="danger", ttl_ms=0)
    assert shows(person, DARK["red"], least=100) == pytest.approx((592, 392, 416, 216), abs=2)
    lattices.canvas.actors.put("a", asset="teal", x=1400, y=800)
    eventually(lambda: person.frame("Lattices actor") == Rect(1348, 748, 104, 104))


def test_a_hidden_desktop_has_a_blink_of_its_own(person, lattices):
    lattices.settings.set("ui.theme", "dark")
    lattices.desktop.open("work", size="800x600")
    lattices.canvas.draw("label", "There", x=100, y=100, style="success", ttl_ms=0, desktop="work")

    def there():
        return find_colour(Image.open(lattices.capture.screenshot(display=0, desktop="work").path), DARK["green"])

    assert eventually(there)[:2] == pytest.approx((100, 100), abs=3)
    assert not person.windows()
    lattices.desktop.close("work")
    eventually(lambda: not blink_pid(lattices))


def test_without_qt_the_error_names_the_fix(openbox, home):
    (home.parent / "sitecustomize.py").write_text("import sys; sys.modules['PySide6'] = None")
    without = {"PYTHONPATH": str(home.parent)}
    assert subprocess.run([sys.executable, "-c", "import PySide6"], env=os.environ | without, check=False).returncode
    for words in (["canvas", "draw", "toast", "Hello"], ["ui", "autostart"]):
        error = cli_json(*words, env=without, status=1)
        assert (error["code"], error["hint"]) == ("helper_not_installed", "Run: lattices helpers install blink")
