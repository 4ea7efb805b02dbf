"""The page's pad beside a MIDI one, its sound, and its Demo."""

import contextlib
import json

import pytest
from playwright.sync_api import expect
from rig.clients import cli
from rig.hooks import tell
from rig.launchpad import APPROVE, KEYS, Jack, connected
from rig.waiting import eventually
from rig.web import button

from lattices.core.pad.catalogue import BUILT_IN

#: Notes the length of each sound that starts, and whether it has anything in it.
LISTEN = """
window.played = [];
const resume = AudioContext.prototype.resume;
AudioContext.prototype.resume = function () {
  return resume.call(this).then(() => (window.awake = true));
};
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...words) {
  played.push([Math.round(this.buffer.duration * 100) * 10, this.buffer.getChannelData(0).some((each) => each > 0.1)]);
  start.apply(this, words);
};
"""


@pytest.fixture
def jack(home):
    with contextlib.closing(Jack()) as server, server.lent():
        yield server
        cli("pad", "disconnect")


def number_of(token):
    profile = json.loads((BUILT_IN / "novation-launchpad-mini-mk3.json").read_text())
    palette, (role, *steps) = profile["palette"], token.split(":")
    found = {
        "state": palette["states"],
        "action": palette["actions"],
        "accent": {each["name"]: each for each in profile["accents"]},
    }
    found = (palette | found)[role]
    for step in steps:
        found = found[step]
    return found


def test_the_launchpad_shows_what_the_page_shows(jack, browse, link, ask, lattices):
    pad, page = connected(jack, lattices), browse(link)

    def same(wanted):
        expect(page.locator(f'.slab [data-light="{wanted}"]').first).to_be_visible()
        tokens = page.locator(".slab [data-light]").evaluate_all("all => all.map((each) => each.dataset.light)")
        pad.shows(dict(zip(KEYS, map(number_of, tokens), strict=True)))

    same("idle")
    asker = ask("api", "make deploy")
    lattices.pad.bind("bottom2", "agents.select", {"agent": "worker1"}, label="Worker", colour="rose")
    for number in range(8):
        tell("UserPromptSubmit", f"worker{number}", cwd=f"/srv/worker{number}")
    expect(page.get_by_role("region", name="Agents").locator(".agent")).to_have_count(9)
    same("system:overflow")
    pad.press(APPROVE)
    assert asker.hears() == ("approved", [])
    button(page, "Worker").click()
    eventually(lambda: lattices.agents.get("worker1").agent.selected)
    lattices.agents.select("worker2")
    expect(page.locator(".pad header")).to_contain_text("worker2")
    lattices.pad.demo()
    expect(page.get_by_text("docs wants something.")).to_be_visible()
    same("state:waiting_for_approval:summary")


def test_the_administrator_plays_the_demo_and_the_show_with_sound(browse, link, lattices):
    page = browse(link)
    page.evaluate(f"() => {{{LISTEN}}}")
    button(page, "Demo").click()
    button(page, "key 2").click()
    expect(button(page, "approve key")).to_have_attribute("data-guide", "true")
    assert page.evaluate("played") == []

    button(page, "Sound is off").click()
    eventually(lambda: page.evaluate("window.awake"))
    button(page, "approve key").click()
    expect(page.get_by_text("docs is done")).to_be_visible()
    eventually(lambda: sorted(page.evaluate("played")) == [[230, True], [390, True]])
    button(page, "End").click()
    button(page, "Show").click()
    eventually(lambda: [12_000, True] in page.evaluate("played"))
    expect(page.locator('.slab [data-light^="#"]').first).to_be_visible()


def test_a_phone_follows_the_demo_and_cannot_start_or_stop_one(phone, admin):
    assert [phone.call(each)["error"]["code"] for each in ("pad.demo", "pad.show", "pad.stop")] == ["not_allowed"] * 3
    feed = phone.watch()
    admin.call("pad.demo")
    slots = feed.until("frame", lambda view: view.get("playing"))["slots"]
    phone.call("pad.press", key="select", agent=slots[1])
    assert feed.until("frame", lambda view: view["agent"] == slots[1])["playing"]["guide"] == "approve"
