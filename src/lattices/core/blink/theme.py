"""The design tokens as Qt's fonts, colours and style sheet, in light and dark."""

import json
import re
from collections.abc import Callable
from importlib.resources import files
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from lattices.core.api import Service

_TOKENS = json.loads(files("lattices.core").joinpath("design/tokens.json").read_bytes())
SIZE: dict[str, int] = _TOKENS["size"]
RADIUS: dict[str, int] = _TOKENS["radius"]
ACCENT: dict[str, str] = _TOKENS["accent"]
PAD: dict[str, str] = _TOKENS["pad"]

_ROLE = QPalette.ColorRole
_PALETTE = {
    "card": (_ROLE.Window, _ROLE.Button, _ROLE.Base, _ROLE.ToolTipBase),
    "well": (_ROLE.AlternateBase,),
    "ink": (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText, _ROLE.ToolTipText),
    "muted": (_ROLE.PlaceholderText,),
    "line": (_ROLE.Mid, _ROLE.Dark, _ROLE.Light),
    "focus": (_ROLE.Highlight, _ROLE.Link, _ROLE.Accent),
    "on-fill": (_ROLE.HighlightedText,),
}


def font(size: str = "body", *, bold: bool = False, code: bool = False) -> QFont:
    named = [each.strip(" '") for each in _TOKENS["font"]["code" if code else "text"].split(",")]
    chosen = QFont([each for each in named if not each.startswith(("ui-", "system-", "-"))])
    chosen.setStyleHint(QFont.StyleHint.Monospace if code else QFont.StyleHint.SansSerif)
    chosen.setPixelSize(SIZE[size])
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    # Coloured fringes would show on a translucent window.
    chosen.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    chosen.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return chosen


class Theme(Service):
    def __init__(self) -> None:
        self._app = cast(QApplication, QApplication.instance())
        self._choice = "system"
        self.dark = False
        #: Each token's colour as #rrggbb.
        self.hex: dict[str, str] = {}
        #: Called after a switch between light and dark. Every widget is repainted anyway.
        self.watchers: list[Callable[[], object]] = []
        self._app.setFont(font())
        self._app.styleHints().colorSchemeChanged.connect(lambda: self.choose(self._choice))

    def colour(self, token: str, alpha: float = 1) -> QColor:
        colour = QColor(self.hex.get(token) or ACCENT[token])
        colour.setAlphaF(alpha)
        return colour

    def choose(self, choice: str) -> None:
        self._choice = choice
        wished = self._app.styleHints().colorScheme() != Qt.ColorScheme.Light
        dark = wished if choice == "system" else choice == "dark"
        if self.hex and dark == self.dark:
            return
        self.dark, self.hex = dark, _TOKENS["dark" if dark else "light"]
        palette = QPalette()
        for token, roles in _PALETTE.items():
            for role in roles:
                palette.setColor(role, self.colour(token))
        self._app.setPalette(palette)
        self._app.setStyleSheet(self.fill_in(files(__package__).joinpath("style.qss").read_text()))
        for watcher in self.watchers:
            watcher()

    def fill_in(self, sheet: str) -> str:
        """A style sheet with each `$token` replaced by its colour, and `$token/20` by 20% of it."""

        def value(found: re.Match[str]) -> str:
            colour = self.colour(found[1], int(found[2] or 100) / 100)
            return colour.name(QColor.NameFormat.HexArgb if found[2] else QColor.NameFormat.HexRgb)

        return re.sub(r"\$([a-z-]+)(?:/(\d+))?", value, sheet)
