"""Clicks and fills. After each, off the clock, the page itself tells the server what it holds."""

import threading
import time
from functools import partial

from rig.pages import SIGN_UP
from rig.site import Site

from bench.browser.drivers import ACTORS, running
from bench.harness import Contender

_COUNTER = """<button id=add>Add</button><p id=out></p><script>let count = 0
add.onclick = () => SCHEDULE(() => out.textContent = `Count ${++count}.`);
(async function report() {
  await (await fetch(location + "/wait")).text()
  await (await fetch(location + "/told", {method: "POST", body: out.textContent + form.city.value})).text()
  report()
})()</script>"""


class Witness:
    """A page that reports when it is asked to, so that reporting costs the timed act nothing."""

    def __init__(self, site, driver, schedule):
        self._asking, self._told = threading.Semaphore(0), []
        path = site.page(SIGN_UP + _COUNTER.replace("SCHEDULE", schedule)).removeprefix(site.url)
        site.page(lambda asked: self._asking.acquire() and "", f"{path}/wait")
        site.page(lambda asked: self._told.append(asked.body.decode()) or "", f"{path}/told")
        driver.open(site.url + path)
        driver.learn()

    def sees(self, text):
        deadline = time.monotonic() + 1
        while time.monotonic() < deadline:
            self._told.clear()
            self._asking.release()
            time.sleep(0.03)
            if any(text in each for each in self._told):
                return True
        return False


def run(bench):
    def compare(work, drivers, act, effect):
        def check(driver, sample, said):
            text = effect.format(sample + 1)
            return witnesses[driver].sees(text) and (driver is not drivers[0] or text in said)

        contenders = (Contender(each.name, partial(act, each), partial(check, each)) for each in drivers)
        bench.compare(work, *contenders, faster=2, samples=13)

    def click(driver, sample):
        return driver.click("Add")

    with Site() as site, running(bench, ACTORS) as drivers:
        witnesses = {each: Witness(site, each, "(now => now())") for each in drivers}
        compare("Click", drivers, click, "Count {}.")
        compare("Fill", drivers, lambda driver, sample: driver.fill("City", f"Oslo {sample + 1}."), "Oslo {}.")
        witnesses = {each: Witness(site, each, "requestAnimationFrame") for each in drivers[:-1]}
        compare("Click that takes effect a frame later", drivers[:-1], click, "Count {}.")
