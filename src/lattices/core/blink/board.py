"""The drawings that are up: where each goes, and when it ends."""

import asyncio
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import QPoint, QRect, QSize

from lattices.core.api import LatticesError, Service
from lattices.core.blink.drawing import Drawing
from lattices.core.blink.marks import COLOURS, Arrow, Badge, Card, Outline, Tag, within
from lattices.core.blink.shell import Shell
from lattices.core.domains.canvas.cues import short_name
from lattices.core.domains.canvas.drawings import MOST_EACH, Sketch

D = TypeVar("D", bound=Drawing)

_GAP, _EDGE = 8, 40


@dataclass
class _Up:
    sketch: Sketch
    parts: list[Drawing]
    expiry: asyncio.TimerHandle | None


class Board(Service):
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._up: dict[str, _Up] = {}

    def draw(self, sketch: Sketch) -> None:
        if old := self._up.get(sketch.id):
            _require_own(old.sketch, sketch.agent)
        elif sum(each.sketch.owner == sketch.owner for each in self._up.values()) >= MOST_EACH:
            message = f"{sketch.owner} has {MOST_EACH} drawings up, which is the limit."
            raise LatticesError("too_many_drawings", message, "Take some away with canvas.clear.")
        seconds = sketch.ttl_ms / 1000
        expiry = asyncio.get_running_loop().call_later(seconds, self.erase, sketch.id) if seconds else None
        self._up[sketch.id] = _Up(sketch, self._parts(sketch), expiry)
        self._take_down(old)

    def erase(self, id: str) -> None:
        self._take_down(self._up.pop(id, None))

    def clear(self, id: str | None, owner: str | None, agent: str | None) -> list[str]:
        chosen = [each.sketch for each in self._up.values() if each.sketch.is_meant(id, owner, agent)]
        for sketch in chosen:
            _require_own(sketch, agent)
        for sketch in chosen:
            self.erase(sketch.id)
        return [sketch.id for sketch in chosen]

    def _take_down(self, up: _Up | None) -> None:
        if up and up.expiry:
            up.expiry.cancel()
        for part in up.parts if up else ():
            part.dispose()

    def _parts(self, sketch: Sketch) -> list[Drawing]:
        shell, token, title = self._shell, COLOURS[sketch.style], f"Lattices {sketch.kind} {sketch.id}"
        target = shell.to_qt(sketch.at) if sketch.at else QRect()
        if sketch.kind == "highlight":
            outline = self._dressed(Outline(shell, title, token), sketch)
            outline.surround(target)
            return [outline, *self._caption(sketch, target.topLeft() - QPoint(4, 10), (0, 1))]
        if sketch.kind == "arrow" and sketch.tip:
            tail, tip = target.topLeft(), shell.point_to_qt(*sketch.tip)
            arrow = self._dressed(Arrow(shell, title, token, tail, tip), sketch)
            arrow.present(arrow.area)
            return [arrow, *self._caption(sketch, tail, (0.5, 1 if tail.y() <= tip.y() else 0))]
        everywhere = sketch.display is None and sketch.placement not in ("point", "cursor")
        return [self._words(sketch, title, each) for each in (range(len(shell.displays)) if everywhere else [None])]

    def _caption(self, sketch: Sketch, at: QPoint, anchor: tuple[float, float]) -> list[Drawing]:
        if not sketch.text:
            return []
        tag = Tag(self._shell, f"Lattices caption {sketch.id}", sketch.words, COLOURS[sketch.style])
        size = self._dressed(tag, sketch).natural_size()
        corner = at - QPoint(round(size.width() * anchor[0]), round(size.height() * anchor[1]))
        tag.present(self._in_sight(QRect(corner, size)))
        return [tag]

    def _words(self, sketch: Sketch, title: str, display: int | None) -> Drawing:
        shell, token = self._shell, COLOURS[sketch.style]
        part: Card | Tag
        if sketch.kind == "label" and not sketch.dismissible:
            part = Tag(shell, title, sketch.words, token)
        else:
            badge = Badge(shell.theme, token, sketch.sign or ("playful" if sketch.kind == "pet" else sketch.style))
            by = short_name(sketch.agent) if sketch.agent else ""
            detail = " · ".join(filter(None, (by, sketch.detail)))
            part = Card(shell, title, badge, sketch.text, detail, sketch.dismissible)
            part.clicked.connect(lambda: self.erase(sketch.id))
        size = self._dressed(part, sketch).natural_size()
        part.present(self._spot(sketch, size, sketch.display if display is None else display))
        return part

    def _spot(self, sketch: Sketch, size: QSize, display: int | None) -> QRect:
        shell = self._shell
        if sketch.at:
            return self._in_sight(QRect(shell.to_qt(sketch.at).topLeft(), size))
        if sketch.placement == "cursor":
            return self._in_sight(QRect(shell.pointer() + QPoint(16, 20), size))
        area, card = shell.work_area(display), QRect(QPoint(), size)
        card.moveCenter(area.center())
        if sketch.placement == "top":
            card.moveTop(area.top() + _EDGE)
        elif sketch.placement == "bottom":
            card.moveBottom(area.bottom() - _EDGE)
        replaced = self._up[sketch.id].parts if sketch.id in self._up else []
        taken = [
            each.card
            for each in shell.showing
            if (each.guarded or isinstance(each, Card | Tag)) and each not in replaced
        ]
        while other := next((each for each in taken if each.intersects(card)), None):
            upwards = sketch.placement == "bottom"
            card.moveTop(other.top() - _GAP - card.height() if upwards else other.bottom() + 1 + _GAP)
        return within(card, area)

    def _in_sight(self, card: QRect) -> QRect:
        return within(card, self._shell.work_area(self._shell.display_at(card)))

    def _dressed(self, part: D, sketch: Sketch) -> D:
        part.level = Drawing.level + sketch.z_index / 1000
        part.setWindowOpacity(sketch.opacity)
        return part


def _require_own(sketch: Sketch, agent: str | None) -> None:
    if agent and sketch.agent != agent:
        raise LatticesError("person_only", f"The drawing {sketch.id} is another's.", "Use an id of your own.")
