"""The deck's actions. Like an intent, each changes nothing itself: it names the calls that carry it out."""

from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple

import msgspec

from lattices.core.api import LatticesError, suggest
from lattices.core.api.verbs import H, Verb
from lattices.core.desktop.scene import Window
from lattices.core.domains.deck.buttons import Buttons
from lattices.core.domains.deck.hearing import Hearing
from lattices.core.domains.deck.trackpad import Trackpad
from lattices.core.domains.intents.declaring import Caller, Move, move
from lattices.core.domains.intents.running import Words
from lattices.core.domains.windows.placement import Placement, Region

Direction = Literal["next", "previous"]
Pixels = Annotated[int, msgspec.Meta(ge=-100_000, le=100_000)]
#: One resize, and the least that it leaves, as fractions of the work area.
_STEP, _SMALLEST = 0.1, 0.2


class Action(NamedTuple):
    declared: Verb
    page: str
    #: The verb that a grant must allow for it to be offered.
    needs: str


ACTIONS: dict[str, Action] = {}


def action(name: str, page: str, needs: str) -> Callable[[H], H]:
    """The handler's parameters are the payload, and its docstring's first line is what the action is called."""

    def declare(handler: H) -> H:
        ACTIONS[name] = Action(Verb(name, handler), page, needs)
        return handler

    return declare


@action("layout.activateLayer", "layers", "layers.activate")
async def activate_layer(name: str | None = None, index: int | None = None) -> list[Move]:
    """Switch layer"""
    return [move("layers.activate", name=name, index=index)]


@action("layout.optimize", "tiling", "spaces.optimize")
async def optimize(strategy: str | None = None, scope: str | None = None, region: str | None = None) -> list[Move]:
    """Tidy the windows"""
    return [move("spaces.optimize", strategy=strategy, scope=scope, region=region)]


@action("layout.placeFrontmost", "tiling", "windows.place")
async def place(placement: Placement, display: int | None = None, wid: int | None = None) -> list[Move]:
    """Place the window"""
    return [move("windows.place", placement=placement, display=display, wid=wid)]


@action("layout.resizeFrontmost", "tiling", "windows.place")
async def resize(
    caller: Caller,
    direction: Literal["grow", "shrink"],
    dimension: Literal["width", "height", "both"] = "both",
    wid: int | None = None,
) -> list[Move]:
    """Resize the window"""
    window: Window = await caller.run(*move("windows.get", wid=wid))
    area = (await caller.run("spaces.list")).displays[window.display].visible_frame
    now, step = Region.of(window.outline, area), _STEP if direction == "grow" else -_STEP
    x, w = _resized(now.left, now.right, step * (dimension != "height"))
    y, h = _resized(now.top, now.bottom, step * (dimension != "width"))
    return [move("windows.place", wid=window.wid, placement={"kind": "fractions", "x": x, "y": y, "w": w, "h": h})]


def _resized(start: float, end: float, step: float) -> tuple[float, float]:
    """A start and a length. The room on its two sides keeps its proportion, so a window at an edge stays there."""
    old = end - start
    new = min(1, max(min(old, _SMALLEST), old + step))
    return (1 - new) * (start / (1 - old) if old < 1 else 0.5), new


@action("switch.focusItem", "windows", "windows.focus")
async def focus_item(itemID: int) -> list[Move]:
    """Go to a window"""
    return [move("windows.focus", wid=itemID)]


@action("switch.cycleWindow", "windows", "windows.focus")
async def cycle_window(caller: Caller, direction: Direction = "next") -> list[Move]:
    """Go to the next window"""
    return await _cycle(caller, direction, lambda window: f"{window.wid:020}")


@action("switch.cycleApplication", "windows", "windows.focus")
async def cycle_application(caller: Caller, direction: Direction = "next") -> list[Move]:
    """Go to the next app"""
    return await _cycle(caller, direction, lambda window: window.app)


