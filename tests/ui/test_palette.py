import contextlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig.blink import kill_blink
from rig.clients import cli_json, fails_with
from rig.crew import stand_in
from rig.desktop import Rect
from rig.tmux import panes, project
from rig.waiting import eventually

import lattices as sdk
from lattices.core.blink.map.drops import moved
from lattices.core.blink.palette.form import words_for
from lattices.core.blink.palette.matching import Index, find
from lattices.core.desktop import geometry
from lattices.core.desktop.scene import Display
from lattices.core.domains.palette.entries import Entry

PALETTE, MAP = "Lattices palette", "Lattices map"
LEFT, RIGHT = Rect(0, 0, 960, 1080), Rect(960, 0, 960, 1080)


@pytest.fixture
def summon(person, lattices):
    lattices.hotkeys.enable()

    def summon(words="", keys="ctrl+alt+space", title=PALETTE, enter=False):
        person.press(keys)
        eventually(lambda: person.keyboard_is_in() == title)
        person.type(words)
        if enter:
            person.press("Return")

    return summon


def test_words_forms_and_command_lines_reach_the_desktop(home, openbox, person, lattices, summon):
    browser, chat = openbox.open_window("<b>News</b>", "Firefox"), openbox.open_window("General", "Slack")
    summon("firefox left, slack right", enter=True)
    eventually(lambda: (openbox.frame_of(browser), openbox.frame_of(chat)) == (LEFT, RIGHT))

    summon("windows.place", enter=True)
    eventually(lambda: person.pixel(*_run_button(person)) in ("#82aaff", "#2457d6"))
    person.type("nowhere\t\t\tfirefox")
    person.press("Return")
    eventually(lambda: person.keyboard_is_in() == PALETTE and _has_red(person))
    person.press("shift+Tab", "shift+Tab", "shift+Tab")
    person.type("rig")
    person.press("Return")
    eventually(lambda: openbox.frame_of(browser) == RIGHT)

    summon("layers.save 'my desk'", enter=True)
    eventually(lambda: lattices.layers.list().layers)
    lattices.windows.focus(app="firefox")
    summon("/tile 2x1:1,1", enter=True)
    eventually(lambda: openbox.frame_of(browser) == LEFT)
    summon("my dsek", enter=True)
    eventually(lambda: openbox.frame_of(browser) == RIGHT)

    summon("daemon.stop --all", enter=True)
    eventually(lambda: _has_red(person))
    recent = (home / "palette-recent.json").read_text()
    assert len(json.loads(recent)["keys"]) == 2 and "firefox" not in recent

    kill_blink(lattices)
    summon()
    eventually(lambda: lattices.palette.status().rows[:2] == ["my desk", "windows.place"])
    person.press("Escape")
    person.sees_no(PALETTE)


def _run_button(person):
    card = person.sees(PALETTE)
    return card.x + card.w - 20, card.y + card.h - 26


def _has_red(person):
    """In the lower part, where a complaint is."""
    card = person.sees(PALETTE)
    picture = person.picture(Rect(card.x + 16, card.y + card.h - 130, 300, 90))
    return any(r > g + 70 and abs(g - b) < 15 for _, (r, g, b) in picture.getcolors(1 << 16))


def test_an_answer_goes_to_the_request_that_is_shown_or_to_none(person, lattices, summon):
    def ask(name):
        with sdk.connect(agent=name) as agent:
            return agent.call("agents.ask", {"sessionId": name, "summary": f"deploy {name}"})

    def armed():
        return person.pixel(*_run_button(person)) in ("#4fd68a", "#12753f")

    with ThreadPoolExecutor() as pool:
        asked = []
        try:
            for name in ("one", "two", "three"):
                asked.append(pool.submit(ask, name))
                eventually(lambda: len(lattices.agents.list().queue) == len(asked))
            one, _, three = lattices.agents.list().queue
            summon("deploy one", enter=True)
            eventually(armed)
            lattices.agents.reject(one)
            eventually(lambda: not armed())
            person.press("ctrl+Return", "Escape", "ctrl+a")
            person.type("deploy two")
            person.press("Return")
            eventually(armed)
            person.press("Return")
            person.click(*_run_button(person))
            assert "rejected" in str(asked[0].exception(20)) and not asked[1].exception(20)
            assert lattices.agents.list().queue == [three]
        finally:
            for each in lattices.agents.list().queue:
                lattices.agents.reject(each)


