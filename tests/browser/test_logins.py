import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig.clients import cli_json, fails_with
from rig.site import Reply, Site
from rig.waiting import eventually

import lattices as sdk

DATABASE = """new Promise((done) => { const r = indexedDB.open('auth'); r.onupgradeneeded = () => r.result.createObjectStore('users', {keyPath: 'id'})
r.onsuccess = () => { const t = r.result.transaction('users', 'readwrite'), q = t.objectStore('users').%s; t.oncomplete = () => { r.result.close(); done(q.result) } } })"""


def sign_in(browser, site, who, **how):
    browser.open(site.page(Reply("In", headers={"Set-Cookie": f"user={who}; HttpOnly"})), **how)


def cookie_sent(browser, site, **how):
    url = site.page("Who?")
    browser.open(url, **how)
    return next(each.headers.get("Cookie") for each in site.asked if url.endswith(each.path))


def test_two_agents_at_once_never_log_each_other_out(home):
    def work(name):
        with Site() as site, sdk.connect(agent=name) as client:
            sign_in(client.browser, site, name)
            return {cookie_sent(client.browser, site) for _ in range(5)}, len(client.browser.tabs().tabs)

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(work, ["ada", "bob"])) == [({"user=ada"}, 1), ({"user=bob"}, 1)]


def test_a_profile_keeps_logins_and_a_seed_only_lends_them(lattices, site, home):
    sign_in(lattices.browser, site, "person", profile="work")
    lattices.browser.evaluate("localStorage.token = 'abc'; " + DATABASE % "put({id: 1, name: 'Ada'})")
    lattices.browser.close(scope="browser")
    assert (home / "browser/profiles/work/logins.json").stat().st_mode & 0o077 == 0
    with sdk.connect(agent="one") as one, sdk.connect(agent="two") as two:
        assert cookie_sent(one.browser, site) is None
        assert cookie_sent(one.browser, site, seed="work") == "user=person"
        assert one.browser.evaluate(f"[localStorage.token, await {DATABASE % 'get(1)'}]").value == [
            "abc",
            {"id": 1, "name": "Ada"},
        ]
        assert len(one.browser.tabs().tabs) == 1
        sign_in(one.browser, site, "one")
        assert cookie_sent(two.browser, site, profile="work") == "user=person"
        sign_in(two.browser, site, "two")
        assert cookie_sent(one.browser, site) == "user=one"
        with fails_with("profile_not_found", "work"):
            one.browser.open(site.url, seed="wrok")
    assert cookie_sent(lattices.browser, site) == "user=two"
    assert [(each.name, each.current) for each in lattices.browser.profiles().profiles] == [("work", True)]
    with fails_with("invalid_params"):
        lattices.browser.profiles("../elsewhere")


def test_sharers_of_a_profile_each_save_only_their_own_changes(agent, lattices, site):
    page = site.page("")
    for client in (agent, lattices):
        client.browser.open(page, profile="team")
    agent.browser.evaluate("document.cookie = 'a=1'; document.cookie = 'gone=1'")
    lattices.browser.evaluate("document.cookie = 'b=2'")
    agent.browser.evaluate("document.cookie = 'gone=; max-age=0'")
    with sdk.connect(agent="later") as later:
        assert set(cookie_sent(later.browser, site, seed="team").split("; ")) == {"a=1", "b=2"}


