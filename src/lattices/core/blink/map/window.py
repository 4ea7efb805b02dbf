"""The screen map's window. A drop takes effect at once, and is one step of undo."""

import asyncio
import functools
from typing import Any

import msgspec
from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSizePolicy

from lattices.core.api import LatticesError
from lattices.core.blink.loop import spawn
from lattices.core.blink.map.board import CAPTION, MARGIN, Board, extent
from lattices.core.blink.map.drops import Drop
from lattices.core.blink.map.strip import Strip
from lattices.core.blink.palette.pages import bind, column, footer
from lattices.core.blink.shell import Shell
from lattices.core.blink.surface import Surface
from lattices.core.blink.widgets import button, label, rule
from lattices.core.desktop.scene import Window
from lattices.core.domains.palette.serving import Mapped

_WIDEST, _NARROWEST, _TALLEST_BOARD, _BARS = 1040, 760, 460, 136
_PLACES = {
    "Left": "left",
    "Right": "right",
    "Up": "top",
    "Down": "bottom",
    "M": "maximize",
    "C": "center",
    "U": "top-left",
    "I": "top-right",
    "J": "bottom-left",
    "K": "bottom-right",
    "1": "left-third",
    "2": "center-third",
    "3": "right-third",
}
_HINTS = {"Tab": "Window", "←→↑↓": "Half", "UIJK": "Quarter", "123": "Third", "M": "Max", "D": "Display", "Z": "Undo"}
_ADVICE = "Drag a window to an edge or a corner."


class ScreenMap(Surface):
    level = 20

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Lattices map", guarded=True)
        self._board = Board(shell.theme, self._dropped, self._visit)
        self._turn = asyncio.Lock()
        self._reading: asyncio.Task[None] | None = None
        self._stale = False
        #: The name that the person has been told is taken.
        self._replacing = ""
        self._status = label(_ADVICE, "muted", wrap=True)
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._name = QLineEdit(placeholderText="Layer name (S)", maxLength=100)
        self._name.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._name.setAccessibleName("Layer name")
        self._name.setFixedWidth(160)
        self._name.returnPressed.connect(self._save)
        save = button("Save as layer", self._save, "primary")
        save.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        top = QHBoxLayout()
        top.setSpacing(10)
        top.setContentsMargins(20, 12, 12, 12)
        for each in (label("Screen map", "title"), self._status, self._name, save):
            top.addWidget(each, stretch=each is self._status)
        layout = column(top, rule(), self._board, Strip(self._board), footer(_HINTS))
        layout.setStretchFactor(self._board, 1)
        self.setLayout(layout)
        keys = {key: functools.partial(self._put, name) for key, name in _PLACES.items()}
        keys |= dict.fromkeys(("Z", "Ctrl+Z"), functools.partial(self._call, "history.undo", {}))
        bind(self._board, keys | {"D": self._to_next_display, "S": self._name.setFocus, "Return": self._visit})
        bind(self, {"Esc": self._back})
        self.keyboard_lost.connect(self.hide)
        spawn(shell.daemon.listen(lambda _: self._refresh(), "windows.changed"))

    def open(self, mapped: Mapped) -> None:
        area, whole = self.shell.work_area(), extent(mapped)
        scale = min((min(_WIDEST, area.width() - 40) - 2 * MARGIN) / whole.w, _TALLEST_BOARD / whole.h)
        width = max(_NARROWEST, round(whole.w * scale) + 2 * MARGIN)
        card = QRect(0, 0, width, round(whole.h * scale) + 2 * MARGIN + CAPTION // 2 + _BARS)
        card.moveCenter(area.center())
        self._name.clear()
        self._replacing = ""
        self._status.setText(_ADVICE)
        self._board.show_desk(mapped)
        self._board.begin()
        self.present(card & area, keyboard=True)

    def _back(self) -> None:
        chosen = self._board.chosen
        if chosen and self._board.drop:
            chosen.abandon()
        elif self._name.hasFocus():
            (chosen or self._board).setFocus()
        else:
            self.hide()

    def _refresh(self) -> None:
        async def read() -> None:
            while self._stale:
                self._stale = False
                self._board.show_desk(await self.shell.daemon.ask(Mapped, "palette.scene"))

        self._stale = self.isVisible()
        if self._stale and (not self._reading or self._reading.done()):
            self._reading = spawn(read())

    def _dropped(self, window: Window, drop: Drop) -> None:
        placement = drop.name or {"kind": "frame", **msgspec.structs.asdict(drop.frame)}
        self._call("windows.place", {"wid": window.wid, "placement": placement, "display": drop.display})

    def _put(self, name: str) -> None:
        if tile := self._board.chosen:
            self._call("windows.place", {"wid": tile.shown.wid, "placement": name})

    def _to_next_display(self) -> None:
        if tile := self._board.chosen:
            display = (tile.shown.display + 1) % len(self._board.mapped.displays)
            self._call("windows.move", {"wid": tile.shown.wid, "display": display})

    def _visit(self) -> None:
        if tile := self._board.chosen:
            self.hide()
            self._call("windows.focus", {"wid": tile.shown.wid})

    def _save(self) -> None:
        if name := self._name.text().strip():
            self._call("layers.save", {"name": name, "replace": name == self._replacing})
            (self._board.chosen or self._board).setFocus()
        else:
            self._status.setText("Give the layer a name, then press Enter.")
            self._name.setFocus()

    def _call(self, method: str, params: dict[str, Any]) -> None:
        spawn(self._act(method, params))

    async def _act(self, method: str, params: dict[str, Any]) -> None:
        after = None if self.isVisible() else self.windowTitle()
        async with self._turn:
            try:
                result = await self.shell.daemon.act(method, params, after)
            except LatticesError as error:
                taken = error.code == "already_exists"
                self._replacing = params["name"] if taken else ""
                self._status.setText("That layer exists. Save again to replace it." if taken else error.message)
                if method == "layers.save":
                    self._name.setFocus()
                return
        if method == "layers.save":
            self._status.setText(f"Saved the layer {params['name']}.")
            self._name.clear()
        else:
            self._status.setText(result.get("note") or result.get("receipt", {}).get("summary", "Undone") + ".")
