"""Actors on the screen: a face or a picture, its name, its speech and its panel."""

import asyncio
import os
from typing import Any

import msgspec
from PySide6.QtCore import QEasingCurve, QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, QUrl, QVariantAnimation
from PySide6.QtGui import QEnterEvent, QImage, QImageReader, QMouseEvent, QPainter
from PySide6.QtWidgets import QTextBrowser, QVBoxLayout

from lattices.core.api import LatticesError, Service
from lattices.core.blink.drawing import Drawing, Figure
from lattices.core.blink.loop import spawn
from lattices.core.blink.marks import Badge, Card, within
from lattices.core.blink.painting import Strokes, accent_of, draw_strokes, round_pen
from lattices.core.blink.shell import Shell
from lattices.core.blink.theme import ACCENT, font
from lattices.core.desktop.geometry import Rect
from lattices.core.domains.canvas.actors import Actor, Actors, Easing, Showing
from lattices.core.domains.canvas.drawings import MOST_EACH

_SIDE, _NAME_ROOM, _LARGEST_PICTURE = 52, 26, 416
_CURVE = QEasingCurve.Type
_EASINGS = {"linear": _CURVE.Linear, "easeInOut": _CURVE.InOutCubic, "spring": _CURVE.OutBack}
_STYLES = {"waiting": ("attention", "warning"), "done": ("green", "success"), "failed": ("red", "danger")}
# Strokes in a square from 0 to 26.
_FACES: dict[str, Strokes] = {
    "idle": [[(9, 10), (9, 13)], [(17, 10), (17, 13)], [(11, 18), (15, 18)]],
    "working": [[(11.5, 9), (11.5, 12)], [(19, 9), (19, 12)], [(12, 17), (14.5, 18), (17.5, 17)]],
    "waiting": [[(9, 8), (9, 13)], [(17, 8), (17, 13)], [(13, 18.5), (13, 18.6)]],
    "done": [
        [(7, 12), (9, 10), (11, 12)],
        [(15, 12), (17, 10), (19, 12)],
        [(10, 17), (12, 18.5), (14, 18.5), (16, 17)],
    ],
    "failed": [[(7, 9), (10, 11), (7, 13)], [(19, 9), (16, 11), (19, 13)], [(10.5, 19), (13, 17.5), (15.5, 19)]],
}


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Given nothing, Qt would read a local file by itself."""
        return QImage(1, 1, QImage.Format.Format_Alpha8) if kind == 2 else ""


class Sprite(Figure):
    def __init__(self, shell: Shell, actor: Actor) -> None:
        super().__init__(shell, f"Lattices actor {actor.id}", clickable=True)
        self.actor = actor
        self._image: QImage | None = None
        self._speech: Card | None = None
        self._panel: Drawing | None = None
        self._grip: QPoint | None = None
        self._dragged = False
        self._walk = QVariantAnimation(self)
        self._walk.valueChanged.connect(self._stand)
        self.setFont(font("small", bold=True))

    def become(self, actor: Actor, image: QImage | None) -> None:
        if (actor.x, actor.y) != (self.actor.x, self.actor.y):
            self._walk.stop()
        self.actor, self._image = actor, image or (self._image if os.path.isabs(actor.asset or "") else None)
        self.setAccessibleName(f"{actor.name or actor.id}, {actor.state}")
        if self._speech:
            self._speech.dispose()
        badge = Badge(self.theme, *_STYLES.get(actor.state, ("blue", "info")), side=22)
        title = f"Lattices speech {actor.id}"
        self._speech = Card(self.shell, title, badge, actor.message, "") if actor.message else None

    def appear(self) -> None:
        side = round(_SIDE * self.actor.scale)
        name = self.fontMetrics().horizontalAdvance(self.actor.name) + 20 if self.actor.name else 0
        self.present(self._around(self._middle(), QSize(max(side, name), side + _NAME_ROOM * bool(name))))
        if self._speech:
            self._speech.present(self._above(self._speech.natural_size()))

    def vanish(self, *, for_good: bool = False) -> None:
        self._walk.stop()
        for part in filter(None, (self._speech, self._panel, self)):
            part.dispose() if for_good else part.hide()

    def walk(self, to: Rect, milliseconds: int, easing: Easing) -> Actor:
        start = self._walk.currentValue() if self._walk.state() == self._walk.State.Running else self._middle()
        self._walk.stop()
        self.actor.x, self.actor.y = to.x, to.y
        self._walk.blockSignals(True)
        self._walk.setStartValue(start)
        self._walk.setEndValue(self._middle())
        self._walk.setDuration(max(1, milliseconds))
        self._walk.setEasingCurve(_EASINGS[easing])
        self._walk.setCurrentTime(0)
        self._walk.blockSignals(False)
        self._walk.start()
        return self.actor

    def attach(self, html: str | None, size: tuple[int, int]) -> Actor:
        if self._panel:
            self._panel.dispose()
        self._panel, self.actor.attached = None, html is not None
        if html is not None:
            self._panel, page = Drawing(self.shell, f"Lattices panel {self.actor.id}"), _Page()
            self._panel.level, self._panel_size = self.level + 2, QSize(*size)
            page.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            page.setHtml(html)
            QVBoxLayout(self._panel).addWidget(page)
        return self.actor

    def paint(self, painter: QPainter) -> None:
        actor, side = self.actor, round(_SIDE * self.actor.scale)
        body = QRectF((self.width() - side) // 2, 0, side, side)
        if actor.name:
            pill = QRectF(0, 0, self.fontMetrics().horizontalAdvance(actor.name) + 18, 21)
            pill.moveCenter(QPointF(self.width() / 2, side + 15))
            painter.setPen(self.theme.colour("line"))
            painter.setBrush(self.theme.colour("card"))
            painter.drawRoundedRect(pill, 10, 10)
            painter.setPen(self.theme.colour("ink"))
            painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, actor.name)
        if self._image:
            fitted = QRectF(
                QPointF(), self._image.size().toSizeF().scaled(body.size(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            fitted.moveCenter(body.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted, self._image)
        else:
            self._paint_face(painter, body)

    def enterEvent(self, event: QEnterEvent) -> None:
        if self._panel:
            self._panel.present(self._above(self._panel_size))

    def leaveEvent(self, event: QEvent) -> None:
        if self._panel:
            self._panel.hide()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip, self._dragged = event.globalPosition().toPoint() - self._middle(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            return
        middle = event.globalPosition().toPoint() - self._grip
        self._dragged = self._dragged or (middle - self._middle()).manhattanLength() > 4
        if self._dragged:
            self.actor.x, self.actor.y = self.shell.point_from_qt(middle)
            self._stand(middle)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.actor.target_app and not self._dragged:
            spawn(self.shell.daemon.call("windows.focus", {"app": self.actor.target_app}))

    def _paint_face(self, painter: QPainter, body: QRectF) -> None:
        asset = self.actor.asset or ""
        painter.translate(body.topLeft())
        painter.scale(body.width() / 26, body.width() / 26)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self.theme.colour(asset if asset in ACCENT else accent_of(asset or self.actor.id)))
        painter.drawRoundedRect(QRectF(0, 0, 26, 26), 8, 8)
        painter.setPen(round_pen(self.theme.colour("on-attention"), 2))
        draw_strokes(painter, _FACES.get(self.actor.state, _FACES["idle"]))

    def _middle(self) -> QPoint:
        return self.shell.point_to_qt(self.actor.x, self.actor.y)

    def _around(self, middle: QPoint, size: QSize) -> QRect:
        return QRect(middle - QPoint(size.width() // 2, round(_SIDE * self.actor.scale) // 2), size)

    def _above(self, size: QSize) -> QRect:
        card, area = self.card, self.shell.work_area(self.shell.display_at(self.card))
        top = card.top() - size.height() - 10
        corner = QPoint(card.center().x() - size.width() // 2, top if top > area.top() else card.bottom() + 10)
        return within(QRect(corner, size), area.adjusted(8, 8, -8, -8))

    def _stand(self, middle: QPoint) -> None:
        self.place(self._around(middle, self.size()))
        for part in (self._speech, self._panel):
            if part and part.isVisible():
                part.place(self._above(part.card.size()))
                part.redraw()


def _picture(path: str) -> QImage:
    reader = QImageReader(path if os.path.isfile(path) else "")
    if reader.size().isValid():
        reader.setScaledSize(reader.size().scaled(*[_LARGEST_PICTURE] * 2, Qt.AspectRatioMode.KeepAspectRatio))  # type: ignore[call-overload]
    if (image := reader.read()).isNull():
        raise LatticesError("invalid_params", f"{path} is not a picture.", "Name a PNG, JPEG, SVG, GIF or WebP file.")
    return image


class Troupe(Service):
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._sprites: dict[str, Sprite] = {}
        self._visible = True

    def find(self, id: str, agent: str | None) -> Sprite:
        if id not in self._sprites:
            hint = "canvas.actors.put makes one."
            raise LatticesError("actor_not_found", f"There is no actor {id!r}.", hint, list(self._sprites))
        if agent and self._sprites[id].actor.agent != agent:
            raise LatticesError("person_only", f"The actor {id} is another's.", "Use an id of your own.")
        return self._sprites[id]

    async def put(self, id: str, agent: str | None, changes: dict[str, Any]) -> Actor:
        asset = changes.get("asset", "")
        image = await asyncio.to_thread(_picture, asset) if os.path.isabs(asset) else None
        sprite = self.find(id, agent) if id in self._sprites else self._new(id, agent)
        sprite.become(msgspec.structs.replace(sprite.actor, **changes), image)
        if self._visible:
            sprite.appear()
        await self._shell.painted()
        return sprite.actor

    def reveal(self, action: Showing) -> Actors:
        wanted = {"show": True, "hide": False, "toggle": not self._visible}.get(action, self._visible)
        for sprite in self._sprites.values() if wanted != self._visible else ():
            sprite.appear() if wanted else sprite.vanish()
        self._visible = wanted
        return Actors(wanted, [each.actor for each in self._sprites.values()])

    def clear(self, id: str | None, owner: str | None, agent: str | None) -> list[str]:
        meant = [name for name, each in self._sprites.items() if each.actor.is_meant(id, owner, agent)]
        for sprite in [self.find(name, agent) for name in meant]:
            self._sprites.pop(sprite.actor.id).vanish(for_good=True)
        return meant

    def _new(self, id: str, agent: str | None) -> Sprite:
        if sum(each.actor.agent == agent for each in self._sprites.values()) >= MOST_EACH:
            message = f"{MOST_EACH} actors of yours are up, which is the limit."
            raise LatticesError("too_many_drawings", message, "Take some away with canvas.clear.")
        corner = self._shell.work_area().bottomRight() - QPoint(80 + len(self._sprites) % 8 * 110, 80)
        self._sprites[id] = Sprite(self._shell, Actor(id, agent, *self._shell.point_from_qt(corner)))
        return self._sprites[id]