async def _cycle(caller: Caller, direction: Direction, key: Callable[[Window], str]) -> list[Move]:
    """In an order that raising does not change, so that going on comes round to every one."""
    front: Window = await caller.run("windows.get")
    shown = [each for each in (await caller.run("windows.list")).windows if each.is_on_screen]
    frontmost = {key(each): each for each in reversed([front, *shown])}
    order = sorted(frontmost, reverse=direction == "previous")
    return [move("windows.focus", wid=frontmost[order[(order.index(key(front)) + 1) % len(order)]].wid)]


@action("spaces.focusIndex", "spaces", "spaces.switch")
async def focus_space(caller: Caller, index: Annotated[int, msgspec.Meta(ge=0)]) -> list[Move]:
    """Go to a space"""
    spaces = (await caller.run("spaces.list")).spaces
    if index >= len(spaces):
        hint = f"They count from 0, and the last is {len(spaces) - 1}."
        raise LatticesError("space_not_found", f"There is no space at {index}.", hint)
    return [move("spaces.switch", space=spaces[index].id)]


@action("spaces.focusRelative", "spaces", "spaces.switch")
async def focus_relative(direction: Direction | Literal[1, -1] = "next") -> list[Move]:
    """Go to the next space"""
    return [move("spaces.switch", space="next" if direction in ("next", 1) else "previous")]


@action("sessions.launch", "sessions", "sessions.launch")
async def launch(path: str) -> list[Move]:
    """Open a project"""
    return [move("sessions.launch", path=path)]


@action("voice.toggle", "voice", "voice.listen")
async def toggle_voice(hearing: Hearing) -> list[Move]:
    """Listen, or stop listening"""
    return [move("voice.listen" if hearing.state == "idle" else "voice.stopListening")]


@action("voice.cancel", "voice", "voice.stopListening")
async def cancel_voice() -> list[Move]:
    """Drop what was said"""
    return [move("voice.stopListening", cancel=True)]


@action("command.run", "voice", "intents.run")
async def command(text: Words) -> list[Move]:
    """Do what plain words say"""
    return [move("intents.run", text=text)]


@action("history.undoLast", "history", "history.undo")
async def undo() -> list[Move]:
    """Undo"""
    return [move("history.undo")]


@action("keys.send", "input", "computer.press")
async def send_keys(key: str, modifiers: list[str] | None = None, wid: int | None = None) -> list[Move]:
    """Press keys"""
    return [move("computer.press", keys="+".join([*(modifiers or []), key]), wid=wid)]


@action("mouse.find", "input", "mouse.find")
async def find_mouse() -> list[Move]:
    """Find the pointer"""
    return [move("mouse.find")]


@action("trackpad.move", "trackpad", "mouse.summon")
async def move_pointer(trackpad: Trackpad, dx: Pixels = 0, dy: Pixels = 0) -> list[Move]:
    """Move the pointer"""
    x, y = await trackpad.point(dx, dy)
    return [move("mouse.summon", x=x, y=y, pulse=False)]


@action("trackpad.click", "trackpad", "computer.click")
async def click(trackpad: Trackpad, button: str | None = None, count: int | None = None) -> list[Move]:
    """Click at the pointer"""
    return [move("computer.click", button=button, count=count, **await trackpad.target())]


@action("trackpad.scroll", "trackpad", "computer.scroll")
async def scroll(trackpad: Trackpad, direction: str | None = None, amount: int | None = None) -> list[Move]:
    """Scroll at the pointer"""
    return [move("computer.scroll", direction=direction, amount=amount, **await trackpad.target())]


@action("buttons.press", "buttons", "deck.perform")
async def press(buttons: Buttons, label: str) -> list[Move]:
    """Press one of your buttons"""
    if label not in (known := buttons.by_label()):
        hint = suggest(label, known, "deck.snapshot lists those of deck.json.")
        raise LatticesError("button_not_found", f"There is no button {label[:100]!r}.", hint)
    return known[label].moves()
