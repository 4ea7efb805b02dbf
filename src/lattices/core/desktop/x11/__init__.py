"""The X11 backend: ICCCM and EWMH over XCB."""
