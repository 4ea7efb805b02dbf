import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from rig.web import LAN, Asker, Visitor

expect.set_options(timeout=20_000)

SIZES = {
    "desktop": {"viewport": {"width": 1440, "height": 900}},
    "phone": {"viewport": {"width": 390, "height": 750}, "is_mobile": True, "has_touch": True},
}


@pytest.fixture
def link(lattices):
    return lattices.pad.serve(port=0).url


@pytest.fixture
def invite(lattices):
    """Serves the page to the network, and invites a phone."""
    return lambda: lattices.pad.serve(port=0, address=LAN, lan_port=0).pairing


@pytest.fixture
def admin(link):
    return Visitor(link).pair()


@pytest.fixture
def phone(invite):
    return Visitor(invite().link).pair(name="Phone")


@pytest.fixture
def ask(lattices):
    """Makes an agent ask. Its request stands until the test ends."""
    askers = []

    def start(*words, **params):
        askers.append(Asker(*words, **params))
        return askers[-1]

    lattices.daemon.status()
    yield start
    for asker in askers:
        asker.give_up()


# For a module, not the session: Playwright keeps an event loop running, which other modules' tests cannot share.
@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        # The headless shell opens a page in a fraction of the whole browser's time. Arch has none.
        program = next(
            filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))), None
        )
        assert program, "Chromium is not installed: run scripts/setup test"
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def browse(chromium, home):
    """Opens a link in a browser of its own. A script's error, or anything that the policy blocks, fails the test."""
    contexts, problems = [], []

    def start(link, size="desktop", **options):
        contexts.append(chromium.new_context(ignore_https_errors=True, **SIZES[size] | options))
        page = contexts[-1].new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and problems.append(said.text))
        page.goto(link)
        return page

    yield start
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture(params=SIZES)
def page(request, browse, invite, link):
    """The page on this computer, and on a paired phone."""
    page = browse(invite().link if request.param == "phone" else link, request.param)
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    return page
