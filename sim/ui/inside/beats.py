"""The three beats side by side, each a card of blocks, with the code under them."""

from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.theme import BODY
from sim.ui.drawing.zoom import zoomed
from sim.ui.inside.blocks import draw_block, needs
from sim.ui.inside.code import LINE, draw_code
from sim.ui.panels.equation import draw_card
from sim.views.cards import Message
from sim.views.inside import Beat, InsideView

GAP, PADDING, TITLE = 7, 8, 19
LEAST_BEATS = 236  # The code gives way to cards of this height.


def draw_inside(canvas: Canvas, area: FRect, inside: InsideView) -> None:
    with zoomed(canvas, area, (900, 430), 1.6, always=True) as (large, room):
        if inside.sentence:
            line, room = layout.take_bottom(room, 16, GAP)
            large.text(inside.sentence, *line.center, BODY, align=CENTRE, room=line.w)
        if inside.code:
            lines = max(min(int((room.h - LEAST_BEATS - GAP - 8) / LINE), 9), 4)
            place, room = layout.take_bottom(room, lines * LINE + 8, GAP)
            large.part(draw_code, place, inside.code)
        if isinstance(inside.beats, Message):
            draw_card(large, room, inside.beats)
            return
        for number, (place, beat) in enumerate(zip(layout.columns(room, 3, GAP), inside.beats, strict=True)):
            large.part(_draw_beat, place, beat, number == inside.playing)


def _draw_beat(canvas: Canvas, area: FRect, beat: Beat, playing: bool) -> None:
    theme = canvas.theme
    canvas.box(area, theme.card, 8)
    if playing:
        canvas.box(area, theme.accent, 8, stroke=1.5)
    top, body = layout.take_top(area.inflate(-2 * PADDING, -PADDING), TITLE, 1)
    title = canvas.text(beat.title, top.x, top.centery, BODY, theme.text if beat.blocks else theme.faint, face="bold")
    room = top.right - title.right - 6
    canvas.text(beat.aside.text, top.right, top.centery, BODY - 1, canvas.colour(beat.aside.ink), RIGHT, room=room)

    wanted = [needs(canvas, block, body.w) for block in beat.blocks]
    while len(wanted) > 1 and sum(least + 2 for least, _ in wanted) > body.h:
        wanted.pop()
    spare, growth = body.h - sum(least + 2 for least, _ in wanted) - 2, sum(more for _, more in wanted)
    for block, (least, more) in zip(beat.blocks, wanted, strict=False):
        place, body = layout.take_top(body, least + more * min(spare / (growth or 1), 1), 2)
        draw_block(canvas, place, block)
