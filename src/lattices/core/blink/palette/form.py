"""A form made from a verb's declaration. It comes to a command line, which the CLI's own parser then reads."""

import json
import shlex
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QCompleter, QFormLayout, QLineEdit, QScrollArea, QSizePolicy, QWidget

from lattices.core.api.catalogue import Method
from lattices.core.api.spelling import kebab
from lattices.core.blink.palette.pages import Page, bind, column, footer, heading
from lattices.core.blink.theme import font
from lattices.core.blink.widgets import button, label


def _text_of(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def words_for(method: str, params: dict[str, Any]) -> list[str]:
    return [*kebab(method).split("."), *(f"--{kebab(name)}={_text_of(value)}" for name, value in params.items())]


def _field(schema: dict[str, Any], given: Any, changed: Callable[[], None]) -> QCheckBox | QLineEdit:
    if schema.get("type") == "boolean":
        switch = QCheckBox()
        switch.setChecked(bool(schema.get("default") if given is None else given))
        switch.setMinimumHeight(30)
        switch.toggled.connect(changed)
        return switch
    line = QLineEdit("" if given is None else _text_of(given), maxLength=1 << 20)
    line.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
    line.textChanged.connect(changed)
    if choices := list(map(str, schema.get("enum") or schema.get("examples", ()))):
        completer = QCompleter(sorted(choices, key=len), line)
        completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
        line.setCompleter(completer)
    shapes = {"array": '["a", "b"], or one alone', "object": "JSON", "integer": "A whole number", "number": "A number"}
    default = _text_of(schema["default"]) if "default" in schema else shapes.get(schema.get("type", ""), "")
    line.setPlaceholderText(", ".join(choices) or default)
    return line


class FormPage(Page):
    def __init__(self, verb: Method, given: dict[str, Any], submit: Callable[[list[str]], None]) -> None:
        super().__init__()
        self._verb, self._submit = verb, submit
        self._schemas: dict[str, dict[str, Any]] = verb.params.get("properties", {})
        self._required: list[str] = verb.params.get("required", [])
        order = sorted(self._schemas, key=lambda name: (name not in self._required, name == "desktop"))
        self._fields = {name: _field(self._schemas[name], given.get(name), self._spell) for name in order}
        self._line = label("", "muted")
        self._line.setFont(font("small", code=True))
        self._line.setContentsMargins(20, 6, 20, 8)
        self._line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        run = button("Run", self._send, "stop" if verb.destructive else "primary", name=f"Run {verb.method}")
        keys = "Ctrl+" * verb.destructive
        hints = {"Tab": "Next field", f"{keys}Enter": "Run", "Esc": "Back"}
        parts = heading(verb.method, verb.use_when), self._sheet(), self.problem, self._line, footer(hints, run)
        self.setLayout(column(*parts))
        self.setFocusProxy(next(iter(self._fields.values()), run))
        bind(self, {f"{keys}Return": self._send})
        self._spell()

    def _sheet(self) -> QScrollArea:
        sheet = QWidget()
        form = QFormLayout(sheet, horizontalSpacing=16, verticalSpacing=10)
        form.setContentsMargins(20, 14, 16, 8)
        for name, field in self._fields.items():
            words, about = kebab(name).replace("-", " ").capitalize(), self._schemas[name].get("description", "")
            field.setAccessibleName(words)
            field.setAccessibleDescription(about)
            title = label(words + " *" * (name in self._required), "strong" if name in self._required else "body")
            title.setMinimumWidth(96)
            title.setFixedHeight(32)
            form.addRow(title, column(field, label(about, "muted", wrap=True), gap=3))
        if not self._fields:
            form.addRow(label("It takes no parameters.", "muted"))
        area = QScrollArea(widgetResizable=True)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(sheet)
        sheet.setAutoFillBackground(False)
        return area

    def _words(self) -> list[str]:
        params: dict[str, Any] = {}
        for name, field in self._fields.items():
            if isinstance(field, QLineEdit):
                params |= {name: field.text()} if field.text() else {}
            elif name in self._required or field.isChecked() != bool(self._schemas[name].get("default")):
                params[name] = field.isChecked()
        return words_for(self._verb.method, params)

    def _spell(self) -> None:
        self.complain("")
        self._line.setText(shlex.join(["lattices", *self._words()])[:200])

    def _send(self) -> None:
        self._submit(self._words())
