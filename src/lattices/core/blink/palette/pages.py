"""What the palette's pages have in common, and the page that shows a result."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QHBoxLayout, QLayout, QPlainTextEdit, QVBoxLayout, QWidget

from lattices.core.blink.theme import font
from lattices.core.blink.widgets import label, rule


def bind(widget: QWidget, shortcuts: Mapping[str, Callable[[], object]]) -> None:
    """Keys that work while the focus is in this widget. Return stands for the keypad's Enter too."""
    for keys, work in shortcuts.items():
        shortcut = QShortcut(widget)
        shortcut.setKeys([QKeySequence(each) for each in {keys, keys.replace("Return", "Enter")}])
        shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        shortcut.setAutoRepeat("Return" not in keys)
        shortcut.activated.connect(work)


def column(*parts: QWidget | QLayout, margins: tuple[int, int, int, int] = (0, 0, 0, 0), gap: int = 0) -> QVBoxLayout:
    layout = QVBoxLayout()
    layout.setContentsMargins(*margins)
    layout.setSpacing(gap)
    for each in parts:
        layout.addLayout(each) if isinstance(each, QLayout) else layout.addWidget(each)
    return layout


def footer(hints: Mapping[str, str], *ending: QWidget) -> QVBoxLayout:
    """The keys that work, and after them these widgets."""
    row = QHBoxLayout()
    row.setContentsMargins(16, 9, 12, 9)
    row.setSpacing(6)
    for keys, meaning in hints.items():
        row.addWidget(label(keys, "key"), alignment=Qt.AlignmentFlag.AlignVCenter)
        row.addWidget(label(meaning, "muted"))
        row.addSpacing(8)
    row.addStretch()
    for each in ending:
        row.addWidget(each)
    return column(rule(), row)


def heading(title: str, about: str) -> QVBoxLayout:
    lines = [label(title, "title"), *([label(about, "muted", wrap=True)] if about else [])]
    return column(column(*lines, margins=(20, 16, 20, 14), gap=4), rule())


def reader(text: str, name: str) -> QPlainTextEdit:
    view = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    view.setProperty("kind", "bare")
    view.setFont(font("code", code=True))
    view.setAccessibleName(name)
    view.setPlainText(text)
    return view


class Page(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.problem = label("", "error", wrap=True)
        self.problem.setContentsMargins(20, 8, 20, 8)
        self.problem.hide()

    def complain(self, text: str) -> None:
        self.problem.setText(text[:600])
        self.problem.setVisible(bool(text))


class ResultPage(Page):
    def __init__(self, title: str, text: str) -> None:
        super().__init__()
        view = reader(text or "Done.", "Result")
        view.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        body = column(view, margins=(16, 10, 6, 4))
        self.setLayout(column(heading(title, ""), body, footer({"Ctrl+Enter": "Copy", "Esc": "Back"})))
        self.setFocusProxy(view)
        bind(self, {"Ctrl+Return": lambda: QApplication.clipboard().setText(text)})
