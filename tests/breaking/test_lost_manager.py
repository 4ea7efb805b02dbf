from types import SimpleNamespace
from unittest.mock import AsyncMock

import anyio
import pytest
from rig.clients import fails_with

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Pose, Scene, Window
from lattices.core.domains.desktop.desk import Desk


@pytest.mark.anyio
async def test_a_window_that_is_unlisted_only_while_it_is_placed_is_not_found():
    """A window manager that restarts takes the windows on one by one."""
    window = Window(7, "app", None, "title", Rect(0, 0, 9, 9), 0, (1,), True)
    listed = Scene([window], keys={7: "key"})
    system = SimpleNamespace(turn=anyio.Lock(), scene=AsyncMock(side_effect=[Scene(), listed]))
    desk = Desk(None, None, system, listed, SimpleNamespace(untitled=lambda scene: scene), None, None)
    with fails_with("window_not_found"):
        await desk.change("Place it", {window: Pose(Rect(0, 0, 5, 5))})
