"""Hotkeys as KDE's global shortcuts. A KWin script can register one, but hears no release and cannot give it back."""

from collections.abc import Mapping
from typing import Any

from dbus_fast import Message

from lattices.core.desktop import keys
from lattices.core.desktop.hotkeys import Chord, Grabs
from lattices.core.desktop.peer import Peer
from lattices.core.desktop.port import Seat

_COMPONENT = "lattices"
#: Make it active, and use these keys rather than any that were saved.
_PRESENT_AS_GIVEN = 2 | 4
_QT_MODIFIERS = {"shift": 0x02000000, "ctrl": 0x04000000, "alt": 0x08000000, "super": 0x10000000}
_QT_SPECIAL = 0x01000000
_QT_KEYS = {
    "escape": 0,
    "tab": 1,
    "backspace": 3,
    "enter": 4,
    "insert": 6,
    "delete": 7,
    "pause": 8,
    "print": 9,
    **{name: 0x10 + at for at, name in enumerate(("home", "end", "left", "up", "right", "down", "pageup", "pagedown"))},
    **{f"f{number}": 0x2F + number for number in range(1, 25)},
    "capslock": 0x24,
    "menu": 0x55,
}


async def connect(seat: Seat) -> "KdeGrabs":
    grabs = KdeGrabs(await Peer.connect(seat, "org.kde.kglobalaccel"))
    with grabs.closing_on_error():
        await grabs.begin()
    return grabs


def _qt_code(chord: Chord) -> int:
    special = _QT_KEYS.get(chord.key)
    key = ord(keys.character_of(chord.keysym).upper()[0]) if special is None else _QT_SPECIAL + special
    return key + sum(_QT_MODIFIERS[each] for each in chord.modifiers)


class KdeGrabs(Grabs):
    def __init__(self, service: Peer) -> None:
        self._service = service
        self._taken: dict[str, Chord] = {}
        self._down: Chord | None = None
        service.bus.add_message_handler(self._hear)

    @property
    def alive(self) -> bool:
        return self._service.alive

    def close(self) -> None:
        self._service.close()

    async def begin(self) -> None:
        """Shortcuts outlive a daemon that was killed."""
        await self._service.listen(f"/component/{_COMPONENT}")
        for _, name, *_ in await self._call("allActionsForComponent", "as", [_COMPONENT, "", "", ""]):
            await self._call("unregister", "ss", _COMPONENT, name)

    async def take(self, wanted: Mapping[Chord, bool]) -> dict[Chord, str]:
        for name in [name for name, each in self._taken.items() if each not in wanted]:
            del self._taken[name]
            await self._call("unregister", "ss", _COMPONENT, name)
        refused = {}
        for chord in wanted.keys() - self._taken.values():
            if owners := await self._call("getGlobalShortcutsByKey", "i", _qt_code(chord)):
                refused[chord] = f"KDE has it, for {owners[0][1]}."
                continue
            action = [_COMPONENT, str(chord), "Lattices", f"Hotkey {chord.label}"]
            self._taken[str(chord)] = chord
            await self._call("doRegister", "as", action)
            await self._call("setShortcut", "asaiu", action, [_qt_code(chord)], _PRESENT_AS_GIVEN)
        return refused

    async def _call(self, member: str, signature: str, *body: object) -> Any:
        values = await self._service.call("/kglobalaccel", "org.kde.KGlobalAccel", member, signature, *body)
        return values[0] if values else None

    def _hear(self, message: Message) -> None:
        if (message.sender, message.interface) != (self._service.name, "org.kde.kglobalaccel.Component"):
            return
        chord = self._taken.get(message.body[1])
        if chord and message.member == "globalShortcutPressed" and chord != self._down:
            self._down = chord
            self.hear(chord, True)
        elif chord and message.member == "globalShortcutReleased":
            self._down = None
            self.hear(chord, False)
