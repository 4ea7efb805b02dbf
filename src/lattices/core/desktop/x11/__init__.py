"""The X11 backend: ICCCM and EWMH over XCB."""

from lattices.core.desktop.backends import Backend

BACKEND = Backend("X11", marks=(), tested="Openbox 3.6, i3 4.22, and for placing xfwm4 4.18 and bspwm 0.9")
