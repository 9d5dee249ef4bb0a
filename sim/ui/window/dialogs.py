"""Dialogs laid over the whole window: help, menus, and the question on quitting."""

import pygame
from pygame import FRect

from sim.ui.drawing import layout, widgets
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.theme import BODY, LARGE, SMALL, TINY, TITLE, mix
from sim.ui.window import menu_layout
from sim.views.controls import MenuItem
from sim.views.screen import Help, Menu, Question

MENU_MARGINS = 100  # Its title above, and a hint below.


def draw_dialog(canvas: Canvas, dialog: Help | Menu | Question) -> None:
    card = FRect(0, 0, *((980, 535) if isinstance(dialog, Help) else (520, 170)))
    if isinstance(dialog, Menu):
        card.size = 1020 if dialog.wide else 760, min(menu_layout.height(dialog) + MENU_MARGINS, canvas.area.h - 16)
    card.center = canvas.area.center
    canvas.surface.blit(canvas.keep(_shade), (0, 0))
    canvas.hotspot(canvas.area, ("close",))
    canvas.box(card, canvas.theme.panel, 14)
    canvas.box(card, canvas.theme.rule, 14, stroke=1)
    canvas.hotspot(card)
    canvas.part(_draw_contents, card, dialog, bleed=(-20, -20))


def _shade(canvas: Canvas) -> pygame.Surface:
    shade = pygame.Surface(canvas.surface.get_size(), pygame.SRCALPHA)
    shade.fill((*canvas.theme.backdrop, 200))
    return shade


def _draw_contents(canvas: Canvas, card: FRect, dialog: Help | Menu | Question) -> None:
    canvas.text(dialog.title, card.x + 24, card.y + 32, TITLE, face="bold")
    closer = canvas.text("Esc closes", card.right - 24, card.y + 32, SMALL, canvas.theme.soft, RIGHT)
    canvas.hotspot(closer.inflate(20, 20), ("close",))
    area = FRect(card.x + 24, card.y + 58, card.w - 48, card.h - 76)
    match dialog:
        case Help():
            _draw_help(canvas, area, dialog)
        case Menu():
            _draw_menu(canvas, area, dialog)
        case Question():
            buttons, words = layout.take_bottom(area, 32, 8)
            canvas.paragraph(dialog.words, words, BODY, canvas.theme.soft)
            for place, answer in zip(layout.columns(buttons, len(dialog.answers)), dialog.answers, strict=True):
                widgets.button(canvas, place, answer)


def _draw_help(canvas: Canvas, area: FRect, keys: Help) -> None:
    theme, (about, area) = canvas.theme, layout.take_top(area, 40, 10)
    canvas.paragraph(keys.about, about, BODY, theme.soft)
    for column, (title, buttons) in zip(layout.columns(area, len(keys.groups), 14), keys.groups, strict=True):
        canvas.text(title, column.x, column.y + 10, LARGE - 2, theme.accent, face="bold")
        indent = max(widgets.keycap_width(canvas, button.key) for button in buttons) + 8
        for index, button in enumerate(buttons):
            row = FRect(column.x - 4, column.y + 26 + 29 * index, column.w + 4, 28)
            if canvas.hovering(row):
                canvas.box(row, theme.card, 6)
            widgets.keycap(canvas, column.x, row.centery, button.key, on=theme.panel)
            canvas.text(button.label, column.x + indent, row.centery, room=column.w - indent)
            canvas.hotspot(row, button.command)


def _draw_menu(canvas: Canvas, area: FRect, menu: Menu) -> None:
    canvas.text(menu.hint, area.x, area.bottom - 10, SMALL, canvas.theme.soft, room=area.w)
    if not menu.items:
        canvas.text("There is nothing to open here yet.", area.x, area.y + 16)
    rows = menu_layout.places(menu, layout.take_bottom(area, 24)[1])
    for index, (item, row) in enumerate(zip(menu.items, rows, strict=True)):
        if item.group and (index == 0 or item.group != menu.items[index - 1].group):
            canvas.text(item.group, row.x + 12, row.y - 10, SMALL, canvas.theme.accent, face="bold")
        _draw_item(canvas, row, item, chosen=index == menu.highlighted)


def _draw_item(canvas: Canvas, row: FRect, item: MenuItem, chosen: bool) -> None:
    theme, x, room = canvas.theme, row.x + 12, row.w - 24
    if item.why_not:
        ink, soft = theme.faint, theme.soft if chosen else theme.faint
        if chosen:
            canvas.box(row, theme.faint, 8, stroke=1)
    else:
        ink, soft = (theme.on_accent, theme.on_accent) if chosen else (theme.text, theme.soft)
        canvas.box(row, theme.accent if chosen else mix(theme.card, theme.soft, 0.15 * canvas.hovering(row)), 8)
    canvas.hotspot(row, None if item.why_not else item.command, tip=item.why_not)
    if item.done:
        tick = [(row.right - 22, row.centery), (row.right - 18, row.centery + 4), (row.right - 10, row.centery - 5)]
        canvas.path(tick, theme.on_accent if chosen else theme.good)
        room -= 16
    if not item.summary:
        canvas.text(item.label, x, row.centery, BODY + 1, ink, room=room)
        return
    name = canvas.text(item.label, x, row.centery - 7, BODY, ink, face="bold", room=room - 40)
    if item.in_use:
        canvas.dot(name.right + 9, row.centery - 7, 3, theme.on_accent if chosen else theme.accent)
    if item.section:
        canvas.text(f"§{item.section}", row.right - 10, row.centery - 7, TINY, soft, RIGHT)
    canvas.text(item.why_not or item.summary, x, row.centery + 8, SMALL - 0.5, soft, room=room)
