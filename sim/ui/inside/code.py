"""Source code, with the running line lit and each line's values beside it."""

from pygame import FRect

from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.theme import mix
from sim.ui.inside.sheet import TYPE
from sim.views.inside import Listing

LINE = 14.5


def draw_code(canvas: Canvas, area: FRect, code: Listing) -> None:
    """Draws the listing.

    If it does not all fit, it starts at the lit line's function, or as near to that as the lit line allows.
    """
    theme, inner, lit = canvas.theme, area.inflate(-20, -8), code.lit or 0
    canvas.box(area, theme.well, 8)
    fitting = int(inner.h / LINE + 0.01)
    start = max((at for at, line in enumerate(code.lines[: lit + 1]) if line.file), default=0)
    first = max(min(max(start, lit + 1 - fitting), len(code.lines) - fitting), 0)
    shown = list(enumerate(code.lines))[first : first + fitting]
    if shown and shown[-1][1].file:  # A function's first line says nothing without the next.
        shown.pop()
    for number, line in shown:
        y, right = inner.y + (number - first + 0.5) * LINE, inner.right
        if number == code.lit:
            canvas.box(FRect(area.x + 4, y - LINE / 2, area.w - 8, LINE), mix(theme.well, theme.accent, 0.25), 3)
        text, ink = line.value or (line.file, "faint")
        right = canvas.text(text, right, y, TYPE, canvas.colour(ink), RIGHT, room=inner.w * 0.45).x - 12
        x = inner.x + canvas.measure(" ", TYPE, "mono") * (len(line.text) - len(line.text.lstrip()))
        colour = theme.text if number == code.lit else theme.soft if line.ran or line.file else theme.faint
        canvas.text(line.text.lstrip(), x, y, TYPE, colour, face="mono", room=right - x)
