"""How an agent's own cursor looks."""

from typing import Annotated, Any, Literal

import msgspec

from lattices.core.api import Model, verb
from lattices.core.host.settings import Setting, Settings

CursorShape = Literal["shard", "chevron", "facet", "wedge", "prism", "notch"]
CursorSize = Literal["small", "regular", "large"]
Degrees = Annotated[int, msgspec.Meta(ge=-180, le=180)]

_SHAPE = Setting[CursorShape](
    "cursor.shape", CursorShape, "shard", "The shape of an agent's cursor.", agents_may_set=True
)
_SIZE = Setting[CursorSize]("cursor.size", CursorSize, "regular", "The size of an agent's cursor.", agents_may_set=True)
_ANGLE = Setting[int](
    "cursor.angleDeg", Degrees, -8, "How far an agent's cursor leans, in degrees.", agents_may_set=True
)


class CursorAppearance(Model):
    shape: CursorShape
    size: CursorSize
    angle_deg: int


@verb("settings.cursorAppearance.get", listing="rare")
async def appearance(settings: Settings) -> CursorAppearance:
    """See how an agent's own cursor is to be drawn.

    $ lattices settings cursor-appearance get
    """
    return CursorAppearance(settings.get(_SHAPE), settings.get(_SIZE), settings.get(_ANGLE))


@verb("settings.cursorAppearance.set", changes=True, listing="rare")
async def set_appearance(
    settings: Settings,
    shape: CursorShape | None = None,
    size: CursorSize | None = None,
    angle_deg: Degrees | None = None,
) -> CursorAppearance:
    """Choose how an agent's own cursor is to be drawn. What is not given stays.

    shape: Its outline.
    size: How large.
    angle_deg: How far it leans.

    $ lattices settings cursor-appearance set --shape chevron --size large
    """
    given: list[tuple[Setting[Any], object]] = [(_SHAPE, shape), (_SIZE, size), (_ANGLE, angle_deg)]
    for setting, value in given:
        if value is not None:
            await settings.set(setting, value)
    return await appearance(settings)
