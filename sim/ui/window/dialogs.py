"""Dialogs laid over the whole window: help, menus, and the question on quitting."""

from collections.abc import Callable

import pygame
from pygame import FRect

from sim.app.app import App, MenuItem
from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.theme import BODY, LARGE, SMALL, TINY, TITLE, mix
from sim.ui.input.keys import GROUPS
from sim.ui.window import menu_layout

MENU_MARGINS = 100  # Its title above, and a hint below.
MENUS = {
    "algorithms": (
        "Choose an algorithm for this panel",
        "It carries on from what has been learned, where the values mean the same. Sections are Sutton and Barto's.",
    ),
    "worlds": ("Choose a world for this panel", "A maze file or a saved run can also be dropped on the window."),
    "lessons": ("Lessons", "Enter moves on to the next scene. Every other key still works, and Esc leaves."),
    "files": (
        "Open",
        "Saved runs, mazes and lessons in the working folder, and earlier windows. Drop any other file here.",
    ),
}
ABOUT = (
    "Each wedge of a cell is a Q-value: what the agent expects to earn by that move. After every step it works "
    "out its surprise, the TD error δ, and moves that value by α·δ. Point at any cell to see its numbers."
)


def draw_dialog(canvas: Canvas, app: App) -> None:
    canvas.surface.blit(canvas.keep("shade", None, lambda: _shade(canvas)), (0, 0))
    canvas.hotspot(canvas.area, ("close",))
    if app.dialog == "help":
        _card(canvas, app, (980, 506), "Keys", _help)
    elif app.dialog == "quit":
        _card(canvas, app, (520, 170), "Keep your edited maze?", _question)
    elif app.dialog in MENUS:
        height = min(menu_layout.height(app) + MENU_MARGINS, canvas.area.h - 16)
        _card(canvas, app, (menu_layout.WIDTHS.get(app.dialog, 760), height), MENUS[app.dialog][0], _menu)


def _shade(canvas: Canvas) -> pygame.Surface:
    shade = pygame.Surface(canvas.surface.get_size(), pygame.SRCALPHA)
    shade.fill((*canvas.theme.backdrop, 200))
    return shade


def _card(
    canvas: Canvas, app: App, size: tuple[float, float], title: str, fill: Callable[[Canvas, FRect, App], None]
) -> None:
    theme, card = canvas.theme, FRect((0, 0), size)
    card.center = canvas.area.center
    canvas.box(card, theme.panel, 14)
    canvas.box(card, theme.rule, 14, stroke=1)
    canvas.hotspot(card)

    def draw() -> None:
        canvas.text(title, card.x + 24, card.y + 32, TITLE, face="bold")
        closer = canvas.text("Esc closes", card.right - 24, card.y + 32, SMALL, theme.soft, RIGHT)
        canvas.hotspot(closer.inflate(20, 20), ("close",))
        fill(canvas, FRect(card.x + 24, card.y + 58, card.w - 48, card.h - 76), app)

    canvas.region("dialog", card.inflate(-20, -20), (app.dialog, app.highlighted, app.menu), draw)


def _help(canvas: Canvas, area: FRect, app: App) -> None:
    theme = canvas.theme
    about, area = layout.take_top(area, 40, 10)
    canvas.paragraph(ABOUT, about, BODY, theme.soft)
    for column, (title, bindings) in zip(layout.columns(area, len(GROUPS), 14), GROUPS.items(), strict=True):
        canvas.text(title, column.x, column.y + 10, LARGE - 2, theme.accent, face="bold")
        indent = max(widgets.keycap_width(canvas, binding.cap) for binding in bindings) + 8
        for index, binding in enumerate(bindings):
            row = FRect(column.x - 4, column.y + 26 + 29 * index, column.w + 4, 28)
            if canvas.hovering(row):
                canvas.box(row, theme.card, 6)
            widgets.keycap(canvas, column.x, row.centery, binding.cap, on=theme.panel)
            canvas.text(binding.help, column.x + indent, row.centery, room=column.w - indent)
            canvas.hotspot(row, ("from_help", binding.command))


def _menu(canvas: Canvas, area: FRect, app: App) -> None:
    theme = canvas.theme
    canvas.text(MENUS[app.dialog or ""][1], area.x, area.bottom - 10, SMALL, theme.soft, room=area.w)
    if not app.menu:
        canvas.text("There is nothing to open here yet.", area.x, area.y + 16)
    rows = menu_layout.places(app, layout.take_bottom(area, 24)[1])
    for index, (item, row) in enumerate(zip(app.menu, rows, strict=True)):
        if item.group and (index == 0 or item.group != app.menu[index - 1].group):
            canvas.text(item.group, row.x + 12, row.y - 10, SMALL, theme.accent, face="bold")
        _menu_item(canvas, row, item, chosen=index == app.highlighted)


def _menu_item(canvas: Canvas, row: FRect, item: MenuItem, chosen: bool) -> None:
    theme, x, room = canvas.theme, row.x + 12, row.w - 24
    if item.why_not:
        ink, soft = theme.faint, theme.soft if chosen else theme.faint
        if chosen:
            canvas.box(row, theme.faint, 8, stroke=1)
    else:
        ink, soft = (theme.on_accent, theme.on_accent) if chosen else (theme.text, theme.soft)
        canvas.box(row, theme.accent if chosen else mix(theme.card, theme.soft, 0.15 * canvas.hovering(row)), 8)
    canvas.hotspot(row, None if item.why_not else item.command, tip=item.why_not)
    if not item.summary:
        canvas.text(item.label, x, row.centery, BODY + 1, ink, room=room)
        return
    name = canvas.text(item.label, x, row.centery - 7, BODY, ink, face="bold", room=room - 40)
    if item.in_use:
        canvas.dot(name.right + 9, row.centery - 7, 3, theme.on_accent if chosen else theme.accent)
    if item.section:
        canvas.text(f"§{item.section}", row.right - 10, row.centery - 7, TINY, soft, RIGHT)
    canvas.text(item.why_not or item.summary, x, row.centery + 8, SMALL - 0.5, soft, room=room)


def _question(canvas: Canvas, area: FRect, app: App) -> None:
    buttons, words = layout.take_bottom(area, 32, 8)
    canvas.paragraph(
        "It has not been saved. Saving writes a new file in the working folder.", words, BODY, canvas.theme.soft
    )
    save, discard, stay = layout.columns(buttons, 3)
    widgets.button(canvas, save, "Save and quit (Enter)", ("quit", "keep"), lit=True)
    widgets.button(canvas, discard, "Discard and quit", ("quit", "discard"))
    widgets.button(canvas, stay, "Stay", ("close",))
