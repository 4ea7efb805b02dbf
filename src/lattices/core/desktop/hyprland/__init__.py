"""The Hyprland backend: its IPC for windows, and wlroots' protocols for the rest."""

from lattices.core.desktop.backends import Backend

BACKEND = Backend(
    "Hyprland",
    marks=("hyprland",),
    tested="Hyprland 0.55",
    limits={
        "events": "none comes when a window only moves or changes size, so that is told with the next call",
        "place": "undo tiles a window again, but where the layout chooses",
    },
    borrows={"hands": "wayland.hands"},
    lacks=dict.fromkeys(("shortcuts", "hotkeys"), "Lattices adds no binds to Hyprland's own"),
)
