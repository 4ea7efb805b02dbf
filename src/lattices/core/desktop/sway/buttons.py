"""Mouse shortcuts as sway bindings that do nothing, and are heard of as events."""

from lattices.core.desktop.buttons import Buttons, Listener
from lattices.core.desktop.port import Seat
from lattices.core.desktop.sway.bindings import Bindings

_MARK = "nop lattices-mouse "
#: Linux's codes, by the number that X11 gives each button.
_CODES = {2: 0x112, 3: 0x111} | {number: 0x113 + number - 8 for number in range(8, 21)}


async def connect(seat: Seat) -> "SwayButtons":
    return await SwayButtons.open(seat)


class SwayButtons(Bindings, Buttons):
    no_gestures = "sway tells nobody how the pointer moves"

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._taken: set[int] = set()
        self._listener: Listener | None = None

    async def take(self, buttons: set[int], listener: Listener) -> set[int]:
        given_back, self._taken, self._listener = self._taken - buttons, buttons, listener
        await self._ipc.run([f"unbindcode --whole-window {_CODES[each]}" for each in given_back])
        await self._bind()
        return set()

    async def _bind(self) -> None:
        await self._ipc.run([f"bindcode --no-warn --whole-window {_CODES[each]} {_MARK}{each}" for each in self._taken])

    def _ran(self, command: str) -> None:
        if (button := command.removeprefix(_MARK)).isdecimal():
            self._tasks.start(self._clicked(int(button)))

    def _reloaded(self) -> None:
        self._tasks.attempt(self._bind())

    async def _clicked(self, button: int) -> None:
        if self._listener and await self._listener.wants(button, None):
            self._listener.released(button, [])
