"""A stand-in for a keyring, on the bus whose address it is given. It also owns an editor's name."""

import asyncio
import sys

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus


async def serve(address):
    bus = await MessageBus(address).connect()

    def answer(call):
        if call.message_type != MessageType.METHOD_CALL:
            return None
        if call.member != "ReadAlias":
            return Message.new_error(call, "org.freedesktop.Secret.Error.IsLocked", "It is locked")
        return Message.new_method_return(call, "o", [f"/org/freedesktop/secrets/collection/{call.body[0]}"])

    bus.add_message_handler(answer)
    for name in ("org.freedesktop.secrets", "org.example.Editor"):
        await bus.request_name(name)
    print("ready", flush=True)
    await bus.wait_for_disconnect()


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1]))
