"""Connects Action's socket to KWin, which grants input by who connected.

Then each line on standard input is the messages that would let go of all that is held. The last of them is sent
when Action ends, since KWin 5 keeps a dead client's keys down.
"""

import contextlib
import socket
import sys
import time

if __name__ == "__main__":
    with contextlib.suppress(OSError), socket.socket(fileno=int(sys.argv[1])) as connection:
        connection.connect(sys.argv[2])
        print(flush=True)
        letting_go = b""
        for line in sys.stdin:
            letting_go = bytes.fromhex(line)
        connection.sendall(letting_go)
        # KWin drops what it has not read from a client that has hung up, so it gets a moment.
        if letting_go:
            time.sleep(1)
