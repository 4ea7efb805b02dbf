"""Holding the chords that are bound, and running a binding when its keys go down."""

import contextlib
import functools
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, ClassVar, Literal

import msgspec

from lattices.core.api import Call, Event, LatticesError
from lattices.core.api.registries import Hooks
from lattices.core.api.services import Services
from lattices.core.desktop.hotkeys import Chord, Grabs
from lattices.core.desktop.port import Seat, open_grabs
from lattices.core.domains.bindings import RuleAction
from lattices.core.domains.computer.floor import Floors
from lattices.core.domains.computer.leases import ATTENTION
from lattices.core.domains.grabbing import Grabber
from lattices.core.domains.hotkeys.keymap import STOP, Hotkey, Keymap
from lattices.core.host import xdg
from lattices.core.host.configs import ConfigFile
from lattices.core.host.files import write_atomically
from lattices.core.host.settings import Setting, Settings
from lattices.core.host.supervisor import HELPERS
from lattices.core.link import home

Mode = Literal["auto", "on", "off"]
MODE = Setting[Mode]("hotkeys.mode", Mode, "auto", "Whether hotkeys are held: on, off, or auto for while the UI is up.")
#: Run whenever the keys have been taken, by what must be ready before the first of them is pressed.
WARMERS = Hooks[Callable[[Services, Call], Coroutine[Any, Any, None]]]("warmer")


class HotkeyRan(Event):
    """A hotkey's verbs have finished."""

    event: ClassVar[str] = "hotkeys.ran"

    keys: str
    ok: bool
    error: dict[str, Any] | None = None


def agent_at_the_keys(services: Services) -> str | None:
    """The agent whose doing a key or click on the person's desktop may be, if it arrives now."""
    lease = services.get(Floors).of("").latest
    if lease and lease.at_work and (lease.mode == "attention" or services.get(Settings).get(ATTENTION) == "allow"):
        return lease.peer.agent
    return None


class Hotkeys(Grabber):
    woken_by = (MODE.name,)
    resumes_from = ("run/hotkeys.ui",)

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.file = ConfigFile(home.path("hotkeys.json"), Keymap)
        self.refused: dict[Chord, str] = {}
        self._grabs: Grabs | None = None
        self._supervising = self._warm = False
        self._live: dict[Chord, Hotkey] = {}
        #: It exists once the person has started the UI, so that a daemon which replaces this one knows.
        self._ui_mark = Path(home.path("run", "hotkeys.ui"))

    @property
    def active(self) -> bool:
        return bool(self._grabs and self._grabs.alive)

    @property
    def wanted(self) -> bool:
        mode = self._settings.get(MODE)
        return mode == "on" or (mode == "auto" and self._ui_mark.exists())

    @property
    def held(self) -> set[Chord]:
        return self._live.keys() - self.refused.keys() if self.active else set()

    def held_for(self, verb: str, params: dict[str, Any] | None = None) -> str | None:
        """The label of the first key that is held for a call."""
        held = (chord for chord, each in self._live.items() if each.steps == [RuleAction(verb, params or {})])
        return next((each.label for each in held if each not in self.refused), None) if self.active else None

    def start(self) -> None:
        if self._ui_mark.exists() and not HELPERS["blink"].pid():
            self._ui_mark.unlink()
        super().start()

    async def with_ui(self, call: Call, running: bool) -> None:
        """The person has started the UI, or has quit it."""
        call.require_person("start the hotkeys")
        home.folder("run")
        if running:
            write_atomically(self._ui_mark, b"", durable=False)
        else:
            self._ui_mark.unlink(missing_ok=True)
        await self.apply(call)

    async def hold_stop(self, call: Call) -> None:
        """An agent may take the person's pointer and keyboard. From now on the stop key is held, UI or not."""
        if not self._supervising:
            self._supervising = True
            await self.apply(call)

    def press(self, chord: Chord, hotkey: Hotkey) -> None:
        # Keys that an agent sends must not borrow the person's rights. Stopping it is always allowed.
        agent = agent_at_the_keys(self._services)
        if agent and (hotkey.release or [each.type for each in hotkey.steps] != [STOP]):
            hotkey = msgspec.structs.replace(hotkey, author=agent)
        self.binder.press(f"hotkey {chord.label}", hotkey, "hotkey", functools.partial(self._ran, chord))

    def lift(self, chord: Chord) -> None:
        self.binder.release(f"hotkey {chord.label}")

    def _should_hold(self) -> bool:
        return self.wanted or (self._supervising and self._settings.get(MODE) == "auto")

    async def _hold(self, call: Call) -> None:
        if not (self._grabs and self.active):
            await self._give_back()
            seat = await self._desks.session(call)
            self._watch_for_return(seat)
            self._grabs = await open_grabs(seat)
            self._grabs.hear, self._grabs.on_end = self._hear, self._lift_all
        if self.wanted and not self._warm:
            for warm in WARMERS.under():
                self.binder.background.attempt(warm(self._services, call))
        self._warm, in_force = self.wanted, self.file.last_good().in_force()
        if not self.wanted:
            in_force = {chord: each for chord, each in in_force.items() if [step.type for step in each.steps] == [STOP]}
        self._live = {chord: each for chord, each in in_force.items() if not self.binder.obstacle(each)}
        self.refused = await self._grabs.take({chord: bool(each.release) for chord, each in self._live.items()})

    def _watch_for_return(self, seat: Seat) -> None:
        """GNOME's extension ends when the screen is locked, and leaves a mark in this folder when it is back."""
        if (folder := xdg.runtime_folder(seat.env) / "lattices").is_dir():
            self._watch(folder)

    async def _give_back(self) -> None:
        self._lift_all()
        if self._grabs:
            with contextlib.suppress(LatticesError), contextlib.closing(self._grabs):
                await self._grabs.take({})
        self._grabs, self._live, self.refused, self._warm = None, {}, {}, False

    def _lift_all(self) -> None:
        for chord in self._live:
            self.lift(chord)

    def _hear(self, chord: Chord, down: bool) -> None:
        if not down:
            self.lift(chord)
        elif hotkey := self._live.get(chord):
            self.press(chord, hotkey)

    def _ran(self, chord: Chord, error: LatticesError | None) -> None:
        self._events.emit(HotkeyRan(str(chord), not error, error.data() if error else None))
