"""Novation's Launchpads in programmer mode, where all four number their keys alike."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from lattices.core.agents.frame import ACTION_KEYS, OVERFLOW_KEY
from lattices.core.agents.slots import ACCENTS
from lattices.core.pad.profiles import Profile

_NOVATION = [0x00, 0x20, 0x29, 0x02]
# From 5 to 59 the palette goes round the hues, four numbers to each. A hue's dimmest is two above its brightest.
_RED, _AMBER, _GREEN, _CYAN, _BLUE = 5, 9, 21, 37, 45
_DARK_GREY, _GREY, _WHITE = 1, 2, 3
_ACCENTS = dict(zip(ACCENTS, (_CYAN, 53, 17, _AMBER, 49, 33, 57, 41), strict=True))


class Launchpad(NamedTuple):
    model: str
    #: Its byte in SysEx messages.
    number: int
    #: Older kernels number a device's ports, and newer ones name them and cut the name at 31 characters.
    ports: list[str]
    enter: list[list[int]]
    leave: list[list[int]]
    #: The command, the highest level, and how many lights one message may set.
    rgb: tuple[list[int], int, int]


# These put a kind before each light, which the schema can only say as part of the prefix.
_THIRD_GENERATION = ([[0x0E, 1]], [[0x0E, 0]], ([0x03, 3], 127, 1))
_LAUNCHPADS = (
    Launchpad(
        "Pro Mk1",
        0x10,
        ["Launchpad Pro Standalone", "Launchpad Pro MIDI 2"],
        [[0x21, 1], [0x2C, 3]],
        [[0x22, 0], [0x21, 0]],
        ([0x0B], 63, 78),
    ),
    Launchpad("Pro Mk3", 0x0E, ["LPProMK3 MIDI", "Launchpad Pro MK3 MIDI 1"], *_THIRD_GENERATION),
    Launchpad("Mini Mk3", 0x0D, ["LPMiniMK3 MI", "Launchpad Mini MK3 MIDI 2"], *_THIRD_GENERATION),
    Launchpad("X", 0x0C, ["LPX MIDI", "Launchpad X MIDI 2"], *_THIRD_GENERATION),
)


def _surface() -> dict[str, Any]:
    top = [{"kind": "cc", "number": 91 + x} for x in range(8)]
    right = [{"kind": "cc", "number": 10 * row + 9} for row in range(8, 0, -1)]
    return {
        "state_region": {"x": 0, "y": 0, "width": 7, "height": 8},
        "actions": {action: top[x] for action, x in ACTION_KEYS.items()},
        "agent_selectors": right,
        "agent_statuses": [{"kind": "note", "number": 10 * row + 8} for row in range(8, 0, -1)],
        "indicators": {"overflow": top[OVERFLOW_KEY]},
        "showcase": {"top": top, "right": right},
    }


def _palette() -> dict[str, Any]:
    hues = {"running": _BLUE, "user_typing": _CYAN, "waiting_for_approval": _AMBER, "success": _GREEN, "error": _RED}
    states = {name: (hue, hue + 2) for name, hue in hues.items()}
    states |= {"waiting_for_reply": (_WHITE, _GREY), "cancelled": (_GREY, _DARK_GREY)}
    actions = {"approve": _GREEN, "reject": _RED, "retry": _BLUE, "stop": _RED}
    return {
        "off": 0,
        "idle": _DARK_GREY,
        "activity": _BLUE,
        "states": {name: {"primary": bright, "summary": dim} for name, (bright, dim) in states.items()},
        "actions": {name: {"enabled": hue} for name, hue in actions.items()},
        "system": {"overflow": _AMBER},
    }


def profiles() -> Iterator[Profile]:
    for each in _LAUNCHPADS:
        header, (command, highest, most) = [*_NOVATION, each.number], each.rgb
        said = {"startup": each.enter, "clear": [], "shutdown": each.leave}
        fields = {
            "schema_version": 1,
            "visual_protocol": 1,
            "id": f"novation/launchpad/{each.model.lower().replace(' ', '-')}",
            "name": f"Novation Launchpad {each.model}",
            "manufacturer": "Novation",
            "family": "Launchpad",
            "model": each.model,
            "status": "experimental",
            "driver": "midi.palette-grid",
            "ports": {"input": each.ports, "output": each.ports},
            "grid": {
                "kind": "note",
                "channel": 0,
                "rows": [[10 * row + column for column in range(1, 9)] for row in range(8, 0, -1)],
            },
            "surface": _surface(),
            "palette": _palette(),
            "accents": [{"name": name, "selected": hue, "unselected": hue + 2} for name, hue in _ACCENTS.items()],
            "conformance": ["core-state", "multi-agent", "actions"],
            "messages": {when: [{"type": "sysex", "data": header + data} for data in said[when]] for when in said},
            "capabilities": {
                "text_scroll": False,
                "show_rgb": {"sysex_prefix": header + command, "channel_max": highest, "batch_size": most},
            },
        }
        yield msgspec.convert(fields, Profile)
