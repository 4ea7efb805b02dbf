"""Every setting, from its declaration, with the helpers and the start at login."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from lattices.core.api import LatticesError, Service
from lattices.core.blink.icons import logo
from lattices.core.blink.loop import spawn
from lattices.core.blink.settings.controls import control
from lattices.core.blink.shell import Shell
from lattices.core.blink.surface import Surface
from lattices.core.blink.theme import font
from lattices.core.blink.widgets import button, label, rule
from lattices.core.domains.helpers import HelperList, HelperStatus
from lattices.core.domains.hotkeys.verbs import HotkeyList, HotkeyState
from lattices.core.domains.settings import SettingList
from lattices.core.domains.ui.menu import MenuEntry
from lattices.core.domains.ui.verbs import UiStatus, helper_step
from lattices.core.host.settings import SETTINGS, Setting
from lattices.core.host.supervisor import HELPERS

_GENERAL, _HELPERS = "General", "Helpers"
_SIZE = QSize(880, 620)
_CAPITALS = re.compile(r"\b(ocr|url|api|hud|ssh|midi)\b", re.IGNORECASE)


def _spoken(name: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[._-]", " ", name).capitalize()
    return _CAPITALS.sub(lambda found: found[0].upper(), words)


class Row(QWidget):
    """A title and what it means, with controls beside them. A refusal shows underneath."""

    def __init__(self, section: str, title: str, about: str, key: str = "") -> None:
        super().__init__()
        self.section, self.words = section, f"{section} {title} {about} {key}".casefold()
        self.title, self.problem = label(title, "strong"), label(kind="error", wrap=True)
        self.name = title
        self.problem.hide()
        texts, self.across, self.column = QVBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        texts.setSpacing(2)
        for each in (self.title, label(about, "muted", wrap=True), self.problem):
            texts.addWidget(each)
        self.across.setSpacing(12)
        self.across.addLayout(texts, 1)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(12)
        self.column.addLayout(self.across)
        self.column.addWidget(rule())

    def add(self, widget: QWidget) -> None:
        self.across.addWidget(widget, 0, Qt.AlignmentFlag.AlignVCenter)
        self.setFocusProxy(widget)

    def complain(self, text: str | None) -> None:
        self.problem.setText(text or "")
        self.problem.setVisible(bool(text))


class SettingsWindow(Service):
    def __init__(self, shell: Shell) -> None:
        self._shell, self._daemon = shell, shell.daemon
        self._window = Surface(shell, "Lattices Settings", "window", guarded=True)
        self._window.setWindowIcon(logo())
        self._search, self._sections = QLineEdit(), QListWidget()
        self._heading, self._notice = label(kind="title"), label(kind="error", wrap=True)
        self._showers: dict[str, Callable[[Any], object]] = {}
        self._helpers: dict[str, Callable[[HelperStatus], None]] = {}
        self._keys = QFormLayout()
        self._listening = False
        settings = [self._setting_row(each) for _, each in sorted(SETTINGS.items())]
        rows = [self._login_row(), *map(self._helper_row, sorted(HELPERS)), *settings, self._keys_row()]
        self._rows = sorted(rows, key=lambda each: (each.section != _GENERAL, each.section != _HELPERS, each.section))
        self._lay_out()

    async def open(self, search: str) -> None:
        await self._refresh()
        if not self._listening:
            self._listening = True
            await self._daemon.listen(lambda _: self._window.isVisible() and spawn(self._refresh()), "settings.changed")
        self._search.setText(search)
        self._search.setFocus()
        area = self._shell.work_area()
        card = QRect(area.topLeft(), _SIZE.boundedTo(area.size()))
        card.moveCenter(area.center())
        self._window.present(None if self._window.isVisible() else card, keyboard=True)

    def _lay_out(self) -> None:
        self._search.setPlaceholderText("Search")
        self._search.setAccessibleName("Search settings")
        self._search.textChanged.connect(self._filter)
        self._search.returnPressed.connect(self._enter_first)
        self._sections.setAccessibleName("Sections")
        self._sections.ensurePolished()  # or its rows are measured without the style sheet
        self._sections.addItems(list(dict.fromkeys(each.section for each in self._rows)))
        self._sections.currentRowChanged.connect(self._search.clear)
        self._sections.currentRowChanged.connect(self._filter)
        self._heading.setFont(font("title", bold=True))
        side, page, scroll = QFrame(), QWidget(), QScrollArea(widgetResizable=True)
        side.setProperty("kind", "side")
        side.setFixedWidth(200)
        _column(side, 12, self._search, self._sections)
        _column(page, 28, self._heading, self._notice, *self._rows).addStretch()
        scroll.setWidget(page)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        whole = QHBoxLayout(self._window)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.setSpacing(0)
        whole.addWidget(side)
        whole.addWidget(scroll)
        self._sections.setCurrentRow(0)
        for keys, slot in {"Esc": self._close, "Ctrl+W": self._close, "Ctrl+F": self._search.setFocus}.items():
            QShortcut(QKeySequence(keys), self._window).activated.connect(slot)

    def _close(self) -> None:
        self._search.setFocus()  # which takes back what was typed into a field and not entered
        self._window.hide()

    def _enter_first(self) -> None:
        if first := next((each for each in self._rows if each.isVisible()), None):
            first.setFocus(Qt.FocusReason.TabFocusReason)

    def _filter(self) -> None:
        words, section = self._search.text().casefold().split(), self._sections.currentItem().text()
        fitting = [all(word in row.words for word in words) if words else row.section == section for row in self._rows]
        for row, fits in zip(self._rows, fitting, strict=True):
            row.setVisible(fits)
            row.title.setText(f"{row.section} · {row.name}" if words else row.name)
        self._heading.setText(section if not words else "Results" if any(fitting) else "No setting matches")

    def _setting_row(self, setting: Setting[Any]) -> Row:
        domain, _, rest = setting.name.partition(".")
        section = _spoken(domain) if rest and domain != "ui" else _GENERAL
        row = Row(section, _spoken(rest or domain), setting.description, setting.name)

        def choose(value: object) -> None:
            spawn(self._call(row, MenuEntry("", "settings.set", {"name": setting.name, "value": value})))

        def show(value: object) -> None:
            made.show(value)
            reset.setVisible(value != setting.default)

        made = control(self._shell.theme, setting.kind, f"{section}: {row.name}", choose)
        reset = button("Reset", partial(choose, None), "quiet", name=f"Reset {row.name}")
        row.add(reset)
        row.add(made.widget)
        self._showers[setting.name] = show
        return row

    def _login_row(self) -> Row:
        row = Row(_GENERAL, "Start at login", "The tray, your pins and the hotkeys are there when you log in.")

        def choose(enabled: bool) -> None:
            spawn(self._call(row, MenuEntry("", "ui.autostart", {"enabled": enabled})))

        self._at_login = control(self._shell.theme, bool, row.name, choose)
        row.add(self._at_login.widget)
        return row

    def _helper_row(self, name: str) -> Row:
        row, state = Row(_HELPERS, name.capitalize(), f"Serves {HELPERS[name].serves}."), label(kind="muted")
        step = MenuEntry("")

        def take_step() -> None:
            state.setText("installing…" if step.method == "helpers.install" else "…")
            spawn(self._call(row, step))

        def show(helper: HelperStatus) -> None:
            nonlocal step
            words, step = helper_step(helper)
            state.setText(words)
            acting.setText(step.label)
            acting.setAccessibleName(f"{step.label} {row.name}")

        acting = button("", take_step)
        acting.setFixedWidth(90)
        row.add(state)
        row.add(acting)
        self._helpers[name] = show
        return row

    def _keys_row(self) -> Row:
        row = Row("Hotkeys", "Keys", "Change them in hotkeys.json, or with: lattices hotkeys bind")
        row.column.insertLayout(1, self._keys)
        return row

    def _show_keys(self, hotkeys: list[HotkeyState]) -> None:
        while self._keys.rowCount():
            self._keys.removeRow(0)
        for each in hotkeys:
            problem = "" if each.state in ("held", "off") else f" ({each.state})"
            self._keys.addRow(label(each.keys, "key"), label(each.does + problem, "muted", wrap=True))

    async def _call(self, row: Row, entry: MenuEntry) -> None:
        try:
            problem = (await self._daemon.act(entry.method or "", entry.params)).get("warning")
        except LatticesError as error:
            problem = error.message
        await self._refresh()
        row.complain(problem)

    async def _refresh(self) -> None:
        settings = await self._daemon.ask(SettingList, "settings.list")
        self._notice.setText(settings.warning or "")
        self._notice.setVisible(bool(settings.warning))
        for each in settings.settings:
            if show := self._showers.get(each.name):
                show(each.value)
        for helper in (await self._daemon.ask(HelperList, "helpers.list")).helpers:
            self._helpers[helper.name](helper)
        self._show_keys((await self._daemon.ask(HotkeyList, "hotkeys.list")).hotkeys)
        self._at_login.show(bool((await self._daemon.ask(UiStatus, "ui.status")).autostart))


def _column(parent: QWidget, margin: int, *widgets: QWidget) -> QVBoxLayout:
    column = QVBoxLayout(parent)
    column.setContentsMargins(margin, min(margin, 20), margin, margin)
    column.setSpacing(12)
    for widget in widgets:
        column.addWidget(widget)
    return column
