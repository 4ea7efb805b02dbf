"""Labels and buttons in the theme's manner."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QPushButton

from lattices.core.blink.theme import font

LabelKind = Literal["body", "strong", "title", "muted", "section", "key", "code", "error"]
ButtonKind = Literal["plain", "quiet", "primary", "approve", "reject", "stop"]
_SIZES = {"title": "large", "muted": "small", "section": "small", "key": "small", "code": "code"}


def label(text: str = "", kind: LabelKind = "body", *, wrap: bool = False) -> QLabel:
    """Its text stays text: a plain QLabel would take it for HTML."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text.upper() if kind == "section" else text)
    made.setIndent(0)
    made.setWordWrap(wrap)
    made.setProperty("kind", kind)
    bold, code = kind in ("strong", "title", "section"), kind in ("key", "code")
    made.setFont(font(_SIZES.get(kind, "body"), bold=bold, code=code))
    return made


def button(text: str, on_click: Callable[[], object], kind: ButtonKind = "plain", *, name: str = "") -> QPushButton:
    """`name` is what a screen reader says, where the text is not enough."""
    made = QPushButton(text.replace("&", "&&"))
    made.setProperty("kind", kind)
    made.setFont(font(bold=kind in ("primary", "approve", "stop")))
    made.setAccessibleName(name or text)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.clicked.connect(lambda: on_click())
    return made


def rule() -> QFrame:
    made = QFrame()
    made.setProperty("kind", "rule")
    return made
