"""Pressing by label and entering text. Ours includes waiting for the effect and reporting it; the peers' does not."""

import contextlib
import random
import re
import string

from rig.apps import Apps
from rig.desktop import Desktop
from rig.waiting import eventually

from bench.computer.desk import hidden_apps, said, servers
from bench.computer.trees import PAGE
from bench.harness import Contender


def run(bench):
    with hidden_apps(bench) as apps, servers(apps) as everyone:
        calculator(bench, apps, everyone, "Press by label, GNOME Calculator on a hidden desktop (MCP)")
        text_entry(bench, apps, everyone)
        chromium(bench, apps, everyone)
    with contextlib.closing(Desktop(bench.home.parent)) as desktop:
        apps = Apps(desktop)
        with servers(apps) as everyone:
            calculator(
                bench, apps, everyone, "Press by label, GNOME Calculator in the background, until it shows", True
            )


def happens(look):
    try:
        return eventually(look, timeout=2)
    except AssertionError:
        return False


def until_it_shows(peer, ours, wid, text):
    """The peer's act, and then a wait for its effect by the quickest means that there is."""

    def act(sample):
        return peer.act(sample) | ours.call("computer_verify", wid=wid, contains=text(sample), timeout=5)

    return Contender(peer.name, act, peer.check, peer.before)


def pressers(everyone, pid, wid, label, full_name, check, before):
    ours, cua, xa11y = everyone

    def by_cua(_):
        """It presses by a token, which only reading the tree gives."""
        state = cua.call("get_window_state", pid=pid, window_id=wid, include_screenshot=False, max_elements=2000)
        index = re.search(rf"\[(\d+)] [a-z ]*button \W{{1,2}}{full_name}", said(state))
        token = index and f"{state['structuredContent']['snapshot_id']}:{index[1]}"
        return cua.call("click", pid=pid, window_id=wid, element_token=token)

    acts = {
        "Lattices": lambda _: ours.call("computer_click", wid=wid, label=label),
        "cua-driver": by_cua,
        "xa11y": lambda _: xa11y.call("action", pid=pid, action="press", selector=f'button[name="{full_name}"]'),
    }
    return [Contender(name, act, check, before) for name, act in acts.items()]


def calculator(bench, apps, everyone, work, waiting=False):
    wid = apps.calculator()

    def clear(_):
        apps.desktop.run("xdotool", "key", "--delay", 0, "ctrl+a", "1")
        eventually(lambda: apps.copied_from(wid) == "1")
        apps.desktop.run("xdotool", "key", "End")

    def pressed(_, result):
        # Copying selects the text, which a press that is still on its way would replace.
        waited = everyone[0].call("computer_verify", wid=wid, contains="17", timeout=2)
        return said(waited) and apps.copied_from(wid) == "17"

    mine, *theirs = pressers(everyone, apps.process.pid, wid, "7", "7 7", pressed, clear)
    if waiting:
        theirs = [until_it_shows(each, everyone[0], wid, lambda _: "17") for each in theirs]
    bench.compare(work, mine, *theirs, faster=10, samples=5 if waiting else 12)
    apps.quit(wid)


def chromium(bench, apps, everyone):
    wid = apps.chromium(PAGE.replace("ROWS", "100"), "--force-renderer-accessibility")
    counts = []

    def note(_):
        counts.append(apps.told(wid).get("presses", 0))

    def pressed(_, result):
        ours = result.get("structuredContent", {}).get("via") == "accessibility"
        shown = not ours or f"Pressed {counts[-1] + 1}" in said(result)
        return shown and happens(lambda: apps.told(wid).get("presses") == counts[-1] + 1)

    contenders = pressers(everyone, apps.process.pid, wid, "Add one", "Add one", pressed, note)
    bench.compare("Press by label, Chromium with 100 rows (MCP)", *contenders, faster=20, samples=6, warmup=1)
    apps.quit(wid)


def text_entry(bench, apps, everyone):
    (ours, cua, xa11y), wid = everyone, apps.mousepad()
    pid, letters = apps.process.pid, string.ascii_letters + string.digits + "   .,"

    def text(sample):
        return "".join(random.Random(sample).choices(letters, k=200))

    def clear(_):
        apps.desktop.run("xdotool", "key", "--delay", 0, "ctrl+a", "numbersign")
        eventually(lambda: apps.copied_from(wid) == "#")
        apps.desktop.run("xdotool", "key", "End")

    def exact(sample, result):
        return said(result) and apps.copied_from(wid) == "#" + text(sample)

    def contender(name, server, tool, **fixed):
        field = "value" if tool == "action" else "text"
        return Contender(name, lambda sample: server.call(tool, **fixed, **{field: text(sample)}), exact, clear)

    bench.compare(
        "200 characters into Mousepad (MCP)",
        contender("Lattices", ours, "computer_type", wid=wid),
        contender("cua-driver", cua, "type_text", pid=pid, window_id=wid),
        contender("xa11y", xa11y, "action", pid=pid, action="type-text", selector="text_area"),
        faster=10,
        samples=10,
    )
    by_keys = contender("Lattices", ours, "computer_type", wid=wid, asKeys=True), contender("xa11y", xa11y, "type")
    bench.compare("… as key events", *by_keys, faster=2, samples=5, warmup=1)
    waiting = until_it_shows(by_keys[1], ours, wid, text)
    bench.compare("… as key events, until it shows", by_keys[0], waiting, faster=2, samples=5, warmup=0)
    apps.quit(wid)
