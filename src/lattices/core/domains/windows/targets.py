"""Which window a call means."""

from dataclasses import dataclass
from typing import Annotated, Self

import msgspec

from lattices.core.api import Derived, LatticesError, nearest
from lattices.core.desktop.scene import Scene, Window
from lattices.core.domains.desktop.desk import Desk
from lattices.core.domains.terminals.survey import Survey

Wid = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
_MOST_CANDIDATES = 20


@dataclass
class Target(Derived):
    wid: int | None = None
    session: str | None = None
    app: str | None = None
    title: str | None = None

    @classmethod
    async def provide(
        cls, wid: Wid | None = None, session: str | None = None, app: str | None = None, title: str | None = None
    ) -> Self:
        """The window that a call names. With nothing named, it is the front one.

        wid: The window's id.
        session: The session whose terminal it is.
        app: Part of its app's name.
        title: Part of its title.
        """
        # An unset shell variable must not turn "that window" into "the front window".
        if "" in (session, app, title):
            raise LatticesError("invalid_params", "A session, app or title is empty.", "Name one, or leave it out.")
        return cls(wid, session, app, title)

    @property
    def named(self) -> bool:
        return self != type(self)()

    async def window(self, desk: Desk) -> Window:
        if self.wid is not None:
            return desk.window(self.wid)
        # A terminal that keeps its own title shows no tag, but tmux knows which terminal is attached.
        untagged = self.session and not any(map(self.fits, desk.scene.windows))
        shown = (await Survey.of(desk)).window_of_session(self.session) if self.session and untagged else None
        return desk.window(shown.wid) if shown else self._among(desk)

    def _among(self, desk: Desk) -> Window:
        scene = desk.scene
        if not self.named and scene.front:
            return scene.front
        matches = [each for each in scene.windows if self.named and self.fits(each)]
        if self.app:
            matches = [each for each in matches if each.app.casefold() == self.app.casefold()] or matches
        if not matches:
            raise self._not_found(scene, desk.where_to_look)
        if len({each.app for each in matches}) > 1 and not self.session:
            message = f"Windows of several apps match {self}."
            raise LatticesError("ambiguous_target", message, "Name one by its wid.", _candidates(matches))
        return next((each for each in matches if each.is_on_screen), matches[0])

    def __str__(self) -> str:
        return " and ".join(f"{name} {str(value)[:100]!r}" for name, value in vars(self).items() if value is not None)

    def fits(self, window: Window) -> bool:
        if self.session:
            return window.lattices_session == self.session
        return (self.app or "").casefold() in window.app.casefold() and (
            self.title or ""
        ).casefold() in window.title.casefold()

    def _not_found(self, scene: Scene, where_to_look: str) -> LatticesError:
        near = nearest(self.app or "", {each.app for each in scene.windows})
        hint = f"Did you mean {near[0]}?" if near and not self.title else where_to_look
        message = f"No window matches {self}." if self.named else "No window is on the screen."
        return LatticesError("window_not_found", message, hint, _candidates(scene.windows))


def _candidates(windows: list[Window]) -> list[dict[str, object]]:
    return [{"wid": each.wid, "app": each.app, "title": each.title[:80]} for each in windows[:_MOST_CANDIDATES]]
