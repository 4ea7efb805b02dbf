"""The palette's first page: the box, and the rows that match it."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from lattices.core.blink.loop import spawn
from lattices.core.blink.palette.matching import Found, distinct
from lattices.core.blink.palette.pages import Page, column, footer
from lattices.core.blink.palette.rows import Rows
from lattices.core.blink.palette.sources import Sources
from lattices.core.blink.theme import Theme, font
from lattices.core.blink.widgets import label, rule
from lattices.core.domains.palette.entries import Entry
from lattices.core.domains.palette.verbs import LONGEST_QUERY

SHOWN = 8
#: The daemon is asked once the typing pauses for this long.
_PAUSE = 0.08
_KEY = Qt.Key
_STEPS: dict[int, int] = {_KEY.Key_Down: 1, _KEY.Key_Up: -1, _KEY.Key_PageDown: SHOWN, _KEY.Key_PageUp: -SHOWN}
_STEPS_WITH_CTRL: dict[int, int] = {_KEY.Key_N: 1, _KEY.Key_J: 1, _KEY.Key_P: -1, _KEY.Key_K: -1}
_NOTHING = "Nothing matches.\nTry a window, a layer, a verb, or words such as “firefox left, terminal right”."


class Finder(Page):
    def __init__(
        self, theme: Theme, sources: Sources, run: Callable[[Entry], None], edit: Callable[[Entry], None]
    ) -> None:
        super().__init__()
        self._sources, self._run, self._edit = sources, run, edit
        self._found = Found([], [])
        self._understood: list[Entry] | None = None
        self._hits: list[Entry] | None = None
        self._asking: asyncio.Task[None] | None = None
        self._entering: asyncio.Task[None] | None = None
        self._stocking: asyncio.Task[None] | None = None
        self._stock_due = False
        self._moved = False
        self.box = QLineEdit(placeholderText="Search, or say what to do", maxLength=LONGEST_QUERY)
        self.box.setProperty("kind", "bare")
        self.box.setFont(font("large"))
        self.box.setFixedHeight(56)
        self.box.setTextMargins(18, 0, 18, 0)
        self.box.setAccessibleName("Search, or say what to do")
        self.box.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.box.textChanged.connect(self._typed)
        self.box.installEventFilter(self)
        self.rows = Rows(theme)
        self.rows.clicked.connect(self._clicked)
        self._nothing = label(_NOTHING, "muted")
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.rows.setLayout(column(self._nothing))
        hints = {"↑↓": "Choose", "Enter": "Go", "Tab": "Options", "Esc": "Close"}
        listing = column(self.rows, margins=(8, 8, 8, 8))
        self.setLayout(column(self.box, rule(), listing, self.problem, footer(hints, label("Lattices", "muted"))))
        self.setFocusProxy(self.box)

    def begin(self, query: str) -> None:
        self.box.blockSignals(True)
        self.box.setText(query)
        self.box.blockSignals(False)
        self._typed()

    def end(self) -> None:
        for task in filter(None, (self._asking, self._entering)):
            task.cancel()

    def restock(self, after: float = 0) -> None:
        async def restock(earlier: asyncio.Task[None] | None) -> None:
            await asyncio.sleep(after)
            if earlier:  # it may have asked before the latest change
                await asyncio.wait([earlier])
            self._stock_due = False
            if await self._sources.restock():
                self.refresh()

        if not self._stock_due:  # one that has yet to ask serves this opening too
            self._stock_due = True
            self._stocking = spawn(restock(self._stocking))

    def refresh(self) -> None:
        self._found = self._sources.find(self.box.text())
        self._list()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        ctrl = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        if step := (_STEPS_WITH_CTRL if ctrl else _STEPS).get(event.key()):
            self._moved = True
            self.complain("")
            self.rows.choose(self.rows.currentIndex().row() + step)
        elif event.key() not in (_KEY.Key_Return, _KEY.Key_Enter, _KEY.Key_Tab):
            return False
        elif not event.isAutoRepeat() and not (self._entering and not self._entering.done()):
            self._entering = spawn(self._enter(options=event.key() == _KEY.Key_Tab, sure=ctrl))
        return True

    def _typed(self) -> None:
        self.end()
        self.complain("")
        query = self.box.text().strip()
        self._moved = False
        self._understood = self._hits = None if len(query) > 1 else []
        self.refresh()
        if len(query) > 1:
            self._asking = spawn(self._ask(query, _PAUSE))

    async def _ask(self, query: str, pause: float) -> None:
        await asyncio.sleep(pause)
        self._understood = await self._sources.understand(query)
        self._list()
        self._hits = await self._sources.search(query)
        self._list()

    def _list(self) -> None:
        sure, loose = self._found
        late = [*(self._understood or ()), *loose[:3]]
        late = [*sorted(late, key=lambda each: each.kind == "choice"), *(self._hits or ())]
        self.rows.put(distinct([*sure[:5], *late, *sure[5:], *loose[3:]]), self.rows.chosen if self._moved else None)
        self._nothing.setVisible(not self.rows.entries and self._hits is not None)

    async def _enter(self, *, options: bool, sure: bool) -> None:
        """Enter may come before the rows that the words will bring, and then means the first of those."""
        if self._stocking and not self._moved and not (self._sources.stocked and self._found.sure):
            await asyncio.wait([self._stocking])
        if not (self._moved or self._found.sure) and self._understood is None:
            self._understood = await self._sources.understand(self.box.text().strip())
            self._list()
        if not self.rows.entries and self._asking:
            await asyncio.wait([self._asking])
        if entry := self.rows.chosen:
            self._take(entry, options=options, sure=sure)

    def _clicked(self, index: QModelIndex) -> None:
        self._take(self.rows.entries[index.row()], options=False, sure=False)

    def _take(self, entry: Entry, *, options: bool, sure: bool) -> None:
        if entry.kind == "choice":
            self.box.setText(entry.params["text"])
        elif options:
            self._edit(entry)
        elif entry.careful and not sure:
            self._moved = True
            self.complain("This can lose work. Press Ctrl+Enter to go ahead.")
        else:
            self._run(entry)
