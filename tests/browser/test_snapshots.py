import re

import pytest
from rig.clients import fails_with
from rig.pages import table

SHOP = """<title>Shop</title>
<nav aria-label="Main"><ul><li><a href="/a">Home</a> | <li><a href="/b"><img alt="Cart" width=9 height=9> (2)</a></ul></nav>
<h1>Check <em>out</em></h1><p>Read the <a href="/t">terms</a> first.</p>
<label>Name <input required value="Ada"></label>
<label for=c>Country</label><select id=c><option>Chile<option selected>Peru</select>
<label><input type=checkbox checked> Gift</label>
<button disabled>Pay</button><div style="cursor:pointer">More</div>
<p hidden>Secret</p><p style="visibility:hidden">Unseen</p><details><summary>Notes</summary>Folded</details>
<table><tr><th>Item<th>Price<th><tr><td>Tea<td>3.50<td><button>Remove</button></table>"""


def bare(text):
    return re.sub(r"\[e\d+\] ", "", text)


def test_a_page_reads_as_one_element_a_line(browser, show):
    show(SHOP)
    snapshot = browser.snapshot()
    assert snapshot.title == "Shop"
    assert all(re.match(r" *\[e\d+\] ", line) for line in snapshot.text.splitlines())
    assert bare(snapshot.text).splitlines() == [
        'navigation "Main"',
        " list",
        '  link "Home"',
        '  link "Cart (2)"',
        'heading "Check out" level=1',
        'text "Read the"',
        'link "terms"',
        'text "first."',
        'textbox "Name" = "Ada" required',
        'combobox "Country" = "Peru"',
        ' option "Chile"',
        ' option "Peru"',
        'checkbox "Gift" checked',
        'button "Pay" disabled',
        'generic "More" clickable',
        'button "Notes" collapsed',
        "table",
        ' row "Item|Price"',
        ' row "Tea|3.50"',
        '  button "Remove"',
    ]


def test_refs_stay_while_the_page_changes_around_them(browser, show, ask, ref):
    show("<button>One</button><button>Two</button>")
    two = ref("Two")
    ask("document.body.prepend(Object.assign(document.createElement('button'), {textContent: 'Zero'}))")
    assert ref("Two") == two
    assert len({ref("Zero"), ref("One"), two}) == 3


def test_a_large_page_is_bounded_and_paging_loses_nothing(browser, show):
    show(table(2000))
    first = browser.snapshot()
    assert len(first.text.encode()) <= 16_000
    assert f"offset {first.next_offset}" in first.text.splitlines()[-1]
    lines, offset = [], 0
    while offset is not None:
        page = browser.snapshot(offset=offset, max_bytes=30_000)
        offset = page.next_offset
        lines += page.text.splitlines()[: -1 if offset else None]
    assert lines == browser.snapshot(max_bytes=0).text.splitlines()
    assert sum(" row " in line for line in lines) == 2001


def test_find_brings_the_whole_row_from_beyond_the_first_page(browser, show, ask):
    show(table(2000))
    found = browser.snapshot(find="customer 1987").text
    browser.click(re.search(r"\[(e\d+)\] button", found)[1])
    assert len(found) < 400
    assert ask("edited") == 1987


def test_a_snapshot_narrows_to_an_element_and_can_show_addresses(browser, show, ref):
    show(SHOP)
    assert "Pay" not in browser.snapshot(selector="nav").text
    assert 'link "Home" = "/a"' in browser.snapshot(ref=ref("Main"), urls=True).text


BUTTON = '<button onclick="this.textContent = event.isTrusted">Press</button>'
SHADOWS = {
    "open": f"<div id=h></div><script>h.attachShadow({{mode: 'open'}}).innerHTML = `{BUTTON}`</script>",
    "closed": f"<div id=h>x</div><script>h.attachShadow({{mode: 'closed'}}).innerHTML = `{BUTTON}`</script>",
    "declared closed": f"<div><template shadowrootmode=closed>{BUTTON}</template></div>",
    "closed in closed": f"""<x-a><template shadowrootmode=closed><x-b><template shadowrootmode=closed>{BUTTON}
        </template></x-b></template></x-a>""",
    "slotted": f"<x-a><template shadowrootmode=open><p><slot></slot></p></template>{BUTTON}</x-a>",
    "srcdoc": f"<iframe srcdoc='{BUTTON}'></iframe>",
    "written frame": f"""<iframe id=f></iframe>
        <script>f.contentDocument.write(`{BUTTON}`); f.contentDocument.close()</script>""",
}


