"""The card that writes the last update out, as the book's formula above its own numbers."""

from collections.abc import Sequence

from pygame import FRect

from agents.catalog import description
from agents.values.backups import POLICY
from sim.app.panel import Panel
from sim.app.step_animation import WATCHABLE_SECONDS
from sim.app.value_iteration import METHODS, Iteration
from sim.run.last_step import Backup, LastStep
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import RIGHT, Canvas
from sim.ui.drawing.theme import BODY, LARGE, SMALL, Colour
from sim.ui.panels import equation_layout as setting
from sim.ui.panels.equation_layout import Style, in_one_row
from sim.ui.panels.step_story import PROMPT, draw_story, other_updates
from sim.ui.panels.sweep_equation import draw_sweep
from sim.ui.panels.terms import Equation, Term, operator
from sim.ui.panels.update_equations import update_equations, weights_rule

TERMS_HEIGHT = 44
TALL = 240  # A card this high has room to work each equation downwards.
LARGEST = 20
HEADING = 18
ACTOR = 70  # The height of a policy's update.
PADDING = 12


def draw_equation(canvas: Canvas, area: FRect, panel: Panel) -> None:
    theme, live_run = canvas.theme, panel.live_run
    canvas.box(area, theme.card, 10)
    inner = area.inflate(-2 * PADDING, -8)
    last, iteration = live_run.last, panel.iteration
    mistake = None if live_run.greedy or iteration else live_run.first_mistake()
    if live_run.problem:
        _explain(canvas, inner, "Stopped by an error. R starts again", live_run.problem, theme.bad)
    elif live_run.active.diverged:
        words = "Its values grew without limit, so it has stopped."
        words += "" if canvas.hall else " Lower α or γ, then press R to reset it."
        words = mistake.message if mistake else words
        _explain(canvas, inner, f"Diverged at step {live_run.active.steps + 1:,}", words, theme.bad)
    elif not live_run.ready:
        title = f"Compiling the {panel.settings.agent} agent ({panel.run.algorithm.title})…"
        _explain(canvas, inner, title, "This takes a few seconds the first time. Later starts reuse the result.")
    elif iteration:
        _draw_iteration(canvas, inner, panel, iteration)
    elif last is None or (canvas.hall and last.backup is None):
        _draw_waiting(canvas, inner, panel, last)
    elif canvas.hall and last.backup:
        _draw_for_hall(canvas, inner.inflate(0, -6), panel, last, last.backup)
    else:
        top, body = layout.take_top(inner, max(_top_height(inner), inner.h - TERMS_HEIGHT if mistake else 0))
        if mistake:
            canvas.paragraph(f"First wrong update. {mistake.message}", top, SMALL, theme.slip)
            canvas.hotspot(top, tip=mistake.message)
        else:
            draw_story(canvas, top, panel, last)
        if last.backup:
            readable = panel.motion.duration >= WATCHABLE_SECONDS
            equations = update_equations(theme, panel, last, last.backup, readable)
            _draw_update(canvas, body, equations, panel.motion.phase)
        else:
            canvas.paragraph(_why_no_update(last), body.move(0, 2), SMALL, theme.soft)


def _draw_update(canvas: Canvas, area: FRect, equations: Sequence[Equation], phase: str | None) -> None:
    def draw() -> None:
        style = _side_by_side(canvas, area, equations, Style(LARGE - 1, phase))
        setting.draw_side_by_side(canvas, area.inflate(0, min(46 - area.h, 0)), equations, style)

    canvas.region("update", area.inflate(PADDING, 0), (equations, phase), draw, hover=False)


def _top_height(area: FRect) -> float:
    return 24 if area.h > 72 else 20


def _explain(canvas: Canvas, area: FRect, title: str, words: str, colour: Colour | None = None) -> None:
    top, body = layout.take_top(area, _top_height(area))
    canvas.text(title, top.x, top.centery, BODY, colour, face="bold", room=top.w)
    canvas.paragraph(words, body.move(0, 2), SMALL, canvas.theme.soft)


def _why_no_update(last: LastStep) -> str:
    words = description(last.algorithm).waiting
    return f"No update yet. {words}." if words else "This step made no update."


def _draw_waiting(canvas: Canvas, area: FRect, panel: Panel, last: LastStep | None) -> None:
    title = "Greedy run, not learning" if panel.live_run.greedy else "No steps yet"
    if not canvas.hall:
        _explain(canvas, area, title, "N takes one step now, and the arrow keys let you choose the move.")
        return
    _explain(canvas, area, panel.run.algorithm.title, _why_no_update(last) if last else f"{title}.")


def _draw_iteration(canvas: Canvas, area: FRect, panel: Panel, iteration: Iteration) -> None:
    if iteration.sweeps or canvas.hall:
        draw_sweep(canvas, area, panel, iteration)
    else:
        words = f"{METHODS[iteration.method].summary}. N sweeps once, Space runs, X changes the method, and I returns."
        _explain(canvas, area, iteration.title, words)


def _side_by_side(canvas: Canvas, area: FRect, equations: Sequence[Equation], largest: Style) -> Style:
    return setting.fitting(canvas, [[term for each in equations for term in in_one_row(each)]], area.w - 20, largest)


