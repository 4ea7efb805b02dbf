"""The first page. Each sample has a new MCP server, which is up before the clock starts, and no browser."""

import contextlib

from rig.clients import cli
from rig.pages import SIGN_UP
from rig.site import Site

from bench.browser.drivers import LOOKERS
from bench.harness import Contender


def run(bench):
    with Site() as site, contextlib.chdir(bench.home.parent):
        form = site.page(SIGN_UP)

        def first_page(kind, name=None, prepare=lambda: None):
            started = []

            def before(sample):
                site.asked.clear()
                prepare()
                started.append(kind())

            def check(sample, said):
                started.pop().close()
                return "/page1" in site.paths()

            return Contender(name or kind.name, lambda _: started[0].open(form), check, before)

        ours = first_page(LOOKERS[0], prepare=lambda: cli("browser", "status"))
        cold = first_page(LOOKERS[0], prepare=lambda: cli("daemon", "stop", "--all"))
        options = {"within": 1, "samples": 4, "warmup": 1}
        bench.compare("First page, browser not running", ours, *map(first_page, LOOKERS[1:]), **options)
        bench.compare(
            "The same, with no daemon or Action either", cold, first_page(LOOKERS[1]), first_page(LOOKERS[3]), **options
        )
