"""A whole form: open, look, seven fields, submit. A sample counts when the server has got every value."""

from functools import partial

from rig.pages import SIGN_UP
from rig.site import Site
from rig.waiting import eventually

from bench.browser.drivers import LOOKERS, running
from bench.harness import Contender

_TEXTS = {"First name": "Ada", "Last name": "King", "Email": "a@example.com", "Phone": "555", "City": "Oslo"}
_SENT = b"first=Ada&last=King&email=a%40example.com&phone=555&city=Oslo&about=&country=Kenya&terms=on"


def run(bench):
    with Site() as site, running(bench, LOOKERS) as drivers:
        form, ours, sizes = site.page(SIGN_UP), drivers[0], {}
        site.page("", "/accounts")

        def step_by_step(driver, sample):
            said = driver.open(form) + driver.learn() + "".join(driver.fill(*each) for each in _TEXTS.items())
            return said + driver.choose("Country", "Kenya") + driver.check("I agree") + driver.click("Create account")

        def batched(driver, sample):
            fill = {"do": "fill", "fields": _TEXTS | {"Country": "Kenya", "I agree": True}}
            steps = [{"do": "open", "url": form}, fill, {"do": "click", "label": "Create account"}]
            return driver.call("browser_play", steps=steps)

        def check(name, driver, sample, said):
            sizes[name] = len(said.encode())
            (posted,) = eventually(lambda: [each for each in site.asked if each.path == "/accounts"])
            return posted.body == _SENT and (driver is not ours or "Welcome, Ada" in said)

        def contender(driver, task=step_by_step, name=None):
            name = name or driver.name
            return Contender(name, partial(task, driver), partial(check, name, driver), lambda _: site.asked.clear())

        options = {"faster": 3, "samples": 5, "warmup": 1}
        bench.compare("Form task of ten calls", *map(contender, drivers), **options)
        quick = map(contender, (drivers[1], drivers[3]))
        bench.compare("The same, ours as one `browser_play`", contender(ours, batched, "batch"), *quick, **options)
        theirs = {each.name: sizes[each.name] for each in drivers[1:]}
        shown = "; ".join(f"{name} {size} B" for name, size in theirs.items())
        for work, size in (("Text of the ten results", sizes["Lattices"]), ("Text of the batch's", sizes["batch"])):
            share = size / min(theirs.values())
            bench.report(work, f"{size} B", shown, f"{share:.2f} of the least", "half", share <= 0.5)
