"""A control for each type that a setting can have."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from msgspec import inspect
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QButtonGroup, QFrame, QHBoxLayout, QLineEdit, QWidget

from lattices.core.blink.painting import painting
from lattices.core.blink.theme import Theme
from lattices.core.blink.widgets import button

Chosen = Callable[[Any], object]
_MOST_SEGMENTS = 4


class Control(NamedTuple):
    widget: QWidget
    #: Shows a value, without taking it for a choice.
    show: Callable[[Any], object]


class Switch(QAbstractButton):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.setCheckable(True)
        self.setFixedSize(44, 28)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        on, colour = self.isChecked(), self._theme.colour
        with painting(self) as painter:
            if self.hasFocus():
                painter.setPen(QPen(colour("focus"), 1.5))
                painter.drawRoundedRect(QRectF(1, 1, 42, 26), 13, 13)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour("blue") if on else colour("ink", 0.2))
            painter.drawRoundedRect(QRectF(4, 4, 36, 20), 10, 10)
            painter.setBrush(colour("card"))
            painter.drawEllipse(QPointF(30 if on else 14, 14), 7.5, 7.5)


def control(theme: Theme, kind: Any, name: str, chosen: Chosen) -> Control:
    info = inspect.type_info(kind)
    info = info.type if isinstance(info, inspect.Metadata) else info
    if isinstance(info, inspect.BoolType):
        switch = Switch(theme)
        switch.clicked.connect(chosen)
        made = Control(switch, switch.setChecked)
    elif isinstance(info, inspect.LiteralType) and len(info.values) <= _MOST_SEGMENTS:
        made = _segments(name, _in_declared_order(kind, info), chosen)
    else:
        made = _field(info, chosen)
    made.widget.setAccessibleName(name)
    return made


def _in_declared_order(kind: Any, info: inspect.LiteralType) -> list[Any]:
    declared = [each for each in getattr(kind, "__args__", ()) if each in info.values]
    return declared or list(info.values)


def _segments(name: str, values: list[Any], chosen: Chosen) -> Control:
    frame = QFrame()
    frame.setProperty("kind", "well")
    row, group = QHBoxLayout(frame), QButtonGroup(frame)
    row.setContentsMargins(2, 2, 2, 2)
    row.setSpacing(0)
    for number, value in enumerate(values):
        segment = button(str(value).capitalize(), partial(chosen, value), "quiet", name=f"{name}: {value}")
        segment.setCheckable(True)
        segment.setAutoDefault(False)
        group.addButton(segment, number)
        row.addWidget(segment)
    frame.setFocusProxy(group.button(0))
    return Control(frame, lambda value: group.button(values.index(value)).setChecked(True))


def _field(info: inspect.Type, chosen: Chosen) -> Control:
    """Text as it is, a list of texts with commas between, and anything else as JSON. The daemon checks it."""
    is_text = isinstance(info, inspect.StrType | inspect.LiteralType)
    is_list = isinstance(info, inspect.ListType) and isinstance(info.item_type, inspect.StrType)
    field = QLineEdit()
    field.setFixedWidth(110 if isinstance(info, inspect.IntType | inspect.FloatType) else 230)
    choices = ", ".join(map(str, info.values)) if isinstance(info, inspect.LiteralType) else ""
    field.setPlaceholderText("None; separate with commas" if is_list else choices or "Not set")

    def left() -> None:
        """Only Enter saves: what stands in a field when the person leaves it may have been typed by an agent."""
        while field.isModified() and field.isUndoAvailable():
            field.undo()

    def entered() -> None:
        if field.isModified():
            field.setText(field.text())  # which ends its undo history, and counts as unmodified
            text = field.text().strip()
            chosen(text if is_text else _as_list(text) if is_list else _as_json(text))

    def show(value: Any) -> None:
        if not field.isModified():
            plain = is_list and not any("," in each for each in value)
            whole = int(value) if isinstance(value, float) and value.is_integer() else value
            text = value if is_text else ", ".join(value) if plain else json.dumps(whole, ensure_ascii=False)
            if text != field.text():
                field.setText(text)
                field.setCursorPosition(0)

    field.setToolTip("Enter saves")
    field.returnPressed.connect(entered)
    field.editingFinished.connect(left)
    return Control(field, show)


def _as_list(text: str) -> object:
    return _as_json(text) if text.startswith('["') else [each.strip() for each in text.split(",") if each.strip()]


def _as_json(text: str) -> object:
    try:
        return json.loads(text or "null")
    except (ValueError, RecursionError):
        return text
