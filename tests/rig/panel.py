"""A panel's tray on D-Bus. An empty line opens the menu, and another clicks the entry with that path, such as
`Notes/Plan`, or `icon` the icon itself. Each prints every path with whether it is ticked."""

import asyncio
import json
import sys

from dbus_fast import Message, Variant, unpack_variants
from dbus_fast.aio import MessageBus

WATCHER = "org.kde.StatusNotifierWatcher"
items = []


def serve(message):
    if message.member == "RegisterStatusNotifierItem":
        items.append(message.sender)
        return Message.new_method_return(message)
    if message.member == "Get":
        return Message.new_method_return(message, "v", [Variant("b", True)])
    if message.member == "Introspect":
        hosted = '<property name="IsStatusNotifierHostRegistered" type="b" access="read"/>'
        return Message.new_method_return(
            message, "s", [f'<node><interface name="{WATCHER}">{hosted}</interface></node>']
        )
    return None


def entries(node, above=""):
    for number, shown, inner in node[2]:
        if label := shown.get("label"):
            yield above + label, number, bool(shown.get("toggle-state"))
            yield from entries((number, shown, inner), f"{above}{label}/")


async def main():
    bus = await MessageBus().connect()
    bus.add_message_handler(serve)
    await bus.request_name(WATCHER)

    async def ask(member, signature, *body):
        asking = Message(items[-1], "/MenuBar", "com.canonical.dbusmenu", member, signature=signature, body=[*body])
        reply = await bus.call(asking)
        return None if reply.error_name else unpack_variants(reply.body)

    print("ready", flush=True)
    while line := await asyncio.to_thread(sys.stdin.readline):
        wanted = line.strip()
        if items and not wanted:
            await ask("AboutToShow", "i", 0)
        if items and wanted == "icon":
            item = items[-1], "/StatusNotifierItem", "org.kde.StatusNotifierItem"
            await bus.call(Message(*item, "Activate", signature="ii", body=[0, 0]))
        layout = items and await ask("GetLayout", "iias", 0, -1, [])
        found = list(entries(layout[1])) if layout else []
        for path, number, _ in found:
            if path == wanted:
                await ask("Event", "isvu", number, "clicked", Variant("i", 0), 0)
        print(json.dumps({path: ticked for path, _, ticked in found}), flush=True)


asyncio.run(main())
