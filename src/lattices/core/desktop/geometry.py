"""Rectangles in logical pixels, with the origin at the top left of the whole desktop."""

from lattices.core.api import FrozenModel


class Rect(FrozenModel):
    x: int
    y: int
    w: int
    h: int

    def __str__(self) -> str:
        return f"{self.w}×{self.h} at {self.x},{self.y}"

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> "Rect":
        return cls(left, top, max(0, right - left), max(0, bottom - top))

    @property
    def right(self) -> int:
        return self.x + self.w

    @property
    def bottom(self) -> int:
        return self.y + self.h

    @property
    def size(self) -> tuple[int, int]:
        return self.w, self.h

    @property
    def middle(self) -> tuple[int, int]:
        return self.x + self.w // 2, self.y + self.h // 2

    @property
    def area(self) -> int:
        return self.w * self.h

    def __and__(self, other: "Rect") -> "Rect":
        left, top = max(self.x, other.x), max(self.y, other.y)
        return Rect.between(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def __or__(self, other: "Rect") -> "Rect":
        left, top = min(self.x, other.x), min(self.y, other.y)
        return Rect.between(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def contains(self, x: int, y: int) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def distance_to(self, other: "Rect") -> int:
        """How far the edge that differs most is from the other's."""
        return max(map(abs, (self.x - other.x, self.y - other.y, self.right - other.right, self.bottom - other.bottom)))

    def grown(self, left: int, right: int, top: int, bottom: int) -> "Rect":
        return Rect.between(self.x - left, self.y - top, self.right + right, self.bottom + bottom)

    def moved(self, dx: int, dy: int) -> "Rect":
        return Rect(self.x + dx, self.y + dy, self.w, self.h)

    def kept_inside(self, area: "Rect") -> "Rect":
        """Slid into an area, and cut to its size if it is larger."""
        w, h = min(self.w, area.w), min(self.h, area.h)
        return Rect(max(area.x, min(self.x, area.right - w)), max(area.y, min(self.y, area.bottom - h)), w, h)
