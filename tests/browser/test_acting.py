import pytest
from rig.clients import fails_with
from rig.pages import SIGN_UP, table
from rig.site import Reply

LATER = {
    "at once": "done()",
    "a frame later": "requestAnimationFrame(() => requestAnimationFrame(done))",
    "after a timer": "setTimeout(done, 120)",
    "after a message": "{ const c = new MessageChannel(); c.port1.onmessage = done; c.port2.postMessage(0) }",
    "after two requests": "fetch('/slow').then(r => r.text()).then(() => fetch('/slow')).then(r => r.text()).then(done)",
    "after an unread reply": "fetch('/slow').then(done)",
    "after a stream": "fetch('/slow').then(r => r.body.getReader().read()).then(done)",
    "after a transition": "{ out.ontransitionend = done; out.style.opacity = 0.5 }",
}


@pytest.mark.parametrize("when", LATER)
def test_a_click_returns_what_it_changed(browser, show, site, when):
    site.page(lambda asked: site.closing.wait(0.05) or "ok", "/slow")
    show(
        f"""<button onclick="{LATER[when]}">Save</button><p id=out style="transition: opacity .1s">Draft</p>
        <script>const done = () => out.textContent = 'Saved'</script>"""
    )
    changed = browser.click(label="Save").changed
    assert changed.startswith("~ [e")
    assert changed.endswith('text "Saved"')


def test_a_page_that_never_rests_still_answers(browser, show, site):
    site.page(lambda asked: site.closing.wait() and "", "/poll")
    show(
        """<button onclick="fetch('/poll')">Go</button><script>(function spin() { requestAnimationFrame(spin) })();
        (function tick() { setTimeout(tick, 20) })()</script>"""
    )
    assert browser.click(label="Go").changed == f"still waiting for {site.url}/poll"


def test_on_a_large_page_a_change_far_from_the_click_shows(browser, show):
    show(table(2000))
    changed = browser.click(selector="tr:nth-child(5) button").changed
    assert changed.endswith('status "Editing 3"')
    assert len(changed.splitlines()) == 1


def test_a_ref_never_means_what_took_its_place(browser, show, ask, ref):
    show("<div id=list><button onclick='window.hit = 1'>Delete</button></div>")
    old = ref("Delete")
    ask("list.innerHTML = list.innerHTML")
    with fails_with("stale_ref"):
        browser.click(old)
    newer = ref("Delete")
    browser.open(go="reload")
    assert ref("Delete") not in (old, newer)
    with fails_with("stale_ref"):
        browser.click(newer)
    assert ask("window.hit") is None


def test_a_button_that_is_swapped_as_the_pointer_arrives_is_not_pressed(browser, show, ask, ref):
    show(
        """<button onmouseover="this.outerHTML = `<button onmousedown='hit = 1' onclick='hit = 1'>Wipe</button>`">Keep</button>"""
    )
    with fails_with("stale_ref"):
        browser.click(ref("Keep"))
    assert ask("window.hit") is None


@pytest.mark.parametrize(
    ("html", "code", "cause"),
    [
        (
            "<button>Buy</button><div id=cookies style='position:fixed;inset:0'>We use cookies</div>",
            "element_covered",
            "We use cookies",
        ),
        ("<fieldset disabled><button>Buy</button></fieldset>", "element_disabled", "disabled"),
        ("<button hidden>Buy</button>", "element_not_visible", "not visible"),
        ("<button>Buy</button><button>Buy</button>", "ambiguous_target", "ref"),
    ],
)
def test_a_click_that_cannot_land_names_the_cause(browser, show, ask, html, code, cause):
    show(html + "<script>onclick = () => window.hit = 1</script>")
    with fails_with(code, cause):
        browser.click(selector="button")
    assert ask("window.hit") is None


def test_a_click_gets_past_a_sticky_header_and_waits_for_a_late_button(browser, show, ask):
    show(
        """<header style='position:fixed;top:0;height:450px;width:100%'>Bar</header><div style='height:2000px'></div>
        <button id=b disabled onclick='hit = event.isTrusted'>Buy</button><div style='height:2000px'></div>"""
    )
    ask("setTimeout(() => b.disabled = false, 200)")
    browser.click(label="buy")
    assert ask("hit") is True


