"""Pages that were not written for these tests."""

import re

import pytest
from rig import web_apps
from rig.oracle import agreement
from rig.site import PYTHON_MANUAL, Reply, Site


@pytest.fixture
def site():
    with Site(web_apps.installed()) as served:
        yield served


def test_roles_and_names_agree_with_chrome_on_the_python_manual(shared_home):
    with Site(PYTHON_MANUAL) as manual:
        found = agreement(*(f"{manual.url}/{each}.html" for each in ("index", "library/json", "tutorial/classes")))
    assert found.listed > 500
    # Chrome guesses which tables only lay a page out, and has finer roles for the links of footnotes.
    assert [each for each in found.wrong_roles if not each[1].startswith(("LayoutTable", "doc-"))] == []
    assert min(found.shares[1:]) > 0.99, found


def test_roles_and_names_agree_with_chrome_on_a_single_page_app(shared_home, site):
    found = agreement(web_apps.swagger_ui(site) + "?full")
    assert found.listed > 100
    assert min(found.shares) > 0.99, found


def test_a_task_in_a_react_app(browser, site):
    site.page(Reply('{"sky": "overcast"}', headers={"Content-Type": "application/json"}), "/wind")
    browser.open(web_apps.swagger_ui(site))
    browser.wait("Get the wind")
    browser.click(re.search(r"\[(e\d+)\] button .*Get the wind", browser.snapshot(find="Get the wind").text)[1])
    browser.click(label="Try it out")
    assert browser.fill(fields={"city": "Tromsø", "css=.parameters select": "kelvin"}).verified
    browser.click(label="Execute")
    assert browser.wait("overcast").verified
    assert "/wind?city=Troms%C3%B8&unit=kelvin" in site.paths()


def test_react_hears_of_every_kind_of_field(browser, show, ask):
    show(
        """<div id=root></div><script src=/react/umd/react.production.min.js></script>
        <script src=/react-dom/umd/react-dom.production.min.js></script><script>
        const h = React.createElement
        function Form() {
          const [state, set] = React.useState({text: "old", date: "", checkbox: false})
          window.state = state
          const input = (type, key = "value") => h("input", {type, "aria-label": type, [key]: state[type],
            onChange: ({target}) => { const now = target[key]; set((was) => ({...was, [type]: now})) }})
          return h("p", null, input("text"), input("date"), input("checkbox", "checked"), `Hello, ${state.text}`)
        }
        ReactDOM.createRoot(root).render(h(Form))</script>"""
    )
    assert "Hello, Ada" in browser.fill(fields={"text": "Ada", "date": "2031-12-24", "checkbox": True}).changed
    assert ask("state") == {"text": "Ada", "date": "2031-12-24", "checkbox": True}


def test_a_rich_text_editor_takes_text_and_shortcuts(browser, show, ask):
    show(
        "<div id=box><p>Old</p></div><script src=/quill/dist/quill.js></script><script>editor = new Quill(box)</script>"
    )
    assert browser.fill(selector=".ql-editor", value="Dear Ada,\nhello").verified
    browser.press("ctrl+b")
    browser.press(text="!")
    assert ask("editor.getContents().ops") == [
        {"insert": "Dear Ada,\nhello"},
        {"insert": "!", "attributes": {"bold": True}},
        {"insert": "\n"},
    ]


def test_workers_run(show, site, ask):
    script = {"Content-Type": "text/javascript"}
    site.page(Reply("postMessage('up')", headers=script), "/worker.js")
    site.page(Reply("", headers=script), "/service.js")
    show("")
    assert ask("new Promise(done => new Worker('/worker.js').onmessage = (event) => done(event.data))") == "up"
    assert (
        ask("navigator.serviceWorker.register('/service.js'); (await navigator.serviceWorker.ready).scope")
        == site.url + "/"
    )
