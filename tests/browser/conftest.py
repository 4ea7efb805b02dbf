"""Most tests share one daemon and one Chromium, and each is an agent of its own, with its own cookies and tabs."""

import re
import uuid

import pytest
from rig.sandbox import sandbox
from rig.site import Site

import lattices as sdk


@pytest.fixture
def site():
    with Site() as served:
        yield served


@pytest.fixture(scope="module")
def shared_home():
    with sandbox() as home, sdk.connect(agent="keeps-chromium-running") as keeper:
        keeper.browser.open("about:blank")
        yield home
        log = "".join(each.read_text() for each in home.glob("log/*.log"))
    assert "Traceback" not in log, log


@pytest.fixture
def browser(shared_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with sdk.connect(agent=f"tester-{uuid.uuid4().hex[:6]}") as client:
        yield client.browser


@pytest.fixture
def show(browser, site):
    """Open some HTML."""
    return lambda html: browser.open(site.page(html))


@pytest.fixture
def ask(browser):
    """Ask the page itself."""
    return lambda expression: browser.evaluate(expression).value


@pytest.fixture
def ref(browser):
    """The ref on the first line of a snapshot that holds a text."""
    return lambda text: re.search(rf"\[(e\d+)\].*{re.escape(text)}", browser.snapshot(max_bytes=0).text)[1]
