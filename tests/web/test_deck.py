"""The deck: its verbs, and its page on a tablet in Chromium."""

import json

import pytest
from playwright.sync_api import expect
from rig.clients import cli, fails_with
from rig.waiting import eventually
from rig.web import LAN, Visitor, button

CONFIRM = """() => {
    const key = document.querySelector(".own:enabled"), asks = key?.innerText.includes("Tap again");
    key?.click();
    return asks;
}"""
TABLET = {"viewport": {"width": 1180, "height": 820}, "has_touch": True}


def tile(app, placement):
    return {"type": "window.place", "params": {"app": app, "placement": placement}}


@pytest.fixture
def windows(openbox):
    return [openbox.open_window(title, app) for title, app in (("Notes", "Editor"), ("<b>Inbox</b>", "Mail"))]


@pytest.fixture
def invite_deck(lattices):
    return lambda *grant: lattices.deck.pair(address=LAN, port=0, lan_port=0, grant=list(grant) or None)


def test_actions_act_on_the_desktop_and_one_undo_reverts_a_button(openbox, windows, lattices, home):
    editor, mail = windows
    perform, before = lattices.deck.perform, [openbox.frame_of(each) for each in windows]
    assert perform("switch.focusItem", {"itemID": editor.wid}).runtime_snapshot.desktop.frontmost == editor.wid
    for action, front in (("switch.cycleWindow", mail), ("switch.cycleApplication", editor)):
        assert perform(action).runtime_snapshot.desktop.frontmost == front.wid
    buttons = [
        {"label": "Pair", "actions": [tile("Editor", "left"), tile("Mail", "right")]},
        {"label": "Half", "actions": [tile("Editor", "right"), tile("Absent", "left")]},
    ]
    (home / "deck.json").write_text(json.dumps({"buttons": buttons}))
    assert perform("buttons.press", {"label": "Pair"}).suggested_actions == ["history.undoLast"]
    assert [openbox.frame_of(each).x for each in windows] == [0, 960]
    perform("history.undoLast")
    assert [openbox.frame_of(each) for each in windows] == before

    assert "Step 2 of 2 failed" in cli("deck", "perform", "buttons.press", '{"label": "Half"}', status=1).stderr
    perform("layout.resizeFrontmost", {"direction": "grow", "dimension": "width", "wid": editor.wid})
    assert (openbox.frame_of(editor).x, openbox.frame_of(editor).w) == (768, 1152)
    for action, index in (("spaces.focusIndex", {"index": 1}), ("spaces.focusRelative", {"direction": "previous"})):
        spaces = perform(action, index).runtime_snapshot.spaces
        assert spaces[index.get("index", 0)].is_current
    for code, action, payload in (
        ("unknown_action", "layout.place", {}),
        ("invalid_params", "layout.placeFrontmost", {"placment": "left"}),
        ("button_not_found", "buttons.press", {"label": "pair"}),
        ("space_not_found", "spaces.focusIndex", {"index": 99}),
    ):
        with fails_with(code):
            perform(action, payload)

    (home / "deck.json").write_text('{"buttons": [\n{"label": "Idle"}]}')
    cockpit = lattices.deck.snapshot().cockpit
    assert "deck.json:2" in cockpit.problem
    assert [each.label for each in cockpit.buttons] == ["Pair", "Half"]


def test_a_deck_reaches_nothing_beyond_its_grant(openbox, windows, invite_deck, lattices, agent, phone, home):
    before = openbox.frame_of(windows[0])
    keys = {"type": "computer.press", "params": {"keys": "a"}}
    (home / "deck.json").write_text(
        json.dumps({"buttons": [{"label": "B", "actions": [tile("Editor", "left"), keys]}]})
    )
    with fails_with("person_only"):
        agent.deck.pair()
    tablet = Visitor(invite_deck().link)
    assert tablet.refusal("/pair", {"code": tablet.code}) == "pairing_refused"
    tablet.token = tablet.post("/deck/pair", {"code": tablet.code, "name": "Tablet"})["token"]

    def refusal(action, **payload):
        return tablet.refusal(
            "/deck/call", {"method": "deck.perform", "params": {"actionID": action, "payload": payload}}
        )

    assert refusal("buttons.press", label="B") == refusal("keys.send", key="a") == "not_granted"
    assert refusal("command.run", text="scan the screen") == "not_granted"
    assert {refusal(f"trackpad.{each}") for each in ("move", "click", "scroll")} == {"not_granted"}
    assert openbox.frame_of(windows[0]) == before
    (home.parent / ".lattices.json").write_text('{"panes": [{"cmd": "true"}]}')
    assert refusal("sessions.launch", path="~") == "approval_required"
    assert tablet.refusal("/deck/call", {"method": "agents.approve"}) == "not_allowed"
    assert tablet.refusal("/feed", {}) == phone.refusal("/deck/feed", {}) == "unpaired"

    lattices.gateway.grant("Tablet", ["deck.perform", "deck.snapshot"])
    for action in (each.id for page in lattices.deck.manifest().pages for each in page.actions):
        assert refusal(action, label="B") == "not_granted", action
    lattices.gateway.grant("Tablet", add=["mouse.find"])
    params = {"actionID": "mouse.find"}
    seen = tablet.post("/deck/call", {"method": "deck.perform", "params": params})["result"]["runtimeSnapshot"]
    assert "Notes" not in json.dumps(seen)
    assert not seen["trackpad"]["isAvailable"]
    assert "no grant for windows.list" in seen["missing"]["switcher"]


def test_the_page_on_a_tablet(openbox, windows, invite_deck, browse, lattices, home):
    editor, mail = windows
    invitation = invite_deck("read")
    page = browse(invitation.url, **TABLET)
    page.get_by_label("PIN").fill(invitation.pin)
    expect(button(page, "Mail: <b>Inbox</b>")).to_have_attribute("aria-current", "true")
    button(page, "right").tap()
    expect(page.get_by_role("alert")).to_contain_text("has no grant for deck.perform")

    [client] = lattices.gateway.clients().clients
    lattices.gateway.grant(client.id, ["deck"])
    expect(page.locator(".tiling .is-lock")).to_have_count(0)
    button(page, "right").tap()
    expect(button(page, "right")).to_have_attribute("aria-current", "true")
    assert openbox.frame_of(mail).x == 960
    stage = page.locator(".screens")
    button(page, "Editor: Notes").drag_to(stage, target_position={"x": 20, "y": stage.bounding_box()["height"] - 20})
    eventually(lambda: openbox.frame_of(editor).y == 540)

    openbox.set_title(editor, "Chapter 2")
    (home / "deck.json").write_text('{"buttons": [{"label": "Wide", "do": "maximize editor", "confirm": true}]}')
    expect(button(page, "Editor: Chapter 2")).to_be_visible()
    # Both taps from inside the page, since it asks for only three seconds.
    page.wait_for_function(CONFIRM)
    eventually(lambda: openbox.frame_of(editor).w == 1920)
    expect(button(page, "Wide")).to_be_enabled()
    button(page, "Undo").tap()
    eventually(lambda: openbox.frame_of(editor).w == 960)

    lattices.gateway.revoke(client.id)
    expect(page.get_by_text("Pair this device")).to_be_visible()
    assert "Chapter 2" not in page.content()
