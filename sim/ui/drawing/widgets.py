"""Keycaps, buttons, tabs, switches and sliders."""

from collections.abc import Sequence

from pygame import FRect

from sim.ui.drawing.canvas import CENTRE, RIGHT, Canvas
from sim.ui.drawing.sprites import Point
from sim.ui.drawing.theme import BODY, SMALL, TINY, Colour, mix
from sim.views.controls import Button, Command, Slider


def keycap_width(canvas: Canvas, key: str) -> float:
    return max(20, canvas.measure(key, SMALL, "bold") + 12)


def keycap(canvas: Canvas, x: float, y: float, key: str, lit: bool = False, on: Colour | None = None) -> FRect:
    theme, cap = canvas.theme, FRect(x, y - 10, keycap_width(canvas, key), 20)
    canvas.box(cap, theme.accent if lit else mix(on or theme.backdrop, theme.soft, 0.2), 5)
    canvas.text(key, cap.centerx, y, SMALL, theme.on_accent if lit else theme.text, CENTRE, "bold")
    return cap


def shortcut_width(canvas: Canvas, button: Button) -> float:
    return keycap_width(canvas, button.key) + 6 + canvas.measure(button.label)


def shortcut(canvas: Canvas, x: float, y: float, button: Button) -> None:
    """Draws a key and what it does. Clicking does the same as the key."""
    area = FRect(x - 4, y - 14, shortcut_width(canvas, button) + 8, 28)
    cap = keycap(canvas, x, y, button.key, button.lit)
    colour = canvas.theme.text if button.lit or canvas.hovering(area) else canvas.theme.soft
    canvas.text(button.label, cap.right + 6, y, BODY, colour)
    canvas.hotspot(area, button.command)


def shortcuts(canvas: Canvas, right: float, y: float, buttons: Sequence[Button], gap: float) -> float:
    """Draws a row of shortcuts that ends at `right`, and returns where the room to their left ends."""
    for button in reversed(buttons):
        right -= shortcut_width(canvas, button)
        shortcut(canvas, right, y, button)
        right -= gap
    return right


def tag(canvas: Canvas, x: float, y: float, label: str, colour: Colour, on: Colour) -> FRect:
    area = FRect(x, y - 9, canvas.measure(label, SMALL) + 16, 18)
    canvas.box(area, mix(on, colour, 0.2), 9)
    canvas.text(label, area.centerx, y, SMALL, colour, CENTRE)
    return area


def button(canvas: Canvas, area: FRect, shown: Button) -> None:
    theme = canvas.theme
    colour = theme.accent if shown.lit else mix(theme.card, theme.soft, 0.28 if canvas.hovering(area) else 0.12)
    canvas.box(area, colour, 6)
    canvas.text(shown.label, *area.center, SMALL, theme.on_accent if shown.lit else theme.text, CENTRE, room=area.w - 6)
    canvas.hotspot(area, shown.command, tip=shown.tip)


def chooser(canvas: Canvas, room: FRect, shown: Button) -> FRect:
    """A button at the left of the room, which opens a menu."""
    area = FRect(room.x, room.y, min(canvas.measure(shown.label, SMALL, "bold") + 32, room.w), room.h)
    button(canvas, area, shown._replace(label="", tip=f"{shown.tip} ({shown.key})"))
    canvas.text(shown.label, area.x + 9, area.centery, SMALL, face="bold", room=area.w - 28)
    canvas.icon("open", area.right - 13, area.centery + 1, 9, canvas.theme.soft)
    return area


def tabs(canvas: Canvas, area: FRect, choices: Sequence[Button]) -> None:
    theme = canvas.theme
    canvas.box(area, mix(theme.well, theme.rule, 0.0 if theme.well != theme.card else 0.3), 8)
    labels = [canvas.measure(tab.label) + (canvas.measure(tab.key, SMALL) + 5 if tab.key else 0) for tab in choices]
    x, spare = area.x + 3, (area.w - 6 - sum(labels)) / len(choices)
    for tab, width in zip(choices, labels, strict=True):
        cell = FRect(x, area.y + 3, width + spare, area.h - 6)
        colour = theme.text if canvas.hovering(cell) else theme.soft
        if tab.lit:
            canvas.box(cell, theme.accent, 6)
            colour = theme.on_accent
        left = x + max(spare / 2, 2)
        if tab.key:
            left = canvas.text(tab.key, left, cell.centery, SMALL, colour).right + 5
        canvas.text(tab.label, left, cell.centery, BODY, colour, room=cell.right - left - 1)
        canvas.hotspot(cell, tab.command)
        x = cell.right


def switch_width(canvas: Canvas, shown: Button) -> float:
    return 34 + canvas.measure(shown.label, SMALL)


def switch(canvas: Canvas, area: FRect, shown: Button) -> None:
    theme, on, track = canvas.theme, shown.lit, FRect(area.x, area.centery - 7, 26, 14)
    canvas.box(track, theme.accent if on else theme.rule, 7)
    knob = theme.on_accent if on else theme.soft
    canvas.dot(track.right - 7 if on else track.x + 7, track.centery, 5, knob)
    canvas.text(shown.label, track.right + 6, area.centery, SMALL, theme.soft, room=area.w - 32)
    canvas.hotspot(area, shown.command, tip=shown.tip)


def slider(canvas: Canvas, area: FRect, state: Slider) -> None:
    theme, y = canvas.theme, area.centery + 7
    value = canvas.text(state.shown, area.right, y - 13, SMALL, None, RIGHT, "mono")
    x = canvas.text(state.label, area.x, y - 13, SMALL).right + 7
    canvas.text(state.effect, x, y - 13, TINY + 0.5, theme.soft, room=value.x - x - 6)
    canvas.hotspot(FRect(area.x, y - 20, area.w, 13), tip=f"{state.label}: {state.effect}")
    left, length = area.x + 6, area.w - 12
    canvas.box(FRect(area.x, y - 1.5, area.w, 3), theme.rule, 1.5)
    for share, colour in ((state.began, mix(theme.rule, theme.accent, 0.35)), (state.share, theme.accent)):
        canvas.fill(FRect(area.x + 1, y - 1.5, 5 + length * share, 3), colour)
    canvas.dot(left + length * state.share, y, 6 if canvas.hovering(area) else 5, theme.text)

    def drag(point: Point, pressed: bool) -> Command:
        return *state.command, state.track.value(min(max((point[0] - left) / length, 0.0), 1.0))

    canvas.hotspot(FRect(area.x - 3, y - 8, area.w + 6, 15), drag=drag)
