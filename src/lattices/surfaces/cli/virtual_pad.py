"""`lattices pad demo` and `lattices pad show` in a terminal, which needs no other surface."""

import contextlib
import json
import os
import select
import sys
import termios
import textwrap
import tty
from collections.abc import Iterator
from importlib import resources
from typing import Any

import msgspec

from lattices.core.agents.frame import ACTION_KEYS, OFF, SIDE
from lattices.core.agents.models import Action
from lattices.core.agents.wording import one_line
from lattices.core.link.hello import greeting
from lattices.core.link.line import Line, decode, request, unwrap
from lattices.core.pad.experiences import ENDINGS
from lattices.core.pad.view import SELECT, PadDrawn, PadView

_PLAY, _OTHER = 1, 2
_LETTERS: dict[str, Action] = {"a": "approve", "r": "reject", "t": "retry", "s": "stop"}
_HUES = {
    **dict.fromkeys(("running", "retry", "activity"), "blue"),
    **dict.fromkeys(("waiting_for_approval", "overflow"), "amber"),
    **dict.fromkeys(("success", "approve"), "green"),
    **dict.fromkeys(("error", "reject", "stop"), "red"),
    "waiting_for_reply": "white",
    "user_typing": "cyan",
    "cancelled": "grey",
}
_DIM = 0.4
_TOKENS = json.loads(resources.files("lattices.core").joinpath("design/tokens.json").read_text())
_PAD_WIDTH = 4 * (SIDE + 1) + 4


def _key(token: str, mark: str = "") -> str:
    role, *rest = token.split(":")
    name = rest[0] if rest else role
    if token.startswith("#"):
        colour = token[:7]
    else:
        colour = _TOKENS["accent"][name] if role == "accent" else _TOKENS["pad"][_HUES.get(name, name)]
    dim = not token.startswith("#") and token.endswith((":summary", ":unselected"))
    floor = bytes.fromhex(_TOKENS["pad"][OFF][1:])
    levels = (
        max(dark, round(each * (_DIM if dim else 1)))
        for each, dark in zip(bytes.fromhex(colour[1:]), floor, strict=True)
    )
    ink = "97" if dim else "90" if token == OFF else "30"
    return f"\x1b[48;2;{';'.join(map(str, levels))};{ink}m{mark:^3}\x1b[0m "


def _screen(view: PadView) -> str:
    assert view.playing
    playing, demo = view.playing, view.playing.kind == "demo"
    letters = {ACTION_KEYS[action]: letter for letter, action in _LETTERS.items()} if demo else {}
    rows = ["".join(_key(token, letters.get(x, "")) for x, token in enumerate(view.top)) + " " * 4]
    for slot, (row, selector) in enumerate(zip(view.grid, view.right, strict=True), 1):
        rows += [" " * 4 * (SIDE + 1), "".join(map(_key, row)) + _key(selector, str(slot) * demo)]
    guide = next((letter for letter, action in _LETTERS.items() if action == playing.guide), playing.guide)
    cast = [f"{slot} {label}" for slot, label in enumerate(playing.cast, 1) if label]
    paragraphs = [
        (playing.heading, "2"),
        (playing.text, "1"),
        (playing.detail, "0"),
        (guide and f"Press {guide}", "1;33"),
    ]
    width, beside = max(20, min(60, os.get_terminal_size().columns - _PAD_WIDTH - 2)), []
    for text, style in (*paragraphs, ("  ".join(cast), "2")):
        beside += (
            [*(f"\x1b[{style}m{line}\x1b[0m" for line in textwrap.wrap(one_line(text), width)), ""] if text else []
        )
    lines = [f"{row}  {words}" for row, words in zip(rows, [*beside, *[""] * len(rows)], strict=False)]
    return "\x1b[H" + "".join(
        f"  {each}\x1b[K\n"
        for each in ("", f"\x1b[1m{one_line(playing.title)}\x1b[0m", "", *lines, "", "\x1b[2mq ends it\x1b[0m")
    )


def _press(view: PadView, typed: str) -> dict[str, Any] | None:
    if typed in _LETTERS:
        return {"key": _LETTERS[typed], "agent": view.agent, "request": view.request}
    return {"key": SELECT, "agent": view.slots[int(typed) - 1]} if typed in "12345678" else None


@contextlib.contextmanager
def _whole_screen() -> Iterator[None]:
    before = termios.tcgetattr(0)
    tty.setcbreak(0)
    print("\x1b[?1049h\x1b[?25l\x1b[?7l", end="", flush=True)
    try:
        yield
    finally:
        print("\x1b[?7h\x1b[?25h\x1b[?1049l", end="", flush=True)
        termios.tcsetattr(0, termios.TCSAFLUSH, before)


def _follow(line: Line) -> dict[str, Any]:
    """The reply to the verb. Only an experience is drawn, so no key here can reach a real agent."""
    view = None
    while True:
        if not line.has_message() and 0 in select.select([0, line.socket.fileno()], [], [])[0]:
            if (typed := os.read(0, 1).decode(errors="replace")) in ("q", ""):
                line.send(request(_OTHER, "pad.stop", {}))
            elif view and (press := _press(view, typed)):
                line.send(request(_OTHER, "pad.press", press))
            continue
        message: dict[str, Any] = decode(line.receive())
        if message.get("id") == _PLAY:
            return message
        if message.get("method") == PadDrawn.event and "playing" in message["params"]["view"]:
            view = msgspec.convert(message["params"]["view"], PadView)
            print(_screen(view), end="", flush=True)


def play(method: str, params: dict[str, Any]) -> int:
    line = Line.open(greeting("terminal"), request(_OTHER, "events.subscribe", {"events": [PadDrawn.event]}))
    line.send(request(_PLAY, method, params | {"wait": True}))
    with _whole_screen():
        played = unwrap(_follow(line))
    sys.stdout.write(f"“{one_line(played['title'])}” {ENDINGS[played['ending']]}.\n")
    return 0
