"""Apps' accessibility trees, over AT-SPI. It is the same on every window system, so this is no backend."""
