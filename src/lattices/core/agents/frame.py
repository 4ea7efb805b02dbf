"""Visual Protocol 1: the lights of an 8x8 pad and its two rails, as tokens that each surface colours."""

from collections.abc import Sequence

from lattices.core.agents.models import Action, AgentInfo, State
from lattices.core.api import Model

VISUAL_PROTOCOL = 1
OFF = "off"
#: The place of each action on the top rail, from the left.
ACTION_KEYS: dict[Action, int] = {"approve": 0, "reject": 1, "retry": 6, "stop": 7}
OVERFLOW_KEY = 4
SIDE = 8

GLYPHS: dict[State | None, str] = {
    None: "....... ....... ....... ..###.. ....... ....... ....... .......",
    "running": "....... ....... ....... .#.#.#. .#.#.#. ....... ....... .......",
    "waiting_for_reply": "..###.. .#...#. .....#. ....#.. ...#... ...#... ....... ...#...",
    "user_typing": ".#..... ..#.... ...#... ....#.. ...#... ..#.... .#..... .......",
    "waiting_for_approval": "...#... ...#... ...#... ...#... ...#... ....... ...#... .......",
    "success": "....... .#...#. .#...#. ....... #.....# .#...#. ..###.. .......",
    "error": "#.....# .#...#. ..#.#.. ...#... ..#.#.. .#...#. #.....# .......",
    "cancelled": "....... .#####. .#...#. .#...#. .#...#. .#####. ....... .......",
}


class PadFrame(Model):
    """The lights: `grid` from the top row down, `top` from the left, `right` from the top.

    A press sends back what was drawn with it: `agent` and `request` for an action, and its entry of
    `slots` for a key of the right rail.
    """

    grid: list[list[str]]
    top: list[str]
    right: list[str]
    slots: list[str | None]
    agent: str | None
    request: str | None

    def __str__(self) -> str:
        def dots(lights: list[str]) -> str:
            return " ".join("·" if each.endswith(OFF) else "●" for each in lights)

        lines = [[dots(self.top), *(action for action, x in ACTION_KEYS.items() if self.top[x].startswith("action:"))]]
        for row, key, agent in zip(self.grid, self.right, self.slots, strict=True):
            selected = ["selected", self.request] if agent and agent == self.agent else []
            lines.append([dots([*row, key]), *filter(None, [agent, *selected])])
        return "\n".join(f"{first:19}{' '.join(words)}".rstrip() for first, *words in lines)


def draw(agents: Sequence[AgentInfo], overflow: bool, preview: State | None = None) -> PadFrame:
    seated = {each.slot: each for each in agents}
    slots = [seated.get(slot) for slot in range(SIDE)]
    selected = next((each for each in slots if each and each.selected), None)
    state = preview or (selected.shown if selected else None)
    ink = f"state:{state}:primary" if state else "idle"
    grid = [
        [*(ink if dot == "#" else OFF for dot in row), f"state:{agent.shown}:summary" if agent else OFF]
        for row, agent in zip(GLYPHS[state].split(), slots, strict=True)
    ]
    right = [f"accent:{each.accent}:{'' if each.selected else 'un'}selected" if each else OFF for each in slots]
    request = selected.requests[0] if selected and selected.requests else None
    top = [OFF] * SIDE
    for action in selected.actions if selected and not preview else ():
        # One key cannot choose among a question's options.
        if not (action == "approve" and request and request.questions):
            top[ACTION_KEYS[action]] = f"action:{action}:enabled"
    if overflow:
        top[OVERFLOW_KEY] = "system:overflow"
    ids = [each.id if each else None for each in slots]
    return PadFrame(grid, top, right, ids, selected.id if selected else None, request.id if request else None)
