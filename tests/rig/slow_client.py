"""A JACK client that feeds a port slowly, so that the port's owner is late in every cycle, as on a busy machine."""

import ctypes
import sys
import time
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_uint32, c_ulong, c_void_p

import rtmidi

INPUT, OUTPUT, MIDI = c_ulong(1), c_ulong(2), b"8 bit raw midi"

jack = ctypes.CDLL(rtmidi._rtmidi.__file__)
jack.jack_client_open.restype = jack.jack_port_register.restype = jack.jack_port_get_buffer.restype = c_void_p
jack.jack_get_ports.restype = POINTER(c_char_p)
client = c_void_p(jack.jack_client_open(b"slow", 1, None))
port = c_void_p(jack.jack_port_register(client, b"out", MIDI, OUTPUT, c_ulong(0)))


@CFUNCTYPE(c_int, c_uint32, c_void_p)
def process(frames, _):
    jack.jack_midi_clear_buffer(c_void_p(jack.jack_port_get_buffer(port, frames)))
    time.sleep(0.03)
    return 0


jack.jack_set_process_callback(client, process, None)
jack.jack_activate(client)
assert jack.jack_connect(client, b"slow:out", jack.jack_get_ports(client, sys.argv[1].encode(), MIDI, INPUT)[0]) == 0
print("ready", flush=True)
sys.stdin.read()
jack.jack_client_close(client)
