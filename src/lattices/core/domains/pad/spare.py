"""Spare pads: the keys that Visual Protocol 1 never uses, each bound to verbs."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Annotated, Literal

import msgspec

from lattices.core.agents.slots import Accent
from lattices.core.api import Call, Events, LatticesError, Model
from lattices.core.api.router import Router
from lattices.core.api.services import Resident
from lattices.core.domains.bindings import Binder, Bound
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.history.facts import Facts
from lattices.core.domains.layers.library import find
from lattices.core.domains.layers.state import ACTIVE, ActiveLayer, LayerSwitched
from lattices.core.host.configs import ConfigFile, publish
from lattices.core.host.watches import Watches
from lattices.core.link import home
from lattices.core.pad.lights import address_named
from lattices.core.pad.view import SPARE_BOTTOM, SPARE_TOP, SpareLight

Label = Annotated[str, msgspec.Meta(min_length=1, max_length=60)]
NAMES = (*SPARE_TOP, *SPARE_BOTTOM)


class SpareBinding(Bound, kw_only=True):
    """What a spare pad does. It glows in `colour`, and brightly while the layer that it goes to is the active one."""

    label: Label | None = None
    colour: Accent = "sky"

    @property
    def does(self) -> str:
        return ", ".join(" ".join([each.type, *map(str, each.params.values())]) for each in self.steps)[:200]


class SpareFile(Model):
    """spare-pads.json. A key of `pads` is top3, bottom1 and so on, or a MIDI address such as cc80."""

    version: Literal[1] = 1
    pads: Annotated[dict[str, SpareBinding], msgspec.Meta(max_length=128)] = {}


publish("spare-pads", SpareFile)


def require_spare(key: str) -> None:
    if key not in NAMES and not address_named(key):
        hint = f"The spare ones are {', '.join(NAMES)}, and keys outside the profile, as cc80 or note5."
        raise LatticesError("pad_not_spare", f"{key[:40]!r} is no spare pad.", hint)


class SparePads(Resident):
    resumes_from = ("spare-pads.json",)

    def __init__(self, binder: Binder, router: Router, events: Events) -> None:
        self.file = ConfigFile(home.path("spare-pads.json"), SpareFile)
        self.lights: list[SpareLight] = []
        #: Called when the lights have changed.
        self.watchers: list[Callable[[], None]] = []
        self._binder = binder
        self._router = router
        self._events = events
        self._live: dict[str, SpareBinding] = {}
        self._turn = asyncio.Lock()
        self._watching: contextlib.ExitStack | None = None

    def start(self) -> None:
        self._events.listen(lambda *_: self._changed(), LayerSwitched.event, "desktop.changed")
        self._changed()

    def obstacle(self, key: str, binding: SpareBinding) -> str | None:
        try:
            require_spare(key)
        except LatticesError as error:
            return str(error)
        return self._binder.obstacle(binding) if binding.enabled and binding.steps else "disabled"

    def press(self, key: str, by: str) -> None:
        if key not in self._live:
            raise LatticesError("pad_not_bound", f"Nothing is bound to {key[:40]!r}.", "pad.spare shows what is.")
        self._binder.press(f"spare pad {key}", self._live[key], by)

    async def refresh(self) -> None:
        async with self._turn:
            if self.file.path.exists() and not self._watching:
                self._watching, watches = contextlib.ExitStack(), self._router.services.get(Watches)
                self._watching.enter_context(watches.writes(home.path(), self._changed, folder=True))
            self._live = {key: each for key, each in self.file.last_good().pads.items() if not self.obstacle(key, each)}
            layer = await self._active_layer() if any(map(self._layers_of, self._live.values())) else None
            self.lights = [
                SpareLight(key, each.label or each.does, self._light(each, layer)) for key, each in self._live.items()
            ]
            for watcher in self.watchers:
                watcher()

    def _changed(self) -> None:
        async def refresh() -> None:
            with contextlib.suppress(LatticesError, OSError):  # pad.spare tells of a broken file
                await self.refresh()

        if self._watching or self.file.path.exists():
            self._binder.background.start(refresh())

    async def _active_layer(self) -> ActiveLayer | None:
        services, desktop = self._router.services, ""
        with contextlib.suppress(LatticesError):
            desktop = (await services.get(Desks).named(Call.by_nobody(), None)).name
        return await services.get(Facts).get(desktop, ACTIVE)

    def _layers_of(self, binding: SpareBinding) -> list[str]:
        calls = [self._router.resolve(*move) for move in binding.moves()]
        going = [params for verb, params in calls if verb.name in ("layers.activate", "layers.switch")]
        return [str(each.get("name") or each.get("index")) for each in going]

    def _light(self, binding: SpareBinding, layer: ActiveLayer | None) -> str:
        names = self._layers_of(binding)
        active = layer and any(
            find(name, [layer], lambda each: (each.id, each.label, str(each.index))) for name in names
        )
        return f"accent:{binding.colour}:{'selected' if active else 'unselected'}"
