"""What goes with a graph, a table or a chain: δ on a value, the key below, and the details of one state."""

from pygame import FRect

from sim.app.panel import Panel
from sim.numerals import plain, precise
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.theme import SMALL, TINY, Colour
from sim.ui.maps import shading
from sim.ui.maps.state_values import StateValues
from sim.ui.maps.td_errors import draw_pill
from sim.ui.panels import inspector

DETAILS_WIDTH = 196


def draw_error(canvas: Canvas, states: StateValues, state: int, column: int, x: float, y: float, size: float) -> None:
    """There is room for one pill, so expected δ takes the place of sampled δ."""
    if states.tried[state, column] and states.expected is not None:
        draw_pill(canvas, x, y, states.expected[state, column], size, canvas.theme.good)
    elif states.tried[state, column] and states.td_error is not None:
        draw_pill(canvas, x, y, states.td_error[state, column], size)


def update_colour(canvas: Canvas, panel: Panel, td_error: float) -> Colour:
    if canvas.hall:
        return canvas.theme.better
    return canvas.theme.sign(td_error) if panel.motion.reached("error") else canvas.theme.text


def draw_key(canvas: Canvas, area: FRect, panel: Panel, states: StateValues, note: str = "") -> FRect:
    """The colour bar, and any trouble. Returns the room left above."""
    theme, layers = canvas.theme, states.layers
    key, room = layout.take_bottom(area, 14, 6)
    if not canvas.hall:
        _draw_key_line(canvas, key, panel, layers)
    elif "q" in states.shown:
        draw_colour_key(canvas, key.x, key.centery, layers)
    else:
        room = area
    if trouble := panel.answers.warning.value or panel.answers.exact.problem or note:
        place, room = layout.take_bottom(room, 34, 2)
        canvas.paragraph(trouble[:1].upper() + trouble[1:], place, SMALL, theme.slip)
    return room


def draw_colour_key(canvas: Canvas, x: float, y: float, layers: shading.MapLayers) -> float:
    """Returns where it ends."""
    soft = canvas.theme.soft
    x = canvas.text(layers.title, x, y, TINY + 0.5, soft).right + 8
    x = canvas.text(plain(layers.scale.marks[0]), x, y, TINY, soft).right + 4
    shading.draw_ramp(canvas, FRect(x, y - 3.5, 70, 7), layers.scale)
    return canvas.text(plain(layers.scale.high), x + 74, y, TINY, soft).right


def _draw_key_line(canvas: Canvas, key: FRect, panel: Panel, layers: shading.MapLayers) -> None:
    y = key.centery
    x = draw_colour_key(canvas, key.x, y, layers) + 14
    exact, greedy = panel.live_run.exact, panel.answers.greedy_value
    if layers.signed and exact:
        words = f"this policy is worth {precise(exact.start_value)}"
        if not panel.run.algorithm.predicts:
            words = f"greedy policy {'…' if greedy is None else precise(greedy)}, best {precise(exact.start_value)}"
        canvas.text(f"At the start: {words}", key.right, y, TINY + 0.5, align=RIGHT, room=key.right - x)
    else:
        one_pill = layers if layers.expected is None else layers._replace(td_error=None)
        inspector.draw_error_key(canvas, key.right - 126, y, one_pill, 126)


def draw_details(canvas: Canvas, area: FRect, panel: Panel, pointed: tuple[int, int, int] | None, x: float) -> None:
    """The state under the pointer, or else the pinned one, on a card on the side away from `x`."""
    if canvas.hall or not (pointed or panel.pinned):
        return
    subject, table = inspector.subject(panel, pointed), panel.run.table
    state = subject.column
    rows = int(table.legal[state].sum()) if table and table.legal is not None else panel.run.actions
    rows = rows if panel.run.algorithm.by_action or panel.iteration else 1
    ways = int((table.outcomes["chance"][state, subject.action] > 0).sum()) if table and table.live[state] else 0
    card = FRect(area.x, area.y, DETAILS_WIDTH, min(96 + inspector.LINE * (rows + min(ways, 6)), area.h))
    if x < area.centerx:
        card.right = area.right
    canvas.box(card, canvas.theme.card, 10)
    canvas.box(card, canvas.theme.rule, 10, stroke=1)
    below = inspector.draw_values(canvas, card.inflate(-22, -16), panel, subject)
    inspector.draw_outcomes(canvas, layout.take_top(below, 4)[1], panel, subject)