EXPORTS = {
    "netscape": "\ufeff# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tuser\tada\r\n"
    "127.0.0.1\tFALSE\t/\tFALSE\t1\told\tx\r\n.example.com\tTRUE\t/\tTRUE\t0\tother\t\r\n",
    "extension": json.dumps(
        [
            {
                "domain": "127.0.0.1",
                "hostOnly": True,
                "name": "user",
                "value": "ada",
                "sameSite": "unspecified",
                "storeId": "0",
            },
            {"domain": "127.0.0.1", "name": "old", "value": "x", "expirationDate": 1.5},
            {"domain": ".example.com", "name": "other", "value": ""},
        ]
    ),
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_the_person_imports_cookies_from_a_file(agent, site, tmp_path, kind):
    (file := tmp_path / "cookies").write_bytes(EXPORTS[kind].encode())
    with fails_with("person_only"):
        agent.call("browser_import_cookies", {"source": str(file)})
    assert cli_json("browser", "cookies", "import", file, "--into", "work", "--dry-run")["imported"] == 2
    for name, confirm in (("browser_import_cookies", {}), ("browser.cookies.import", {"confirm": False})):
        assert cli_json("call", name, json.dumps({"source": str(file), "into": "work"} | confirm))["dryRun"]
    assert agent.browser.profiles().profiles == []
    confirmed = json.dumps({"source": str(file), "into": "old", "confirm": True})
    assert cli_json("call", "browser_import_cookies", confirmed)["dryRun"] is False
    done = cli_json("browser", "cookies", "import", file, "--into", "work", "--domains", "127.0.0.1")
    assert (done["domains"], done["expired"]) == ({"127.0.0.1": 1}, 1)
    assert cookie_sent(agent.browser, site, seed="work") == "user=ada"
    file.write_text("# Cookies\nuser=s3cret\n")
    refused = cli_json("browser", "cookies", "import", file, status=1)
    assert "cookies:2" in refused["message"]
    assert "s3cret" not in refused["message"]
    file.write_text("")
    assert "no cookies" in cli_json("browser", "cookies", "import", file, status=1)["message"]


def test_an_allow_list_holds_for_every_way_out(agent, lattices, site):
    with Site() as other:
        away = other.page("Away")
        agent.browser.open(site.page("Before"))
        lattices.settings.set("browser.allowedOrigins", [site.url])
        with fails_with("no_tab", "browser.allowedOrigins"):
            agent.browser.snapshot()
        for url in (away, site.page(Reply(status=302, headers={"Location": away}))):
            with fails_with("origin_not_allowed", away):
                agent.browser.open(url)
        site.page(
            Reply(f"fetch('{away}').catch(() => postMessage(0))", headers={"Content-Type": "text/javascript"}),
            "/worker",
        )
        agent.browser.open(site.page(f"<a href={away}>Out</a><img src={away}><iframe src={away}></iframe>"))
        agent.browser.evaluate(
            f"""Promise.all([new Promise(done => new WebSocket('{away.replace("http", "ws")}').onerror = done),
            new Promise(done => new Worker('/worker').onmessage = done)]).then(() => 0)"""
        )
        assert "outside the allowed origins" in agent.browser.click(label="Out").changed
        assert other.asked == []
        assert lattices.browser.open(away).status == 200


def test_only_the_person_widens_what_agents_reach(agent, lattices, site, tmp_path):
    (file := tmp_path / "page.html").write_text("<title>Local</title><input type=file>")
    for name, value in (("browser.allowLocalPages", True), ("browser.uploadFolders", [str(tmp_path)])):
        with fails_with("person_only"):
            agent.settings.set(name, value)
        lattices.settings.set(name, value)
    assert agent.browser.open(file.as_uri()).title == "Local"
    assert agent.browser.fill(selector="input", files=[str(file)]).verified


def test_an_agent_in_the_home_folder_uploads_nothing_hidden(home, site, monkeypatch):
    (home.parent / ".netrc").write_text("secret")
    monkeypatch.chdir(home.parent)
    with sdk.connect(agent="at-home") as client, fails_with("upload_not_allowed"):
        client.browser.fill(selector="input", files=[".netrc"])


def test_the_person_signs_in_by_hand_on_a_hidden_desktop_and_keeps_their_focus(openbox, lattices, site, home):
    mine = openbox.open_window()
    lattices.windows.focus(mine.wid)
    site.page(Reply("<title>Signed in</title>", headers={"Set-Cookie": "user=byhand"}), "/session")
    sign_in(lattices.browser, site, "before", profile="work")
    form = site.page("<title>Login</title><form action=/session><input autofocus aria-label=User></form>")
    desktop = lattices.browser.open(form, background=False).desktop
    (window,) = eventually(
        lambda: [each for each in lattices.windows.list(desktop=desktop).windows if "Login" in each.title]
    )
    assert next(each for each in site.asked if form.endswith(each.path)).headers["Cookie"] == "user=before"
    assert lattices.browser.fill(label="User", value="ada").verified
    lattices.computer.click(label="User", wid=window.wid, desktop=desktop, count=2)
    lattices.computer.press("enter", wid=window.wid, desktop=desktop)
    eventually(lambda: "byhand" in (home / "browser/profiles/work/logins.json").read_text())
    assert lattices.browser.screenshot().width > 1000
    assert (
        openbox.numbers(openbox.root, "_NET_CLIENT_LIST")
        == openbox.numbers(openbox.root, "_NET_ACTIVE_WINDOW")
        == [mine.wid]
    )


def test_an_agent_only_waits_while_the_person_has_its_browser(agent, lattices, site):
    desktop = agent.browser.open(site.page("<button>Go</button>"), background=False).desktop
    lattices.desktop.take_over(desktop)
    with fails_with("taken_over"):
        agent.browser.click(label="Go")
    assert agent.browser.wait("Go").verified
