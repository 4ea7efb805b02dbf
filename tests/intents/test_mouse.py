import itertools
import json
import math
import random

import pytest
from rig.clients import cli, crash, fails_with
from rig.desktop import Rect
from rig.waiting import eventually
from Xlib import X
from Xlib.ext import xtest

import lattices as sdk
from lattices.core.domains.mouse.strokes import Tuning, readings

LEFT, RIGHT = Rect(0, 0, 960, 1080), Rect(960, 0, 960, 1080)
MIDDLE, BACK, FORWARD = 2, 8, 9
HERE = (300, 300)


def placing(position, button="forward", name="place", **trigger):
    action = {"type": "windows.place", "params": {"placement": position}}
    return {"id": name, "trigger": {"button": button, "kind": "click"} | trigger, "action": action}


def stroke(desktop, button, *path, traced=None):
    """Faster than a hand, so that the server may merge its moves, unless each is waited for in `traced`."""
    start, *rest = path or [HERE]
    xtest.fake_input(desktop.x, X.MotionNotify, x=start[0], y=start[1])
    xtest.fake_input(desktop.x, X.ButtonPress, button)
    for x, y in rest:
        xtest.fake_input(desktop.x, X.MotionNotify, x=x, y=y)
        desktop.x.sync()
        assert not traced or next(traced).x == x
    xtest.fake_input(desktop.x, X.ButtonRelease, button)
    desktop.x.sync()


def heard_by(desktop, window):
    """Returns a function that waits for the window's next press and release."""
    window.change_attributes(event_mask=X.ButtonPressMask | X.ButtonReleaseMask)
    desktop.x.sync()

    def heard():
        events = []
        while len(events) < 2:
            if (event := desktop.x.next_event()).type in (X.ButtonPress, X.ButtonRelease):
                events.append((event.detail, event.root_x, event.root_y))
        return events

    return heard


def test_nothing_is_taken_until_the_person_turns_it_on(openbox, lattices, agent):
    window = openbox.open_window()
    heard, before = heard_by(openbox, window), openbox.frame_of(window)
    assert not lattices.mouse.shortcuts.upsert(placing("left")).active
    for turn_on in (agent.mouse.shortcuts.enable, lambda: agent.settings.set("mouse.shortcuts", True)):
        with fails_with("person_only"):
            turn_on()
    stroke(openbox, FORWARD)
    assert heard() == [(FORWARD, *HERE)] * 2 and openbox.frame_of(window) == before

    assert lattices.mouse.shortcuts.enable().active
    stroke(openbox, FORWARD)
    eventually(lambda: openbox.frame_of(window) == LEFT)
    lattices.mouse.shortcuts.disable()
    stroke(openbox, FORWARD, (310, 310))
    assert heard() == [(FORWARD, 310, 310)] * 2


def test_strokes_that_match_nothing_reach_the_app(desktop, lattices):
    heard = heard_by(desktop, desktop.open_window())
    lattices.mouse.shortcuts.enable()
    for path in ([HERE], [HERE, (300, 400)], [HERE]):
        stroke(desktop, MIDDLE, *path)
        assert heard() == [(MIDDLE, *path[0]), (MIDDLE, *path[-1])]


def test_a_default_drag_changes_space_and_is_traced_except_over_a_browser(openbox, lattices):
    heard = heard_by(openbox, openbox.open_window(app="firefox"))
    lattices.mouse.shortcuts.enable()
    stroke(openbox, MIDDLE, HERE, (500, 300))
    assert heard() == [(MIDDLE, *HERE), (MIDDLE, 500, 300)]
    events = lattices.listen("mouse.*")
    stroke(openbox, MIDDLE, (900, 900), (1000, 905), (1100, 910), traced=events)
    assert next(events).rule == "space-next" and next(events).ok
    assert openbox.numbers(openbox.root, "_NET_CURRENT_DESKTOP") == [1]


def test_a_crash_gives_the_buttons_back_and_a_restart_takes_them(openbox, lattices):
    window = openbox.open_window()
    heard = heard_by(openbox, window)
    lattices.mouse.shortcuts.upsert(placing("left", "back", kind="shape", shape="l-shape-down-right"))
    lattices.mouse.shortcuts.enable()
    crash(lattices)
    stroke(openbox, BACK)
    assert heard() == [(BACK, *HERE)] * 2
    cli("mouse", "shortcuts", "reload")
    with sdk.connect() as restarted:
        stroke(openbox, BACK, HERE, (300, 420), (400, 420), traced=restarted.listen("mouse.traced"))
    eventually(lambda: openbox.frame_of(window) == LEFT)


