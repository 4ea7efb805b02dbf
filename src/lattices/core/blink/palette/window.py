"""The palette's window: which page shows, and what a chosen row leads to."""

import contextlib
import time
from typing import Any

import msgspec
from PySide6.QtCore import QRect
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QStackedLayout

from lattices.core.agents.models import AgentRequest
from lattices.core.api import LatticesError
from lattices.core.api.catalogue import Method
from lattices.core.blink.loop import spawn
from lattices.core.blink.palette.finder import SHOWN, Finder
from lattices.core.blink.palette.form import FormPage, words_for
from lattices.core.blink.palette.pages import Page, ResultPage, bind
from lattices.core.blink.palette.request import RequestPage
from lattices.core.blink.palette.rows import HEIGHT
from lattices.core.blink.palette.sources import Sources, shows_on_the_desk
from lattices.core.blink.shell import Shell
from lattices.core.blink.surface import Surface
from lattices.core.domains.palette.entries import Entry, of_request
from lattices.core.domains.palette.verbs import Opening

_WIDTH, _HEIGHT = 700, SHOWN * HEIGHT + 112
#: After so many seconds the person is at something else, and an outcome must not take the keyboard.
#: A form gets longer, since what was typed into it would be lost.
_STILL_WAITING, _WAITING_ON_A_FORM = 2, 15
#: The stock is read again this long after opening, so as not to delay the first paint.
_FIRST_PAINT = 0.05
_COLUMNS = 82


def _worth_a_page(verb: Method | None, output: str) -> bool:
    if verb and not verb.changes:
        return True
    return "\n" in output and not (verb and shows_on_the_desk(verb))


class Palette(Surface):
    level = 20

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Lattices palette", guarded=True)
        self._sources = Sources(shell.daemon)
        self.finder = Finder(shell.theme, self._sources, self._chosen, self._edit)
        self._opening = Opening([], [], None)
        #: Counts every opening and dismissal, so that a late outcome knows that its time has passed.
        self._visit = 0
        self._busy = False
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.finder)
        self.keyboard_lost.connect(self.dismiss)
        bind(self, {"Esc": self._back})
        spawn(shell.daemon.listen(self._hear, "agents.requested", "agents.resolved"))

    @property
    def _page(self) -> Page:
        page = self._pages.currentWidget()
        assert isinstance(page, Page)
        return page

    def prepare(self) -> None:
        """Have fonts, styles and the stock ready before the first key."""
        self.finder.restock()
        if not self.isVisible():
            self.place(self._place())
            self.winId()
            self.grab()

    def open(self, opening: Opening, query: str) -> None:
        self._visit, self._busy, self._opening = self._visit + 1, False, opening
        while self._pages.count() > 1:
            self._pop()
        self._set_desk()
        self.finder.begin(query)
        self.finder.setFocus()
        self._appear()
        self.finder.restock(after=_FIRST_PAINT)

    def dismiss(self) -> None:
        self._visit += 1
        self.hide()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.finder.end()

    def _place(self) -> QRect:
        area = self.shell.work_area()
        width, height = min(_WIDTH, area.width()), min(_HEIGHT, area.height())
        return QRect(area.center().x() - width // 2, area.y() + (area.height() - height) // 3, width, height)

    def _appear(self) -> None:
        if not self.isVisible():
            self.present(self._place(), keyboard=True)

    def _push(self, page: Page) -> None:
        self._pages.setCurrentIndex(self._pages.addWidget(page))
        page.setFocus()
        self._appear()

    def _pop(self) -> None:
        page = self._page
        self._pages.removeWidget(page)
        page.hide()
        page.deleteLater()
        self._page.setFocus()

    def _back(self) -> None:
        if self._pages.count() > 1:
            self._pop()
        else:
            self.dismiss()

    def _set_desk(self) -> None:
        self._sources.set_desk([*map(of_request, self._opening.requests), *self._opening.entries])

    def _hear(self, change: dict[str, Any]) -> None:
        if not self.isVisible():
            return
        if "request" in change:
            self._opening.requests.append(msgspec.convert(change["request"], AgentRequest))
        else:
            ended = change["decision"]["request"]
            self._opening.requests = [each for each in self._opening.requests if each.id != ended]
            if isinstance(page := self._page, RequestPage) and page.request.id == ended:
                page.end()
        self._set_desk()
        self.finder.refresh()

    def _chosen(self, entry: Entry) -> None:
        verb = self._sources.verbs.get(entry.method)
        reads = verb and not verb.changes
        spawn(self._sources.remember(entry))
        asks = entry.kind == "verb" and verb and (verb.changes or "required" in verb.params)
        if asks or entry.kind in ("request", "task"):
            self._edit(entry)
        elif entry.kind == "line":
            self._command(entry.params["words"][0], entry.params["words"])
        elif reads:
            self._command(entry.method, words_for(entry.method, entry.params))
        else:
            self._call(entry.method, self._params_of(entry))

    def _params_of(self, entry: Entry) -> dict[str, Any]:
        front = self._opening.front
        return entry.params | ({"wid": front} if entry.kind == "tile" and front else {})

    def _edit(self, entry: Entry) -> None:
        if entry.kind == "request":
            request = next(each for each in self._opening.requests if each.id == entry.params["request"])
            self._push(RequestPage(self.theme, request, self._call))
        elif verb := self._sources.verbs.get("windows.place" if entry.kind == "window" else entry.method):
            self._push(FormPage(verb, self._params_of(entry), lambda words: self._command(verb.method, words)))

    def _command(self, method: str, words: list[str]) -> None:
        self._call("cli.run", {"words": words, "width": _COLUMNS}, method)

    def _call(self, method: str, params: dict[str, Any], printing: str = "") -> None:
        """`printing` is the verb of a command line, whose output is shown."""
        if not self._busy:
            self._busy = True
            spawn(self._act(method, params, printing))

    async def _act(self, method: str, params: dict[str, Any], printing: str) -> None:
        verb, visit, began = self._sources.verbs.get(printing), self._visit, time.monotonic()
        patience = _WAITING_ON_A_FORM if printing else _STILL_WAITING
        answers = isinstance(self._page, RequestPage)
        stays = answers or bool(verb and not verb.changes and "wid" not in verb.params.get("properties", {}))
        if not stays:
            self.hide()
        text, failed = await self._outcome(method, params, None if stays else self.windowTitle())
        self._busy = self._busy and visit != self._visit
        waiting = visit == self._visit and (stays or time.monotonic() - began < patience)
        worth_a_page = _worth_a_page(verb, text)
        if failed and waiting:
            self._page.complain(text)
            self._appear()
        elif worth_a_page and waiting:
            self._push(ResultPage(printing, text))
        elif answers and waiting:
            self._answered(params["request"])
        elif text:
            toast = {"kind": "toast", "text": text.partition("\n")[0][:200], "style": "danger" if failed else "info"}
            with contextlib.suppress(LatticesError):
                await self.shell.daemon.call("canvas.draw", toast)

    async def _outcome(self, method: str, params: dict[str, Any], after: str | None) -> tuple[str, bool]:
        """What there is to say, and whether it failed."""
        try:
            result = await self.shell.daemon.act(method, params, after)
        except LatticesError as error:
            return str(error), True
        if method == "cli.run":
            return result["text"].removeprefix("lattices: ").rstrip(), bool(result["status"])
        errors = [each["error"]["message"] for each in result.get("steps", ()) if "error" in each]
        return " ".join(errors), bool(errors)

    def _answered(self, request: str) -> None:
        if any(each.id != request for each in self._opening.requests):
            self._back()
        else:
            self.dismiss()
