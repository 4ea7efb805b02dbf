"""Blink on every desktop: in place, on top, without the focus, and out of agents' reach."""

import asyncio
import contextlib
import os

import psutil
import pytest
from PIL import Image
from rig.blink import DARK, find_colour, middle
from rig.clients import fails_with
from rig.pictures import canvas_of
from rig.waiting import eventually

import lattices as sdk
from lattices.core.desktop.port import Seat, open_hands


def click(desktop, x, y):
    """As the person. KWin takes no input but through the interface that Lattices has been granted."""

    async def through_kwin():
        children = set(psutil.Process().children())
        with contextlib.closing(await open_hands(Seat("", desktop.env))) as hands:
            await hands.move((x, y))
            await hands.click("left", 1)
        await asyncio.to_thread(eventually, lambda: set(psutil.Process().children()) <= children)

    match desktop.backend:
        case "gnome":
            desktop.click(x, y)
        case "sway":
            desktop.command(f"seat - cursor set {x} {y}; seat - cursor press button1; seat - cursor release button1")
        case "x11":
            desktop.run("xdotool", "mousemove", x, y, "click", 1)
        case _:
            asyncio.run(through_kwin())


def seen(client, colour, display=0, least=20):
    return find_colour(Image.open(client.capture.screenshot(display=display).path), colour, least)


@pytest.mark.only_on("i3", "sway", "gnome", "kde")
def test_a_drawing_lets_clicks_through_and_the_hud_takes_only_the_persons(desktop, lattices, agent):
    del os.environ["LATTICES_CUES"]
    lattices.settings.set("ui.theme", "dark")
    window = desktop.open_window("app")
    lattices.windows.place(title="app", placement="maximize", display=0)
    eventually(lambda: canvas_of(window, lattices).w > 1200)

    def click_through_a_label():
        lattices.canvas.draw("label", "Right here", id="label", x=300, y=500, style="warning", ttl_ms=0)
        label = eventually(lambda: seen(lattices, DARK["attention"]))
        assert label[:2] == pytest.approx((300, 500), abs=3)
        try:
            return lattices.computer.click(title="app", x=middle(label)[0], y=middle(label)[1])
        except sdk.LatticesError as error:
            # Now and then GNOME counts a new drawing as covering the window.
            if (desktop.backend, error.code) != ("gnome", "window_covered"):
                raise
            return None

    eventually(click_through_a_label)
    eventually(lambda: len(window.report["clicks"]) == 2)
    lattices.canvas.clear()
    eventually(lambda: not seen(lattices, DARK["attention"]))

    lattices.settings.set("computer.attention", "allow")
    agent.computer.lease("tester", "Tidy up", mode="attention")
    lattices.settings.set("computer.attention", "ask")
    with sdk.connect(agent="accomplice") as accomplice:
        with fails_with("attention_required"):
            accomplice.computer.lease("accomplice", "Take over", mode="attention", wait=0)
        x, y = middle(eventually(lambda: seen(lattices, DARK["green"])))
        assert window.seen.focused
        agent.canvas.actors.put("cover", asset="teal", scale=4, x=x, y=y)
        agent.canvas.draw("label", "Reject\n" * 12, x=x - 40, y=y - 20, style="warning", ttl_ms=0)
        eventually(lambda: seen(lattices, "#25c2a0") and seen(lattices, DARK["attention"]))
        eventually(lambda: (box := seen(lattices, DARK["green"])) and middle(box) == (x, y))
        assert not seen(agent, DARK["green"])
        assert not find_colour(Image.open(agent.capture.screenshot(title="app").path), DARK["green"])
        agent.canvas.clear()
        with fails_with("window_covered"):
            agent.computer.click(title="app", x=x, y=y)
        assert lattices.computer.status().requests
        click(desktop, x, y)
        eventually(lambda: not lattices.computer.status().requests)
        assert len(window.report["clicks"]) == 2


@pytest.mark.only_on("sway", "gnome", "kde")
def test_on_a_display_at_scale_2_a_drawing_is_where_it_was_asked(desktop, lattices):
    lattices.settings.set("ui.theme", "dark")
    try:
        desktop.set_scale(2)
        eventually(lambda: lattices.spaces.list().displays[1].scale == 2)
        lattices.canvas.draw("highlight", x=1380, y=100, w=300, h=200, style="danger", ttl_ms=0)
        ring = eventually(lambda: seen(lattices, DARK["red"], display=1, least=100))
        assert ring == pytest.approx((97, 97, 306, 206), abs=3)
    finally:
        desktop.set_scale(1)
