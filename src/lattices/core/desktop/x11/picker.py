"""Asking the person to click a window."""

import asyncio
from collections.abc import Callable
from typing import Any

from xcffib import xproto

from lattices.core.api import LatticesError
from lattices.core.desktop.keys import NAMED
from lattices.core.desktop.x11.connection import XConnection

_CROSSHAIR = 34  # in the core cursor font; its mask is the next glyph
_NOW, _ASYNC = xproto.Time.CurrentTime, xproto.GrabMode.Async
_picking: set[XConnection] = set()


async def windows_under_next_click(x: XConnection, on_ready: Callable[[], None]) -> list[int]:
    """The windows under the next left click, outermost first. Empty after Escape or another button."""
    if x in _picking:
        raise _taken()
    answer: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
    setup = x.xcb.setup
    (keymap,) = await x.ask(x.core.GetKeyboardMapping(setup.min_keycode, setup.max_keycode - setup.min_keycode + 1))

    def hear(event: Any) -> None:
        escaped = isinstance(event, xproto.KeyPressEvent) and (
            keymap.keysyms[(event.detail - setup.min_keycode) * keymap.keysyms_per_keycode] == NAMED["escape"]
        )
        if not answer.done() and (event is None or escaped or isinstance(event, xproto.ButtonReleaseEvent)):
            answer.set_result(event)

    _picking.add(x)
    x.listeners.append(hear)
    try:
        await _grab(x)
        on_ready()
        click = await answer
    finally:
        _picking.remove(x)
        x.listeners.remove(hear)
        if x.alive:
            x.core.UngrabPointer(_NOW)
            x.core.UngrabKeyboard(_NOW)
            x.flush()
    path: list[int] = []
    inner = click.child if isinstance(click, xproto.ButtonReleaseEvent) and click.detail == 1 else 0
    while inner:
        path.append(inner)
        (reply,) = await x.ask(x.core.TranslateCoordinates(x.root, inner, click.root_x, click.root_y))
        inner = reply.child if reply else 0
    return path


async def _grab(x: XConnection) -> None:
    font, cursor = x.xcb.generate_id(), x.xcb.generate_id()
    x.core.OpenFont(font, len("cursor"), "cursor")
    x.core.CreateGlyphCursor(cursor, font, font, _CROSSHAIR, _CROSSHAIR + 1, 0, 0, 0, 0xFFFF, 0xFFFF, 0xFFFF)
    buttons = xproto.EventMask.ButtonPress | xproto.EventMask.ButtonRelease
    keyboard = x.core.GrabKeyboard(False, x.root, _NOW, _ASYNC, _ASYNC)
    pointer = x.core.GrabPointer(False, x.root, buttons, _ASYNC, _ASYNC, 0, cursor, _NOW)
    x.core.FreeCursor(cursor)
    x.core.CloseFont(font)
    _, grabbed = await x.ask(keyboard, pointer)
    if not grabbed or grabbed.status != xproto.GrabStatus.Success:
        raise _taken()


def _taken() -> LatticesError:
    return LatticesError("pointer_busy", "Something else holds the pointer.", "Close any open menu and call again.")
