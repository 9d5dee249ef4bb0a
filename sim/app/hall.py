"""What the hall view shows: the world, and only the parts that the point needs."""

from dataclasses import dataclass

PARTS = ("world", "map", "formula", "details", "model", "curve", "errors", "curves", "inside", "code")
INSIDE = ("inside", "code")
GLIDE_SECONDS = 0.5


@dataclass
class Hall:
    on: bool = False
    inside: bool = False  # The user has asked for the inside view. The ordinary window can show that too.
    chosen: tuple[str, ...] | None = None  # The parts that a lesson asks for.
    parts: tuple[str, ...] = ("world", "map", "formula")
    # It differs between scenes whose captions take different amounts of room, so that parts glide.
    footer: object = None
    glide: float = 1.0  # How far the parts have moved to their present places, from 0 to 1.
    _staged: object = None

    @property
    def asked(self) -> tuple[str, ...]:
        """The parts that the user or a lesson has asked for."""
        return INSIDE if self.inside else self.chosen or ()

    def tick(self, seconds: float, panels: list[int], slow: bool) -> None:
        """`panels` are the visible ones. With no lesson to choose, single steps get the formula and speed a curve."""
        self.parts = self.asked or ("world", "map", "formula" if slow and len(panels) == 1 else "curve")
        staged = (self.parts, panels, self.footer) if self.on else None
        moved = None not in (staged, self._staged) and staged != self._staged
        self.glide, self._staged = 0.0 if moved else min(self.glide + seconds / GLIDE_SECONDS, 1.0), staged
