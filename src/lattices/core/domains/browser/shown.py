"""What the person's browser shows, as its accessibility tree tells it."""

import time
from typing import TYPE_CHECKING

import msgspec

from lattices.core.api import job, verb
from lattices.core.browser.looking import PageText
from lattices.core.domains.computer.operator import Operator
from lattices.core.domains.computer.views import Site, Views, no_tree
from lattices.core.outline import Node

if TYPE_CHECKING:
    from lattices.core.desktop.atspi.tree import Look


class Shown(msgspec.Struct):
    """A browser's window: the browser's own controls, and the page."""

    title: str
    controls: list[Node]
    page: list[Node]

    @property
    def url(self) -> str:
        return next((each.value for each in self.controls if each.role in ("textbox", "combobox")), "")

    @property
    def tabs(self) -> list[Node]:
        return [each for each in self.controls if each.role == "tab"]

    @property
    def tab(self) -> str:
        return next((each.ref for each in self.tabs if "selected" in each.states), "")

    @property
    def loading(self) -> bool:
        return not (self.page and (self.page[0].name or self.page[1:])) or "busy" in self.page[0].states

    @property
    def document(self) -> str:
        return self.page[0].ref if self.page else ""

    def text(self, text: str, next_offset: int | None) -> PageText:
        return PageText(text, self.tab, self.url, self.title, next_offset)


@job
async def look_at(views: Views, site: Site, load_seconds: float, leaving: str) -> Shown:
    """Given time, it waits until the document `leaving` has made way for one that has loaded."""
    deadline = time.monotonic() + load_seconds
    async with views.open(site) as view:
        if not view.tree:
            raise no_tree(site.window)
        while True:
            seen = _shown_in(look := await view.look(whole=True), site)
            arrived = not seen.loading and seen.document != leaving
            if arrived or time.monotonic() > deadline or not await view.tree.mirror.pulse.after(look.events, deadline):
                return seen


def _shown_in(look: "Look", site: Site) -> Shown:
    web = [each for each in look.nodes if look.behind[each.ref].web]
    # The browser keeps nameless documents of its own, for its popups.
    inside = [each for at, each in enumerate(web) if not at or each.name or each.role != "document"]
    top = min((each.depth for each in inside), default=0)
    page = [msgspec.structs.replace(each, depth=each.depth - top) for each in inside]
    title = next((each.name for each in page if each.role == "document"), site.window.title)
    return Shown(title, [each for each in look.nodes if not look.behind[each.ref].web], page)


@verb("browser.shown", listing="internal")
async def shown(operator: Operator, load_seconds: float = 0, leaving: str = "") -> Shown:
    """Look at a browser's window."""
    window = await operator.target.window(operator.guard.desk)
    await operator.guard.see(window)
    return await operator.action.run(look_at, operator.site(window), load_seconds, leaving)
