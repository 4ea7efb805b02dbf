"""The page behind a reverse proxy."""

import contextlib
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from rig.clients import cli, fails_with
from rig.proxy import ReverseProxy
from rig.web import Visitor, button, card


@pytest.fixture(params=["forwarding", "bare"])
def proxy(request, link):
    with contextlib.closing(ReverseProxy(urlsplit(link).port, bare=request.param == "bare")) as proxy:
        yield proxy


def test_a_proxied_request_is_never_the_administrators(lattices, admin, proxy):
    for told in (False, True):
        behind = Visitor(proxy.url, token=admin.token)
        assert behind.refusal("/call", {"method": "pad.pair"}) in ("unpaired", "wrong_origin")
        assert behind.refusal("/pair", {"code": admin.code}) in ("unpaired", "wrong_origin", "pairing_refused")
        for sign in ("X-Forwarded-For", "Forwarded", "Via", "Tailscale-User-Login"):
            assert admin.refusal("/call", {"method": "pad.stop"}, **{sign: "x"}) in ("unpaired", "wrong_origin"), told
        pairing = lattices.pad.serve(proxy=proxy.url).pairing

    assert admin.refusal("/pair", {"code": pairing.pin}) == "pairing_refused"
    phone = Visitor(pairing.link).pair(pairing.pin)
    assert phone.call("pad.pair")["error"]["code"] == "not_allowed"
    assert phone.refusal("/call", {"method": "projects.list"}, Origin="https://other.test") == "wrong_origin"
    feed = phone.watch()
    assert feed.hello["admin"] is False
    lattices.pad.serve(proxy="off")
    feed.drain()
    assert "devices" not in feed.views and "error" in phone.call("projects.list")
    assert "result" in admin.call("projects.list")
    with fails_with("invalid_params"):
        lattices.pad.serve(proxy="https://box.test/lattices")


def test_a_phone_pairs_and_answers_through_a_proxy_also_after_a_restart(lattices, proxy, browse, ask):
    page = browse(lattices.pad.serve(proxy=proxy.url.upper() + "/").pairing.link, "phone")
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    cli("daemon", "stop")
    assert lattices.pad.status().proxy_url == proxy.url + "/"
    asker = ask("api", "make deploy")
    button(card(page, asker), "Approve").click()
    assert asker.hears() == ("approved", [])
