"""Mouse shortcuts as sway bindings that do nothing, and are heard of as events."""

import asyncio
import json

from lattices.core.desktop import backends, i3
from lattices.core.desktop.buttons import Buttons, Listener
from lattices.core.desktop.port import Seat
from lattices.core.desktop.sway.windows import socket_of
from lattices.core.host.background import Background

_MARK = "nop lattices-mouse "
#: Linux's codes, by the number that X11 gives each button.
_CODES = {2: 0x112, 3: 0x111} | {number: 0x113 + number - 8 for number in range(8, 21)}


async def connect(seat: Seat) -> "SwayButtons":
    buttons = SwayButtons(str(socket_of(seat, backends.compositor_of(seat.env))))
    await asyncio.wait([buttons.subscribed, buttons.ipc.listening], return_when=asyncio.FIRST_COMPLETED)
    return buttons


class SwayButtons(Buttons):
    no_gestures = "sway tells nobody how the pointer moves"

    def __init__(self, path: str) -> None:
        self._taken: set[int] = set()
        self._listener: Listener | None = None
        self._tasks = Background()
        self.subscribed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.ipc = i3.Ipc(path, ("binding", "workspace"), self._hear)

    @property
    def alive(self) -> bool:
        return not self.ipc.listening.done()

    def close(self) -> None:
        self.ipc.close()

    async def take(self, buttons: set[int], listener: Listener) -> set[int]:
        given_back, self._taken, self._listener = self._taken - buttons, buttons, listener
        await self.ipc.run([f"unbindcode --whole-window {_CODES[each]}" for each in given_back])
        await self._bind()
        return set()

    async def _bind(self) -> None:
        await self.ipc.run([f"bindcode --no-warn --whole-window {_CODES[each]} {_MARK}{each}" for each in self._taken])

    def _hear(self) -> None:
        if not self.subscribed.done():
            self.subscribed.set_result(None)
        event = json.loads(self.ipc.event.decode(errors="replace"))
        button = event.get("binding", {}).get("command", "").removeprefix(_MARK)
        if button.isdecimal() or event.get("change") == "reload":
            self._tasks.start(self._clicked(int(button)) if button.isdecimal() else self._bind())

    async def _clicked(self, button: int) -> None:
        if self._listener and await self._listener.wants(button, None):
            self._listener.released(button, [])
