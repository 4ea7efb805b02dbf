"""One pin."""

from collections.abc import Callable
from urllib.parse import unquote

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRect, QSize, Qt, QUrl, Signal
from PySide6.QtGui import QColor, QDesktopServices, QKeyEvent, QMouseEvent, QPainter, QPen, QTextCursor
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout
from shiboken6 import isValid

from lattices.core.blink.icons import IconButton
from lattices.core.blink.loop import spawn
from lattices.core.blink.pins.draft import Draft
from lattices.core.blink.pins.editor import Editor
from lattices.core.blink.pins.markup import toggled
from lattices.core.blink.pins.page import Page
from lattices.core.blink.shell import Shell
from lattices.core.blink.surface import Surface
from lattices.core.blink.widgets import label
from lattices.core.domains.notes.folder import id_of
from lattices.core.domains.notes.pinboard import Content

SMALLEST = QSize(200, 80)
_HEAD, _LEFT, _RIGHT, _FOOT, _HINT = 42, 16, 6, 12, 22
_GRIP, _STEP, _ROOM_TO_TYPE = 18, 40, 240
_KEY, _CTRL, _ALT = Qt.Key, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier
_ARROWS = {_KEY.Key_Left: (-1, 0), _KEY.Key_Right: (1, 0), _KEY.Key_Up: (0, -1), _KEY.Key_Down: (0, 1)}


