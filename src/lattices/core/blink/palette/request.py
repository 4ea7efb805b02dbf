"""One agent's request, whole. Its buttons answer that request by its id, or nothing."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QSyntaxHighlighter, QTextDocument
from PySide6.QtWidgets import QLineEdit, QWidget

from lattices.core.agents.models import AgentRequest, Question
from lattices.core.agents.wording import body_of, heading_of, one_line
from lattices.core.blink.palette.pages import Page, bind, column, footer, heading, reader
from lattices.core.blink.theme import Theme
from lattices.core.blink.widgets import button

#: Milliseconds before it can be answered, so that the key or click that opened it does not.
_ARMING = 400


class _Diff(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument, theme: Theme) -> None:
        super().__init__(document)
        self._theme = theme

    def highlightBlock(self, text: str) -> None:
        if token := {"+": "green", "-": "red"}.get(text[:1]):
            self.setFormat(0, 2 * len(text), self._theme.colour(token))


def _line(hint: str) -> QLineEdit:
    line = QLineEdit(placeholderText=hint, maxLength=10_000)
    line.setAccessibleName(hint)
    return line


def _answer_to(question: Question, typed: str) -> str:
    """Numbers stand for the options that have them."""
    labels = {str(number): each.label for number, each in enumerate(question.options, 1)}
    numbers = typed.replace(",", " ").split()
    by_number = numbers and set(numbers) <= labels.keys() and (question.multi_select or len(numbers) == 1)
    return ", ".join(labels[each] for each in numbers) if by_number and typed not in labels.values() else typed


class RequestPage(Page):
    def __init__(self, theme: Theme, request: AgentRequest, answer: Callable[[str, dict[str, Any]], None]) -> None:
        super().__init__()
        self.request, self._answer, self._ended = request, answer, False
        body = reader(body_of(request), "The request")
        if request.diff:
            _Diff(body.document(), theme)
        self._answers = [
            _line(f"{one_line(each.header or each.question)[:60]}: a number, or your own words")
            for each in request.questions
        ]
        self._reason = _line("If you reject it, say why (optional)")
        self._buttons = {
            "reject": button("Reject", self._reject, "reject"),
            "approve": button("Answer" if request.questions else "Approve", self._approve, "approve"),
        }
        hints = {"Ctrl+Enter": self._buttons["approve"].text(), "Ctrl+R": "Reject", "Esc": "Back"}
        top = heading(f"{one_line(request.label)[:50]} waits for you", heading_of(request)[:400])
        middle = column(body, *self._answers, self._reason, margins=(16, 12, 16, 12), gap=8)
        self.setLayout(column(top, middle, self.problem, footer(hints, *self._buttons.values())))
        first: QWidget = self._answers[0] if self._answers else body
        self.setFocusProxy(first)
        bind(self, {"Ctrl+Return": self._buttons["approve"].click, "Ctrl+R": self._buttons["reject"].click})
        self._arm(False)
        QTimer.singleShot(_ARMING, self, lambda: self._arm(not self._ended))

    def end(self) -> None:
        self._ended = True
        self._arm(False)
        self.complain("This request no longer waits. It was answered elsewhere, or withdrawn.")

    def _arm(self, armed: bool) -> None:
        for action, each in self._buttons.items():
            each.setEnabled(armed and action in self.request.actions)

    def _approve(self) -> None:
        typed = [each.text().strip() for each in self._answers]
        if not all(typed):
            self.complain("Answer each question first.")
            return
        answers = list(map(_answer_to, self.request.questions, typed))
        self._answer("agents.approve", {"request": self.request.id, "answers": answers})

    def _reject(self) -> None:
        self._answer("agents.reject", {"request": self.request.id, "reason": self._reason.text().strip() or None})
