"""The person's browser is a plain Chromium, with no DevTools connection."""

import os
import signal
import subprocess

import pytest
from rig.clients import fails_with
from rig.pages import SIGN_UP
from rig.waiting import eventually

import lattices as sdk


@pytest.fixture
def chromium(home, site, monkeypatch):
    """The person's desktop is the session of a hidden one, which the daemon is then made to forget."""
    monkeypatch.setenv("LATTICES_HOME", other := str(home.parent / "other"))
    with sdk.connect() as keeper:
        env = keeper.desktop.open().env | {"ACCESSIBILITY_ENABLED": "1"}
        monkeypatch.setenv("LATTICES_HOME", str(home))
        for name in ("DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"):
            monkeypatch.setenv(name, env[name])
        flags = ["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-gpu"]
        flags += ["--password-store=basic", "--force-renderer-accessibility", f"--user-data-dir={other}/chromium"]
        argv = ["chromium", *flags, *["--no-sandbox"] * (os.geteuid() == 0), site.page(SIGN_UP)]
        with subprocess.Popen(argv, env=os.environ | env, stderr=subprocess.DEVNULL, start_new_session=True) as process:
            try:
                eventually(lambda: any("Sign up" in each.title for each in keeper.windows.list().windows))
                yield
            finally:
                os.killpg(process.pid, signal.SIGKILL)
                keeper.daemon.stop(all=True)


def test_an_agent_works_the_persons_page_in_the_background(chromium, agent, site):
    site.page("ok", "/accounts")
    agent.browser.wait("Create account", target="user")
    seen = agent.browser.snapshot(target="user")
    assert (seen.title, seen.url) == ("Sign up", site.url.removeprefix("http://") + "/page1")
    assert "Reload" not in seen.text
    assert "Sign up" in agent.call("browser.getText", {})["text"]
    assert agent.call("browser.queryDom", {"selector": "button"})["text"].strip().endswith('button "Create account"')
    agent.browser.play(
        [{"do": "fill", "fields": {"I agree": True}}, {"do": "click", "label": "Create account", "expect": "Welcome"}],
        target="user",
    )
    assert site.asked[-1].body.endswith(b"terms=on")
    assert agent.browser.screenshot(target="user").width > 500
    with fails_with("attention_required"):
        agent.browser.open(site.url, target="user")
    with fails_with("unsupported", "DevTools"):
        agent.call("browser.executeJavascript", {"script": "1"})
    with sdk.connect(agent="first") as first:
        first.computer.lease(agent="first", task="Busy")
        with fails_with("lease_held"):
            agent.browser.click(label="Create account", target="user")


def test_the_person_fills_opens_and_switches_tabs(chromium, lattices, site):
    lattices.browser.wait("Create account", target="user")
    assert lattices.browser.fill(label="City", value="Oslo", target="user").verified
    assert lattices.browser.open(site.page("<title>Second</title><h1>Two</h1>"), target="user").title == "Second"
    first, second = lattices.browser.tabs(target="user").tabs
    assert (first.current, second.current) == (False, True)
    assert '"Oslo"' in lattices.browser.snapshot(tab=first.tab, target="user").text
