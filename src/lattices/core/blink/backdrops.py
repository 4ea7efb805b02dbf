"""A flat colour behind chosen windows, and the outline of the window that a click would pick."""

from PySide6.QtCore import QMargins, Qt, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from lattices.core.api import Service
from lattices.core.blink.board import Board
from lattices.core.blink.loop import spawn
from lattices.core.blink.marks import Outline
from lattices.core.blink.shell import Shell
from lattices.core.blink.surface import Surface
from lattices.core.desktop.geometry import Rect
from lattices.core.domains.canvas.backdrops import Backdrop
from lattices.core.domains.canvas.drawings import Sketch


class _Piece(Surface):
    level = -10
    shadow = QMargins()
    radius = 0
    listed = False

    def __init__(self, shell: Shell, backdrop: Backdrop) -> None:
        super().__init__(shell, "Lattices backdrop")
        self.backdrop = backdrop

    def reshape(self, *, anew: bool = False) -> None:
        """It is a plain rectangle."""

    def paint(self, painter: QPainter) -> None:
        colour = QColor(f"#{self.backdrop.colour}")
        colour.setAlphaF(self.backdrop.opacity if self.composited else 1)
        painter.fillRect(self.rect(), colour)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        spawn(self.shell.daemon.call(self.backdrop.ended_by))


class Backdrops(Service):
    """No protocol puts a window just behind another app's. So a backdrop lies on top, in pieces around its subjects."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._pieces: list[_Piece] = []

    def remove(self) -> None:
        self.show(None)

    def show(self, backdrop: Backdrop | None) -> None:
        frames = backdrop.pieces if backdrop else []
        while len(self._pieces) > len(frames):
            self._pieces.pop().dispose()
        if backdrop:
            self._pieces += [_Piece(self._shell, backdrop) for _ in frames[len(self._pieces) :]]
            for piece, frame in zip(self._pieces, frames, strict=True):
                piece.backdrop = backdrop
                piece.present(self._shell.to_qt(frame))
                piece.update()


class Picking(Service):
    def __init__(self, shell: Shell, board: Board) -> None:
        self._shell = shell
        self._board = board
        self._prompt = ""
        self._frames: list[Rect] = []
        self._outline = Outline(shell, "Lattices pick", "blue")
        self._under: Rect | None = None
        # The daemon holds the pointer meanwhile, so no motion is reported here.
        self._looking = QTimer(interval=40, timerType=Qt.TimerType.CoarseTimer)
        self._looking.timeout.connect(self._look)

    def begin(self, prompt: Sketch, frames: list[Rect]) -> None:
        """The frames go from front to back."""
        self._prompt = prompt.id
        self._board.erase(prompt.id)
        self._board.draw(prompt)
        if not self._shell.x.wayland:  # which does not tell where the pointer is
            self._frames = frames
            self._looking.start()

    def end(self) -> None:
        self._board.erase(self._prompt)
        self._looking.stop()
        self._frames = []
        self._look()

    def _look(self) -> None:
        at = self._shell.point_from_qt(self._shell.pointer())
        under = next((each for each in self._frames if each.contains(*at)), None)
        if under != self._under:
            self._under = under
            self._outline.surround(self._shell.to_qt(under)) if under else self._outline.hide()
