"""The KDE backend: a KWin script for windows, and KWin's own interfaces for pixels and input."""

from lattices.core.desktop.backends import Backend

BACKEND = Backend(
    "KDE Plasma",
    marks=("kwin", "kde"),
    tested="KWin 5.27, and 6.3 except for pictures",
    limits={
        "pick": "KWin goes on waiting for the click after the call has ended, until a click or Escape",
        "keyboard": "a line with characters that the layout lacks is pasted",
    },
    installs=True,
    lacks={"shortcuts": "KWin gives a script no mouse buttons"},
)