class PinWindow(Surface):
    #: It needs another size.
    changed = Signal()
    #: The person asked for the pin so many further on.
    passed_on = Signal(int)

    def __init__(self, shell: Shell, note: str) -> None:
        super().__init__(shell, f"Pin: {note}")
        self.note, self.content = note, Content(note, "")
        self.by: str | None = None
        #: While the person moves or sizes it, and until the daemon knows the outcome.
        self.in_hand = 0
        self._grab: tuple[QPoint, QRect, bool] | None = None
        self._draft = Draft(shell.daemon, note, self._redraft)
        self._editor: Editor | None = None
        self._page = Page(shell.theme)
        self._page.anchorClicked.connect(self._follow)
        self._page.double_clicked.connect(self.edit)
        self._page.selected.connect(self.read)
        self._page.installEventFilter(self)
        self._title, self._origin, self._hint = label(kind="strong"), label(kind="muted"), label(kind="muted")
        self._editing = IconButton(shell.theme, "edit", "Edit", lambda: self.rest() if self._editor else self.edit())
        self._column = self._lay_out(IconButton(shell.theme, "close", "Unpin", self._unpin))
        self.keyboard_lost.connect(self.rest)

    def hear(self, content: Content) -> None:
        self.content = content
        self.setAccessibleName(f"Pin: {content.title}")
        self._page.setAccessibleName(content.title)
        self._editing.setEnabled(not content.problem)
        self._draft.hear(content.body, editing=bool(self._editor))
        self.update()

    def height_for(self, width: int) -> int:
        """Fill it for a width, and give the height at which all of it shows."""
        problem = self._draft.problem or self.content.problem
        keys = "Saved as you type · Esc when done" if self._editor else "E edit · Tab tasks · Alt+arrows move · Esc"
        self._hint.setText(problem or keys)
        self._hint.setVisible(bool(problem) or self.edge == "focus")
        origin = " · ".join(filter(None, (self.content.workspace, self.by)))
        self._origin.setText(self._origin.fontMetrics().elidedText(origin, Qt.TextElideMode.ElideRight, width // 3))
        room = width - 104 - self._origin.sizeHint().width()
        self._title.setText(self._title.fontMetrics().elidedText(self.content.title, Qt.TextElideMode.ElideRight, room))
        if self._editor:
            return max(_ROOM_TO_TYPE, self.card.height())
        inner = self._page.fill(self._draft.text, self.content.title, width - _LEFT - _RIGHT, self.devicePixelRatio())
        return _HEAD + inner + _FOOT + _HINT * (not self._hint.isHidden())

    def read(self) -> None:
        """Take the keyboard."""
        self._restyle("focus")  # first, since on Wayland the desktop is told its frame along with the request
        self.take_keyboard()
        (self._editor or self._page).setFocus()

    def edit(self) -> None:
        if not self._editor and not self.content.problem:
            self._editor = Editor(self._draft.edit)
            self._editor.setAccessibleName(f"{self.content.title}, as Markdown")
            self._editor.become(self._draft.text)
            self._editor.moveCursor(QTextCursor.MoveOperation.End)
            self._editor.installEventFilter(self)
            self._page.hide()
            self._column.insertWidget(1, self._editor, 1)
            self._editor.show()
            self._editing.become("done", "Done")
            self._draft.catch_up()
        self.read()

    def rest(self) -> None:
        """Show the note as it is read, and give the keyboard back."""
        if self._editor:
            self._editor.hide()
            self._editor.deleteLater()
            self._editor = None
            self._editing.become("edit", "Edit")
            self._page.show()
        self.release_keyboard()
        self._restyle("line")

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        card, brand = self.contentsRect(), self.content.brand
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(brand) if brand else self.theme.colour("attention"))
        painter.drawEllipse(QPointF(card.x() + _LEFT + 4, card.y() + _HEAD / 2), 4, 4)
        painter.setPen(QPen(self.theme.colour("muted", 0.5), 1, c=Qt.PenCapStyle.RoundCap))
        corner = QPointF(card.bottomRight())
        painter.drawLine(corner - QPointF(11, 4), corner - QPointF(4, 11))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        action = (
            self._action_for(event) if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress else None
        )
        if action:
            action()
        return bool(action)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.eventFilter(self, event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        at, card = event.position().toPoint(), self.contentsRect()
        if event.button() == Qt.MouseButton.LeftButton and card.contains(at) and not self._grab:
            self._grab = (
                event.globalPosition().toPoint(),
                self.card,
                (card.bottomRight() - at).manhattanLength() < 2 * _GRIP,
            )
            self.in_hand += 1
            self.present()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grab:
            start, card, sizing = self._grab
            self._shift(card, event.globalPosition().toPoint() - start, sizing=sizing)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._grab:
            (_, card, sizing), self._grab = self._grab, None
            self.in_hand -= 1
            if card != self.card:
                self._settle(sizing=sizing)

    def _lay_out(self, closing: IconButton) -> QVBoxLayout:
        head, column = QHBoxLayout(), QVBoxLayout(self)
        head.setContentsMargins(16, 8, 2, 8)
        head.setSpacing(2)
        for each in (self._title, self._hint):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._hint.setFixedHeight(_HINT)
        head.addWidget(self._title, 1)
        head.addWidget(self._origin)
        head.addSpacing(4)
        head.addWidget(self._editing)
        head.addWidget(closing)
        column.setContentsMargins(_LEFT, 0, _RIGHT, _FOOT)
        column.setSpacing(0)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        column.addLayout(head)
        column.addWidget(self._page, 1)
        column.addWidget(self._hint)
        self._page.setMinimumSize(1, 1)
        return column

    def _action_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        key, held = _KEY(event.key()), event.modifiers()
        if key == _KEY.Key_Escape:
            return self.rest
        if held & _CTRL and key in (_KEY.Key_Tab, _KEY.Key_Backtab):
            return lambda: self.passed_on.emit(1 if key == _KEY.Key_Tab else -1)
        if held & _CTRL and key == _KEY.Key_W:
            return self._unpin
        if held & _ALT and key in _ARROWS:
            return lambda: self._nudge(QPoint(*_ARROWS[key]), sizing=bool(held & Qt.KeyboardModifier.ShiftModifier))
        return self.edit if key == _KEY.Key_E and not (self._editor or held & _CTRL) else None

    def _nudge(self, direction: QPoint, *, sizing: bool) -> None:
        self._shift(self.card, direction * _STEP, sizing=sizing)
        self._settle(sizing=sizing)

    def _shift(self, card: QRect, by: QPoint, *, sizing: bool) -> None:
        size = (card.size() + QSize(by.x(), by.y())).expandedTo(SMALLEST)
        self.place(QRect(card.topLeft(), size) if sizing else card.translated(by))
        self.height_for(self.card.width())

    def _settle(self, *, sizing: bool) -> None:
        async def tell(params: dict[str, object]) -> None:
            try:
                await self.shell.daemon.call("canvas.move", params)
            finally:
                self.in_hand -= 1
                self._announce()

        frame = self.frame
        self.in_hand += 1
        spawn(
            tell(
                {"id": self.note, "x": frame.x, "y": frame.y}
                | ({"width": frame.w, "height": frame.h} if sizing else {})
            )
        )

    def _follow(self, link: QUrl) -> None:
        """Only pages and mail are opened: another scheme's handler, or a file's, could run something."""
        kind, _, target = link.toString(QUrl.ComponentFormattingOption.FullyEncoded).partition(":")
        if kind == "task" and not self.content.problem:
            self._draft.edit(toggled(self._draft.text, int(target)))
            self.changed.emit()
        elif QUrl(target).scheme() in ("http", "https", "mailto"):
            QDesktopServices.openUrl(QUrl(target))
        elif note := id_of(unquote(target).removeprefix("./")):
            spawn(self.shell.daemon.call("canvas.pin", {"id": note}))

    def _unpin(self) -> None:
        self.rest()
        spawn(self.shell.daemon.call("canvas.unpin", {"id": self.note}))

    def _redraft(self) -> None:
        if isValid(self) and self._editor:
            self._editor.become(self._draft.text)
        self._announce()

    def _announce(self) -> None:
        """It may have been closed while the daemon was asked."""
        if isValid(self):
            self.changed.emit()

    def _restyle(self, edge: str) -> None:
        self.edge = edge
        self.update()
        self.changed.emit()
