"""logind's Inhibit, on the bus that is given. It prints each lock as it is taken and as it is let go."""

import asyncio
import os
import sys

from dbus_fast import Message
from dbus_fast.aio import MessageBus


async def main():
    loop, bus = asyncio.get_running_loop(), await MessageBus(sys.argv[1], negotiate_unix_fd=True).connect()

    def released(ours):
        loop.remove_reader(ours)
        print("released", flush=True)

    def serve(message):
        asked = message.path, message.interface, message.member, message.signature
        if asked != ("/org/freedesktop/login1", "org.freedesktop.login1.Manager", "Inhibit", "ssss"):
            return None
        ours, theirs = os.pipe()
        loop.add_reader(ours, released, ours)
        print("taken", message.body[0], message.body[3], flush=True)
        bus.send(Message.new_method_return(message, "h", [0], [theirs])).add_done_callback(lambda _: os.close(theirs))
        return True

    bus.add_message_handler(serve)
    await bus.request_name("org.freedesktop.login1")
    print("ready", flush=True)
    await bus.wait_for_disconnect()


if __name__ == "__main__":
    asyncio.run(main())
