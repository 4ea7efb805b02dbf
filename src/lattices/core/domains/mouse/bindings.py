"""Holding the buttons that rules use, and running a rule when its stroke is made."""

import contextlib
import functools
from collections.abc import Sequence
from typing import Any, ClassVar

import msgspec

from lattices.core.api import Call, Event, LatticesError
from lattices.core.api.services import Services
from lattices.core.desktop.buttons import Buttons
from lattices.core.desktop.hands import Point
from lattices.core.desktop.masks import Denial
from lattices.core.desktop.port import Seat, open_buttons
from lattices.core.domains.computer.floor import Floors
from lattices.core.domains.grabbing import Grabber
from lattices.core.domains.mouse import strokes
from lattices.core.domains.mouse.rules import DEFAULTS, MouseConfig, MouseRule
from lattices.core.host.configs import ConfigFile
from lattices.core.host.settings import Setting
from lattices.core.link import home

ENABLED = Setting[bool]("mouse.shortcuts", bool, False, "Whether the rules of mouse-shortcuts.json take their buttons.")
LEFT_ALONE = Setting[list[str]](
    "mouse.noGesturesIn",
    list[str],
    ["*firefox*", "*chrom*", "*brave*", "*vivaldi*", "opera", "*microsoft-edge*", "*librewolf*", "*epiphany*", "zen*"],
    "Apps over which drags and shapes stand aside, as patterns with *. By default, browsers.",
)
#: Those that computer.click can press.
_AGENTS_BUTTONS = (2, 3)


class Traced(Event):
    """The pointer is here, with a gesture's button down: a point of the trail to draw."""

    event: ClassVar[str] = "mouse.traced"

    button: int
    x: int
    y: int


class Stroked(Event):
    """The button came up. `rule` is the one that now runs; with none, the app gets the stroke."""

    event: ClassVar[str] = "mouse.stroked"

    button: int
    gesture: str | None
    rule: str | None
    visual: dict[str, Any] | None = None


class RuleRan(Event):
    """A mouse shortcut has finished."""

    event: ClassVar[str] = "mouse.shortcutRan"

    rule: str
    ok: bool
    error: dict[str, Any] | None = None


class Bindings(Grabber):
    woken_by = (ENABLED.name,)

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.file = ConfigFile(home.path("mouse-shortcuts.json"), MouseConfig, msgspec.json.encode(DEFAULTS))
        self._held: tuple[Seat, Buttons] | None = None
        self._refused: set[int] = set()
        self._config = MouseConfig()
        self._live: list[MouseRule] = []
        #: The rules that the stroke being made may turn out to be.
        self._possible: list[MouseRule] = []

    @property
    def active(self) -> bool:
        return bool(self._held and self._held[1].alive)

    def obstacle(self, rule: MouseRule) -> str | None:
        """Why a rule cannot run here."""
        if refusal := self.binder.obstacle(rule):
            return refusal
        if self._held and rule.trigger.kind != "click" and self._held[1].no_gestures:
            return f"Only clicks can be bound here: {self._held[1].no_gestures}."
        return "Another program holds that button." if rule.trigger.number in self._refused else None

    async def wants(self, button: int, point: Point | None) -> bool:
        holder = self._services.get(Floors).of("").holder
        # A click may be an agent's while one is at work, and must not borrow the person's rights.
        if not self._held or (holder and holder.peer.agent and button in _AGENTS_BUTTONS):
            return False
        under = point and (await (await self._desks.window_system(self._held[0])).scene()).at(*point)
        aside = bool(under and Denial(tuple(self._settings.get(LEFT_ALONE))).covers(under))
        on_button = [each for each in self._live if each.trigger.number == button]
        self._possible = [each for each in on_button if each.trigger.kind == "click" or not aside]
        return bool(self._possible)

    def moved(self, button: int, point: Point) -> None:
        self._events.emit(Traced(button, *point))

    def released(self, button: int, path: Sequence[Point]) -> bool:
        readings = strokes.readings(path, self._config.tuning)
        rule = next((each for seen in readings for each in self._possible if each.trigger.reading == seen), None)
        if rule:
            self._events.emit(Stroked(button, rule.trigger.reading, rule.id, rule.visual))
            self.binder.press(f"mouse shortcut {rule.id}", rule, "mouse", functools.partial(self._ran, rule))
        else:
            self._events.emit(Stroked(button, next(iter(readings), None), None))
        return rule is not None

    def _should_hold(self) -> bool:
        return self._settings.get(ENABLED)

    async def _hold(self, call: Call) -> None:
        if not (self._held and self.active):
            seat = await self._desks.named(call, None)
            self._held = seat, await open_buttons(seat)
        self._config, self._refused = self.file.last_good(), set()
        self._live = [each for each in self._config.rules if each.enabled and not self.obstacle(each)]
        self._refused = await self._held[1].take({each.trigger.number for each in self._live}, self)

    async def _give_back(self) -> None:
        if self._held:
            with contextlib.suppress(LatticesError), contextlib.closing(self._held[1]) as buttons:
                await buttons.take(set(), self)
        self._held, self._refused = None, set()

    def _ran(self, rule: MouseRule, error: LatticesError | None) -> None:
        self._events.emit(RuleRan(rule.id, not error, error.data() if error else None))
