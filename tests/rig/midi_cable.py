"""A device's JACK ports, as lines of JSON. A process of its own, since libjack holds on to one server."""

import contextlib
import json
import os
import signal
import sys
import threading
import time

import rtmidi

client, echo, name, *others = sys.argv[1:]


def pair(port):
    # JACK names a port once in a client, so the two directions are two clients, and their names get suffixes.
    keys, lights = rtmidi.MidiOut(rtmidi.API_UNIX_JACK, client), rtmidi.MidiIn(rtmidi.API_UNIX_JACK, client)
    if port == name:
        lights.ignore_types(sysex=False)
        lights.set_callback(heard)
    for end in (keys, lights):
        end.open_virtual_port(port)
    return keys, lights


def heard(event, _):
    os.write(1, json.dumps([time.perf_counter(), event[0]]).encode() + b"\n")
    if int(echo):
        send(event[0])


def send(message):
    with sending, contextlib.suppress(ValueError):  # RtMidi refuses some of the garbage
        pairs[0][0].send_message(message)


sending = threading.Lock()
pairs = list(map(pair, (name, *others)))
os.write(1, b"ready\n")
for line in sys.stdin:
    for each in json.loads(line):
        send(each)
# Closing holds the GIL, which a callback may be waiting for. And a client that just vanishes stalls the server.
pairs[0][1].cancel_callback()
time.sleep(0.02)
signal.alarm(10)
for ends in pairs:
    for end in ends:
        end.close_port()
        end.delete()
