"""A slow cable between two new TAP devices: `wire.py A B SECONDS`. Not every kernel has netem."""

import contextlib
import fcntl
import os
import select
import struct
import sys
import time
from collections import deque

_TUNSETIFF, _TAP_WITHOUT_HEADER = 0x400454CA, 0x1002


def tap(name):
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, _TUNSETIFF, struct.pack("16sH22x", name.encode(), _TAP_WITHOUT_HEADER))
    return device


def carry(one, other, delay):
    """Until standard input ends."""
    on_the_way = deque()
    while True:
        wait = max(0, on_the_way[0][0] - time.monotonic()) if on_the_way else None
        for ready in select.select([0, one, other], [], [], wait)[0]:
            if not ready:
                return
            on_the_way.append((time.monotonic() + delay, one + other - ready, os.read(ready, 1 << 16)))
        while on_the_way and on_the_way[0][0] <= time.monotonic():
            try:
                os.write(*on_the_way.popleft()[1:])
            except OSError:  # that end is not up yet
                continue


if __name__ == "__main__":
    ends = tap(sys.argv[1]), tap(sys.argv[2])
    print("ready", flush=True)
    with contextlib.suppress(OSError):  # an end has gone with its machine
        carry(*ends, float(sys.argv[3]))
