"""The queue, in Chromium. A test that takes `page` runs on this computer and on a paired phone."""

import re

from playwright.sync_api import expect
from rig.clients import cli
from rig.web import button, card

DIFF = "--- a/a.sql\n+++ b/a.sql\n@@ -1,2 +1,2 @@\n select 1;\n--- a comment\n+drop table orders;\n"


def test_a_command_is_read_and_approved(page, ask):
    expect(page.get_by_text("No agents yet")).to_be_visible()
    asker = ask("api", "make deploy TARGET='eu west'", description="Ship the fix")
    expect(card(page, asker)).to_contain_text("Ship the fix")
    expect(card(page, asker).locator("pre")).to_have_text("make deploy TARGET='eu west'")
    expect(page).to_have_title("(1) Lattices Pad")
    button(page, "Approve").click()
    assert asker.hears() == ("approved", [])
    expect(page.get_by_text("Nothing needs an answer")).to_be_visible()
    expect(page.locator(".history")).to_contain_text("Approved from web")


def test_a_rejection_gives_its_reason(page, ask):
    asker = ask("api", "git push --force")
    button(page, "Say why not").click()
    page.keyboard.type("Open a pull request\n")
    assert asker.hears() == ("request_rejected", "Open a pull request")


def test_two_requests_of_one_agent_are_two_cards(page, ask, lattices):
    first, second = ask("api", "echo one"), ask("api", "echo two")
    expect(page.locator(".card pre")).to_have_text(["echo one", "echo two"])
    button(card(page, second), "Approve").click()
    assert second.hears()[0] == "approved"
    assert lattices.agents.list().queue == [first.request]
    button(card(page, first), "Reject").click()
    assert first.hears()[0] == "request_rejected"


def test_a_request_that_ends_elsewhere_goes_dark(page, ask, lattices):
    answered, interrupted = ask("api", "echo one"), ask("api", "echo two")
    expect(page.locator(".card")).to_have_count(2)
    lattices.agents.reject(answered.request)
    interrupted.give_up()
    expect(page.locator(".card")).to_have_count(0)
    expect(page.get_by_label("approve key")).to_have_attribute("data-light", "off")


def test_a_tap_that_arrives_late_answers_nothing_else(page, ask, lattices):
    seen, under_way = ask("api", "ls"), []
    page.route("**/call", lambda route: under_way.append(route))
    with page.expect_request("**/call"):
        button(page, "Approve").click()
    seen.give_up()
    unseen = ask("api", "rm -r ~")
    expect(card(page, unseen)).to_be_attached()
    under_way[0].continue_()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was answered")
    assert lattices.agents.list().queue == [unseen.request]


def test_a_request_that_slides_under_the_finger_is_not_answered(page, ask, lattices):
    seen, unseen = ask("api", "ls"), ask("api", "rm -r ~")
    expect(page.locator(".card")).to_have_count(2)
    expect(button(card(page, seen), "Approve")).to_be_enabled()
    place = button(card(page, seen), "Approve").bounding_box()
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    seen.give_up()
    expect(page.locator(".card")).to_have_count(1)
    assert button(page, "Approve").bounding_box() == place
    expect(page.get_by_label("approve key")).to_be_disabled()
    page.mouse.click(place["x"] + 20, place["y"] + 20)
    page.keyboard.press("a")
    page.clock.run_for(1000)
    button(page, "Reject").click()
    assert unseen.hears()[0] == "request_rejected"


def test_a_question_shows_its_options(page, ask):
    chosen = ask("api", "Which database?", options=["SQLite", "PostgreSQL"])
    expect(button(page, "Answer")).to_be_disabled()
    page.get_by_label("PostgreSQL").check()
    button(page, "Answer").click()
    assert chosen.hears() == ("approved", ["PostgreSQL"])

    own = ask("api", "Which queue?", options=["Redis"])
    card(page, own).get_by_label("Redis").check()
    card(page, own).get_by_label("Your own answer").fill("None at all")
    button(card(page, own), "Answer").click()
    assert own.hears() == ("approved", ["None at all"])


def test_a_diff_and_a_plan_are_shown_whole(page, ask):
    edit, plan = ask("api", "a.sql", "Edit", diff=DIFF), ask("api", "Tidy", "Plan", plan="# Steps\n1. Look\n2. Leap")
    expect(card(page, edit).locator(".removed")).to_have_text("--- a comment")
    expect(card(page, edit).locator(".added")).to_have_text("+drop table orders;")
    assert card(page, edit).locator(".diff > .code").text_content() == DIFF
    assert card(page, plan).locator(".plan").text_content() == "# Steps\n1. Look\n2. Leap"