def _draw_for_hall(canvas: Canvas, area: FRect, panel: Panel, last: LastStep, backup: Backup) -> None:
    motion = panel.motion
    equations = update_equations(canvas.theme, panel, last, backup, readable=True)
    prompt = PROMPT if motion.hidden and motion.prompt else ""
    notes = other_updates(last, panel.world.actions(panel.settings), motion.hidden)
    notes = ["not learning"] if panel.live_run.greedy else notes
    if area.h >= TALL:
        largest, rule = Style(LARGEST, motion.phase, inline=False), weights_rule(panel, backup)
        if (push := next((each for each in last.backups[:2] if each.source == POLICY), None)) and push.formula.rule:
            foot, area = layout.take_bottom(area, ACTOR)
            _draw_actor(canvas, foot, push.formula.rule, notes.pop())
        _draw_downwards(
            canvas, area, equations, largest, prompt, [rule] if rule and not panel.live_run.greedy else [], notes
        )
        return
    largest = Style(LARGEST, motion.phase)
    beside = _side_by_side(canvas, area, equations, largest)
    stacked = setting.fitting(canvas, [in_one_row(each) for each in equations], area.w, largest)
    stacked = stacked._replace(size=min(stacked.size, int(area.h / (2.7 * len(equations)))))
    aside = prompt or " · ".join(notes)
    if beside.size >= max(stacked.size, canvas.least):
        _draw_across(canvas, area, equations, beside, aside)
    else:
        _draw_stacked(canvas, area, equations, stacked, aside)


def _draw_actor(canvas: Canvas, area: FRect, rule: str, change: str) -> None:
    """The policy's own update, and what it did to the action's chance."""
    canvas.fill(FRect(area.topleft, (area.w, 1)), canvas.theme.rule)
    symbols, numbers = layout.rows(area.inflate(0, -6), 2, 0)
    setting.draw_symbols(canvas, symbols, [Term(rule, "")], Style(LARGEST - 2, None))
    canvas.text(change, numbers.x, numbers.centery, LARGEST + 2, canvas.theme.better, face="bold", room=numbers.w)


def _draw_across(canvas: Canvas, area: FRect, equations: Sequence[Equation], style: Style, aside: str) -> None:
    top, body = layout.take_top(area, HEADING)
    starts = setting.draw_side_by_side(canvas, body.inflate(0, min(3.3 * style.size - body.h, 0)), equations, style)
    right = top.x
    for equation, x in zip(equations, starts, strict=True):
        right = canvas.text(equation.title, x, top.centery, BODY, canvas.theme.soft).right
    _draw_aside(canvas, FRect(right, top.y, top.right - right, top.h), aside)


def _draw_aside(canvas: Canvas, area: FRect, words: str) -> None:
    if words and canvas.measure(words, SMALL) <= area.w - 10:
        canvas.text(words, area.right, area.centery, SMALL, canvas.theme.soft, RIGHT)


def _draw_stacked(canvas: Canvas, area: FRect, equations: Sequence[Equation], style: Style, aside: str) -> None:
    style = style._replace(size=max(style.size, canvas.least))
    if aside and area.h - HEADING >= 3 * style.size * len(equations):
        foot, area = layout.take_bottom(area, HEADING)
        _draw_aside(canvas, foot, aside)
    share = area.h / len(equations)
    for row, equation in enumerate(equations):
        place = FRect(area.x, area.y + row * share, area.w, share).inflate(0, min(3.1 * style.size - share, -4))
        if row:
            canvas.fill(FRect(area.x, area.y + row * share, area.w, 1), canvas.theme.rule)
        terms = in_one_row(equation)
        if setting.columns_width(canvas, terms, style) <= area.w + PADDING:
            setting.draw_columns(canvas, place, terms, style, equation.result)
        else:
            symbols, numbers = layout.rows(place, 2, 0)
            setting.draw_symbols(canvas, symbols, terms, style)
            setting.draw_numbers(canvas, numbers, terms, style)


def _draw_downwards(
    canvas: Canvas,
    area: FRect,
    equations: Sequence[Equation],
    largest: Style,
    prompt: str,
    rules: Sequence[str],
    notes: Sequence[str],
) -> None:
    """Each equation takes three lines: its symbols, its numbers and its result. What else changed comes last."""
    theme = canvas.theme
    foot, area = layout.take_bottom(area, 24 * len(rules) + HEADING * len(notes))
    share = area.h / 2
    largest = largest._replace(size=min(largest.size, int((share - HEADING) / 5.2)))
    for row, equation in enumerate(equations):
        block = FRect(area.x, area.y + row * share, area.w, share)
        if row:
            canvas.fill(FRect(block.topleft, (block.w, 1)), theme.rule)
        top, body = layout.take_top(block.inflate(0, -10), HEADING)
        canvas.text(equation.title, top.x, top.centery, BODY, theme.soft)
        symbols, numbers, result = layout.rows(body, 3, 0)
        setting.draw_symbols(canvas, symbols, in_one_row(equation), largest)
        setting.draw_numbers(canvas, numbers, (operator("="), *equation.terms), largest)
        remark = prompt if equation is equations[-1] and prompt else equation.remark
        setting.draw_result(canvas, result, equation, largest, remark)
    for rule in rules:
        line, foot = layout.take_top(foot, 24)
        setting.draw_formula(canvas, [Term(rule, "")], line.x, line.centery, Style(BODY + 2, None))
    for note in notes:
        line, foot = layout.take_top(foot, HEADING)
        canvas.text(note, line.x, line.centery, BODY, theme.soft, room=line.w)


def phase_colour(canvas: Canvas, phase: str) -> Colour:
    """Ties a term of a slow update to its cell."""
    theme = canvas.theme
    return {"move": theme.slip, "target": theme.good, "error": theme.text}.get(phase, theme.better)
