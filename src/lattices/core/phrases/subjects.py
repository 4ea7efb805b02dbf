"""Which window, layer, project, session or app a subject is."""

from typing import Literal

from lattices.core.phrases import names
from lattices.core.phrases.clauses import Subject
from lattices.core.phrases.tokens import number_in, words_of
from lattices.core.phrases.world import Named, OpenWindow, UnsureError, World

Sort = Literal["window", "layer", "project", "session", "app"]


def sort_of(subject: Subject, world: World, sorts: tuple[Sort, ...]) -> Sort:
    """What kind of thing it is: the one that it says, or else that fits best, or else the first of those that tie."""
    for sort in ("layer", "project", "session"):
        if sort in subject.marks and "window" not in subject.marks:
            if sort in sorts:
                return sort
            if sort == "layer":
                raise UnsureError("What should be done with that layer?")
            return "project" if "project" in sorts else sorts[0]
    if not subject.words:
        return sorts[0]
    if "new" in subject.marks and "app" in sorts:
        return "app"

    def fit(sort: Sort) -> float:
        things = world.windows if sort == "window" else getattr(world, f"{sort}s")
        return names.best(subject.words, things)[0]

    return max(sorts, key=fit)


def thing(subject: Subject, world: World, sort: Sort, *, exactly: bool = False) -> Named:
    things: list[Named] = getattr(world, f"{sort}s")
    score, found = names.best(subject.words, things)
    if sort == "layer" and score < names.WHOLE_NAME:
        if str(subject) in ("next", "previous"):
            return Named(str(subject), str(subject))
        if len(subject.words) == 1 and 0 < (number := number_in(str(subject)) or 0) <= len(things):
            return things[number - 1]
    if sort == "app" and len(found) > 1:
        # "A new terminal" is one of the kind that is in use.
        found = [each for each in found if any(each.name == window.name for window in world.windows)] or found
    if len(found) == 1 and (score >= names.WHOLE_NAME or not exactly):
        return found[0]
    if found or not subject.words:
        raise UnsureError(f"Which {sort} do you mean?", [each.id for each in found or things])
    raise UnsureError(f"Which {sort} is “{subject}”? None has that name.")


def session_to_end(subject: Subject, world: World) -> Named:
    """By its whole name, or by the first words of it where they could mean nothing else on the desk."""
    apps = [*world.apps, *(Named(each.app, each.name, each.kind) for each in world.windows)]
    fitting = {each.name for each in (*world.sessions, *world.projects, *apps) if names.best(subject.words, [each])[0]}
    plain = len(fitting) == 1 and words_of(fitting.pop())[: len(subject.words)] == subject.words
    return thing(subject, world, "session", exactly=not plain)


def windows(subject: Subject, world: World) -> list[OpenWindow]:
    """One window, unless the subject is plural."""
    several = bool(subject.marks & {"all", "windows"})
    if subject.marks & {"mouse", "layer"}:
        raise UnsureError("Which window do you mean?")
    if not subject.words:
        front = [each for each in world.windows if each.wid == world.front]
        if front and subject.marks <= {"this", "it", "window"}:
            return front
        raise UnsureError("Which window do you mean?")
    words = [each for each in subject.words if each not in ("two", "three")] or subject.words
    score, found = names.best(words, world.windows)
    closed_score, closed = names.best(words, [*world.apps, *world.projects])
    if closed_score >= names.WHOLE_NAME and score <= names.TITLE:
        name = closed[0].name
        raise UnsureError(f"{name} has no window. Should it be opened?", [f"open {name}"])
    if not found:
        raise UnsureError(f"Which window is “{subject}”? None that is open has that name.")
    if several or names.is_plural(words, found[0]):
        return found
    if words != subject.words:
        raise UnsureError(f"Which window is “{subject}”?", found)
    if "this" in subject.marks:
        found = [each for each in found if each.wid == world.front] or found
    if "other" in subject.marks:
        found = found[1:]
    elif len({each.app for each in found}) == 1 and _names_app(words, found[0], world):
        return found[:1]
    if len(found) != 1:
        raise UnsureError(f"Which window is “{subject}”?", found)
    return found


def _names_app(words: list[str], window: OpenWindow, world: World) -> bool:
    """As everywhere, an app with several windows means its frontmost. "The terminal" does only if that is in use."""
    kind = window.kind if window.wid == world.front else ""
    return bool(names.best(words, [Named(window.app, window.name, kind)])[0])
