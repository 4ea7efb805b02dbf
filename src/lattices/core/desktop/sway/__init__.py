"""The sway backend: i3's IPC for windows, and wlroots' protocols for the rest."""

from lattices.core.desktop.backends import Backend

BACKEND = Backend(
    "sway",
    marks=("sway",),
    tested="sway 1.7, 1.10",
    limits={
        "events": "none comes when a window only moves or changes size, so that is told with the next call",
        "shortcuts": "clicks only, since sway tells nobody how the pointer moves",
    },
    lacks={"covered": "it shares only what is on the screen"},
    borrows={"camera": "wayland.camera", "hands": "wayland.hands"},
)
