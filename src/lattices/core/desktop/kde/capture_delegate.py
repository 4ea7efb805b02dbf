"""Asks KWin for pictures, which it grants by who asks. The pixels go straight to Action's socket.

A request is a JSON line, `[with pointer, method, signature, ...arguments]`.
The answer is KWin's, or `{"refused": name}`.
"""

import asyncio
import contextlib
import json
import sys

from dbus_fast import Message, MessageFlag, MessageType, Variant
from dbus_fast.aio import MessageBus

_WHERE = "org.kde.KWin", "/org/kde/KWin/ScreenShot2", "org.kde.KWin.ScreenShot2"
_OPTIONS = {"include-decoration": Variant("b", True), "include-shadow": Variant("b", False)}


async def serve(address: str, pixels: int) -> None:
    bus = await MessageBus(address, negotiate_unix_fd=True).connect()
    while line := await asyncio.to_thread(sys.stdin.readline):
        with_pointer, method, signature, *arguments = json.loads(line)
        request = Message(
            *_WHERE,
            method,
            flags=MessageFlag.NO_AUTOSTART,
            signature=f"{signature}a{{sv}}h",
            body=[*arguments, _OPTIONS | {"include-cursor": Variant("b", with_pointer)}, 0],
            unix_fds=[pixels],
        )
        reply = await bus.call(request)
        if reply.message_type == MessageType.ERROR:
            print(json.dumps({"refused": reply.error_name}), flush=True)
        else:
            print(
                json.dumps({key: reply.body[0][key].value for key in ("width", "height", "stride", "format")}),
                flush=True,
            )


if __name__ == "__main__":
    with contextlib.suppress(OSError, EOFError):
        asyncio.run(serve(sys.argv[1], int(sys.argv[2])))
