"""Steps and their results in a few words, fit to be read at a glance or heard."""

from pathlib import PurePath
from typing import Any

from lattices.core.api.wording import counted
from lattices.core.domains.intents.running import IntentCall, IntentsRan
from lattices.core.phrases import Intent, World

_MOST_NAMED = 5
#: Each intent as something to do. The fields are its slots, with names for ids.
_TO_DO = {
    "tile_window": "put {wid} {position}",
    "focus": "show {wid}",
    "launch": "open {app}{project}",
    "kill": "end the session {session}",
    "switch_layer": "switch to the {layer} layer",
    "create_layer": "save the layer {name}",
    "search": "search for {query}",
    "distribute": "arrange the windows",
    "swap": "swap {wid_a} and {wid_b}",
    "hide": "hide {wid}",
    "highlight": "point out {wid}",
    "move_to_display": "move {wid} to another display",
    "move_to_space": "move {wid} to another workspace",
    "switch_space": "switch workspace",
    "solo": "solo {wid}",
    "find_mouse": "point out the mouse",
    "summon_mouse": "move the mouse to the middle",
    "scan": "scan the screen",
}
_PAST = {"put": "put", "show": "showing", "save": "saved", "arrange": "arranged", "swap": "swapped", "hide": "hid"}
_PAST |= {"move": "moved", "solo": "soloing", "scan": "scanned", "undo": "undone"}


class _Names(dict[str, Any]):
    def __missing__(self, slot: str) -> str:
        return "the window" if slot == "wid" else ""


def to_do(steps: list[Intent], world: World) -> str:
    return _sentence([_phrase(each, world) for each in steps])


def done(ran: IntentsRan, world: World) -> str:
    if failed := next((each.error for each in ran.steps if each.error), None):
        return f"Only part was done. {failed['message']}"
    calls = [each for each in ran.steps if each.method != "windows.present"]
    said = _sentence([_found(each) or _past(_phrase(Intent(each.intent, each.slots), world)) for each in calls])
    return f"{said}." if ran.verified else f"{said}, but not exactly."


def _phrase(step: Intent, world: World) -> str:
    windows = {each.wid: each.project or each.name or each.app for each in world.windows}
    things = {each.id: each.name for each in (*world.layers, *world.projects, *world.sessions, *world.apps)}
    names = _Names()
    for slot, value in step.slots.items():
        if slot.startswith("wid"):
            names[slot] = windows.get(value, "the window")
        else:
            names[slot] = things.get(value, value) if slot in ("app", "project", "session", "layer") else value
    place = names["position"]
    names["position"] = place.replace("-", " ") if isinstance(place, str) and ":" not in place else "in place"
    template = "maximize {wid}" if place == "maximize" and step.intent == "tile_window" else _TO_DO.get(step.intent)
    return (template or step.intent.replace("_", " ")).format_map(names)


def _past(phrase: str) -> str:
    verb, _, rest = phrase.partition(" ")
    return f"{_PAST.get(verb, verb.removesuffix('e') + 'ed')} {rest}".strip()


def _found(call: IntentCall) -> str:
    """The answer, when the step was a question."""
    match call.intent:
        case "list_windows":
            return _listed("window", [each.app for each in call.result.windows])
        case "list_sessions":
            return _listed("session", [PurePath(each.path or each.name).name for each in call.result.sessions])
        case "search":
            return _listed("result", [each.title[:40] for each in call.result.results])
    return ""


def _listed(noun: str, names: list[str]) -> str:
    some = list(dict.fromkeys(names))
    listed = ", ".join(some[:_MOST_NAMED]) + " and more" * (len(some) > _MOST_NAMED)
    return f"{counted(len(names), noun)}: {listed}" if names else f"no {noun}s"


def _sentence(phrases: list[str]) -> str:
    text = ", ".join(dict.fromkeys(phrases))
    return text[:1].upper() + text[1:]
