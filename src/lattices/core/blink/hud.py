"""The supervision HUD: who is using the desktop, what they ask, and the buttons that answer or stop them."""

from typing import TypeVar

from PySide6.QtCore import QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from lattices.core.api import Service
from lattices.core.api.wording import clipped
from lattices.core.blink.cursor import Pointers
from lattices.core.blink.loop import spawn
from lattices.core.blink.marks import Badge, breakable, within
from lattices.core.blink.painting import accent_of
from lattices.core.blink.shell import Shell
from lattices.core.blink.surface import Surface
from lattices.core.blink.theme import font
from lattices.core.blink.widgets import button, label, rule
from lattices.core.domains.canvas.supervision import Holder, Question, Watch

W = TypeVar("W", bound=QWidget)

_WIDTH, _EDGE = 540, 12
#: Approve waits this long after it appears or moves, so that no click meant for something else lands on it.
_ARMING_MS = 500
_LONGEST_QUESTION = 400


class _Line(QLabel):
    """One line that ends in an ellipsis where it is too long."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("kind", kind)
        self.setFont(font("body", bold=True) if kind == "strong" else font("small"))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def say(self, text: str) -> None:
        self.setAccessibleName(text)
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width()))
        self.setHidden(not text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.say(self.accessibleName())


def _heading(shell: Shell, agent: str, *lines: QWidget) -> QHBoxLayout:
    row, column = QHBoxLayout(), QVBoxLayout()
    row.setSpacing(12)
    row.addWidget(Badge(shell.theme, accent_of(agent), agent[:1].upper(), 34))
    row.addLayout(column, 1)
    column.setSpacing(2)
    column.addStretch()
    for line in lines:
        column.addWidget(line)
    column.addStretch()
    return row


class _Holding(QWidget):
    def __init__(self, shell: Shell, holder: Holder) -> None:
        super().__init__()
        self._who, self._task, self._caption = _Line("strong"), _Line("muted"), _Line("caption")
        self._key = label("", "key")
        row = _heading(shell, holder.agent, self._who, self._task, self._caption)
        row.setContentsMargins(13, 14, 13, 14)
        stop = button("Stop", lambda: None, "stop", name=f"Stop {holder.agent}")
        # On the way down, since an agent that has the pointer may move it away before the button comes up.
        stop.pressed.connect(lambda: spawn(shell.daemon.call("computer.revoke")))
        row.addWidget(self._key, 0, Qt.AlignmentFlag.AlignVCenter)
        row.addWidget(stop)
        self.setLayout(row)
        self.setFixedHeight(80)  # with a caption or without, so that Stop stays where it is

    def show_as(self, holder: Holder, watch: Watch) -> None:
        does = "has your pointer and keyboard" if holder.attention else "is using your desktop"
        self._who.say(f"{holder.agent} {does}")
        self._task.say(holder.task)
        self._caption.say(holder.caption)
        self._key.setText(watch.stop_key or "")
        self._key.setHidden(not watch.stop_key)


class _Asking(QWidget):
    def __init__(self, shell: Shell, question: Question) -> None:
        super().__init__()

        def answer(verb: str) -> None:
            spawn(shell.daemon.call(verb, {"request": question.id}))

        self.who, wish = _Line("strong"), _Line("muted")
        task = clipped(question.task, _LONGEST_QUESTION)
        self.approve = button("Approve", lambda: answer("agents.approve"), "approve", name=f"Approve {question.agent}")
        reject = button("Reject", lambda: answer("agents.reject"), "reject", name=f"Reject {question.agent}")
        column, answers = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(13, 14, 13, 14)
        column.setSpacing(12)
        column.addLayout(_heading(shell, question.agent, self.who, wish))
        column.addWidget(label(breakable(task), wrap=True))
        column.addLayout(answers)
        answers.setSpacing(8)
        answers.addStretch()
        for each in (reject, self.approve):
            each.setMinimumWidth(104)
            answers.addWidget(each)
        wish.say(question.wish)


class _Card(Surface):
    level = 30

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Lattices HUD", guarded=True)
        #: Where the person has dragged its top left corner.
        self.corner: QPoint | None = None
        self._grip = QPoint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.globalPosition().toPoint() - self.card.topLeft()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.corner = event.globalPosition().toPoint() - self._grip
        self.place(QRect(self.corner, self.card.size()))


class Hud(Service):
    def __init__(self, shell: Shell, pointers: Pointers) -> None:
        self._pointers = pointers
        self._shell = shell
        self._card = _Card(shell)
        self._rows = QVBoxLayout(self._card)
        self._rows.setContentsMargins(1, 0, 1, 0)
        self._rows.setSpacing(0)
        self._rows.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        self._rule = rule()
        self._rows.addWidget(self._rule)
        self._asking: _Asking | None = None
        self._holding: _Holding | None = None
        self._watch = Watch()
        self._display = 0
        self._low = False
        self._arming = QTimer(self._card, singleShot=True, interval=_ARMING_MS)
        self._arming.timeout.connect(lambda: self._asking and self._asking.approve.setEnabled(True))

    def show(self, watch: Watch) -> None:
        before, self._watch = self._watch, watch
        if watch.question != before.question:
            self._asking = self._swap(self._asking, _Asking(self._shell, watch.question) if watch.question else None, 0)
        if (watch.holder and watch.holder.agent) != (before.holder and before.holder.agent):
            self._holding = self._swap(self._holding, _Holding(self._shell, watch.holder) if watch.holder else None, -1)
        if self._holding and watch.holder:
            self._holding.show_as(watch.holder, watch)
        if self._asking and watch.question:
            self._asking.who.say(
                f"{watch.question.agent} needs you" + f" · 1 of {watch.questions}" * (watch.questions > 1)
            )
        if not (self._asking or self._holding):
            self._card.hide()
            self._pointers.put_away()
            self._low = False
            return
        self._rule.setVisible(bool(self._asking and self._holding))
        self._card.edge = "attention" if self._asking else "line"
        self._lay_out(rearm=watch.question != before.question)

    def remove(self) -> None:
        self.show(Watch())

    def make_way(self, point: QPoint) -> bool:
        """Go to the other edge of the screen, if it lies over this point and asks nothing."""
        if self._asking or not (self._card.isVisible() and self._card.geometry().contains(point)):
            return False
        area = self._shell.work_area(self._shell.display_at(self._card.card))
        self._card.corner, self._low = None, point.y() < area.center().y()
        self._lay_out()
        return True

    def _swap(self, old: W | None, new: W | None, index: int) -> W | None:
        if old:
            self._rows.removeWidget(old)
            old.hide()
            old.deleteLater()
        if new:
            self._rows.insertWidget(index, new)
            new.show()
        return new

    def _lay_out(self, *, rearm: bool = False) -> None:
        card, rows = self._card, self._rows
        if not card.isVisible():
            self._display = self._shell.current
        for row in filter(None, (self._asking, self._holding)):
            row.updateGeometry()
        rows.invalidate()
        size = QSize(_WIDTH, rows.heightForWidth(_WIDTH) if rows.hasHeightForWidth() else rows.sizeHint().height())
        area = self._shell.work_area(self._shell.display_at(QRect(card.corner, size)) if card.corner else self._display)
        top = area.bottom() - _EDGE - size.height() if self._low else area.top() + _EDGE
        wanted = within(QRect(card.corner or QPoint(area.left() + (area.width() - _WIDTH) // 2, top), size), area)
        if self._asking and (rearm or wanted.topLeft() != card.card.topLeft()):
            self._asking.approve.setEnabled(False)
            self._arming.start()
        card.present(wanted)
        card.update()
