import json
from pathlib import Path

from every_verb.world import World
from PIL import Image
from rig.site import Reply, Site

PAGE = """<title>Orders</title><h1>Orders</h1><label>Email <input id=email onkeydown="did.key = event.key"></label>
<button onclick="did.saved = ++saves; said.textContent = 'Saved ' + saves">Save</button> <output id=said></output>
<button onmouseenter="did.hovered = true">Account</button>
<button onclick="did.agreed = confirm('Sure?')">Delete</button>
<p draggable=true id=card>Write docs</p>
<p id=done ondragover="event.preventDefault()" ondrop="did.dropped = true">Done</p>
<script>did = {}; saves = 0</script><table style="margin-bottom: 2000px">%s</table>"""
COOKIE = {"name": "user", "value": "ada", "domain": "127.0.0.1", "path": "/"}


class Area(World):
    def build(self):
        self.site = self.enter_context(Site())
        rows = "".join(f"<tr><td>Order {n}<td>{n * 7} EUR<td><a href=#{n}>Open {n}</a>" for n in self.many(100))
        self.url = self.site.page(PAGE % rows)
        self._showing = set()

    def browser_open(self, call):
        self._show(call)
        asked = self.site.paths().count("/page1")
        assert call(url=self.url).title == "Orders"
        assert self.site.paths().count("/page1") == asked + 1

    def browser_snapshot(self, call):
        self._show(call)
        assert 'button "Save"' in call().text

    def browser_read(self, call):
        self._show(call)
        assert "# Orders" in call().text

    def browser_evaluate(self, call):
        self._show(call)
        assert call(expression="document.querySelectorAll('tr').length").value == len(self.many(100))

    def browser_click(self, call):
        self._show(call)
        assert "Saved" in call(label="Save").changed
        assert self._ask(call, "did.saved")

    def browser_fill(self, call):
        self._show(call)
        call(label="Email", value=(address := self.fresh("ada@example.com")))
        assert self._ask(call, "email.value") == address

    def browser_press(self, call):
        self._show(call)
        call(selector="#email", keys="escape")
        assert self._ask(call, "did.key") == "Escape"

    def browser_hover(self, call):
        self._show(call)
        call.also("browser.hover", selector="h1")
        call(label="Account")
        assert self._ask(call, "did.hovered")

    def browser_drag(self, call):
        self._show(call)
        call(source="css=#card", to="css=#done")
        assert self._ask(call, "did.dropped")

    def browser_scroll(self, call):
        self._show(call)
        call(direction="down", pixels=300)
        assert self._ask(call, "scrollY") == 300

    def browser_dialog(self, call):
        self._show(call)
        assert call.also("browser.click", label="Delete").dialog.message == "Sure?"
        call(accept=True)
        assert self._ask(call, "did.agreed") is True

    def browser_play(self, call):
        self._show(call)
        address = self.fresh("bob@example.com")
        call(steps=[{"do": "fill", "label": "Email", "value": address}, {"do": "click", "label": "Save"}])
        assert self._ask(call, "did.saved && email.value") == address

    def browser_wait(self, call):
        self._show(call)
        self._ask(call, f"said.textContent = '{(word := self.fresh('Shipped'))}'")
        assert call(contains=word).verified

    def browser_screenshot(self, call):
        self._show(call)
        with Image.open(call(path=self.user / "page.png").path) as picture:
            assert list(picture.size) == self._ask(call, "[innerWidth, innerHeight]")

    def browser_pdf(self, call):
        self._show(call)
        assert Path(call().path).read_bytes().startswith(b"%PDF")

    def browser_console(self, call):
        self._show(call)
        self._ask(call, f"console.error('{(word := self.fresh('Broken'))}')")
        assert call(levels=["error"]).messages[-1].text == word

    def browser_network(self, call):
        self._show(call)
        self._ask(call, f"(await fetch('{(path := self.fresh('/missing'))}')).text()")
        assert [each.status for each in call(find=path).requests] == [404]

    def browser_resize(self, call):
        self._show(call)
        call(width=500, height=700)
        assert self._ask(call, "[innerWidth, innerHeight]") == [500, 700]
        call.also("browser.resize", reset=True)

    def browser_tabs(self, call):
        self._show(call)
        assert [each.title for each in call().tabs if each.current] == ["Orders"]

    def browser_close(self, call):
        self._show(call)
        tab = call.also("browser.open", url="about:blank", new_tab=True).tab
        assert [each.tab == tab for each in call(tab=tab).tabs] == [False]

    def browser_status(self, call):
        self._show(call)
        assert b"chrom" in Path(f"/proc/{call().pid}/cmdline").read_bytes()

    def browser_profiles(self, call):
        (cookies := self.user / "work.json").write_text(json.dumps([COOKIE]))
        self.person.browser.cookies.import_(cookies, into="work")
        assert "work" in [each.name for each in call().profiles]

    def browser_cookies_import(self, call):
        cookie = COOKIE | {"value": self.fresh("ada")}
        (file := self.user / "cookies.json").write_text(json.dumps([cookie]))
        assert call(source=file, into=(profile := self.fresh("shop"))).imported == 1
        url = self.site.page(lambda asked: Reply(f"<title>{asked.headers.get('Cookie')}</title>"))
        assert self.person.browser.open(url, profile=profile).title == f"user={cookie['value']}"
        self.person.browser.close(scope="browser")
        self._showing -= set(self.surfaces[:-1])

    def _show(self, call):
        """The caller's tab has the page, at its top and with nothing done."""
        if call.surface not in self._showing:
            self._showing.add(call.surface)
            call.also("browser.open", url=self.url)
        self._ask(call, "did = {}; scrollTo(0, 0)")

    def _ask(self, call, expression):
        return call.also("browser.evaluate", expression=expression).value
