"""Numbers in rows and columns, each in a box."""

from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.views.inside import Sheet

TYPE = 11
LEAST_NAME = 46
PADDING, GAP = 6, 3


def draw_sheet(canvas: Canvas, area: FRect, sheet: Sheet) -> None:
    theme, (top, *lines) = canvas.theme, layout.rows(area, len(sheet.rows) + 1, 0)
    names, *widths = (
        max(canvas.measure(each.text, TYPE) for each in column) + PADDING
        for column in zip(sheet.headings, *sheet.rows, strict=True)
    )
    columns = {at: width + GAP for at, width in enumerate(widths, 1)}
    for column in sheet.spare:
        if sum(columns.values()) + min(names, LEAST_NAME) > area.w:
            del columns[column]
    x = area.x + min(names, area.w - sum(columns.values()))
    more = (area.right - x - sum(columns.values())) / len(columns)
    canvas.text(sheet.headings[0].text, area.x, top.centery, TYPE, theme.soft, room=x - area.x)
    for line, row in zip(lines, sheet.rows, strict=True):
        name, runs_on = row[0], not row[1].text  # A name may run on into an empty column.
        room = x - area.x + runs_on * (next(iter(columns.values())) + min(more, 24))
        canvas.text(name.text, area.x, line.centery, TYPE, canvas.colour(name.ink), room=room)
    for column, width in columns.items():
        left, width, heading = x + GAP, width + min(more, 24) - GAP, sheet.headings[column]
        canvas.text(heading.text, left + width / 2, top.centery, TYPE, canvas.colour(heading.ink), CENTRE)
        for line, (text, ink, lit) in zip(lines, (row[column] for row in sheet.rows), strict=True):
            box = FRect(left, line.y + 1, width, line.h - 2)
            if text:
                canvas.box(box, theme.backdrop, 3)
            if lit:
                canvas.box(box, theme.better, 3, stroke=1.2)
            canvas.text(text, *box.center, TYPE, canvas.colour(ink), CENTRE)
        x = left + width
    if sheet.totalled:
        canvas.fill(FRect(area.x, lines[-1].y - 0.5, x - area.x, 0.8), theme.faint)
