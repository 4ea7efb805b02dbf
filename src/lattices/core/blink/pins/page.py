"""A note as it is read."""

import time
from functools import partial
from html import escape

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QCursor, QImage, QMouseEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser, QToolTip

from lattices.core.blink.pins import markup, pictures
from lattices.core.blink.theme import Theme, font

_MOST_PICTURES = 20
#: The seconds that a note's pictures may hold up everything else that Blink shows.
_PATIENCE = 2
_SCROLLBAR = 10


class _Document(QTextDocument):
    """Qt would load any file or address that a text names. This has only what it is handed."""

    def __init__(self, page: "Page", theme: Theme) -> None:
        super().__init__(page)
        self.pictures: dict[str, QImage] = {}
        self.scale = 1.0
        self._theme = theme

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        address = QUrl(name)
        if address.scheme() == "mark":
            return pictures.mark(address.path(), self._theme, self.scale)
        return self.pictures.get(address.path()) or pictures.mark("bullet", self._theme, self.scale)


class Page(QTextBrowser):
    double_clicked = Signal()
    selected = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._text = _Document(self, theme)
        self._text.setDocumentMargin(0)
        self._text.setUndoRedoEnabled(False)
        self._text.setDefaultFont(font())
        self.setDocument(self._text)
        self._shown: tuple[str, str, int, float, bool] | None = None
        self._height = 0
        #: It was at its end when more was added, and stays there while its window takes on the new size.
        self._following = False
        bar = self.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end if self._following else bar.value()))
        bar.actionTriggered.connect(lambda _: setattr(self, "_following", False))
        self.setOpenLinks(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setLineWrapMode(QTextBrowser.LineWrapMode.FixedPixelWidth)
        self.highlighted.connect(self._name_target)

    def fill(self, body: str, title: str, width: int, scale: float) -> int:
        """Lay the note out for a width, if anything has changed, and give its height."""
        if (wanted := (body, title, width, scale, self._theme.dark)) == self._shown:
            return self._height
        bar, old, self._shown = self.verticalScrollBar(), self._shown, wanted
        following = old and bar.value() >= bar.maximum() and len(body) > len(old[0]) and body.startswith(old[0])
        at, across = bar.value(), width - _SCROLLBAR
        self._text.scale, self._text.pictures = scale, {}
        families = ", ".join(f"'{each}'" for each in (*font(code=True).families(), "monospace"))
        self._text.clear()
        self._text.setDefaultStyleSheet(self._theme.fill_in(markup.STYLE).replace("CODE", families))
        self.setLineWrapColumnOrWidth(across)
        written = markup.html(body, title, partial(self._picture, across, time.thread_time() + _PATIENCE))
        self._text.setHtml(written or '<p class="muted">Empty. Double-click to write, in Markdown.</p>')
        size = self._text.size()
        self._height = round(size.height()) + _SCROLLBAR * (size.width() > width)
        self.moveCursor(QTextCursor.MoveOperation.Start)
        bar.setValue(bar.maximum() if following else at)
        self._following = bool(following)
        return self._height

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.anchorAt(event.position().toPoint()):
            self.mousePressEvent(event)
        else:
            self.double_clicked.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self.textCursor().hasSelection() and not self.anchorAt(event.position().toPoint()):
            self.selected.emit()

    def _picture(self, width: int, deadline: float, address: str, text: str) -> str:
        known = self._text.pictures
        affordable = len(known) < _MOST_PICTURES and time.thread_time() < deadline
        if not (image := affordable and pictures.load(address, width, self._text.scale)):
            named = f'<a href="link:{escape(address[:2000])}">{escape(text or "Picture")}</a>'
            return f'{named} <span class="muted">(not loaded)</span>'
        known[name := str(len(known))] = image
        size = image.deviceIndependentSize().toSize()
        return f'<img src="picture:{name}" width="{size.width()}" height="{size.height()}" alt="{escape(text)}">'

    def _name_target(self, link: QUrl) -> None:
        """A link's words can say anything."""
        target = link.toString().removeprefix("link:")[:300] if link.scheme() == "link" else ""
        QToolTip.showText(QCursor.pos(), target and f"<nobr>{escape(target)}</nobr>", self)
