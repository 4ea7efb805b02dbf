"""Blink's windows as the X server has them, and the person's own pointer and keys."""

import contextlib
import json
import os
import signal
from importlib.resources import files

import numpy as np
import psutil
from PIL import Image, ImageColor, ImageGrab
from Xlib import X, error

from rig.desktop import Rect
from rig.pictures import box_around
from rig.waiting import eventually

_TOKENS = json.loads(files("lattices.core").joinpath("design/tokens.json").read_bytes())
DARK, LIGHT = _TOKENS["dark"], _TOKENS["light"]


class Onlooker:
    """The person at an X11 `Desktop`."""

    def __init__(self, desktop):
        self.desktop = desktop

    def composite(self):
        """Start a compositor, so that windows can be translucent."""
        self.desktop.start("xcompmgr", "-n")
        eventually(lambda: self.desktop.x.get_selection_owner(self.desktop.atom("_NET_WM_CM_S0")))

    def windows(self):
        """The title and frame of each of Blink's windows that is showing, back to front."""
        desktop, found = self.desktop, []
        for window in [*map(desktop.window, desktop.wids), *desktop.root.query_tree().children]:
            with contextlib.suppress(error.BadWindow, error.BadDrawable):
                if "lattices-blink" in (window.get_wm_class() or ()) and desktop.is_showing(window):
                    title = window.get_full_property(desktop.atom("_NET_WM_NAME"), X.AnyPropertyType)
                    found.append((title.value.decode() if title else "", desktop.frame_of(window)))
        return found

    def frame(self, title):
        """Of the front window whose title starts so, or None. With a compositor it includes the shadow."""
        return next((frame for name, frame in reversed(self.windows()) if name.startswith(title)), None)

    def sees(self, title):
        return eventually(lambda: self.frame(title))

    def sees_no(self, title):
        eventually(lambda: not self.frame(title))

    def picture(self, frame=None):
        if not frame:  # python-xlib takes seconds over so many pixels
            return ImageGrab.grab(xdisplay=self.desktop.display)
        data = self.desktop.root.get_image(*frame, X.ZPixmap, 0xFFFFFFFF).data
        return Image.frombytes("RGB", (frame.w, frame.h), data, "raw", "BGRX")

    def pixel(self, x, y):
        return "#{:02x}{:02x}{:02x}".format(*self.picture(Rect(x, y, 1, 1)).getpixel((0, 0)))

    def click(self, x, y, button=1):
        self.desktop.run("xdotool", "mousemove", x, y, "click", button)

    def press(self, *keys):
        self.desktop.run("xdotool", "key", *keys)

    def type(self, text):
        self.desktop.run("xdotool", "type", "--delay", 0, "--", text)

    def keyboard_is_in(self):
        """The title of the window that gets the keys."""
        window = self.desktop.x.get_input_focus().focus
        with contextlib.suppress(error.BadWindow, AttributeError, TypeError):
            return window.get_full_property(self.desktop.atom("_NET_WM_NAME"), X.AnyPropertyType).value.decode()
        return None


def blink_pid(lattices):
    return lattices.call("daemon.status")["helpers"]["blink"]["pid"]


def kill_blink(lattices):
    process = psutil.Process(blink_pid(lattices))
    os.kill(process.pid, signal.SIGKILL)

    def gone():
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
        return True

    eventually(gone)


def find_colour(picture, colour, least=12):
    """The box around what has exactly this colour in a picture, or None. Specks, as in text, do not count."""
    matches = np.asarray(picture.convert("RGBX")).view("<u4")[..., 0] & 0xFFFFFF == int.from_bytes(
        ImageColor.getrgb(colour), "little"
    )
    return box_around(matches, least)


def middle(box):
    return box.x + box.w // 2, box.y + box.h // 2
