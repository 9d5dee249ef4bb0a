"""The header and the footer."""

import math

from pygame import FRect

from sim.app.app import App, MenuItem
from sim.numerals import count, plain
from sim.ui.drawing import widgets
from sim.ui.drawing.canvas import CENTRE, Canvas
from sim.ui.drawing.theme import BODY, TITLE, Colour, mix
from sim.ui.input.keys import BINDINGS

OVERLAY_KEYS = {"q": "Q-values", "t": "TD errors", "a": "Policy", "c": "vs exact"}
FOOTER_KEYS = ("space", "n", "b", "e", "r", "tab", "f", "o", "m", "w", "l", "v", "?")
DROPPED_FIRST = ("e", "tab", "w", "v", "m", "f")
GREETING = (
    "These agents are learning by trial and error, and blue marks the moves that they rate highly.   "
    "+ speeds them up · Space pauses · L opens the lessons"
)


def speed_label(speed: float) -> str:
    return "Flat out" if math.isinf(speed) else f"Speed ×{count(speed) if speed >= 1000 else plain(speed)}"


def draw_header(canvas: Canvas, area: FRect, app: App, recording: str | None) -> None:
    theme, y = canvas.theme, area.centery
    canvas.fill(area, theme.backdrop)
    name = canvas.text("TD Lab", 16, y, TITLE, face="bold")

    pill = FRect(name.right + 22, y - 13, 94, 26)
    canvas.box(pill, mix(theme.backdrop, theme.soft, 0.28 if canvas.hovering(pill) else 0.16), 13)
    canvas.icon("pause" if app.paused else "play", pill.x + 17, y, 11, theme.better if app.paused else theme.good)
    canvas.text("Paused" if app.paused else "Running", pill.x + 30, y)
    canvas.hotspot(pill, ("pause",))

    x = pill.right + 16
    for key, left in (("-", x), ("+", x + 116)):
        cap = widgets.keycap(canvas, left, y, BINDINGS[key].cap)
        canvas.hotspot(cap.inflate(10, 10), BINDINGS[key].command, tip=BINDINGS[key].help)
    canvas.text(speed_label(app.speed), x + 68, y, BODY, theme.soft, CENTRE)
    if recording:
        tag = widgets.tag(canvas, x + 152, y, f"● Recording {recording}", theme.bad, theme.backdrop)
        canvas.hotspot(tag, BINDINGS["v"].command, tip="Stop recording")

    x = area.right - 16
    for key, label in reversed(OVERLAY_KEYS.items()):
        binding = BINDINGS[key]
        x -= widgets.shortcut_width(canvas, binding.cap, label)
        widgets.shortcut(canvas, x, y, binding.cap, label, binding.command, binding.command[1] in app.panel.shown)
        x -= 16


def draw_footer(canvas: Canvas, area: FRect, app: App) -> None:
    canvas.fill(area, canvas.theme.backdrop)
    if app.offer and not app.notice:
        _draw_offer(canvas, area, app.offer)
        return
    if app.notice or app.greeting:
        draw_notice(canvas, area, app)
        return
    labels = {key: "Run" if key == "space" and app.paused else BINDINGS[key].footer for key in FOOTER_KEYS}
    widths = {key: widgets.shortcut_width(canvas, BINDINGS[key].cap, label) for key, label in labels.items()}
    for key in DROPPED_FIRST:
        if sum(widths.values()) + 14 * len(widths) > area.w - 18:
            del widths[key]
    x, gap = 16.0, min((area.w - 32 - sum(widths.values())) / (len(widths) - 1), 24)
    for key, width in widths.items():
        widgets.shortcut(canvas, x, area.centery, BINDINGS[key].cap, labels[key], BINDINGS[key].command)
        x += width + gap


def draw_notice(canvas: Canvas, area: FRect, app: App) -> None:
    notice = app.notice
    card = _draw_card(canvas, area, canvas.theme.bad if notice and notice.is_error else canvas.theme.accent)
    canvas.text(notice.text if notice else GREETING, card.x + 26, card.centery, room=card.w - 36)


def _draw_offer(canvas: Canvas, area: FRect, offer: MenuItem) -> None:
    card = _draw_card(canvas, area, canvas.theme.accent)
    x, files = card.right, BINDINGS["ctrl+o"]
    for key, label, command in ((files.cap, "Earlier", files.command), ("Enter", "Carry on", offer.command)):
        x -= widgets.shortcut_width(canvas, key, label) + 14
        widgets.shortcut(canvas, x, card.centery, key, label, command, lit=key == "Enter")
    canvas.text(offer.label, card.x + 26, card.centery, room=x - card.x - 40)


def _draw_card(canvas: Canvas, area: FRect, colour: Colour) -> FRect:
    card = area.inflate(-24, -10)
    canvas.box(card, mix(canvas.theme.backdrop, colour, 0.2), 8)
    canvas.dot(card.x + 14, card.centery, 3.5, colour)
    canvas.hotspot(card, ("dismiss",))
    return card
