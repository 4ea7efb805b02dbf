"""A window's whole tree. The app is changed before every sample, and the tree must show it."""

import itertools
import time

from rig.waiting import eventually

from bench.computer.desk import hidden_apps, said, servers
from bench.harness import Contender

PAGE = """
<h1>Orders</h1><label>Name <input></label><label><input type=checkbox> Gift wrap</label>
<button onclick="out.textContent = 'Pressed ' + ++presses; tell({presses})">Add one</button><p id=out>Ready</p>
<table id=t></table><script>let presses = 0, keys = ''
for (let i = 0; i < ROWS; i++) t.insertRow().innerHTML = `<td>Order ${i}<td><a href=#>Open ${i}</a>`
onkeydown = event => { out.textContent = keys = (keys + event.key).slice(-6); tell({keys}) }
</script>"""


def run(bench):
    with hidden_apps(bench) as apps, servers(apps) as everyone:
        everyone[0].call("computer_capabilities")
        compare(bench, apps, everyone, "GNOME Calculator", apps.calculator(), faster=5)
        compare(bench, apps, everyone, "Mousepad", apps.mousepad(), faster=5)
        compare(bench, apps, everyone, "FeatherPad (Qt)", apps.featherpad(), faster=5)
        wid = apps.chromium(PAGE.replace("ROWS", "100"), "--force-renderer-accessibility")
        compare(bench, apps, everyone, "Chromium, 100 rows", wid, faster=10, samples=6)


def compare(bench, apps, everyone, name, wid, faster, samples=8):
    (ours, cua, xa11y), pid = everyone, apps.process.pid
    numbers, typed, sizes = itertools.count(731_000), [], {}

    def change(_):
        typed.append(str(next(numbers)))
        apps.desktop.run("xdotool", "key", "--delay", 0, "ctrl+a", *typed[-1])
        # Every contender is asked only once the app has the change, which is not theirs to wait for.
        if name.startswith("Chromium"):
            return eventually(lambda: apps.told(wid).get("keys") == typed[-1])
        return eventually(lambda: said(ours.call("computer_verify", wid=wid, contains=typed[-1], timeout=5)))

    def contender(who, act):
        def shows(_, result):
            sizes[who] = sum(len(each.get("text", "").encode()) for each in result["content"])
            return typed[-1] in said(result)

        return Contender(who, act, shows, change)

    start = time.perf_counter()
    ours.call("computer_observe", wid=wid)
    first = (time.perf_counter() - start) * 1000
    asked = {"pid": pid, "window_id": wid, "include_screenshot": False}
    bench.compare(
        f"Tree of {name} (MCP)",
        contender("Lattices", lambda _: ours.call("computer_observe", wid=wid)),
        contender("cua-driver", lambda _: cua.call("get_window_state", **asked)),
        contender("xa11y", lambda _: xa11y.call("tree", pid=pid, max_depth=40)),
        faster=faster,
        samples=samples,
        warmup=1,
    )
    mine, *theirs = (f"{sizes[who] / 1000:.1f} KB" for who in ("Lattices", "cua-driver", "xa11y"))
    bench.report("… its text; our first look", f"{mine}; {first:.0f} ms", f"cua-driver {theirs[0]}; xa11y {theirs[1]}")
    apps.quit(wid)
