"""Hearing of ports that come and go, without polling. RtMidi cannot tell, so this asks the libraries under it."""

import ctypes
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_ubyte, c_uint32, c_void_p

import rtmidi  # type: ignore[import-untyped]

#: Gets None for a new port. For one that has gone, it gets the end of its name.
Heard = Callable[[str | None], None]
#: Waits until the system has acted on every connection and message that it was given.
Settle = Callable[[], None]

_NAME = b"lattices-plugs"
# From alsa/seq.h and alsa/seq_event.h.
_OPEN_INPUT, _WRITABLE_AND_HIDDEN, _ANNOUNCER = 2, 1 << 1 | 1 << 6 | 1 << 7, (0, 1)
_PORT_START, _PORT_EXIT, _DATA = 63, 64, 16
_JACK_NO_START_SERVER = 1

# Looked up through RtMidi's own module, since its wheel brings a private copy of libjack.
_library = ctypes.CDLL(rtmidi._rtmidi.__file__)
#: C holds pointers to these.
_callbacks: list[object] = []


def watch_alsa(heard: Heard, lost: Callable[[], None], closing: ExitStack) -> Settle:
    sequencer = c_void_p()
    if _library.snd_seq_open(byref(sequencer), b"default", _OPEN_INPUT, 0) < 0:
        raise OSError("its sequencer, /dev/snd/seq, cannot be opened")
    port = _library.snd_seq_create_simple_port(sequencer, _NAME, _WRITABLE_AND_HIDDEN, 0)
    if port < 0 or _library.snd_seq_connect_from(sequencer, port, *_ANNOUNCER) < 0:
        raise OSError("its sequencer does not announce ports")

    def listen() -> None:
        event = POINTER(c_ubyte)()
        while _library.snd_seq_event_input(sequencer, byref(event)) >= 0:
            if event[0] in (_PORT_START, _PORT_EXIT):
                heard(f" {event[_DATA]}:{event[_DATA + 1]}" if event[0] == _PORT_EXIT else None)
        lost()

    threading.Thread(target=listen, daemon=True).start()
    return lambda: None  # ALSA does each thing as it is asked to


def watch_jack(heard: Heard, lost: Callable[[], None], closing: ExitStack) -> Settle:
    _library.jack_client_open.restype = _library.jack_port_by_id.restype = c_void_p
    _library.jack_port_name.restype = c_char_p
    if not (client := c_void_p(_library.jack_client_open(_NAME, _JACK_NO_START_SERVER, None))):
        raise OSError("its server is not running")

    def registered(port: int, present: int, _: object) -> None:
        name = None if present else _library.jack_port_name(c_void_p(_library.jack_port_by_id(client, port)))
        heard(name.decode(errors="replace") if name else None)

    _callbacks[:] = CFUNCTYPE(None, c_uint32, c_int, c_void_p)(registered), CFUNCTYPE(None, c_void_p)(lambda _: lost())
    _library.jack_set_port_registration_callback(client, _callbacks[0], None)
    _library.jack_on_shutdown(client, _callbacks[1], None)
    _library.jack_activate(client)
    closing.callback(_library.jack_client_close, client)
    return lambda: _await_whole_cycle(client)


def _await_whole_cycle(client: c_void_p) -> None:
    """JACK makes a connection when a cycle begins, and a device has read its messages only when one has ended."""
    for _ in range(2):
        began = _library.jack_last_frame_time(client)
        while _library.jack_last_frame_time(client) == began:
            time.sleep(0.001)
