"""Opening pages and reading them. A snapshot counts when it holds the page's last words."""

from functools import partial

import psutil
from rig.pages import SIGN_UP, table
from rig.site import PYTHON_MANUAL, Site

import lattices
from bench.browser.drivers import LOOKERS, running
from bench.harness import Contender, interleave


def run(bench):
    with Site(PYTHON_MANUAL) as site, running(bench, LOOKERS) as drivers:
        form = site.page(SIGN_UP)

        def opening(driver):
            def was_fetched(sample, said):
                return f"{form}?{driver.name[0]}{sample}".removeprefix(site.url) in site.paths()

            return Contender(driver.name, lambda sample: driver.open(f"{form}?{driver.name[0]}{sample}"), was_fetched)

        bench.compare("Open a page, browser running", *map(opening, drivers), faster=1.3, samples=15)
        compare(bench, drivers, "a form", form, "Create account", faster=2, samples=20)
        compare(bench, drivers, "2,000 rows", site.page(table(2000)), "user1999@", faster=4, samples=3, large=True)
        manual = f"{site.url}/library/stdtypes.html"
        compare(bench, drivers, "`stdtypes.html`", manual, "Created using", faster=3, samples=3, large=True)
        with lattices.connect() as sdk:
            status = sdk.daemon.status()
        size = sum(psutil.Process(pid).memory_info().rss for pid in (status.pid, status.helpers["action"].pid)) / 1e6
        bench.report("Daemon's and Action's memory after those", f"{size:.0f} MB", "", "", "150 MB", size <= 150)


def compare(bench, drivers, what, url, last_words, large=False, **options):
    sizes = {}

    def check(driver, sample, text):
        sizes[driver.name] = len(text.encode()) / 1000
        return last_words in text

    for driver in drivers:
        driver.open(url)
    each = (Contender(one.name, lambda _, one=one: one.snapshot(), partial(check, one)) for one in drivers)
    _, *theirs = bench.compare(f"Whole snapshot of {what}", *each, warmup=1, **options).values()
    if not large:
        return
    first = Contender("Lattices", lambda _: drivers[0].call("browser_snapshot"), lambda _, text: "offset" in text)
    (timing,) = interleave([first], 15).values()
    ratio = min(each.median for each in theirs if each) / timing.median
    bench.report("Its first page", timing, "their whole snapshots", f"{ratio:.1f}× faster", "20×", ratio >= 20)
    ours = sizes.pop("Lattices")
    share, shown = ours / min(sizes.values()), "; ".join(f"{name} {size:.0f} KB" for name, size in sizes.items())
    target = ("half", share <= 0.5) if "rows" in what else ()
    bench.report("Its whole text", f"{ours:.0f} KB", shown, f"{share:.2f} of the least", *target)
