"""The agents, the pad, the desktops and the look of the page, in Chromium."""

import io
import json
import re
from importlib.resources import files

import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect
from rig.clients import Socket, fails_with
from rig.waiting import eventually
from rig.web import button

TOKENS = json.loads((files("lattices.core") / "design" / "tokens.json").read_text())


def turn_to(page, tab):
    """A phone shows one tab at a time, and a desktop all of them."""
    if page.locator("nav").is_visible():
        page.locator("nav").get_by_text(tab).tap()


def colour_of(locator):
    picture = Image.open(io.BytesIO(locator.screenshot())).convert("RGB")
    return max(picture.getcolors(1 << 24))[1]


def test_the_pad_shows_the_frame_and_answers_the_selected_agent(page, ask, lattices):
    first, second = ask("api", "echo one"), ask("web", "echo two")
    turn_to(page, "Pad")
    button(page, "key 2").click()
    expect(page.locator(".pad pre")).to_have_text("echo two")
    expect(button(page, "approve key")).to_be_enabled()
    frame = lattices.agents.frame()
    rows = [[*row, key] for row, key in zip(frame.grid, frame.right, strict=True)]
    drawn = page.locator("[data-light]").evaluate_all("lights => lights.map(each => each.dataset.light)")
    assert drawn == [light for row in (frame.top, *rows) for light in row]
    assert colour_of(button(page, "approve key")) == ImageColor.getrgb(TOKENS["pad"]["green"])
    assert colour_of(page.locator(".cell").nth(3)) == ImageColor.getrgb(TOKENS["pad"]["amber"])
    expect(button(page, "stop key")).to_be_disabled()

    button(page, "approve key").click()
    assert second.hears()[0] == "approved"
    assert lattices.agents.list().queue == [first.request]


@pytest.mark.parametrize(("state", "action"), [("running", "stop"), ("error", "retry")])
def test_stop_and_retry_are_offered_only_while_the_agent_listens(browse, link, lattices, state, action):
    lattices.agents.report("api", state)
    page = browse(link)
    expect(page.locator(".agent")).to_have_count(1)
    expect(page.locator(".controls button span")).to_have_text(["Review"])
    listener = Socket()
    listener.send({"id": 1, "method": "agents.listen", "params": {"sessionId": "api", "actions": [action]}})
    button(page, action.title()).click()
    assert listener.receive()["result"]["action"] == action
    expect(button(page, f"{action} key")).to_have_attribute("data-light", "off")


def test_a_result_is_unread_until_it_is_opened(page, lattices):
    lattices.agents.report("api", "running", label="api")
    lattices.agents.report("web", "error", label="web", message="Rate limit reached.")
    turn_to(page, "Agents")
    row = page.locator(".agent", has_text="web")
    expect(row).to_contain_text("New")
    row.get_by_role("button").click()
    expect(row.locator(".prose")).to_have_text("Rate limit reached.")
    expect(row).not_to_contain_text("New")
    assert lattices.agents.status().unread == 0


def test_the_map_follows_the_desktop_and_focuses_a_window(openbox, page, lattices):
    editor, mail = openbox.open_window("<b>notes</b>", "Editor"), openbox.open_window("Inbox", "Mail")
    lattices.windows.place(editor.wid, "right")
    lattices.windows.place(mail.wid, "left")
    turn_to(page, "Desk")
    drawn = page.locator(".window", has_text="<b>notes</b>")
    expect(drawn).to_have_attribute("style", re.compile("left: 50%"))
    assert openbox.focused == mail.wid
    drawn.click()
    eventually(lambda: openbox.focused == editor.wid)
    openbox.close_window(mail)
    expect(page.locator(".window")).to_have_count(1)
    openbox.switch_to_space(1)
    expect(page.locator(".map")).to_have_text("No windows")


def test_the_holder_of_the_desktop_is_shown_and_stopped(openbox, page, agent, lattices):
    openbox.open_window()
    agent.computer.lease("claude", "Fill in the form")
    agent.computer.caption("Attaching a receipt")
    expect(page.locator(".lease")).to_contain_text("claude is using your desktop")
    expect(page.locator(".lease")).to_contain_text("Fill in the form · Attaching a receipt")
    button(page.locator(".lease"), "Stop claude").click()
    expect(page.locator(".lease")).to_be_hidden()
    assert lattices.computer.status().leases == []


def test_stop_all_input_stops_every_agent_on_every_desktop(openbox, page, agent, lattices):
    turn_to(page, "Desk")
    button(page, "Stop all input").click()
    expect(page.get_by_text("No agent is using a desktop.")).to_be_visible()
    agent.computer.lease("claude", "Fill in the form")
    agent.computer.lease("claude", "Test the checkout", desktop=agent.desktop.open("checkout").name)
    expect(page.locator(".desktops li", has_text="checkout")).to_contain_text("held by claude")
    button(page, "Stop all input").click()
    expect(page.get_by_text("Stopped 2 agents.")).to_be_visible()
    assert lattices.computer.status().leases == []
    with fails_with("lease_revoked"):
        agent.computer.caption("Going on regardless")


def test_hidden_desktops_and_runs_come_and_go(page, agent, lattices):
    turn_to(page, "Desk")
    expect(page.get_by_text("No screen was found")).to_be_visible()
    agent.desktop.open("checkout")
    expect(page.locator(".desktops li")).to_contain_text("opened by tester")
    agent.runs.create("Test the checkout")
    page.locator(".runs").get_by_text("Test the checkout").click()
    expect(page.get_by_role("dialog")).to_contain_text("Test the checkout")
    button(page.get_by_role("dialog"), "Close").click()
    page.on("dialog", lambda question: question.accept())
    button(page, "Close checkout").click()
    expect(page.locator(".desktops li")).to_have_count(0)
    eventually(lambda: not lattices.desktop.list().desktops)  # it left the map sooner, with its X server


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_page_takes_the_systems_theme_and_fetches_nothing_from_elsewhere(browse, link, theme):
    page = browse(link, color_scheme=theme)
    expect(page.get_by_text("No agents yet")).to_be_visible()
    assert colour_of(page) == ImageColor.getrgb(TOKENS[theme]["ground"])
    fetched = page.evaluate("performance.getEntriesByType('resource').map(each => new URL(each.name).origin + '/')")
    assert set(fetched) == {page.url}


def luminance(colour):
    channels = [each / 255 for each in ImageColor.getrgb(colour)]
    linear = [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels]
    return sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_colour_of_text_meets_wcag_aa(theme):
    colours = TOKENS[theme]
    inks = ("ink", "muted", "green", "red", "amber", "blue", "cyan")
    pairs = [(colours[ink], colours[paper]) for ink in inks for paper in ("ground", "card", "well", "on-fill")]
    pairs += [(colours["on-attention"], colours["attention"])]
    pairs += [(TOKENS["pad"]["body"], accent) for accent in TOKENS["accent"].values()]
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair
