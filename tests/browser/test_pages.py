import asyncio
import json
import shutil
import socket
import threading
from pathlib import Path

import pytest
from PIL import Image
from rig.clients import fails_with
from rig.site import Reply
from rig.waiting import eventually

import lattices.aio
from lattices.core.browser import addresses


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("example.com/a?b=c:d", "https://example.com/a?b=c:d"),
        ("example.com:8443", "https://example.com:8443"),
        ("localhost:3000/x", "http://localhost:3000/x"),
        (" 127.0.0.1:80 ", "http://127.0.0.1:80"),
        ("[::1]:3000", "http://[::1]:3000"),
        ("about:blank", "about:blank"),
    ],
)
def test_a_scheme_is_assumed(typed, meant):
    assert addresses.completed(typed) == meant


def test_open_follows_redirects_and_waits_for_what_the_page_fetches(browser, site):
    site.page(lambda asked: site.closing.wait(0.05) or "Fetched", "/data")
    app = site.page(
        "<title>App</title><body><script>fetch('/data').then(r => r.text()).then(t => document.body.innerHTML = t)</script>"
    )
    opened = browser.open(site.page(Reply(status=302, headers={"Location": app})))
    assert (opened.tab, opened.url, opened.title, opened.status) == ("t1", app, "App", 200)
    assert "Fetched" in browser.snapshot().text
    assert browser.open(f"{app}#part").url == f"{app}#part"
    assert browser.open(f"{site.url}/absent").status == 404


def test_a_server_that_is_down_or_silent_is_an_error_and_the_tab_goes_on(browser, show, site):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with fails_with("navigation_failed", "ERR_CONNECTION_REFUSED"):
            browser.open(f"127.0.0.1:{unheard.getsockname()[1]}")
    with fails_with("timeout", "300 ms"):
        browser.open(site.page(lambda asked: site.closing.wait() and ""), wait_ms=300)
    for nonsense in ("two words", "http://"):
        with fails_with("invalid_params", "not an address"):
            browser.open(nonsense)
    assert show("<title>Fine</title>").title == "Fine"


def test_a_picture_that_never_comes_does_not_hold_the_page(browser, show, site):
    site.page(lambda asked: site.closing.wait() and "", "/never.png")
    assert not show("<img src=/never.png><button onclick='this.append(1)'>Go</button>").loading
    assert 'button "Go1"' in browser.click(label="Go").changed


def test_tabs_are_chosen_and_closed(browser, show, site):
    first, second = show("<title>One</title>").tab, browser.open(site.page("<title>Two</title>"), new_tab=True).tab
    assert browser.snapshot(tab=first).title == "One"
    assert browser.snapshot().title == "Two"
    assert [(each.title, each.current) for each in browser.tabs(first).tabs] == [("One", True), ("Two", False)]
    assert [each.tab for each in browser.close().tabs] == [second]
    with fails_with("tab_not_found"):
        browser.snapshot(tab=first)


def test_evaluate_gives_json(browser, show, ask):
    show("<p id=p class=x>Hi</p>")
    assert ask("const n = await Promise.resolve(2); n * 2") == 4
    assert ask("fetch('/absent').then(r => r.status)") == 404
    assert ask("() => ({a: new Set([1n]), p, when: new Date(0)})") == {
        "a": ["1"],
        "p": '<p id="p" class="x"></p>',
        "when": "1970-01-01T00:00:00.000Z",
    }
    assert ask("const o = {}; o.self = o; [o, o]") == [{"self": "[circular]"}] * 2
    assert ask("undefined") is None
    with fails_with("script_error", "nothing is not defined"):
        ask("nothing.here")
    with fails_with("result_too_large"):
        ask("'x'.repeat(2e6)")


def test_a_script_without_end_is_stopped_and_a_stuck_tab_can_be_left(browser, show, ask):
    show("<button onclick='for (;;);'>Hang</button>")
    with fails_with("timeout"):
        browser.evaluate("for (;;);", wait_ms=200)
    assert ask("1 + 1") == 2
    with fails_with("timeout", "did not answer"):
        browser.click(label="Hang", wait_ms=1)
    assert show("<title>Fresh</title>").title == "Fresh"


def test_screenshots_show_the_viewport_an_element_or_the_whole(browser, show, tmp_path):
    show(
        "<body style='margin:0;background:#00f'><div style='height:2000px'></div><div id=d style='height:40px;width:60px;background:red'></div>"
    )

    def seen(**what):
        with Image.open(browser.screenshot(**what).path) as picture:
            return picture.size, picture.convert("RGB").getpixel((1, picture.height - 1))

    assert seen() == ((1280, 720), (0, 0, 255))
    assert seen(selector="#d") == ((60, 40), (255, 0, 0))
    assert seen(full_page=True) == ((1280, 2040), (255, 0, 0))
    assert seen(full_page=True, clip={"x": 0, "y": 2000, "width": 50, "height": 30}) == ((50, 30), (255, 0, 0))
    assert browser.resize(390, 844).width == 390
    assert seen(path="phone.png")[0] == (390, 844)
    assert (tmp_path / "phone.png").exists()
    with fails_with("invalid_params", ".png"):
        browser.screenshot("notes.txt")
    assert Path(browser.pdf("page.pdf").path).read_bytes().startswith(b"%PDF")


def test_the_console_marks_what_earlier_pages_printed(browser, show):
    show("<script>console.info('first')</script>")
    show("<script>console.info('second')</script>")
    said = [(each.text, each.earlier_page) for each in browser.console(levels=["info"]).messages]
    assert said == [("first", True), ("second", None)]


def test_a_link_to_an_anchor_shows_the_page_from_there(browser, show, site):
    parts = "".join(f"<section id=s{n}><h2>Part {n}.</h2><p>About {n}.</section>" for n in range(300))
    url = site.page(f"<main>Preface <a href=#s250>Within</a> <a href=#nowhere>Astray</a>{parts}</main>", "/long")
    show(f"<a href={url}#s200>Across</a>")
    across = browser.click(label="Across").changed
    assert "About 200." in across and "About 199." not in across and "Preface" not in across
    within = browser.click(label="Within").changed
    assert "About 250." in within and "About 249." not in within
    assert "About" not in browser.click(label="Astray").changed
    show(f"<a href={url}#nowhere>Lost</a>")
    assert "Preface" in browser.click(label="Lost").changed


def test_the_console_and_the_network_log(browser, show, site):
    site.page(Reply('{"ok": false}', 500, {"Content-Type": "application/json", "X-Auth-Token": "t0p"}), "/api")
    show(
        """<script>console.log('n', 1, {a: true}, [2]); fetch('/api', {headers: {Authorization: 'Bearer t0p'}})
        null.x</script>"""
    )
    assert browser.console().messages[0].text == "n 1 {a: true} [2]"
    assert "TypeError" in browser.console(levels=["error"], clear=True).messages[0].text
    assert browser.console().messages == []
    (failed,) = browser.network(failed=True).requests
    whole = browser.network(id=failed.id).text
    assert (failed.url, failed.status) == (f"{site.url}/api", 500)
    assert whole.endswith('{"ok": false}')
    assert "t0p" not in whole

    show("<button onclick=\"fetch('/api', {method: 'POST'})\">Send</button><input type=date>")
    assert browser.click(label="Send").changed.endswith(f"got 500: POST {site.url}/api")
    assert "data:" not in browser.network().text


@pytest.mark.parametrize(
    "html",
    [
        "<a href=/file>Get</a>",
        "<a href=/file target=_blank>Get</a>",
        "<button onclick=\"Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['1,2'])), download: 'report.csv'}).click()\">Get</button>",
    ],
    ids=["attachment", "new tab", "blob"],
)
def test_a_download_lands_in_the_runs_folder(browser, show, site, shared_home, html):
    site.page(Reply("1,2", headers={"Content-Disposition": 'attachment; filename="report.csv"'}), "/file")
    show(html)
    clicked, again = browser.click(label="Get"), browser.click(label="Get")
    path = Path(clicked.downloads[0].path)
    assert (path.name, path.read_text(), path.parents[1]) == ("report.csv", "1,2", shared_home / "runs")
    assert str(path) in clicked.changed
    assert Path(again.downloads[0].path).name == "report-2.csv"


def test_a_page_with_no_origin_has_its_download_told_by_the_same_click(browser, ask):
    browser.open("about:blank")
    slow_to_begin = "href = window.URL.createObjectURL(new Blob([new Uint8Array(5e7)]))"
    ask(f"document.body.innerHTML = '<a download href=# onclick=\"{slow_to_begin}\">Get</a>'")
    assert Path(browser.click(label="Get").downloads[0].path).stat().st_size == 50_000_000


def test_opening_a_file_downloads_it_under_a_harmless_name(browser, site, shared_home):
    url = site.page(Reply("x", headers={"Content-Disposition": 'attachment; filename="../../.bashrc"'}))
    path = Path(browser.open(url).downloads[0].path)
    assert path.parents[1] == shared_home / "runs"
    assert not path.name.startswith(".")


def test_uploads_reach_the_page_from_the_working_folder_only(browser, show, ask, tmp_path, tmp_path_factory):
    (tmp_path / "cv.txt").write_text("mine")
    (outside := tmp_path_factory.mktemp("elsewhere") / "key").write_text("secret")
    (tmp_path / "link").symlink_to(outside)
    show("<input id=a type=file aria-label=CV><input id=b type=file hidden><button onclick='b.click()'>Attach</button>")
    assert "cv.txt" in browser.fill(label="CV", files=["cv.txt"]).changed
    browser.fill(label="Attach", files=["cv.txt"])
    for path in (str(outside), "link", f"../{outside.parent.name}/key"):
        with fails_with("upload_not_allowed", "browser.uploadFolders"):
            browser.fill(label="CV", files=[path])
    assert ask("Promise.all([a, b].map(each => each.files[0].text()))") == ["mine", "mine"]
    shutil.rmtree(outside.parent)


def test_a_password_shows_nowhere(browser, show, site, shared_home):
    secret = "hunter2 é&"
    site.page("<title>In</title>", "/in")
    show(
        """<form action=/in><label>Key <input id=k name=k type=password value=preset-secret oninput='console.log(k.value)'></label>
        <button type=button aria-labelledby=k onclick='k.type = "text"' id=eye>Show</button></form>"""
    )
    seen = [browser.snapshot(), browser.fill(label="Key", value=secret), browser.click(selector="#eye")]
    seen += [browser.snapshot(), browser.read(), browser.press(label="Key", keys="enter")]
    seen += [browser.tabs(), browser.console(), browser.network(), browser.snapshot()]
    assert "hunter2" in site.asked[-1].path or "hunter2" in site.asked[-2].path
    assert "password filled" in seen[0].text
    kept = [each.read_text() for pattern in ("runs/*/*.json*", "log/*") for each in shared_home.glob(pattern)]
    assert any(json.loads(line)["withheld"] for each in kept for line in each.splitlines() if "withheld" in line)
    everything = repr(seen) + "".join(kept)
    assert "hunter2" not in everything
    assert "preset-secret" not in everything


@pytest.mark.parametrize(
    "url",
    [
        "file:///etc/hostname",
        "FILE:///",
        "chrome://version",
        "view-source:file:///",
        "about:version",
        "javascript:void(0)",
    ],
)
def test_an_agent_opens_only_web_pages(browser, url):
    with fails_with("url_not_allowed", "browser.allowLocalPages"):
        browser.open(url)


def test_a_page_cannot_lead_an_agent_to_a_file(browser, show, tmp_path):
    (file := tmp_path / "private.html").write_text("Private words")
    show(f"<a href='{file.as_uri()}'>Go</a><iframe src='{file.as_uri()}'></iframe>")
    assert "Private" not in browser.click(label="Go").changed + browser.snapshot().text


def test_an_agent_cannot_use_the_page_where_it_is_approved(browser, show, site):
    pad = site.page('<meta name="application-name" content="Lattices Pad"><button>Approve</button>')
    with fails_with("person_only"):
        browser.open(pad)
    show(f"<a href={pad}>Pad</a>")
    for call in (
        lambda: browser.click(label="Pad"),
        browser.snapshot,
        browser.screenshot,
        lambda: browser.evaluate("1"),
    ):
        with fails_with("person_only"):
            call()


def test_an_agent_that_has_read_a_pairing_link_cannot_pair_its_browser(browser, ask):
    with lattices.connect() as person:
        admin, deck = person.pad.serve(port=0).url, person.deck.pair().link
        origin, code = admin.split("#code=")
        pair = f"fetch('/pair', {{method: 'POST', body: JSON.stringify({{code: '{code}'}})}})"
        for what_is_no_page in ("nothing", "icon.svg", "page.js"):
            browser.open(origin + what_is_no_page)
            assert ask(f"{pair}.then((answer) => answer.text(), (error) => error.name)") == "TypeError"
        for link in (admin, deck):
            with fails_with("person_only"):
                browser.open(link)
        assert person.pad.paired().devices == []

        person.browser.open(deck)
        eventually(lambda: [each.kind for each in person.pad.paired().devices] == ["deck"])


def test_a_look_follows_a_page_that_moves_on_by_itself(browser, show, site, ask):
    asked = threading.Event()
    there = site.page(lambda _: asked.set() or site.closing.wait(0.2) or "<h1>There</h1>")
    show("<h1>Here</h1>")
    ask(f"location = '{there}'")
    assert "There" in browser.snapshot().text
    asked.clear()
    show("<h1>Here</h1>")
    ask(f"setTimeout(() => location = '{there}', 50)")
    asked.wait()
    assert browser.wait("There").verified


@pytest.mark.parametrize(
    ("kind", "body", "seen"),
    [
        ("application/json", '{"a": 1}', r"{\"a\": 1}"),
        ("text/plain", "Plain words", "Plain words"),
        ("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg"><text y="20">Drawn</text></svg>', "Drawn"),
        ("application/xml", "<feed><entry>Entry</entry></feed>", "Entry"),
        ("text/html", "<frameset><frame src='data:text/html,Framed'></frameset>", "Framed"),
        (
            "text/html",
            "<form><input name=id><input name=children><input name=hidden><input name=inert>Clobbered</form>",
            "Clobbered",
        ),
    ],
)
def test_pages_that_are_not_plain_html(browser, site, kind, body, seen):
    browser.open(site.page(Reply(body, headers={"Content-Type": kind})))
    assert seen in browser.snapshot().text


def test_a_page_or_frame_that_may_run_no_script_can_still_be_worked(browser, show, site):
    html = "<label><input type=checkbox>Tick</label>"
    browser.open(site.page(Reply(html, headers={"Content-Security-Policy": "sandbox; default-src 'none'"})))
    assert "checked" in browser.click(label="Tick").changed
    show(f"<iframe sandbox srcdoc='{html}'></iframe>")
    assert "checked" in browser.click(label="Tick").changed


@pytest.mark.anyio
async def test_a_wait_does_not_hold_up_the_click_that_ends_it(shared_home, site):
    async with lattices.aio.connect(agent="two-handed") as client:
        await client.browser.open(site.page("<button onclick='this.append(` done`)'>Go</button>"))
        waited, _ = await asyncio.gather(client.browser.wait("Go done"), client.browser.click(label="Go"))
    assert waited.verified


def test_an_object_literal_is_a_value_and_a_block_is_a_block(show, ask):
    show("")
    assert [ask("{a: 1}"), ask('{"a b": 1, c: 2}'), ask("{ let a = 1; a + 1 }")] == [{"a": 1}, {"a b": 1, "c": 2}, 2]


@pytest.mark.parametrize("typed", [{"text": "hunter2", "keys": "enter"}, {"text": "hunter2\n"}])
def test_a_password_typed_key_by_key_shows_nowhere(browser, show, site, typed):
    site.page("In", "/in")
    show("<form action=/in onsubmit='console.log(k.value)'><input id=k name=k type=password></form>")
    seen = [browser.press(selector="#k", **typed), browser.snapshot(), browser.console(), browser.network()]
    assert "/in?k=hunter2" in site.paths()
    assert "hunter2" not in repr(seen)


def test_a_password_stays_hidden_in_a_plain_field_that_takes_its_place(browser, show, ask):
    show("""<input id=user><input id=k type=password>
    <button onclick="k.outerHTML = `<input id=k value=${k.value}>`">Show</button>""")
    browser.fill(fields={"css=#user": "ada", "css=#k": "hunter2"})
    seen = browser.click(label="Show").changed + browser.snapshot().text
    assert ask("k.type + k.value") == "texthunter2"
    assert "hunter2" not in seen
    assert '"ada"' in seen