def test_a_label_means_the_control_and_the_one_in_the_dialog(browser, show, ask):
    show(
        """<h1>Delete</h1><button onclick='d.showModal()'>Delete</button>
        <dialog id=d><button onclick='hit = 1; d.close()'>Delete</button></dialog>"""
    )
    assert "dialog modal" in browser.click(label="Delete").changed
    browser.click(label="Delete")
    assert ask("hit") == 1
    with fails_with("element_not_found", '"Delete"'):
        browser.click(label="Delte")


def test_buttons_counts_modifiers_and_points(browser, show, ask):
    show(
        "<body style='margin:0'><p style='margin:0'>Word<script>seen = []; ondblclick = oncontextmenu = (e) => { seen.push([e.type, e.shiftKey]) }</script>"
    )
    browser.click(label="Word", count=2, modifiers=["shift"])
    browser.click(x=5, y=5, button="right")
    assert ask("seen") == [["dblclick", True], ["contextmenu", False]]
    with fails_with("invalid_params", "1280×720"):
        browser.click(x=5000, y=5)


def test_a_link_gives_the_new_page_and_history_goes_back(browser, show, site):
    there = site.page(lambda asked: site.closing.wait(0.1) or "<title>Next</title><h1>Arrived</h1>")
    here = show(f"<a href={there}>On</a>").url
    clicked = browser.click(label="On")
    assert (clicked.url, clicked.title) == (there, "Next")
    assert 'heading "Arrived"' in clicked.changed
    assert browser.open(go="back").url == here
    with fails_with("no_history"):
        browser.open(go="back")
    assert browser.open(go="forward").title == "Next"


def test_a_new_tab_becomes_the_current_one_until_it_closes(browser, show, site):
    there = site.page("<title>Consent</title><button onclick='window.close()'>Allow</button>")
    first = show(
        f"<button onclick=\"window.open('{there}')\">Sign in</button><a target=_blank href={there}>Blank</a>"
    ).tab
    for label in ("Sign in", "Blank"):
        clicked = browser.click(label=label)
        assert (clicked.url, clicked.title) == (there, "Consent")
        assert [(each.tab, each.current) for each in browser.tabs().tabs] == [(first, False), (clicked.tab, True)]
        browser.click(label="Allow")
        assert browser.wait("Sign in").verified


def test_a_whole_form_in_one_call(browser, show, site):
    site.page("ok", "/accounts")
    show(SIGN_UP)
    fields = {"First name": "Žofie 日本", "css=[name=phone]": 555, "About": "a\nb", "Country": "kenya", "I agree": True}
    filled = browser.fill(fields=fields | {"City": "Oslo"}, submit=True)
    assert filled.verified
    assert "Welcome, Žofie 日本" in filled.changed
    assert site.asked[-1].body == (
        b"first=%C5%BDofie+%E6%97%A5%E6%9C%AC&last=&email=&phone=555&city=Oslo&about=a%0Ab&country=Kenya&terms=on"
    )


def test_fill_replaces_clears_and_reads_back(browser, show, ask):
    show("<input id=a aria-label=Code value=old maxlength=4 oninput='trusted = event.isTrusted'>")
    assert browser.fill(label="Code", value="new").verified
    assert ask("[a.value, trusted]") == ["new", True]
    assert browser.fill(label="Code", value="too long").verified is False
    assert browser.fill(label="Code", value="").verified
    assert ask("a.value") == ""


def test_every_kind_of_field(browser, show, ask):
    show(
        """<input id=d type=date aria-label=Day><input id=r type=range aria-label=Volume>
        <select id=m multiple aria-label=Tags><option>a<option>b<option>c</select>
        <div id=e contenteditable aria-label=Body><p>Old <b>text</b></p></div>
        <label><input id=s type=checkbox hidden><span>Styled</span></label>
        <div id=c role=combobox aria-label=Size onclick='l.hidden = false'>Pick</div>
        <ul id=l role=listbox hidden><li role=option onclick='c.textContent = this.textContent; l.hidden = true'>Large</ul>"""
    )
    fields = {"Day": "2031-12-24", "Volume": 30, "Tags": ["a", "c"], "Body": "New", "Styled": True, "Size": "Large"}
    assert browser.fill(fields=fields).verified
    held = "[d.value, r.value, [...m.selectedOptions].map(o => o.label), e.innerText.trim(), s.checked, c.textContent]"
    assert ask(held) == ["2031-12-24", "30", ["a", "c"], "New", True, "Large"]
    with fails_with("invalid_params", "2031-12-24"):
        browser.fill(label="Day", value="tomorrow")
    with fails_with("option_not_found", "Field 2 of 2, with 1 filled"):
        browser.fill(fields={"Body": "x", "Tags": "z"})
    assert ask("d.value") == "2031-12-24"


