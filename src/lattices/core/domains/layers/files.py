"""workspace.json and layers.json."""

from typing import Any, Literal

import msgspec

from lattices.core.api import Model
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Window
from lattices.core.host import patterns
from lattices.core.host.configs import publish


class Entry(Model):
    """A window of a layer or a group: a project's terminal (`path`), a tmux `session`'s, an `app`'s, or a `group`.

    `title` must be part of the window's title, while `contentHint` only prefers it. A missing window is opened by
    `launch`, an app's name or a command line, in `folder` and with `url` and `files`. `tile` is a placement. Without
    one, `frame` is kept in proportion to `area`, the work area at the time, on `monitor` or else on `display`.
    """

    path: str | None = None
    session: str | None = None
    group: str | None = None
    app: str | None = None
    label: str | None = None
    title: str | None = None
    content_hint: str | None = None
    launch: str | None = None
    folder: str | None = None
    url: str | None = None
    files: list[str] = []
    tile: str | dict[str, Any] | None = None
    display: int | None = None
    monitor: str | None = None
    frame: Rect | None = None
    area: Rect | None = None
    state: Literal["maximized", "fullscreen", "tiled"] | None = None


class Named(Model):
    """Either of `id` and `label` stands in for the other."""

    id: str = ""
    label: str = ""

    def __post_init__(self) -> None:
        if not (self.id or self.label):
            raise ValueError("an id is needed")
        self.id, self.label = self.id or self.label, self.label or self.id


class Group(Named):
    """Windows that belong together, and share one place in a layer."""

    tabs: list[Entry] = []


class Layer(Named):
    """An arrangement of the desk. Its first window ends up in front."""

    projects: list[Entry] = []


class Workspace(Model):
    """workspace.json."""

    name: str | None = None
    groups: list[Group] = []
    layers: list[Layer] = []


class Clause(Model):
    """A window fits when every field given holds, and no clause under `not` does. Letter case is ignored."""

    app: str | None = None
    app_equals: str | None = None
    app_regex: str | None = None
    title_contains: str | None = None
    title_equals: str | None = None
    title_regex: str | None = None
    session: str | None = None
    session_contains: str | None = None
    is_on_screen: bool | None = None
    space_id: int | None = None
    not_: "list[Clause]" = msgspec.field(default=[], name="not")

    def __post_init__(self) -> None:
        for pattern in filter(None, (self.app_regex, self.title_regex)):
            try:
                patterns.check(pattern)
            except ValueError as error:
                raise ValueError(f"{pattern[:60]!r} is not a regular expression ({error})") from None

    def fits(self, window: Window) -> bool:
        texts = (
            (window.app, self.app, self.app_equals, self.app_regex),
            (window.title, self.title_contains, self.title_equals, self.title_regex),
            (window.lattices_session or "", self.session_contains, self.session, None),
        )
        return (
            self != Clause()
            and all(_holds(*each) for each in texts)
            and self.is_on_screen in (None, window.is_on_screen)
            and self.space_id in (None, *window.space_ids)
            and not any(each.fits(window) for each in self.not_)
        )


def _holds(text: str, part: str | None, whole: str | None, pattern: str | None) -> bool:
    return (
        (part or "").casefold() in text.casefold()
        and (whole is None or whole.casefold() == text.casefold())
        and (pattern is None or patterns.found(pattern, text))
    )


class Rule(Model):
    """A layer of layers.json: the windows that fit any of its clauses."""

    id: str = ""
    name: str = ""
    match: list[Clause] = []

    def __post_init__(self) -> None:
        named = Named(self.id, self.name)
        self.id, self.name = named.id, named.label


publish("workspace", Workspace)
publish("layers", list[Rule])
