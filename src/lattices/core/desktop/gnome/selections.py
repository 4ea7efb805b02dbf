"""The clipboard and the primary selection on GNOME, which has no data control.

The extension reads both, but can offer only one format and never learns that it was read. So the clipboard is
offered through Mutter's remote desktop interface, in a session that is never started.
"""

import contextlib
from collections.abc import Callable, Mapping

from dbus_fast import Message, Variant

from lattices.core.api import LatticesError
from lattices.core.desktop.gnome.shell import Shell
from lattices.core.desktop.peer import Peer
from lattices.core.desktop.wayland.selections import TEXTS, Store, pour
from lattices.core.host.background import Background

REMOTE_DESKTOP = "org.gnome.Mutter.RemoteDesktop"
_SESSION = f"{REMOTE_DESKTOP}.Session"


class GnomeSelections(Store):
    tells_of_primary_reads = False

    def __init__(self, shell: Shell, mutter: Peer) -> None:
        self._shell, self._mutter = shell, mutter
        self._session = ""
        self._contents: Mapping[str, bytes] = {}
        self._on_read: Callable[[], object] = lambda: None
        self._serving = Background()
        mutter.bus.add_message_handler(self._hear)

    async def types(self, primary: bool = False) -> list[str]:
        return list(await self._shell.ask("clipboard.types", primary=primary))

    async def read(self, mime_type: str, most: int, primary: bool = False) -> bytes:
        return bytes(await self._shell.ask("clipboard.read", mimeType=mime_type, most=most + 1, primary=primary))

    async def offer(
        self, contents: Mapping[str, bytes], primary: bool = False, on_read: Callable[[], object] = lambda: None
    ) -> None:
        if primary:
            text = next((contents[each] for each in TEXTS if each in contents), b"")
            await self._shell.ask("clipboard.select", text=text.decode(errors="replace"))
            return
        if not self._session:
            (session,) = await self._mutter.call("/org/gnome/Mutter/RemoteDesktop", REMOTE_DESKTOP, "CreateSession")
            await self._mutter.listen(session)
            await self._mutter.call(session, _SESSION, "EnableClipboard", "a{sv}", {})
            self._session = session
        self._contents, self._on_read = contents, on_read
        await self._mutter.call(
            self._session, _SESSION, "SetSelection", "a{sv}", {"mime-types": Variant("as", [*contents])}
        )

    def _hear(self, message: Message) -> None:
        if (message.sender, message.path) != (self._mutter.name, self._session):
            return
        if message.member == "Closed":
            self._session = ""
        elif message.member == "SelectionTransfer":
            self._serving.start(self._serve(self._contents.get(message.body[0], b""), message.body[1]))

    async def _serve(self, content: bytes, serial: int) -> None:
        on_read = self._on_read
        # Mutter forgets a request when the clipboard changes hands.
        with contextlib.suppress(LatticesError):
            (descriptor,) = await self._mutter.call(self._session, _SESSION, "SelectionWrite", "u", serial)
            await pour(content, descriptor)
            on_read()
            await self._mutter.call(self._session, _SESSION, "SelectionWriteDone", "ub", serial, True)