def test_an_agents_text_stays_text(page, ask, lattices):
    hostile = '<img src=x onerror="throw 1">\u202e\x1b[2K\r\u200b\u00a0\U000e0041'
    spelt = '<img src=x onerror="throw 1">⟨U+202E⟩⟨U+001B⟩[2K⟨U+000D⟩⟨U+200B⟩⟨U+00A0⟩⟨U+E0041⟩'
    lattices.agents.reject(ask("api", hostile, label=hostile).request, hostile)
    asker = ask("api", hostile, label=hostile, description=hostile)
    ask("api", hostile, hostile, label=hostile, diff=hostile, plan=hostile, options=[hostile])
    expect(page.locator(".card")).to_have_count(2)
    expect(page.locator(".history")).to_be_attached()
    assert card(page, asker).locator("pre").text_content() == spelt
    expect(card(page, asker)).to_contain_text("invisible or text-reordering characters")
    assert not re.search("[\u202e\x1b\r\u200b\U000e0041]", page.locator("body").text_content())
    expect(page.locator("main img")).to_have_count(0)


def test_a_long_command_is_never_cut_silently(page, ask):
    command = "echo " + "x" * 20_000 + "\n" * 200 + "rm -r ~"
    shown = card(page, ask("api", command))
    assert shown.locator("pre").text_content() == command
    expect(shown).to_contain_text("201 lines")
    expect(shown.get_by_text("More below")).to_be_in_viewport()
    expect(button(shown, "Approve")).to_be_in_viewport()
    assert shown.locator("figure").evaluate("box => box.scrollWidth <= box.clientWidth")
    shown.locator(".scrolled").evaluate("box => box.scrollTo(0, box.scrollHeight)")
    expect(shown.get_by_text("More below")).to_be_hidden()


def test_the_page_reconnects_and_offers_nothing_meanwhile(page, ask):
    ask("api", "echo before")
    expect(button(page, "Approve")).to_be_enabled()
    cli("daemon", "stop")
    expect(page.get_by_text("Reconnecting…")).to_be_visible()
    expect(page.locator(".approve:enabled")).to_have_count(0)
    cli("daemon", "status")
    asker = ask("api", "echo after")
    expect(page.locator(".card pre")).to_have_text(["echo after"])
    button(page, "Approve").click()
    assert asker.hears()[0] == "approved"


def test_the_keyboard_moves_and_answers(browse, link, ask, lattices):
    one, two, three = ask("api", "echo 1"), ask("web", "echo 2"), ask("docs", "echo 3")
    page = browse(link)
    expect(button(card(page, three), "Approve")).to_be_enabled()
    page.keyboard.type("jjka")
    assert two.hears()[0] == "approved"
    expect(page.locator(".card")).to_have_count(2)
    expect(button(card(page, one), "Reject")).to_be_enabled()
    page.keyboard.press("3")
    expect(page.locator(".agent[aria-current=true]")).to_contain_text("docs")
    page.keyboard.press("r")
    assert three.hears()[0] == "request_rejected"
    assert lattices.agents.list().queue == [one.request]
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Reject and say why")


def test_the_rest_of_a_sentence_is_not_taken_for_shortcuts(browse, link, ask):
    first, second = ask("api", "echo 1"), ask("api", "echo 2")
    page = browse(link)
    button(card(page, first), "Say why not").click()
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.keyboard.type("Not th")
    first.give_up()
    expect(page.locator(".card")).to_have_count(1)
    page.clock.run_for(600)
    expect(button(page, "Approve")).to_be_enabled()
    page.keyboard.type("at way")
    button(page, "Reject").click()
    assert second.hears()[0] == "request_rejected"


def test_a_phone_is_worked_with_one_thumb(browse, invite, ask):
    ask("api", "ls")
    second = ask("web", "Edit a.sql", "Edit", diff=DIFF * 50)
    page = browse(invite().link, "phone", viewport={"width": 340, "height": 640})
    expect(page.get_by_text("1 of 2")).to_be_visible()
    page.locator(".deck").evaluate("deck => deck.scrollBy(300, 0)")
    expect(page.get_by_text("2 of 2")).to_be_visible()
    for target in [*card(page, second).locator("footer button").all(), *page.locator("nav button").all()]:
        expect(target).to_be_in_viewport(ratio=0.99)
        box = target.bounding_box()
        assert box["y"] > 640 * 2 / 3 and min(box["width"], box["height"]) >= 44
    button(card(page, second), "Approve").tap()
    assert second.hears()[0] == "approved"
    for tab in page.locator("nav button").all():
        tab.tap()
        assert page.locator("main").evaluate("main => main.scrollWidth") <= 340
