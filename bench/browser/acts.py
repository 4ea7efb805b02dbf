"""Clicks, fills and a whole form. A sample counts when the page itself has told the server of its effect."""

import time
from functools import partial

from rig.pages import SIGN_UP
from rig.site import Site

from bench.browser.drivers import ACTORS, running
from bench.harness import Contender

_COUNTER = """<button>Add</button><p id=out></p><script>let count = 0
document.querySelector("body > button").onclick = () => %s(() => navigator.sendBeacon("/told", out.textContent = `Count ${++count}.`))
oninput = ({target}) => navigator.sendBeacon("/told", target.value)</script>"""
_TEXTS = {"First name": "Ada", "Last name": "King", "Email": "a@example.com", "Phone": "555", "City": "Oslo"}


def heard(site, text):
    deadline = time.monotonic() + 1
    while not any(text.encode() in each.body for each in site.asked) and time.monotonic() < deadline:
        time.sleep(0.002)
    return any(text.encode() in each.body for each in site.asked)


def run(bench):
    with Site() as site, running(bench, ACTORS) as drivers:
        site.routes |= {"/told": "", "/accounts": ""}

        def compare(work, act, effect, among=drivers, shown=None, **options):
            def check(driver, sample, said):
                return heard(site, effect(sample)) and (driver is not drivers[0] or (shown or effect)(sample) in said)

            def forget(sample):
                site.asked.clear()

            each = (Contender(one.name, partial(act, one), partial(check, one), forget) for one in among)
            bench.compare(work, *each, **options)

        def load(scheduler):
            for driver in drivers:
                driver.open(site.page(SIGN_UP + _COUNTER.replace("%s", scheduler)))
                driver.learn()

        def click(driver, sample):
            return driver.click("Add")

        load("(now => now())")
        compare("Click", click, lambda n: f"Count {n + 1}.", faster=2, samples=15)
        compare("Fill", lambda driver, n: driver.fill("City", f"Oslo {n}."), "Oslo {}.".format, faster=2, samples=15)
        load("requestAnimationFrame")
        work = "Click whose effect comes a frame later, and shows only in our result"
        compare(work, click, lambda n: f"Count {n + 1}.", drivers[:-1], faster=2, samples=15)

        form = site.page(SIGN_UP)
        sent = "first=Ada&last=King&email=a%40example.com&phone=555&city=Oslo&about=&country=Kenya&terms=on"

        def task(driver, sample):
            said = driver.open(form) + driver.learn() + "".join(driver.fill(*each) for each in _TEXTS.items())
            return said + driver.choose("Country", "Kenya") + driver.check("I agree") + driver.click("Create account")

        def batched(driver, sample):
            if driver is not drivers[0]:
                return task(driver, sample)
            fill = {"do": "fill", "fields": _TEXTS | {"Country": "Kenya", "I agree": True}}
            return driver.call(
                "browser_play", steps=[{"do": "open", "url": form}, fill, {"do": "click", "label": "Create account"}]
            )

        outcome = {"effect": lambda _: sent, "shown": lambda _: "Welcome, Ada", "faster": 3, "warmup": 1}
        compare("Form task of ten calls", task, among=drivers[:-1], samples=5, **outcome)
        ours, *theirs = (len(task(each, 0).encode()) for each in drivers[:-1])
        sizes = "; ".join(f"{each.name} {size} B" for each, size in zip(drivers[1:], theirs, strict=False))
        bench.report(
            "Its text", f"{ours} B", sizes, f"{ours / min(theirs):.2f} of the least", "half", 2 * ours <= min(theirs)
        )
        compare(
            "The same, ours as one `browser_play`",
            batched,
            among=[drivers[0], drivers[1], drivers[3]],
            samples=5,
            **outcome,
        )
