"""A rectangle, with y running downwards."""

from collections.abc import Iterable
from typing import NamedTuple

Size = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float

    @property
    def size(self) -> Size:
        return self.w, self.h

    @property
    def centre(self) -> Size:
        return self.x + self.w / 2, self.y + self.h / 2

    def centred_at(self, x: float, y: float) -> "Box":
        return Box(float(x - self.w / 2), float(y - self.h / 2), self.w, self.h)

    def inflate(self, wider: float, higher: float) -> "Box":
        return Box(self.x - wider / 2, self.y - higher / 2, self.w + wider, self.h + higher)

    def overlaps(self, others: Iterable["Box"]) -> int:
        """How many of the other boxes this one overlaps."""
        x, y, w, h = self
        return sum(x < each.x + each.w and each.x < x + w and y < each.y + each.h and each.y < y + h for each in others)

    def contains(self, other: "Box") -> bool:
        return 0 <= other.x - self.x <= self.w - other.w and 0 <= other.y - self.y <= self.h - other.h
