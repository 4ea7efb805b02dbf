"""Hotkeys as lines for a compositor's own config."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Literal

from lattices.core.desktop.hotkeys import Chord
from lattices.core.domains.hotkeys.keymap import Hotkey

Dialect = Literal["hyprland", "hyprland-lua", "sway", "i3", "sxhkd"]


def lines(dialect: Dialect, program: str, hotkeys: Mapping[Chord, Hotkey]) -> Iterator[str]:
    """Each calls hotkeys.press, so that a binding keeps its author's rights and can change without a new line."""
    for chord, hotkey in hotkeys.items():
        command = f"{shlex.quote(program)} hotkeys press {shlex.quote(str(chord))}"
        yield _line(dialect, chord, command, release=False)
        if hotkey.release:
            yield _line(dialect, chord, f"{command} --release", release=True)


def _line(dialect: Dialect, chord: Chord, command: str, *, release: bool) -> str:
    held, key = [each.upper() for each in chord.modifiers], chord.xkb_name
    match dialect:
        case "hyprland":
            return f"bind{'r' * release} = {' '.join(held)}, {key}, exec, {command.replace('#', '##')}"
        case "hyprland-lua":
            run = f"hl.dsp.exec_cmd({json.dumps(command, ensure_ascii=False)})"
            return f'hl.bind("{" + ".join([*held, key])}", {run}{", { release = true }" * release})'
        case "sxhkd":
            return f"{' + '.join([*chord.modifiers, '@' * release + key])}\n    {command}"
    flag = "--release " if release else "--no-repeat " * (dialect == "sway")
    return f"bindsym {flag}{chord.for_i3} exec {'--no-startup-id ' * (dialect == 'i3')}{command}"
