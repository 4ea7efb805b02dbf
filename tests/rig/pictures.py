"""Finding the probe app's coloured canvas in a picture."""

import numpy as np
from PIL import Image

from rig.compositor import BLUE
from rig.desktop import Rect
from rig.waiting import eventually

_WIDEST_BORDERS = 20


def patch_of(path, colour=BLUE, tolerance=0):
    """The rectangle that is of a colour."""
    wanted = np.array([colour >> 16, colour >> 8 & 0xFF, colour & 0xFF])
    matches = (abs(np.asarray(Image.open(path).convert("RGB"), int) - wanted) <= tolerance).all(axis=2)
    return box_around(matches, 41)


def box_around(matches, least):
    """Around the rows and columns with at least so many matching pixels. Strays, as in a focus ring, make none."""
    rows, columns = (np.flatnonzero(matches.sum(axis=axis) >= least) for axis in (1, 0))
    if not (len(rows) and len(columns)):
        return None
    return Rect(*map(int, (columns[0], rows[0], columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1)))


def canvas_of(window, lattices, slack=0):
    """Where a screenshot of a window has its canvas on the desktop, once the app has filled the window with it."""

    def found():
        shot, (width, height) = lattices.capture.screenshot(title=window.title), window.report["canvas"]
        assert (shot.width, shot.height) == Image.open(shot.path).size == (shot.frame.w, shot.frame.h)
        patch = patch_of(shot.path)
        filled = shot.frame.w - width < _WIDEST_BORDERS
        if patch and filled and max(abs(patch.w - width), abs(patch.h - height)) <= slack:
            return Rect(shot.frame.x + patch.x, shot.frame.y + patch.y, patch.w, patch.h)
        return None

    return eventually(found)