def test_an_agent_can_neither_open_it_nor_work_it(openbox, person, lattices, agent, summon):
    window = openbox.open_window()
    for method in ("palette.toggle", "palette.open", "palette.map", "palette.status", "palette.stock"):
        with fails_with("person_only"):
            agent.call(method)
    with fails_with("person_only"):
        agent.call("palette.act", {"method": "history.undo", "params": {}})
    lattices.settings.set("computer.attention", "allow")
    summon("settings.set computer.ocrLanguages deu")
    eventually(lambda: lattices.palette.status().rows[:1] == ["settings.set computer.ocrLanguages deu"])
    with contextlib.suppress(sdk.LatticesError):
        agent.computer.press("enter", wid=window.id)
    person.press("Escape")
    person.sees_no(PALETTE)
    assert lattices.settings.get("computer.ocrLanguages").value == "eng"


def test_the_map_moves_resizes_and_undoes(openbox, person, lattices, summon):
    window = openbox.open_window()
    lattices.windows.place(window.id, "top-left")
    summon("", "ctrl+alt+m", MAP)
    card = person.sees(MAP)
    x, y = card.x + card.w // 4, card.y + card.h // 3
    openbox.run("xdotool", "mousemove", x, y, "mousedown", 1, "mousemove", x + 100, y + 50, "mouseup", 1)
    frame = eventually(lambda: (frame := openbox.frame_of(window)).x and frame)
    assert (frame.w, frame.h) == (960, 540) and abs(frame.x - 2 * frame.y) <= 2
    person.press("z")
    eventually(lambda: openbox.frame_of(window) == Rect(0, 0, 960, 540))
    person.press("Right", "Return")
    eventually(lambda: openbox.frame_of(window) == RIGHT)
    person.sees_no(MAP)


TITLES = ["Tile left", "Café menu", "windows.place", "voice.stopListening", "Left over", "日本語のメモ", "left"]
INDEX = Index(Entry("app", each, method=each) for each in TITLES)


@pytest.mark.parametrize(
    ("typed", "titles"),
    [
        ("left", ["left", "Left over", "Tile left"]),
        ("LE ti", ["Tile left"]),
        ("cafe", ["Café menu"]),
        ("listen", ["voice.stopListening"]),
        ("stoplistening", ["voice.stopListening"]),
        ("wp", ["windows.place"]),
        ("widnows", ["windows.place"]),
        ("メモ", ["日本語のメモ"]),
        ("(*", []),
    ],
)
def test_matching(typed, titles):
    found = find([INDEX], typed)
    assert [each.title for each in (*found.sure, *found.loose)] == titles


@given(st.integers(-3000, 6000), st.integers(-2000, 3000), st.integers(1, 4000))
def test_a_drop_lies_in_a_work_area(x, y, size):
    frames = geometry.Rect(0, 200, 1280, 800), geometry.Rect(1280, 0, 2560, 1440)
    displays = [Display(at, "", each, each.grown(0, 0, -30, 0), 1, 0) for at, each in enumerate(frames)]
    drop = moved(geometry.Rect(x, y, size, size), (x + 5, y + 5), displays)
    assert drop.frame & displays[drop.display].visible_frame == drop.frame


def test_an_agent_is_started_from_its_projects_row(home, person, lattices, summon):
    stand_in(home.parent)
    shop = project("shop", panes=[{"name": "agent", "cmd": "claude"}])
    lattices.projects.scan(str(home.parent))
    summon("agent shop", enter=True)
    eventually(lambda: person.pixel(*_run_button(person)) in ("#82aaff", "#2457d6"))
    person.type("Fix it")
    person.press("Return")
    (started,) = eventually(lambda: lattices.agents.list().agents)
    assert (shop / "prompt").read_text() == "Fix it"
    assert panes(started.metadata["session"]) == ["agent"]


def test_a_form_spells_a_parameter_with_capitals_in_a_row_as_the_cli_does(home):
    refusal = cli_json(*words_for("deck.perform", {"actionID": "nothing"}), status=1)
    assert "There is no action 'nothing'" in json.dumps(refusal)