def test_the_file_as_people_save_it(home, openbox, lattices):
    window, file = openbox.open_window(), home / "mouse-shortcuts.json"
    lattices.mouse.shortcuts.enable()
    rules = [
        placing("right", "button5") | {"note": "mine"},
        placing("left", "right", "map") | {"action": {"type": "screenmap.flip"}},
    ]
    text = f'\ufeff{{\r\n// ours\r\n"Version": 1,\r\n"rules": {json.dumps(rules)},\r\n}}\r\n'
    (home / "saving").write_text(text)
    (home / "saving").rename(file)
    eventually(lambda: stroke(openbox, FORWARD) or openbox.frame_of(window) == RIGHT)
    assert "no verb 'screenmap.flip'" in lattices.mouse.status().rules[1].state
    lattices.mouse.shortcuts.upsert(placing("left", "back", "more"))
    assert [each.id for each in lattices.mouse.shortcuts.remove("map").rules] == ["place", "more"]
    assert "// ours" in file.read_text() and '"note"' in file.read_text()
    assert len(list(home.glob("mouse-shortcuts.history/*"))) == 2

    file.write_text('{\n"rules": [\n{"id": 1}]}')
    assert "mouse-shortcuts.json:3" in lattices.mouse.status().warning
    with fails_with("invalid_config", "mouse-shortcuts.json:3"):
        lattices.mouse.shortcuts.upsert(placing("left"))
    stroke(openbox, BACK)
    eventually(lambda: openbox.frame_of(window) == LEFT)
    assert len(lattices.mouse.shortcuts.restore_defaults().rules) == 3


def test_a_rule_runs_with_its_authors_rights(openbox, lattices, agent):
    widen = {"type": "settings.set", "params": {"name": "computer.attention", "value": "allow"}}
    own = placing("left")
    lattices.mouse.shortcuts.set({"rules": [own]})
    lattices.mouse.shortcuts.enable()
    with fails_with("person_only"):
        agent.mouse.shortcuts.upsert(own | {"action": {"type": "pad.pair"}})
    assert [each.author for each in agent.mouse.shortcuts.set({"rules": [own]}).rules] == [None]
    for altered in (own | {"action": widen, "author": None}, own | {"Actions": [widen]}):
        lattices.mouse.shortcuts.set({"rules": [own]})
        config = agent.mouse.shortcuts.set({"rules": [altered]}).config
        assert lattices.mouse.shortcuts.set(config).rules[0].author == "tester"
        events = lattices.listen("mouse.shortcutRan")
        stroke(openbox, FORWARD)
        assert next(events).error["code"] == "person_only"
    assert lattices.settings.get("computer.attention").value == "ask"


def test_an_agents_click_sets_off_no_rule(openbox, lattices, agent):
    window = openbox.open_window()
    heard, before = heard_by(openbox, window), openbox.frame_of(window)
    lattices.mouse.shortcuts.upsert(placing("left", "middle"))
    lattices.mouse.shortcuts.enable()
    lattices.settings.set("computer.attention", "allow")
    agent.computer.click(wid=window.wid, x=300, y=300, button="middle")
    assert heard() == [(MIDDLE, *HERE)] * 2 and openbox.frame_of(window) == before


def test_find_and_summon(openbox, lattices):
    openbox.run("xdotool", "mousemove", 40, 50)
    assert "40,50" in cli("mouse").stdout
    events = lattices.listen("mouse.pulsed")
    assert lattices.mouse.summon().verified and next(events).x == 960
    assert openbox.run("xdotool", "getmouselocation").startswith("x:960 y:540 ")
    with fails_with("invalid_params", "no display"):
        lattices.mouse.summon(5000, 5)


def test_the_cursors_appearance_is_kept(home, lattices):
    lattices.settings.cursor_appearance.set(shape="chevron", angle_deg=0)
    crash(lattices)
    kept = json.loads(cli("call", "settings.cursorAppearance.get").stdout)
    assert kept == {"shape": "chevron", "size": "regular", "angleDeg": 0}


def _arc(start, end):
    return [(100 * math.cos(math.radians(each)), 120 * math.sin(math.radians(each))) for each in range(start, end, 10)]


@pytest.mark.parametrize(
    ("corners", "reading"),
    [
        ([(0, 0), (2, 1)], "click"),
        ([(0, 0), (40, 0)], None),
        ([(0, 0), (150, 150)], None),
        ([(0, 0), (200, 0), (0, 10), (100, 20)], None),
        ([(0, 0), (-200, 40)], "left"),
        ([(0, 0), (90, 200)], "down"),
        ([(0, 0), (5, 200), (-90, 205)], "l-shape-down-left"),
        ([(0, 0), (0, -100), (160, -110)], "l-shape-up-right"),
        ([(0, 0), (150, 5), (145, 120)], "reverse-l-right-down"),
        ([(0, 0), (70, 160), (150, 10)], "v-shape"),
        ([(150, 0), (70, -160), (0, 0)], "reverse-v"),
        ([(0, 0), (150, 0), (10, 140), (160, 150)], "z-shape"),
        ([(100, -120), *_arc(0, 181), (-100, -110)], "u-shape"),
        (_arc(-90, 260), "circle"),
        (_arc(0, 400)[::-1], "circle"),
    ],
)
def test_what_a_shaky_hand_drew(corners, reading):
    for seed in range(20):
        shake, steps = random.Random(seed), 30 // len(corners) + 1
        path = [
            (
                a[0] + (b[0] - a[0]) * n / steps + shake.uniform(-2, 2),
                a[1] + (b[1] - a[1]) * n / steps + shake.uniform(-2, 2),
            )
            for a, b in itertools.pairwise(corners)
            for n in range(steps + 1)
        ]
        assert next(iter(readings(path, Tuning())), None) == reading
