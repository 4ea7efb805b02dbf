"""What a phrase can speak of, and what it comes to."""

from collections.abc import Sequence
from typing import Any

from lattices.core.api import FrozenModel, Model


class Named(FrozenModel):
    """A layer, project, session, app or space: `id` is what its verbs take, and `name` what people call it."""

    id: str
    name: str
    kind: str = ""


class OpenWindow(FrozenModel):
    """`name` is its app's, for people. `project` is the one whose session it shows."""

    wid: int
    app: str
    title: str = ""
    name: str = ""
    kind: str = ""
    project: str = ""
    display: int = 0

    def __str__(self) -> str:
        return f"{self.name or self.app} “{self.project or self.title[:60]}” (window {self.wid})"


class World(Model):
    #: Front to back.
    windows: list[OpenWindow] = []
    front: int | None = None
    layers: list[Named] = []
    projects: list[Named] = []
    sessions: list[Named] = []
    apps: list[Named] = []
    spaces: list[Named] = []
    #: Each display's top-left corner.
    displays: list[tuple[int, int]] = []
    #: The placements that the user has named.
    presets: list[str] = []

    def things(self) -> tuple[Named, ...]:
        """All that goes by a name, other than windows and spaces."""
        return (*self.layers, *self.projects, *self.sessions, *self.apps)


class Intent(Model):
    intent: str
    slots: dict[str, Any]

    def __str__(self) -> str:
        return " ".join([self.intent, *(f"{name}={value}" for name, value in self.slots.items())])


class UnsureError(Exception):
    """A question in place of a guess. With `choices`, the words were understood and only the person can choose."""

    def __init__(self, question: str, choices: Sequence[object] = ()) -> None:
        super().__init__(question)
        self.question = question
        self.choices = [str(each) for each in choices[:10]]
