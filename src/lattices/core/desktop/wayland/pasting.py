"""Text that cannot go as keys goes through the clipboard."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Sequence

from lattices.core.api import LatticesError
from lattices.core.desktop import keys
from lattices.core.desktop.hands import LONGEST_CLIPBOARD, SECRET_HINT
from lattices.core.desktop.port import PATIENCE, unsupported
from lattices.core.desktop.scene import Window, is_terminal
from lattices.core.desktop.wayland.selections import TEXTS, Store
from lattices.core.host.pulse import Pulse

(_SHIFT_INSERT, _CTRL_V) = keys.chords("shift+insert ctrl+v")
_CATCHING_UP, _STILL = 0.25, 0.04
_MOST_SAVED = 16 * LONGEST_CLIPBOARD


async def paste(
    store: Store, text: str, window: Window, strike: Callable[[Sequence[int]], Awaitable[None]], drawn: Pulse
) -> None:
    """Paste, and put back what was on the clipboard."""
    # Terminals agree only on Shift+Insert, for which most read the primary selection. Other apps must not lose
    # that, since they then drop what is selected, which the text is to replace.
    terminal = is_terminal(window)
    saved = {primary: await _saved(store, primary) for primary in ((False, True) if terminal else (False,))}
    # The mark keeps it out of clipboard histories.
    contents, taken = dict.fromkeys(TEXTS, text.encode()) | {SECRET_HINT: b"secret"}, Pulse()
    try:
        for primary in saved:
            await store.offer(contents, primary, taken.beat)
        # The desktop's own clipboard keeper reads a new offer at once, and must not be taken for the app.
        await taken.after(taken.count, time.monotonic() + _STILL)
        await taken.still(_STILL, time.monotonic() + _CATCHING_UP)
        reads, drawings = taken.count, drawn.count
        await strike(_SHIFT_INSERT if terminal else _CTRL_V)
        if terminal and not store.tells_of_primary_reads:
            read = await taken.after(reads, time.monotonic() + 2 * _CATCHING_UP)
            pasted = read or await drawn.after(drawings, time.monotonic() + PATIENCE)
        else:
            pasted = await taken.after(reads, time.monotonic() + PATIENCE)
            drawings = drawn.count
        if not pasted:
            reason = "some of the characters cannot be sent as keys, and the app did not take them as a paste"
            raise unsupported("type that here", reason, "Put the focus in a text field, or use a hidden desktop.")
        await drawn.after(drawings, time.monotonic() + _CATCHING_UP)
        await taken.still(_STILL, time.monotonic() + _CATCHING_UP)
    finally:
        with contextlib.suppress(LatticesError):
            await asyncio.shield(asyncio.gather(*(store.offer(saved[each], each) for each in saved)))


async def _saved(store: Store, primary: bool) -> dict[str, bytes]:
    saved: dict[str, bytes] = {}
    room = _MOST_SAVED
    for mime_type in await store.types(primary):
        # X11's bookkeeping targets, such as TARGETS, are no content.
        if "/" in mime_type or mime_type in (*TEXTS, SECRET_HINT):
            saved[mime_type] = await store.read(mime_type, room, primary)
            room -= len(saved[mime_type])
        if room < 0:
            reason = "those characters have to be pasted, and the clipboard holds too much to be put back"
            raise unsupported("type that now", reason, "Copy something smaller first.")
    # With nothing in its place, the desktop's clipboard keeper would bring our text back.
    return saved or dict.fromkeys(TEXTS, b"")
