"""The calls that the palette and the map make of the daemon. The tray and the settings act through it too."""

import zlib
from typing import Any

import msgspec

from lattices.core.api import Call, LatticesError, Model, verb
from lattices.core.api.router import Router
from lattices.core.desktop.scene import BLINK, Display, Scene, Window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.desktop.desks import Desks
from lattices.core.domains.hotkeys.holding import Hotkeys, agent_at_the_keys
from lattices.core.domains.intents.planning import Planner
from lattices.core.domains.palette.entries import Entry, brief, of_stock
from lattices.core.phrases import Intent

_LEAVING = 1


class PaletteStock(Model):
    """`entries` is left out when `stamp` is the one that the caller knows."""

    stamp: int
    entries: list[Entry] | None = None


class PaletteEntries(Model):
    entries: list[Entry]


class PaletteDone(Model):
    result: Any


class Mapped(Model):
    """`windows` are those on the screen, front to back."""

    displays: list[Display]
    windows: list[Window]

    @classmethod
    def of(cls, scene: Scene) -> "Mapped":
        return cls(scene.displays, [each for each in scene.windows if each.is_on_screen])


@verb("palette.stock", who="person", listing="internal")
async def stock(call: Call, router: Router, hotkeys: Hotkeys, known: int = 0) -> PaletteStock:
    """List the layers, commands, projects and apps.

    known: The stamp of the last answer.
    """
    entries = await of_stock(call, router, hotkeys)
    stamp = zlib.crc32(msgspec.json.encode(entries))
    return PaletteStock(stamp, None if stamp == known else entries)


@verb("palette.understand", who="person", listing="internal")
async def understand(desk: Desk, planner: Planner, text: str) -> PaletteEntries:
    """Say what some words would do. They go to no model, since they are still being typed.

    text: The words.
    """
    plan = await planner.plan(text, offline=True)
    if plan.steps:
        said = ", then ".join(_in_words(each, desk.scene) for each in plan.steps)
        careful = any(each.intent == "kill" for each in plan.steps)
        batch = {"actions": msgspec.to_builtins(plan.steps), "source": "palette"}
        return PaletteEntries(
            [Entry("intent", brief(said[0].upper() + said[1:]), "", "intents.run", batch, careful=careful)]
        )
    return PaletteEntries(
        [Entry("choice", brief(each), brief(plan.question or ""), params={"text": each}) for each in plan.choices]
    )


def _in_words(step: Intent, scene: Scene) -> str:
    def said(slot: str, value: Any) -> str:
        if isinstance(value, list):
            return " and ".join(said("wid", each) for each in value)
        window = scene.window(value) if slot.startswith("wid") else None
        if window:
            twins = sum(each.app == window.app for each in scene.windows) > 1
            return "and " * (slot == "wid_b") + (window.title[:40] if twins or not window.app else window.app)
        return f"{slot} {value}" if isinstance(value, int) else str(value).replace("-", " ")

    slots = [said(slot, value) for slot, value in step.slots.items() if not isinstance(value, bool)]
    return " ".join([step.intent.removesuffix("_window").replace("_", " "), *slots])


@verb("palette.scene", who="person", listing="internal")
async def scene(desk: Desk) -> Mapped:
    """Read what the map draws."""
    return Mapped.of(desk.scene)


@verb("palette.act", changes=True, who="person", listing="internal")
async def act(
    call: Call, router: Router, desks: Desks, method: str, params: dict[str, Any], after: str | None = None
) -> PaletteDone:
    """Make the call that the person chose.

    method: The verb.
    params: Its parameters.
    after: The title of a window of Blink's that is closing, and would take the focus with it.
    """
    if (agent := agent_at_the_keys(router.services)) and method != "computer.revoke":
        message = f"{agent} is using the keyboard and pointer, so this may not have been you."
        raise LatticesError("agent_at_work", message, "Choose it again when it pauses, or stop it.")
    if after:
        system = await desks.window_system(await desks.seat(call, None))
        await system.until(lambda now: (BLINK, after) not in ((each.app, each.title) for each in now.windows), _LEAVING)
    return PaletteDone(await router.run(method, params, call))
