"""The person's keyboard and mouse on any rig. The events go to the compositor, past the daemon and its leases."""

import atexit
import contextlib
import functools

from anyio.from_thread import start_blocking_portal

from lattices.core.desktop import keys, port


class Fingers:
    def __init__(self, portal, hands):
        self._portal, self._hands = portal, hands

    @contextlib.contextmanager
    def holding(self, chord="", button=None):
        keysyms = keys.chords(chord)[0] if chord else []
        with self._portal.wrap_async_context_manager(self._hands.holding(keysyms, button)):
            self._deliver()
            yield
        self._deliver()

    def _deliver(self):
        self._portal.call(self._hands._x.barrier if hasattr(self._hands, "_x") else self._hands._wayland.roundtrip)

    def press(self, chords):
        for chord in chords.split():
            with self.holding(chord):
                pass

    def type(self, text):
        """Lower case only."""
        self.press(" ".join("space" if each == " " else each for each in text))

    def move(self, x, y):
        self._portal.call(self._hands.move, (round(x), round(y)))

    def click(self, x, y):
        self.move(x, y)
        self._portal.call(self._hands.click, "left", 1)


@functools.cache
def _portal():
    """One loop for the whole run, since KDE's input goes through a child process that ends in its own time."""
    running = contextlib.ExitStack()
    atexit.register(running.close)
    return running.enter_context(start_blocking_portal())


@contextlib.contextmanager
def fingers_on(env):
    seat = port.Seat("", {name: value for name, value in env.items() if name not in ("HOME", "PATH")})
    hands = _portal().call(port.open_hands, seat)
    try:
        _portal().call(hands.take_up)
        yield Fingers(_portal(), hands)
    finally:
        _portal().call(hands.close)
