"""What a screenshot or a recording shows."""

import functools
import operator
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from lattices.core.api import Derived, LatticesError
from lattices.core.api.models import RARE
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Window
from lattices.core.domains.computer.privacy import Privacy
from lattices.core.domains.windows.targets import Target


def showing(window: Window) -> Window:
    if not window.is_on_screen:
        message = f"{window} is minimised, a hidden tab or on another space, so it has no pixels."
        raise LatticesError("window_not_visible", message, "Bring it here with windows.present.")
    return window


@dataclass
class Subject(Derived):
    privacy: Privacy
    frame: Rect
    wid: int | None = None

    @classmethod
    async def provide(
        cls,
        privacy: Privacy,
        window: Target,
        region: Rect | None = None,
        display: int | None = None,
        target: Annotated[Literal["window", "region", "display", "desktop"], RARE] | None = None,
    ) -> Self:
        """The window or area that a call means, if the caller may see it.

        region: In desktop pixels.
        display: From 0.
        target: Inferred from the other parameters; desktop means all displays.
        """
        desk = privacy.desk
        given = {"window": window.named, "region": region is not None, "display": display is not None}
        kinds = {kind for kind, present in given.items() if present or kind == target} | ({target} & {"desktop"})
        if len(kinds) > 1 or (target == "region" and not region):
            hint = "Give a window, a region or a display."
            raise LatticesError("invalid_params", "It is unclear what to capture.", hint)
        kind = kinds.pop() if kinds else "window" if desk.scene.front else "desktop"
        if kind == "window":
            shown = await window.window(desk)
            await privacy.see(shown)
            return cls(privacy, showing(shown).frame, shown.wid)
        await privacy.see()
        whole = functools.reduce(operator.or_, (each.frame for each in desk.scene.displays))
        frame = desk.display(display or 0).frame if kind == "display" else (region or whole) & whole
        if not frame.area:
            raise LatticesError("invalid_params", f"{region} shows nothing of the desktop.", f"The desktop is {whole}.")
        return cls(privacy, frame)
