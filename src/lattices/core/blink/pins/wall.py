"""All the pins of a desktop."""

from collections import defaultdict
from functools import partial

from PySide6.QtCore import QRect, QSize

from lattices.core.api import Service
from lattices.core.blink.pins.stacking import Size, stacked
from lattices.core.blink.pins.window import SMALLEST, PinWindow
from lattices.core.blink.shell import Shell
from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import display_of
from lattices.core.domains.canvas.cues import short_name
from lattices.core.domains.notes.pinboard import Content, Pin

_WIDTH, _TALLEST = 360, 520


def _rect(area: QRect) -> Rect:
    return Rect(area.x(), area.y(), area.width(), area.height())


class Wall(Service):
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._pins: list[Pin] = []
        self._windows: dict[str, PinWindow] = {}
        #: Each pin's size, and what it was worked out from.
        self._sizes: dict[str, tuple[Pin, Size]] = {}
        shell.watchers.append(self._measure_anew)
        shell.theme.watchers.append(self._measure_anew)

    def show(self, pins: list[Pin], contents: dict[str, Content]) -> dict[str, Rect]:
        for note in self._windows.keys() - {each.id for each in pins}:
            self._windows.pop(note).dispose()
            self._sizes.pop(note, None)
        for pin in pins:
            if content := contents.get(pin.id):
                (self._windows.get(pin.id) or self._open(pin)).hear(content)
                self._sizes.pop(pin.id, None)
        self._pins = [each for each in pins if each.id in self._windows]
        self._arrange()
        return {note: window.frame for note, window in self._windows.items()}

    def bring_forward(self, note: str, *, keyboard: bool, edit: bool) -> None:
        if not (window := self._windows.get(note)):
            return
        window.present()
        if keyboard:
            for other in self._windows.values():
                if other is not window and other.has_keyboard:
                    other.rest()
            window.edit() if edit else window.read()

    def _open(self, pin: Pin) -> PinWindow:
        window = self._windows[pin.id] = PinWindow(self._shell, pin.id)
        window.by = pin.by and short_name(pin.by)
        window.changed.connect(partial(self._measure_anew, pin.id))
        window.passed_on.connect(partial(self._pass_on, pin.id))
        return window

    def _pass_on(self, note: str, step: int) -> None:
        notes = list(self._windows)
        self.bring_forward(notes[(notes.index(note) + step) % len(notes)], keyboard=True, edit=False)

    def _measure_anew(self, note: str | None = None) -> None:
        self._sizes = {each: size for each, size in self._sizes.items() if note not in (None, each)}
        self._arrange()

    def _size(self, pin: Pin) -> Size:
        if pin.id not in self._sizes or self._sizes[pin.id][0] != pin:
            asked = self._shell.to_qt(Rect(pin.x or 0, pin.y or 0, pin.w or 1, pin.h or 1))
            width = max(asked.width() if pin.w else _WIDTH, SMALLEST.width())
            width = min(width, self._shell.work_area(self._display(pin)).width())
            needed = self._windows[pin.id].height_for(width)
            size = QSize(width, asked.height() if pin.h else min(needed, _TALLEST)).expandedTo(SMALLEST)
            self._sizes[pin.id] = pin, Size(size.width(), size.height())
        return self._sizes[pin.id][1]

    def _display(self, pin: Pin) -> int:
        """Its own, or another while that is unplugged."""
        if pin.x is None or pin.y is None:
            return min(pin.display, len(self._shell.displays) - 1)
        return display_of(Rect(pin.x, pin.y, pin.w or _WIDTH, pin.h or SMALLEST.height()), self._shell.displays)

    def _arrange(self) -> None:
        stacks: defaultdict[tuple[int, str], list[Pin]] = defaultdict(list)
        for pin in self._pins:
            if pin.x is None or pin.y is None:
                stacks[self._display(pin), pin.at].append(pin)
            elif not self._windows[pin.id].in_hand:
                corner = self._shell.point_to_qt(pin.x, pin.y)
                area = _rect(self._shell.work_area(self._display(pin)))
                self._place(pin, Rect(corner.x(), corner.y(), *self._size(pin)).kept_inside(area))
        for (display, spot), pins in stacks.items():
            frames = stacked(spot, list(map(self._size, pins)), _rect(self._shell.work_area(display)))
            for pin, frame in zip(pins, frames, strict=True):
                self._place(pin, frame)

    def _place(self, pin: Pin, frame: Rect) -> None:
        window, card = self._windows[pin.id], QRect(frame.x, frame.y, frame.w, frame.h)
        if not window.isVisible():
            window.present(card)
        elif card != window.card and not window.in_hand:
            window.place(card)
