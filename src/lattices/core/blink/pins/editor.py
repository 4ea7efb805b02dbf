"""A note as it is typed."""

import re
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from lattices.core.blink.theme import font
from lattices.core.domains.notes.merging import changes

_ITEM = re.compile(r"(\s*)(?:([-*+])|(\d{1,9})([.)])) (\[[ xX]] )?")
_MOVE, _KEEP = QTextCursor.MoveOperation, QTextCursor.MoveMode.KeepAnchor


def _units(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le")) // 2


class Editor(QPlainTextEdit):
    def __init__(self, typed: Callable[[str], None]) -> None:
        super().__init__()
        self._quiet = False
        self.setProperty("kind", "bare")
        self.setFont(font("code", code=True))
        self.setPlaceholderText("Write in Markdown")
        self.setTabChangesFocus(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.document().setDocumentMargin(1)
        self.textChanged.connect(lambda: None if self._quiet else typed(self.text))

    @property
    def text(self) -> str:
        """toPlainText would turn no-break spaces into plain ones."""
        return self.document().toRawText().replace("\u2029", "\n")

    def become(self, text: str) -> None:
        """Take on somebody else's changes. The cursor stays at the words that it was at."""
        if (old := self.text) == text:
            return
        self._quiet, lines = True, old.split("\n")
        own, scrolled = self.textCursor(), self.verticalScrollBar().value()
        anchor, position = self._marker(own.anchor()), self._marker(own.position())
        for start, end, new in reversed(changes(lines, text.split("\n"))):
            # With the line end before each line, or at the very start the one after it.
            pieces = [f"\n{each}" if start else f"{each}\n" for each in new]
            first, last = (_units("\n".join(lines[:at])) + (not start and at > 0) for at in (start, end))
            cursor = QTextCursor(self.document())
            cursor.setPosition(first)
            cursor.setPosition(min(last, _units(old)), _KEEP)
            cursor.insertText("".join(pieces))
        if self.text != text:
            self.setPlainText(text)
        else:
            own.setPosition(anchor.position())
            own.setPosition(position.position(), _KEEP)
            self.setTextCursor(own)
            self.verticalScrollBar().setValue(scrolled)
        self.document().clearUndoRedoStacks()  # undo must not take back what they wrote
        self._quiet = False

    def _marker(self, position: int) -> QTextCursor:
        """A place that stays before whatever is inserted at it."""
        marker = QTextCursor(self.document())
        marker.setPosition(position)
        marker.setKeepPositionOnInsert(True)
        return marker

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor = self.textCursor()
        item = _ITEM.match(line := cursor.block().text())
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif not (item and cursor.atBlockEnd()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        elif item[0] == line:  # an empty item ends its list
            cursor.movePosition(_MOVE.StartOfBlock, _KEEP)
            cursor.removeSelectedText()
        else:
            indent, bullet, number, stop, box = item.groups()
            self.insertPlainText(f"\n{indent}{bullet or f'{int(number) + 1}{stop}'} {'[ ] ' if box else ''}")