def test_clicking_an_option_of_a_native_list_chooses_it(browser, show, ask):
    show("<select id=s><option>Tea<option>Coffee</select>")
    browser.click(label="Coffee")
    assert ask("s.value") == "Coffee"


def test_keys_arrive_as_a_keyboard_sends_them(browser, show, ask):
    show(
        "<input id=a aria-label=A><input id=b aria-label=B><script>keys = []; onkeydown = (e) => { keys.push(e.code) }</script>"
    )
    browser.press(label="A", text="Hi é!", keys="ctrl+a right backspace shift+x")
    assert ask("a.value") == "Hi éX"
    assert ask("keys.slice(0, 3)") == ["KeyH", "KeyI", "Space"]
    assert 'textbox "B" focused' in browser.press("tab").changed
    with fails_with("invalid_params", "enter"):
        browser.press("entr")


def test_hover_reveals_a_menu(browser, show):
    show(
        "<style>a { display: none } @media (hover) { nav:hover a { display: block } }</style><nav>Account<a href=/>Sign out</a></nav>"
    )
    assert 'link "Sign out"' in browser.hover(label="Account").changed


@pytest.mark.parametrize(
    "html",
    [
        """<p draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
        <p ondragover="return false" ondrop="dropped = event.dataTransfer.getData('text')">Done</p>""",
        """<p onpointerdown="held = 'card'" style="user-select:none">Card</p><p onpointerup="dropped = held">Done</p>""",
    ],
    ids=["drag and drop", "pointer events"],
)
def test_drag(browser, show, ask, html):
    show(html)
    browser.drag("Card", "Done")
    assert ask("dropped") == "card"


def test_scrolling_loads_more(browser, show, ask):
    show(
        """<div style='height:1000px'></div><p id=end>End</p>
        <script>new IntersectionObserver(([e]) => e.isIntersecting && (end.textContent = 'More')).observe(end)</script>"""
    )
    assert 'text "More"' in browser.scroll("down").changed
    assert ask("scrollY") > 0


def test_an_alert_during_load_is_named_and_the_page_goes_on(browser, show):
    opened = show("<script>alert('Hello')</script><h1>After</h1>")
    assert (opened.dialog.type, opened.dialog.message, opened.dialog.open) == ("alert", "Hello", False)
    assert "After" in browser.snapshot().text


def test_alerts_without_end_do_not_hold_the_call(browser, show):
    assert show("<script>for (;;) alert('Again')</script>").dialog.open
    assert browser.close().tabs == []


def test_a_prompt_waits_for_its_answer(browser, show):
    show("<button onclick=\"this.textContent = prompt('Name?', 'Eve')\">Ask</button>")
    assert "prompt dialog 'Name?' is open" in browser.click(label="Ask").changed
    with fails_with("dialog_open", "Name?"):
        browser.snapshot()
    assert 'button "Ada"' in browser.dialog(accept=True, text="Ada").changed
    with fails_with("no_dialog"):
        browser.dialog(accept=True)
    browser.click(label="Ada")
    assert 'button "Eve"' in browser.dialog(accept=True).changed


def test_beforeunload_is_named_and_either_answer_holds(browser, show, site, ask):
    there = site.page("<h1>Gone</h1>")
    here = show("<input aria-label=Draft><script>onbeforeunload = (e) => e.preventDefault()</script>").url
    browser.click(label="Draft")
    assert browser.open(there).dialog.type == "beforeunload"
    browser.dialog(accept=False)
    assert ask("location.href") == here
    assert browser.open(there).dialog.open
    assert browser.dialog(accept=True).url == there


def test_waiting_for_text_an_address_and_a_condition(browser, show, ask):
    show("<p id=p>Loading</p>")
    ask(
        "setTimeout(() => { p.textContent = 'Ready'; history.pushState(0, '', '/done'); window.app = {up: true} }, 100)"
    )
    assert browser.wait("ready", not_contains="Loading", url="/done", expression="app.up").url.endswith("/done")
    with fails_with("timeout", "does not show 'Never'"):
        browser.wait("Never", timeout=0.1)


