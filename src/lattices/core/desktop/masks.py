"""Which windows are kept from agents, and where they show."""

import dataclasses
import fnmatch
import functools
import time
from typing import TYPE_CHECKING, Protocol

import msgspec

from lattices.core.api import FrozenModel
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Scene

if TYPE_CHECKING:
    from lattices.core.desktop.port import Pixels

_FADING = 0.5


class Titled(Protocol):
    """A window, or what is remembered of one."""

    @property
    def app(self) -> str: ...

    @property
    def title(self) -> str: ...


class Denial(FrozenModel):
    """Patterns with `*`, in any case."""

    apps: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()

    def covers(self, window: Titled) -> bool:
        return self.covers_app(window.app) or _matches(window.title, self.titles)

    def covers_app(self, app: str) -> bool:
        return _matches(app, self.apps)

    def untitled(self, scene: Scene) -> Scene:
        """The scene without the titles of such windows, which often name the secret that is open."""
        if not (self.apps or self.titles) or not any(map(self.covers, scene.windows)):
            return scene
        windows = [msgspec.structs.replace(each, title="") if self.covers(each) else each for each in scene.windows]
        return dataclasses.replace(scene, windows=windows)

    def wids(self, scene: Scene) -> list[int]:
        return [each.wid for each in scene.windows if self.covers(each)]

    def masks(self, scene: Scene, area: Rect) -> list[Rect]:
        """The parts of an area where such a window can be seen."""
        masks: list[Rect] = []
        for window in reversed(scene.windows) if self.apps or self.titles else ():
            if window.is_on_screen and self.covers(window):
                masks.append(window.outline & area)
            elif window.is_on_screen:
                masks = [part for mask in masks for part in without(mask, window.outline)]
        return [mask for mask in masks if mask.area]


class Afterimage:
    """A window that has closed or hidden fades out where it was, so in a video its masks outlast it."""

    def __init__(self) -> None:
        self._last: list[Rect] = []
        self._until: dict[Rect, float] = {}

    def with_recent(self, masks: list[Rect], now: float) -> list[Rect]:
        self._until = {mask: end for mask, end in self._until.items() if end > now}
        self._until |= dict.fromkeys(self._last, now + _FADING)
        self._last = masks
        return list({*masks, *self._until})


class Departures:
    """The same for a single picture, which has no earlier frame to go by: the scenes that windows have just left."""

    def __init__(self) -> None:
        self._left: list[tuple[Scene, float]] = []

    def hear(self, old: Scene, new: Scene) -> None:
        showing = {each.wid for each in new.windows if each.is_on_screen}
        if any(each.is_on_screen and each.wid not in showing for each in old.windows):
            self._left = [*self._fading(), (old, time.monotonic() + _FADING)]

    def masks(self, denial: Denial, area: Rect) -> list[Rect]:
        return [mask for scene, _ in self._fading() for mask in denial.masks(scene, area)]

    def _fading(self) -> list[tuple[Scene, float]]:
        return [(scene, end) for scene, end in self._left if end > time.monotonic()]


@functools.lru_cache(1024)
def _matches(text: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch.fnmatchcase(text.casefold(), pattern.casefold()) for pattern in patterns)


def without(whole: Rect, other: Rect) -> list[Rect]:
    hole = whole & other
    if not hole.area:
        return [whole]
    around = [
        Rect.between(whole.x, whole.y, whole.right, hole.y),
        Rect.between(whole.x, hole.bottom, whole.right, whole.bottom),
        Rect.between(whole.x, hole.y, hole.x, hole.bottom),
        Rect.between(hole.right, hole.y, whole.right, hole.bottom),
    ]
    return [part for part in around if part.area]


def blank(pixels: "Pixels", area: Rect, masks: list[Rect]) -> "Pixels":
    """A picture of an area with the masks painted grey."""
    pixels = pixels.copy() if masks else pixels
    for mask in masks:
        part = (mask & area).moved(-area.x, -area.y)
        pixels[part.y : part.bottom, part.x : part.right] = 0x40
    return pixels
