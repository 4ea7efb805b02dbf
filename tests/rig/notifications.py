"""A notification server that prints what it is asked to show."""

import asyncio

from dbus_fast import Message
from dbus_fast.aio import MessageBus


def serve(message):
    if message.member == "Notify":
        _, replaces, _, title, body, *_ = message.body
        print(f"shown {replaces} {title}: {body}", flush=True)
        return Message.new_method_return(message, "u", [7])
    if message.member == "CloseNotification":
        print(f"closed {message.body[0]}", flush=True)
        return Message.new_method_return(message)
    return None


async def main():
    bus = await MessageBus().connect()
    bus.add_message_handler(serve)
    await bus.request_name("org.freedesktop.Notifications")
    print("ready", flush=True)
    await bus.wait_for_disconnect()


asyncio.run(main())
