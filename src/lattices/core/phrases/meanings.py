"""The intents that one clause asks for."""

from collections.abc import Callable
from typing import Any

from lattices.core.phrases import names, places, subjects
from lattices.core.phrases.clauses import Clause, Subject
from lattices.core.phrases.subjects import Sort
from lattices.core.phrases.tokens import number_in
from lattices.core.phrases.world import Intent, OpenWindow, UnsureError, World

_OPPOSITE = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}
#: Where one name fits several things equally, the act says which is meant.
_PREFERRED: dict[str, tuple[Sort, ...]] = {
    "open": ("project", "window", "app", "layer"),
    "switch": ("layer", "window", "project", "app"),
    "focus": ("window", "layer", "project", "app"),
}
_OF_UNDO = {"last", "latest", "previous", "change", "move", "step", "action", "thing", "time"}
_HEDGES = {"maybe", "perhaps", "i think", "how about", "what about", "is it possible to"}
_PAIR = 2


class Meaning:
    def __init__(self, clause: Clause, world: World) -> None:
        self._clause = clause
        self._world = world
        self._subjects = clause.subjects or [Subject()]
        self._marks = {mark for each in self._subjects for mark in each.marks}
        self._words = [word for each in self._subjects for word in each.words]
        if not self._words:
            # An app or a project may be called by a word that says nothing elsewhere.
            things = (*world.layers, *world.projects, *world.apps)
            called = [each for each in clause.fillers if names.best([each], things)[0] >= names.WHOLE_NAME]
            self._subjects[0].words = self._words = called[-1:]

    def steps(self) -> list[Intent]:
        clause = self._clause
        if "mouse" in self._marks and not self._words:
            return self._mouse()
        if clause.relation or clause.manner in ("pair", "pile"):
            return self._pair()
        act = self._act()
        if act in ("", "put", "tile", "arrange", "open", "focus", "switch") and clause.has_destination:
            return self._go_to(act) if act == "open" or (clause.space and not clause.subjects) else self._put()
        plain: dict[str, Callable[[], list[Intent]]] = {
            "arrange": self._arrange,
            "tile": self._arrange,
            "swap": self._swap,
            "kill": self._kill,
            "list": self._list,
            "undo": self._undo,
            "solo": self._solo,
            "scan": self._scan,
            "hide": lambda: [Intent("hide", {"wid": each.wid}) for each in self._windows()],
            "highlight": lambda: [Intent("highlight", {"wid": each.wid}) for each in self._windows()],
        }
        if clause.has_destination:
            raise UnsureError(f"Do you want to {act} it or to move it?")
        if act in plain:
            return plain[act]()
        if act == "put" and "layer" not in self._marks:
            raise UnsureError(f"Where should {self._windows()[0]} go?")
        if act in ("close", "summon"):
            raise UnsureError("Should it be hidden? Windows are not closed this way, and a session is ended by “kill”.")
        return self._go_to(act)

    def _act(self) -> str:
        act, manner = self._clause.act, self._clause.manner
        if manner == "running":
            if act in ("kill", "close", "hide"):
                raise UnsureError(f"What is to be done: {act} it, or get it running?")
            return "open" if self._words and act != "list" else "list"
        if manner and manner != "solo" and act not in ("", "put", "focus", "switch", "tile", manner):
            raise UnsureError(f"Do you want to {act} or to {manner}?")
        if manner:
            return manner
        if {"bring", "pull"} & {*self._clause.verbs} and {"up", "back"} & {*self._clause.fillers} and self._words:
            return "focus"
        if not act and {"take", "out", "up", "down"} & {*self._clause.fillers}:
            return "put"
        if (
            act == "switch"
            and "to" not in self._clause.fillers
            and (self._subjects[1:] or "around" in self._clause.fillers)
        ):
            return "swap"
        if act in ("focus", "") and not self._words and self._marks & {"windows", "sessions"}:
            return act if self._clause.has_destination else "list"
        return "kill" if act == "close" and "session" in self._marks else act

    def _windows(self) -> list[OpenWindow]:
        return [*dict.fromkeys(found for each in self._subjects for found in subjects.windows(each, self._world))]

    def _destination(self, window: OpenWindow | None, key: str = "position") -> dict[str, Any]:
        clause, slots = self._clause, dict[str, Any]()
        if clause.place:
            slots[key] = places.position(clause.place)
        if clause.display:
            slots["display"] = places.display(clause.display, self._world, window)
        return slots

    def _put(self) -> list[Intent]:
        clause = self._clause
        gathered = (
            clause.act == "arrange" or clause.manner == "arrange" or (not self._words and "windows" in self._marks)
        )
        if not clause.space and (gathered or (clause.place and len(self._windows()) > 1)):
            return self._arrange()
        steps = []
        for window in self._windows():
            if slots := self._destination(window):
                steps.append(Intent("tile_window" if clause.place else "move_to_display", {"wid": window.wid, **slots}))
            if clause.space:
                steps.append(
                    Intent("move_to_space", {"wid": window.wid, "space": places.space(clause.space, self._world)})
                )
        return steps

    def _arrange(self) -> list[Intent]:
        if self._clause.place == ["maximize"] and self._clause.act != "arrange":
            return [Intent("tile_window", {"wid": each.wid, **self._destination(each)}) for each in self._windows()]
        if not self._words and (
            "other" in self._marks or (self._clause.act == "tile" and not self._marks & {"all", "windows"})
        ):
            raise UnsureError("Which windows should go where?")
        for each in self._subjects:
            each.marks |= {"all"} if len(self._subjects) == 1 else set()
        chosen = [each.wid for each in self._windows()] if self._words else None
        if chosen and len(chosen) == 1:
            if self._clause.place:
                return [Intent("tile_window", {"wid": chosen[0], **self._destination(self._windows()[0])})]
            raise UnsureError(f"Where should {self._windows()[0]} go?")
        return [Intent("distribute", ({"selection": chosen} if chosen else {}) | self._destination(None, "region"))]

    def _pair(self) -> list[Intent]:
        clause, windows = self._clause, self._windows()
        side = clause.relation or ("top" if clause.manner == "pile" else "left")
        if len(windows) > _PAIR and clause.manner == "pair":
            return self._arrange()
        if len(windows) != _PAIR or clause.place or clause.space or clause.act in ("hide", "kill", "close", "list"):
            raise UnsureError("Which two windows should share the screen?")
        together = {"display": windows[1].display} if windows[0].display != windows[1].display else {}
        return [
            Intent("tile_window", {"wid": each.wid, "position": at, **together, **self._destination(windows[0])})
            for each, at in zip(windows, (side, _OPPOSITE[side]), strict=True)
        ]

    def _swap(self) -> list[Intent]:
        windows = self._windows()
        if len(windows) != _PAIR:
            raise UnsureError("Which two windows should be swapped?")
        return [Intent("swap", {"wid_a": windows[0].wid, "wid_b": windows[1].wid})]

    def _go_to(self, act: str) -> list[Intent]:
        if self._clause.space:
            if self._clause.subjects or self._clause.place or self._clause.display:
                raise UnsureError("Should it be opened first, and then moved to that workspace?")
            if act in ("put", "tile"):
                return self._put()
            return [Intent("switch_space", {"space": places.space(self._clause.space, self._world)})]
        if not (self._words or "layer" in self._marks):
            raise UnsureError("Which window, app, project or layer do you mean?")
        return [step for each in self._subjects for step in self._reach(each, act)]

    def _reach(self, subject: Subject, act: str) -> list[Intent]:
        sort = subjects.sort_of(subject, self._world, _PREFERRED.get(act, _PREFERRED["focus"]))
        if sort == "window":
            found = subjects.windows(subject, self._world)
            if self._clause.has_destination:
                return [
                    Intent(
                        "tile_window" if self._clause.place else "move_to_display",
                        {"wid": each.wid, **self._destination(each)},
                    )
                    for each in found
                ]
            return [Intent("focus", {"wid": each.wid}) for each in reversed(found)]
        # Starting something takes more than its name said alone, or nearly.
        thing = subjects.thing(subject, self._world, sort, exactly=not act and sort not in subject.marks)
        if sort == "layer" and not self._clause.has_destination:
            return [Intent("switch_layer", {"layer": thing.id})]
        if sort == "layer" or not act:
            raise UnsureError(f"What should be done with {thing.name}?", [f"open {thing.name}"])
        return [Intent("launch", {sort: thing.id, **self._destination(None)})]

    def _kill(self) -> list[Intent]:
        if _HEDGES.intersection(self._clause.fillers):
            raise UnsureError("Should the session be ended? Say so plainly, since it cannot be undone.")
        if self._marks - {"session", "sessions", "project"}:
            raise UnsureError("Which session should be ended?", [each.id for each in self._world.sessions])
        return [Intent("kill", {"session": subjects.session_to_end(each, self._world).id}) for each in self._subjects]

    def _list(self) -> list[Intent]:
        if self._words or self._marks & {"layer", "this"}:
            raise UnsureError("Do you want the windows listed, or the sessions?")
        sessions = self._marks & {"session", "sessions", "project"} or (self._clause.manner and not self._marks)
        return [Intent("list_sessions" if sessions else "list_windows", {})]

    def _undo(self) -> list[Intent]:
        rest = [each for each in self._words if each.removesuffix("s") not in _OF_UNDO]
        steps = number_in(rest[0]) if len(rest) == 1 else None if rest else 1
        if not steps or "all" in self._marks or ("windows" in self._marks and not rest):
            raise UnsureError("How many changes should be undone?")
        return [Intent("undo", {"steps": steps} if steps > 1 else {})]

    def _solo(self) -> list[Intent]:
        if self._clause.act in ("close", "kill") or "off" in self._words:
            return [Intent("end_solo", {})]
        for each in self._subjects:
            each.marks.discard("layer")  # "solo mode"
        if len(windows := self._windows()) != 1:
            raise UnsureError("Which one window should have the screen?", windows)
        return [Intent("solo", {"wid": windows[0].wid})]

    def _scan(self) -> list[Intent]:
        if set(self._words) - {"text"}:
            raise UnsureError("Should the whole screen be scanned?")
        return [Intent("scan", {})]

    def _mouse(self) -> list[Intent]:
        clause = self._clause
        if clause.place in ([], ["center"]) and not (clause.display or clause.space or clause.manner):
            if clause.place or clause.act in ("summon", "put"):
                return [Intent("summon_mouse", {})]
            if clause.act in ("", "highlight", "focus"):
                return [Intent("find_mouse", {})]
        raise UnsureError("Should the pointer be found, or brought to the middle?")
