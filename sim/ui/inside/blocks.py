"""The blocks that a beat is made of: how much room each needs, and how it is drawn."""

import numpy as np
import pygame
from pygame import FRect

from sim.ui.drawing import layout
from sim.ui.drawing.canvas import CENTRE, LEFT, RIGHT, Canvas
from sim.ui.drawing.model_shapes import draw_bin_track
from sim.ui.drawing.theme import BODY, mix
from sim.ui.inside import network
from sim.ui.inside.sheet import TYPE, draw_sheet
from sim.ui.maps.scenes.picture import draw_picture
from sim.ui.panels import equation_layout
from sim.views.ink import Label
from sim.views.inside import Batch, Binning, Block, Bowl, Countdown, Heat, MemoryStrip, Sheet, Sum, Symbols, Wiring
from sim.views.scenes import WorldPicture

ROW = 14.5
SHADES = 33


def needs(canvas: Canvas, block: Block, width: float) -> tuple[float, float]:
    """A block's least height, and how much more it can use."""
    match block:
        case Label():
            return canvas.paragraph_height(block.text, width, TYPE), 0
        case Symbols():
            return 21, 8
        case Sum():
            return equation_layout.flowing_lines(canvas, width, block.groups, TYPE) * equation_layout.ROW * TYPE, 4
        case Sheet():
            return ROW * (len(block.rows) + 1), 6 * (len(block.rows) + 1)
        case Binning():
            return ROW * len(block.measurements), 8 * len(block.measurements)
        case MemoryStrip() | Countdown():
            return 20, 8
        case Wiring():
            return 84, 200
        case Bowl() | Batch():
            return 70, 300
    return 38, 110


def draw_block(canvas: Canvas, area: FRect, block: Block) -> None:
    match block:
        case Label():
            canvas.paragraph(block.text, area, TYPE, canvas.colour(block.ink))
        case Symbols():
            equation_layout.draw_symbols(canvas, area, block.terms, equation_layout.Lettering(BODY))
        case Sum():
            equation_layout.draw_flowing(canvas, area, block.groups, TYPE)
        case Sheet():
            draw_sheet(canvas, area, block)
        case Binning():
            _draw_binning(canvas, area, block)
        case Bowl():
            _draw_bowl(canvas, area, block)
        case Heat():
            _draw_heat(canvas, area.inflate(0, -4), block)
        case WorldPicture():
            draw_picture(canvas, area.inflate(0, -4), block)
        case MemoryStrip():
            network.draw_memory(canvas, area, block)
        case Batch():
            network.draw_batch(canvas, area, block)
        case Countdown():
            network.draw_countdown(canvas, area, block)
        case Wiring():
            network.draw_wiring(canvas, area, block)


def _draw_binning(canvas: Canvas, area: FRect, binning: Binning) -> None:
    theme = canvas.theme
    for row, each in zip(layout.rows(area, len(binning.measurements), 0), binning.measurements, strict=True):
        value = canvas.text(each.value, row.x + 96, row.centery, TYPE, align=RIGHT)
        canvas.text(each.symbol, row.x, row.centery, TYPE, theme.soft, room=value.x - row.x - 3)
        canvas.text(f"bin {each.lit}", row.right, row.centery, TYPE, theme.accent, RIGHT)
        track = FRect(row.x + 104, row.centery - 4, row.w - 142, 8)
        draw_bin_track(canvas, track, each.bins, each.lit)
        canvas.fill(FRect(track.x + each.share * track.w - 0.75, track.y - 2, 1.5, 12), theme.text)


def _draw_bowl(canvas: Canvas, area: FRect, bowl: Bowl) -> None:
    """The estimate is hollow before the update, and solid after it."""
    theme, (labels, frame) = canvas.theme, layout.take_bottom(area.inflate(-16, -4), 13, 5)

    def on_curve(place: float) -> tuple[float, float]:
        return frame.centerx + place * frame.w / 2, frame.bottom - place * place * frame.h

    canvas.path([on_curve(place) for place in np.linspace(-1, 1, 33).tolist()], theme.soft, 1.5)
    canvas.text(bowl.losses, frame.centerx, frame.y + 7, TYPE, align=CENTRE)
    for y in np.arange(frame.y + 20, frame.bottom, 5).tolist():
        canvas.fill(FRect(frame.centerx - 0.5, y, 1, 2.5), theme.good)
    target = canvas.text(f"y = {bowl.target}", frame.centerx, labels.centery, TYPE, theme.good, CENTRE)
    side = RIGHT if bowl.before > 0 else LEFT
    if bowl.before:
        canvas.text(
            bowl.estimate, area.x + side * area.w, labels.centery, TYPE, theme.better, side, room=target.x - area.x
        )
    canvas.dot(*on_curve(bowl.before), 5.5, theme.better)
    canvas.dot(*on_curve(bowl.before), 3.8, theme.card)
    if bowl.after is not None:
        canvas.dot(*on_curve(bowl.after), 4.2, theme.better)


def _draw_heat(canvas: Canvas, area: FRect, heat: Heat) -> None:
    """The words go beside the map, or under it if that leaves it larger."""
    theme, (rows, columns) = canvas.theme, heat.shares.shape
    under = layout.take_bottom(area, canvas.paragraph_height(heat.words, area.w, TYPE), 2)
    words, room = max(
        under, layout.take_right(area, area.w * 0.56, 6), key=lambda way: min(way[1].w / heat.aspect, way[1].h)
    )
    width = min(room.w, room.h * heat.aspect)
    frame = FRect(room.x, room.centery - width / heat.aspect / 2, width, width / heat.aspect)
    words = words if words is under[0] else FRect(frame.right + 8, area.y, area.right - frame.right - 8, area.h)
    high = min(canvas.paragraph_height(heat.words, words.w, TYPE), words.h + 8)
    canvas.paragraph(heat.words, words.inflate(0, high - words.h), TYPE, theme.soft)

    ramp = [
        mix(theme.neutral, canvas.colour(heat.inks[share > 0]), abs(share))
        for share in np.linspace(-1, 1, SHADES).tolist()
    ]
    shades = np.where(heat.blocked, SHADES, np.rint((heat.shares + 1) * (SHADES // 2)).astype(int))
    box = canvas.pixels(frame)
    if box.w > 0 and box.h > 0:
        small = pygame.surfarray.make_surface(np.array([*ramp, theme.well], np.uint8)[shades.T])
        canvas.surface.blit(pygame.transform.scale(small, box.size), box)
    if frame.w / columns > 6:
        for column in range(1, columns):
            canvas.fill(FRect(frame.x + column * frame.w / columns - 0.5, frame.y, 1, frame.h), theme.card)
        for row in range(1, rows):
            canvas.fill(FRect(frame.x, frame.y + row * frame.h / rows - 0.5, frame.w, 1), theme.card)
    for down, across, ink in heat.marks:
        at = frame.x + across * frame.w, frame.y + down * frame.h
        canvas.dot(*at, 4, theme.well)
        canvas.dot(*at, 2.8, canvas.colour(ink))
