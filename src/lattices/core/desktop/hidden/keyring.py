"""Stands for the person's keyring on a started agent's own session bus, which runs it when a program first asks.

Without it `gh`, git and the harness itself would find no stored logins. Nothing else of the person's bus is passed on.
"""

import asyncio
import os
import sys

from dbus_fast import Message, MessageFlag, MessageType
from dbus_fast.aio import MessageBus

from lattices.core.host.background import Background

NAME = "org.freedesktop.secrets"
_OBJECTS = "/org/freedesktop/secrets"


def _payload(message: Message) -> tuple[str, list[object]]:
    return message.signature, message.body


class Bridge:
    def __init__(self, ours: MessageBus, persons: MessageBus) -> None:
        self._ours = ours
        self._persons = persons
        self._calls = Background()

    def take_call(self, message: Message) -> bool:
        """The program behind the name may be a password manager, whose other objects work the app itself."""
        if is_call := message.message_type == MessageType.METHOD_CALL and (message.path or "").startswith(_OBJECTS):
            self._calls.start(self._pass_on(message))
        return is_call

    def take_signal(self, message: Message) -> None:
        """A prompt, such as to unlock, is shown on the person's screen and ends with a signal."""
        path, interface, member = message.path or "", message.interface or "", message.member or ""
        if message.message_type == MessageType.SIGNAL and path.startswith(_OBJECTS):
            self._ours.send(Message.new_signal(path, interface, member, *_payload(message)))

    async def _pass_on(self, call: Message) -> None:
        asked = Message(NAME, call.path, call.interface, call.member, signature=call.signature, body=call.body)
        reply = await self._persons.call(asked)
        if call.flags & MessageFlag.NO_REPLY_EXPECTED:
            return
        if reply.message_type == MessageType.ERROR:
            self._ours.send(Message.new_error(call, reply.error_name or "", "".join(map(str, reply.body[:1]))))
        else:
            self._ours.send(Message.new_method_return(call, *_payload(reply)))


async def _serve(address: str) -> None:
    persons = await MessageBus(address).connect()
    ours = await MessageBus(os.environ["DBUS_STARTER_ADDRESS"]).connect()
    bridge = Bridge(ours, persons)
    persons.add_message_handler(bridge.take_signal)
    ours.add_message_handler(bridge.take_call)
    bus, rule = "org.freedesktop.DBus", f"type='signal',sender='{NAME}'"
    await persons.call(Message(bus, "/org/freedesktop/DBus", bus, "AddMatch", signature="s", body=[rule]))
    await ours.request_name(NAME)
    endings = [asyncio.create_task(each.wait_for_disconnect()) for each in (ours, persons)]  # type: ignore[no-untyped-call]
    await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(_serve(sys.argv[1]))
