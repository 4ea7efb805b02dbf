"""The GNOME backend: an extension of ours inside GNOME Shell, reached by a private socket."""

from lattices.core.desktop.backends import Backend

BACKEND = Backend(
    "GNOME",
    marks=("gnome",),
    tested="GNOME Shell 43, 48",
    limits={
        "list": "everything needs `lattices doctor --fix` and a new login, and stops while the screen is locked",
        "keyboard": "a line with characters that the layout lacks goes through the input method, or is pasted",
    },
    installs=True,
    lacks={"shortcuts": "GNOME Shell gives an extension no clicks on apps' windows"},
)
