"""The sway backend: i3's IPC for windows, and wlroots' protocols for the rest."""

from lattices.core.desktop.backends import Backend

BACKEND = Backend(
    "sway",
    marks=("sway",),
    tested="sway 1.7",
    limits={
        "events": "sway sends none when a window only moves or changes size, so that is told with the next call",
    },
    lacks={"covered": "sway shares only what is on the screen"},
    borrows={"camera": "wayland.camera", "hands": "wayland.hands"},
)