def test_a_batch_stops_at_the_first_miss_and_checks_every_step_first(browser, site):
    site.page(Reply(status=500), "/accounts")
    steps = [
        {"do": "open", "url": site.page(SIGN_UP)},
        {"do": "fill", "label": "First name", "value": "Ada"},
        {"do": "click", "label": "Create account", "expect": "Welcome", "within": 0.2},
    ]
    with fails_with("invalid_params", "none was run"):
        browser.play([*steps, {"do": "click", "lable": "x"}])
    assert site.asked == []
    with fails_with("timeout", "step 3 of 4"):
        browser.play([*steps, {"do": "close"}])
    site.page("ok", "/accounts")
    assert "Welcome, Ada" in browser.play(steps).text


def test_a_label_means_the_control_before_a_text_that_is_spelt_more_exactly(browser, show, ask):
    show("""<h1>Sign in</h1><a href=/help>Email</a><label>Email: <input id=email></label>
    <button onclick="window.sent = email.value">Sign In</button>""")
    browser.fill(label="Email", value="ada@example.com")
    browser.click(label="Sign in")
    assert ask("window.sent") == "ada@example.com"


def test_a_press_avoids_a_control_inside_its_target(browser, show, ask):
    show("""<label><input id=box type=checkbox hidden>I accept <a href=/terms>the terms of this service</a></label>
    <div id=card style="text-align: center" onclick="window.hit = event.target.localName"><button>Delete</button></div>""")
    assert browser.fill(selector="#box", value=True).verified
    browser.click(selector="#card")
    assert ask("[box.checked, hit]") == [True, "div"]


def test_verified_is_about_the_page_at_rest(browser, show):
    show("""<input id=city><input id=country oninput="city.value = ''"><input id=once oninput="this.remove()">
    <input id=late oninput="setTimeout(() => late.value = '', 80)">""")
    assert browser.fill(fields={"css=#city": "Oslo", "css=#country": "Norway"}).verified is False
    assert browser.fill(fields={"css=#country": "Norway", "css=#city": "Oslo"}).verified is True
    assert browser.fill(selector="#late", value="1").verified is False
    assert browser.fill(selector="#once", value="1").verified is None


@pytest.mark.parametrize("submit", [False, True])
def test_text_never_lands_in_a_field_that_stole_the_focus(browser, show, ask, submit):
    show("""<input id=key type=password onfocus="queueMicrotask(() => chat.focus())">
    <input id=chat onkeydown="window.struck = true">""")
    with fails_with("focus_lost", "#chat"):
        browser.fill(selector="#key", value="hunter2", submit=submit)
    assert ask("[chat.value, window.struck]") == ["", None]
    assert browser.fill(selector="#chat", value="hello").verified


def test_a_batch_goes_past_an_upload_that_the_page_takes_and_says_what_a_field_holds(browser, show, ask, tmp_path):
    (tmp_path / "a.txt").write_text("a")
    show("""<input id=file type=file onchange="window.got = file.files[0].name; file.value = ''">
    <input id=code maxlength=2>""")
    steps = [
        {"do": "fill", "selector": "#file", "files": ["a.txt"]},
        {"do": "fill", "selector": "#code", "value": "123"},
    ]
    with fails_with("expectation_failed", 'textbox = "12"'):
        browser.play(steps)
    assert ask("got") == "a.txt"
    show('<button onclick="showOpenFilePicker().catch(() => {})">Pick</button>')
    with fails_with("unsupported", "showOpenFilePicker"):
        browser.fill(label="Pick", files=["a.txt"])


def test_an_answer_that_comes_as_the_look_is_taken_is_not_missed(browser, show, site, ref):
    site.page("", "/quick")
    show(
        """<button onclick="fetch('/quick').then(reply => reply.text()).then(() => out.textContent = `No ${++count}.`)"
    >Go</button><p id=out></p><script>count = 0</script>"""
        + "<p>Slows the look" * 1000
    )
    go = ref("Go")
    assert [count for count in range(1, 61) if f"No {count}." not in browser.click(ref=go).changed] == []
