"""The header and the footer."""

from pygame import FRect

from sim.ui.drawing import widgets
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.theme import BODY, TITLE, mix
from sim.views.screen import Header, KeyHints, Notice

NAME = "TD Lab"
KEY_GAP = 16


def _pause_button(canvas: Canvas, header: FRect) -> FRect:
    return FRect(16 + canvas.measure(NAME, TITLE, "bold") + 22, header.centery - 13, 94, 26)


def draw_header(canvas: Canvas, area: FRect, header: Header) -> None:
    theme, y, pill = canvas.theme, area.centery, _pause_button(canvas, area)
    canvas.fill(area, theme.backdrop)
    canvas.hotspot(area, zone="keys")
    canvas.text(NAME, 16, y, TITLE, face="bold")
    canvas.box(pill, mix(theme.backdrop, theme.soft, 0.28 if canvas.hovering(pill) else 0.16), 13)
    icon, colour, words = ("pause", theme.better, "Paused") if header.paused else ("play", theme.good, "Running")
    canvas.icon(icon, pill.x + 17, y, 11, colour)
    canvas.text(words, pill.x + 30, y)
    canvas.hotspot(pill, ("pause",))

    x = pill.right + 16
    for button, left in ((header.slower, x), (header.faster, x + 116)):
        canvas.hotspot(widgets.keycap(canvas, left, y, button.key).inflate(10, 10), button.command, tip=button.tip)
    canvas.text(header.speed, x + 68, y, BODY, theme.soft, CENTRE)
    widgets.shortcuts(canvas, area.right - 16, y, header.overlays, 16)


def draw_recording(canvas: Canvas, header: FRect, length: str) -> None:
    x, theme = _pause_button(canvas, header).right + 168, canvas.theme
    tag = widgets.tag(canvas, x, header.centery, f"● Recording {length}", theme.bad, theme.backdrop)
    canvas.hotspot(tag, ("request", "record"), tip="Stop recording")


def draw_footer(canvas: Canvas, area: FRect, footer: Notice | KeyHints) -> None:
    canvas.fill(area, canvas.theme.backdrop)
    if isinstance(footer, Notice):
        _draw_notice(canvas, area.inflate(-24, -10), footer)
        return
    canvas.hotspot(area, zone="keys")
    widths = {button: widgets.shortcut_width(canvas, button) for button in footer.keys}
    for key in footer.spare:
        if sum(widths.values()) + KEY_GAP * len(widths) > area.w - 18:
            widths = {button: width for button, width in widths.items() if button.key != key}
    x = 16.0
    for button, width in widths.items():
        widgets.shortcut(canvas, x, area.centery, button)
        x += width + KEY_GAP


def _draw_notice(canvas: Canvas, card: FRect, notice: Notice) -> None:
    colour = canvas.colour(notice.ink)
    canvas.box(card, mix(canvas.theme.backdrop, colour, 0.2), 8)
    canvas.dot(card.x + 14, card.centery, 3.5, colour)
    canvas.hotspot(card, ("dismiss",))
    right = widgets.shortcuts(canvas, card.right - 14, card.centery, notice.choices, 14)
    canvas.text(notice.text, card.x + 26, card.centery, room=right - card.x - 22)
