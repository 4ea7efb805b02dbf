"""Windows on KDE Plasma, through `script.js`."""

import asyncio
import json
import re
import secrets
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from dbus_fast import Message, MessageFlag

from lattices.core.api import LatticesError
from lattices.core.desktop import backends, peer
from lattices.core.desktop.kde import BACKEND
from lattices.core.desktop.port import PATIENCE, Seat, frozen
from lattices.core.desktop.scripted import Report, Scripted
from lattices.core.host import xdg

_SCRIPTING = "/Scripting", "org.kde.kwin.Scripting"
# KWin gives up on a call after 25 seconds. Renewing it would wake both sides for ever, so it is let go, and the next
# order loads the script afresh. Reports go on meanwhile.
_HOLD_FOR = 20
#: Effects that take the keyboard and the pointer, while the active window stays so.
_OVERVIEWS = {"overview", "windowview", "desktopgrid", "tileseditor", "cube"}
#: Those that draw a window away from its frame. Alt+Tab, which has miniatures, runs `highlightwindow`.
_DISPLACING = _OVERVIEWS | {
    *("highlightwindow", "thumbnailaside", "zoom", "magnifier", "slide", "fadedesktop", "slideback", "squash"),
    *("magiclamp", "maximize", "fullscreen", "wobblywindows", "windowaperture", "eyeonscreen"),
}
_decode = msgspec.json.Decoder(Report).decode


async def connect(seat: Seat) -> "KdeWindows":
    system = KdeWindows(await peer.Peer.connect(seat, "org.kde.KWin"), xdg.runtime_folder(seat.env))
    await system.begin()
    return system


class KdeWindows(Scripted):
    def __init__(self, kwin: peer.Peer, folder: Path) -> None:
        super().__init__()
        self.kwin, self._folder = kwin, folder
        self._version = self._script = ""
        self._ordering = asyncio.Lock()
        self._obeying = self._picking = False
        self._click: asyncio.Task[str | None] | None = None
        #: The script's unanswered request for an order.
        self._request: Message | None = None
        self._requested = asyncio.Event()
        self._letting_go: asyncio.TimerHandle | None = None
        kwin.bus.add_message_handler(self._receive)
        kwin.on_end = self._end

    @property
    def alive(self) -> bool:
        return self.kwin.alive

    @property
    def description(self) -> str:
        return f"KDE Plasma with KWin {self._version}"

    @property
    def capabilities(self) -> frozenset[str]:
        return BACKEND.window_abilities

    def close(self) -> None:
        self._unload()
        self.kwin.close()

    async def pick(self, on_ready: Callable[[], None]) -> int | None:
        if self._picking:
            raise LatticesError("pointer_busy", "KWin is already waiting for a click.", "Click, or press Escape.")
        # KWin cannot be told to stop waiting, and would send the answer to a second request astray.
        if not self._click or self._click.done():
            self._click = asyncio.create_task(self._next_click())
        self._picking = True
        try:
            await asyncio.sleep(0)  # so that the request leaves before the order
            await self._order("watch")
            on_ready()
            clicked = await asyncio.shield(self._click)
        finally:
            self._picking = False
        return next((wid for wid, key in self._latest.keys.items() if key == clicked), None)

    async def takes_input(self, wid: int, point: tuple[int, int] | None = None) -> bool:
        return not await self._effects() & _OVERVIEWS and await super().takes_input(wid, point)

    async def displaces_windows(self) -> bool:
        return bool(await self._effects() & _DISPLACING or await self._order("previewing"))

    async def _effects(self) -> set[str]:
        """Those that are drawing now."""
        asked = "ss", "org.kde.kwin.Effects", "activeEffects"
        (active,) = await self.kwin.call("/Effects", "org.freedesktop.DBus.Properties", "Get", *asked)
        return {name.removeprefix("kwin4_effect_") for name in active.value}

    async def _next_click(self) -> str | None:
        try:
            (info,) = await self.kwin.call("/KWin", "org.kde.KWin", "queryWindowInfo", patience=None)
        except LatticesError:
            return None
        return str(info["uuid"].value)

    async def _order(self, action: str, **arguments: Any) -> Any:
        async with self._ordering:
            # The order before may be one whose caller has gone.
            if self._obeying:
                await self._next_request()
            if not self._request:
                await self._load()
            self._obeying = True
            self._answer(msgspec.json.encode({"action": action, **arguments}).decode())
            outcome = json.loads(await self._next_request())
        if "error" in outcome:
            raise peer.Refusal("Script", outcome["error"])
        return outcome.get("result")

    async def _load(self) -> None:
        self._unload()
        if not self._version:
            (about,) = await self.kwin.call("/KWin", "org.kde.KWin", "supportInformation")
            self._version = next(iter(re.findall(r"KWin version: (\S+)", about)), "")
        self._script = f"lattices-{secrets.token_hex(4)}"
        self._requested.clear()
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".js", dir=self._folder) as file:
            file.write(f"const OWNER = {json.dumps(self.kwin.bus.unique_name)}, NAME = {json.dumps(self._script)}; ")
            file.write(Path(__file__).with_name("script.js").read_text())
            file.flush()
            await self.kwin.call(*_SCRIPTING, "loadScript", "ss", file.name, self._script)
            # Not the script's own `run`: after an unload, KWin can give two scripts one number.
            await self.kwin.call(*_SCRIPTING, "start")
            await self._next_request()

    def _unload(self) -> None:
        self._answer("")
        if self._script and self.alive:
            message = Message(self.kwin.name, *_SCRIPTING, "unloadScript", signature="s", body=[self._script])
            message.flags = MessageFlag.NO_REPLY_EXPECTED
            self.kwin.bus.send(message)
        self._script = ""

    async def _next_request(self) -> str:
        """The outcome of the order before."""
        try:
            async with asyncio.timeout(PATIENCE):
                await self._requested.wait()
        except TimeoutError:
            self._obeying = False
            raise frozen("KWin") from None
        if not self._request:
            raise backends.gone()
        return str(self._request.body[1])

    def _answer(self, order: str) -> None:
        request, self._request = self._request, None
        self._requested.clear()
        if self._letting_go:
            self._letting_go.cancel()
        if request and self.alive:
            self.kwin.bus.send(Message.new_method_return(request, "s", [order]))

    def _receive(self, message: Message) -> Message | bool:
        if (message.sender, message.interface) != (self.kwin.name, "lattices.Script"):
            return False
        if message.body[0] == self._script and message.member == "Next":
            self._request, self._obeying = message, False
            self._letting_go = asyncio.get_running_loop().call_later(_HOLD_FOR, self._answer, "")
            self._requested.set()
            return True
        if message.body[0] == self._script:
            self._hear(_decode(message.body[1]))
        return Message.new_method_return(message, "s", [""])

    def _end(self) -> None:
        self._request = None
        self._requested.set()
        self.ended()
