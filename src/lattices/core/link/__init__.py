"""How a process reaches the daemon, and the daemon a helper.

`errors`, `home`, `hello` and `dial` load on every CLI call. They import only what a bare Python has
already loaded or has built in: `typing`, `json` or `socket` would each cost more than the whole call.
"""
