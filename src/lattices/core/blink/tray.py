"""The tray's icon and its menu. Qt offers it over D-Bus where a panel asks for that, and through XEmbed elsewhere."""

from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QSystemTrayIcon, QWidget

from lattices.core.api import LatticesError, Service
from lattices.core.blink.daemon import Daemon
from lattices.core.blink.icons import logo
from lattices.core.blink.loop import spawn
from lattices.core.blink.shell import Shell
from lattices.core.desktop.overlays import Overlay
from lattices.core.domains.ui.menu import CHANGED_BY, Menu, MenuEntry


class _GuardedMenu(QMenu):
    """Kept from agents' pictures and clicks, where Blink draws it rather than the panel."""

    def __init__(self, shell: Shell, title: str, parent: QWidget | None = None) -> None:
        self._shell = shell
        super().__init__(title, parent)
        self.setWindowTitle("Lattices menu")

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Hide:
            self._shell.ledger.note(self, None)
        elif kind == QEvent.Type.Show or (kind in (QEvent.Type.Move, QEvent.Type.Resize) and self.isVisible()):
            self._shell.ledger.note(self, Overlay(self._shell.from_qt(self.geometry()), guarded=True, solid=True))
        return super().event(event)


class Tray(Service):
    def __init__(self, shell: Shell, daemon: Daemon) -> None:
        self._shell, self._daemon = shell, daemon
        self._shown: Menu | None = None
        self._menu = _GuardedMenu(shell, "Lattices")
        self._menu.setAccessibleName("Lattices")
        self._menu.aboutToShow.connect(lambda: spawn(self._refresh()))
        self._icon = QSystemTrayIcon(logo())
        self._icon.setToolTip("Lattices")
        self._icon.setContextMenu(self._menu)
        self._icon.activated.connect(self._activated)

    async def show(self) -> bool:
        if not self._shown:
            await self._refresh()
            await self._daemon.listen(lambda _: spawn(self._refresh()), *CHANGED_BY.names())
        self._icon.show()
        return QSystemTrayIcon.isSystemTrayAvailable()

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason != QSystemTrayIcon.ActivationReason.Trigger:
            return
        if self._shell.x.wayland:  # where the pointer is, and so where a menu belongs, is not known
            spawn(self._choose(MenuEntry("Settings", "ui.settings")))
        else:
            self._menu.popup(QCursor.pos())

    async def _refresh(self) -> None:
        if (menu := await self._daemon.ask(Menu, "ui.menu")) == self._shown:
            return
        self._shown = menu
        for inner in self._menu.findChildren(QMenu):
            inner.hide()
            inner.deleteLater()
        self._menu.clear()
        for number, group in enumerate(menu.groups):
            if number:
                self._menu.addSeparator()
            self._fill(self._menu, group)
        if self._menu.isVisible():
            self._menu.popup(self._menu.pos())

    def _fill(self, menu: QMenu, entries: list[MenuEntry]) -> None:
        for entry in entries:
            text = entry.label.replace("&", "&&")
            if entry.entries:
                menu.addMenu(inner := _GuardedMenu(self._shell, text, menu))
                self._fill(inner, entry.entries)
                continue
            action = menu.addAction(text)
            action.setEnabled(bool(entry.method))
            action.setCheckable(entry.checked is not None)
            action.setChecked(bool(entry.checked))
            action.triggered.connect(partial(lambda chosen, *_: spawn(self._choose(chosen)), entry))

    async def _choose(self, entry: MenuEntry) -> None:
        try:
            if entry.method == "helpers.install":
                await self._say(f"Installing {entry.params['name'].capitalize()}…", "", "info")
            warning = (await self._daemon.act(entry.method or "", entry.params)).get("warning")
            if warning:
                await self._say(entry.label, warning, "warning")
        except LatticesError as error:
            if not entry.quiet:
                await self._say(error.message, error.hint, "danger")
        self._shown = Menu([])  # a click has toggled its entry, whether or not the call worked
        await self._refresh()

    async def _say(self, text: str, detail: str, style: str) -> None:
        toast = {"kind": "toast", "text": text[:300], "detail": detail[:300], "style": style, "ttlMs": 8000}
        await self._daemon.call("canvas.draw", toast)
