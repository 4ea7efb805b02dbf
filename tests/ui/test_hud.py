"""The supervision HUD, worked with the person's real pointer and keys."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from rig.blink import DARK, blink_pid, find_colour, kill_blink, middle
from rig.clients import crash, fails_with
from rig.waiting import eventually

import lattices as sdk

HUD = "Lattices HUD"


@pytest.fixture(autouse=True)
def dark(cues, person, lattices):
    lattices.settings.set("ui.theme", "dark")


def button(person, token):
    """Approve has its colour only once it can be pressed."""
    return middle(eventually(lambda: find_colour(person.picture(), DARK[token], least=20)))


def text_of(person):
    frame = person.frame(HUD)
    return person.picture(frame._replace(x=frame.x + 56, y=frame.y + 8, w=200, h=64))


def ask_for_attention(agent):
    with fails_with("attention_required"):
        agent.computer.lease("tester", "Drag the chart", mode="attention", wait=0)


def test_the_person_rejects_approves_and_stops(person, lattices, agent):
    window = person.desktop.open_window("app")
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(agent.computer.lease, "tester", "Drag the chart", mode="attention")
        x, y = button(person, "green")
        person.click(x - 112, y)
        with fails_with("attention_rejected"):
            asking.result()
        person.sees_no(HUD)

        asking = pool.submit(agent.computer.lease, "tester", "Drag the chart", mode="attention")
        person.click(*button(person, "green"))
        assert asking.result().mode == "attention"
    eventually(lambda: (frame := person.frame(HUD)) and frame.h == 80)
    agent.computer.caption("Picking it up")
    eventually(
        lambda: any(
            blue > red + 80 and green > red for red, green, blue in np.asarray(text_of(person), int).reshape(-1, 3)
        )
    )
    assert person.keyboard_is_in() == "app"

    person.click(*button(person, "red"))
    eventually(lambda: lattices.computer.status().stopped == ["tester"])
    person.sees_no(HUD)
    with fails_with("lease_revoked"):
        agent.computer.click(wid=window.wid, x=300, y=300)


def test_the_stop_key_is_held_once_an_agent_has_attention(person, lattices, agent):
    window = person.desktop.open_window("app")

    def after_an_act():
        """Without a lease, both show only for seconds."""
        agent.computer.aim(wid=window.wid, x=300, y=300)
        return person.frame(HUD) and person.frame("Lattices cursor")

    assert eventually(after_an_act)[:2] == pytest.approx((300, 300), abs=5)
    assert not lattices.hotkeys.list().active
    lattices.settings.set("computer.attention", "allow")
    agent.computer.lease("tester", "A long task", mode="attention")
    eventually(
        lambda: [each.does for each in lattices.hotkeys.list().hotkeys if each.state == "held"] == ["computer.revoke"]
    )
    person.press("ctrl+alt+x")
    eventually(lambda: lattices.computer.status().stopped == ["tester"])
    eventually(lambda: not person.windows())


@pytest.mark.parametrize("composited", [False, True], ids=["plain", "composited"])
def test_agents_neither_see_nor_press_it(person, lattices, agent, composited):
    if composited:
        person.composite()
    window = person.desktop.open_window("app", frame=(500, 0, 900, 600), colour=0x336699)
    lattices.settings.set("computer.attention", "allow")
    agent.computer.lease("tester", "Tidy up", mode="attention")
    stop = button(person, "red")
    frame = person.frame(HUD)
    region = {"x": frame.x, "y": 40, "w": frame.w, "h": frame.h}

    def colours(client):
        return {colour for _, colour in Image.open(client.capture.screenshot(region=region).path).getcolors(1 << 16)}

    assert (colours(agent), len(colours(lattices)) > 10) == ({(0x33, 0x66, 0x99)}, True)
    with fails_with("window_not_found"):
        agent.computer.observe(title=HUD)

    agent.computer.click(wid=window.wid, x=stop[0], y=stop[1])
    assert (person.frame(HUD).y > 900, lattices.computer.status().stopped) == (True, [])

    agent.computer.release()
    person.sees_no(HUD)
    agent.computer.lease("tester", "Tidy up", mode="attention")
    lattices.settings.set("computer.attention", "ask")
    with sdk.connect(agent="accomplice") as accomplice:
        ask_for_attention(accomplice)
        x, y = button(person, "green")
        with fails_with("window_covered", "Lattices"):
            agent.computer.click(wid=window.wid, x=x, y=y)
        assert len(lattices.computer.status().requests) == 1


def test_a_blink_that_keeps_crashing_is_left_to_the_next_call(person, lattices, agent):
    agent.computer.lease("tester", "A long task")
    for _ in range(4):
        button(person, "red")
        kill_blink(lattices)
    person.sees_no(HUD)
    assert blink_pid(lattices) is None


def test_it_comes_back_after_a_crash_and_goes_with_the_daemon(person, lattices, agent):
    lease = agent.computer.lease("tester", "A long task")
    person.sees(HUD)
    crashed = blink_pid(lattices)
    kill_blink(lattices)
    eventually(lambda: blink_pid(lattices) not in (None, crashed))
    button(person, "red")
    assert [each.id for each in lattices.computer.status().leases] == [lease.lease_id]
    crash(lattices)
    person.sees_no(HUD)
