"""The Demo: three pretend agents, and every key once."""

from lattices.core.agents.models import Action, State
from lattices.core.agents.slots import ACCENTS
from lattices.core.pad.earcons import Earcon
from lattices.core.pad.manifests import Actor, DemoManifest, Gesture, Prompt, Scene, Stage, Transition

_CAST = ("shop", "docs", "deploy")
_WORKING, _ASKING, _FAILED, _DONE, _STOPPED = "running", "waiting_for_approval", "error", "success", "cancelled"


def _stage(
    name: str,
    prompt: tuple[str, str, str],
    states: tuple[State, ...],
    selected: int,
    ways: dict[Action | int, str],
    sound: Earcon | None = None,
) -> Stage:
    """`ways` lead from an action or a slot to a stage. The first is the one that is taught."""
    actors = [Actor(slot, state, slot == selected, ACCENTS[slot], _CAST[slot]) for slot, state in enumerate(states)]
    transitions = [
        Transition("select", key, None, to, "session_selected")
        if isinstance(key, int)
        else Transition("action", None, key, to, key)
        for key, to in ways.items()
    ]
    guide = next((Gesture(each.event, each.slot, each.action) for each in transitions), None)
    scene = Scene(actors, [each.action for each in transitions if each.action])
    return Stage(name, Prompt(*prompt), guide, scene, transitions, sound, terminal=not ways)


def manifest() -> DemoManifest:
    stages = [
        _stage(
            "look",
            (
                "1 of 7 · Select",
                "docs wants something.",
                "Each agent has a row. The dot at its end is its state, and amber means that it waits for you. "
                "The key beside the dot brings that agent to the middle.",
            ),
            (_WORKING, _ASKING, _WORKING),
            0,
            {1: "approve"},
            "approval",
        ),
        _stage(
            "approve",
            (
                "2 of 7 · Approve",
                "It asks to run the link checker.",
                "The first two keys of the top row have lit: green approves and red rejects. "
                "A key is lit only while it would work.",
            ),
            (_WORKING, _ASKING, _WORKING),
            1,
            {"approve": "notice", "reject": "insist"},
        ),
        _stage(
            "insist",
            ("2 of 7 · Approve", "docs took your no.", "It now asks to check only the pages that it changed."),
            (_WORKING, _ASKING, _WORKING),
            1,
            {"approve": "notice"},
            "approval",
        ),
        _stage(
            "notice",
            (
                "3 of 7 · Select",
                "docs is done, and deploy is asking.",
                "The middle stays with the agent that you chose. Another's news only changes its dot.",
            ),
            (_WORKING, _DONE, _ASKING),
            1,
            {2: "reject"},
            "success",
        ),
        _stage(
            "reject",
            (
                "4 of 7 · Reject",
                "It asks to drop the orders table.",
                "Rejecting ends the request, not the agent's turn.",
            ),
            (_WORKING, _DONE, _ASKING),
            2,
            {"reject": "stop"},
        ),
        _stage(
            "stop",
            (
                "5 of 7 · Stop",
                "deploy is looking for another way.",
                "Blue dots mean that an agent is at work. The last key of the top row interrupts it.",
            ),
            (_WORKING, _DONE, _WORKING),
            2,
            {"stop": "failure"},
        ),
        _stage(
            "failure",
            ("6 of 7 · Select", "deploy has stopped, and shop has failed.", "A red dot stays until you have looked."),
            (_FAILED, _DONE, _STOPPED),
            2,
            {0: "retry"},
            "error",
        ),
        _stage(
            "retry",
            ("7 of 7 · Retry", "Its connection dropped.", "The blue key has an agent try its turn again."),
            (_FAILED, _DONE, _STOPPED),
            0,
            {"retry": "end"},
        ),
        _stage(
            "end",
            (
                "Done",
                "That was every key.",
                "Start an agent with `lattices claude` or `lattices codex`, and it gets a row.",
            ),
            (_DONE, _DONE, _STOPPED),
            0,
            {},
            "success",
        ),
    ]
    return DemoManifest(1, "demo", "first-keys", "First keys", stages[0].id, stages)