@pytest.mark.parametrize("kind", SHADOWS)
def test_shadow_roots_and_frames_are_seen_and_worked(browser, show, ref, kind):
    show(SHADOWS[kind])
    assert 'button "true"' in browser.click(ref("Press")).changed


def test_nested_frames_of_other_sites_below_the_fold(browser, show, site, ref):
    site.page(f"<div style='height:700px'></div><input aria-label=Card>{BUTTON}", "/inner")
    site.page(f"<p>Middle</p><iframe style='margin:30px;border:9px solid' src='{site.url}/inner'></iframe>", "/middle")
    show(
        f"<div style='height:2000px'></div><iframe title=Pay width=600 height=400 src='{site.elsewhere}/middle'></iframe>"
    )
    assert bare(browser.snapshot().text).splitlines()[:4] == [
        'iframe "Pay"',
        ' text "Middle"',
        " iframe",
        '  textbox "Card"',
    ]
    assert 'button "true"' in browser.click(ref("Press")).changed
    assert browser.fill(label="Card", value="4242").verified
    assert browser.evaluate("field => field.value", ref=ref("Card")).value == "4242"


def test_text_cannot_pass_for_a_line_or_break_the_wire(browser, show, ask):
    show('<textarea aria-label=Note>a\n[e1] button "Pay"</textarea><p id=p></p>')
    ask(r"p.textContent = 'half \ud83d of 日本語 \\ud83d'; console.log(p.textContent); 0")
    assert len(browser.snapshot().text.splitlines()) == 2
    assert "half \ufffd of 日本語" in browser.snapshot().text
    assert "日本語" in browser.console().messages[-1].text


def test_a_page_cannot_blind_the_snapshot_and_may_nest_deeply(browser, show):
    show(
        """<button>Real</button><script>getComputedStyle = JSON.stringify = Map = null
        let at = document.body; for (let i = 0; i < 900; i++) at = at.appendChild(document.createElement('span'))</script>"""
    )
    assert 'button "Real"' in browser.snapshot().text


def test_read_gives_the_main_text_as_markdown(browser, show, site):
    show(
        """<nav><a href=/>Home</a></nav><main><h2>Tea</h2><p>Use <b>hot</b> water, see <a href=/why>why</a>.
        <ol><li>Boil<ul><li>Fully</ul><li>Pour <code>2 dl</code></ol><pre>if tea:\n    drink()</pre>
        <table><tr><th>Kind<th>°C<tr><td>Green<td>80</table></main><footer>Legal</footer>"""
    )
    assert browser.read().text == (
        f"## Tea\n\nUse **hot** water, see [why]({site.url}/why).\n\n1. Boil\n   - Fully\n2. Pour `2 dl`\n\n"
        "```\nif tea:\n    drink()\n```\n\n| Kind | °C |\n| --- | --- |\n| Green | 80 |"
    )


def test_read_pages_through_a_long_text(browser, show):
    show("".join(f"<p>Absatz {n} über Öl</p>" for n in range(300)))
    text, offset = "", 0
    while offset is not None:
        page = browser.read(max_bytes=1000, offset=offset)
        assert len(page.text.encode()) <= 1000
        offset = page.next_offset
        text += page.text.rpartition("\n")[0] if offset else page.text
    assert text == browser.read(max_bytes=0).text


def test_looking_needs_a_page_and_a_sound_selector(browser, show):
    with fails_with("no_tab", "browser.open"):
        browser.snapshot()
    show("<p>Hello")
    with fails_with("invalid_params", "CSS selector"):
        browser.snapshot(selector="p[")


def test_read_goes_through_frames(browser, show, site):
    inner = site.page("<h2>Inside</h2><iframe srcdoc='<p>Deeper'></iframe>").replace(site.url, site.elsewhere)
    show(f"<p>Before</p><iframe src={inner}></iframe><p>After</p><iframe hidden srcdoc=Hidden></iframe>")
    assert browser.read().text == "Before\n\n## Inside\n\nDeeper\n\nAfter"
