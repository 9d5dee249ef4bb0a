"""The hall view: a title, the worlds, the parts that the point needs, and one sentence."""

from collections.abc import Iterator, Mapping

from sim.app.app import App
from sim.app.panel import Panel
from sim.app.viewing import charts, details
from sim.app.viewing.bars import class_quiz, lesson_bar, notice
from sim.app.viewing.inside.view import code_view, inside_view, step_shown
from sim.app.viewing.looking import Looking
from sim.app.viewing.models import model_view
from sim.app.viewing.names import distinct_names
from sim.app.viewing.panels import shows_chain, world_view
from sim.app.viewing.scenes import world_picture
from sim.app.viewing.slices import slice_view
from sim.numerals import fixed
from sim.views.cards import Card
from sim.views.ink import Label
from sim.views.screen import HallView, Notice, PanelName, Part, Quiz

INSIDE_ASPECT = 3.0


def hall_view(app: App, looks: Mapping[int, Looking]) -> HallView:
    layout, names, with_code = app.hall.parts, distinct_names(app.visible), "code" in app.hall.parts
    if app.shows_inside:  # It takes the world's place, and holds the code.
        layout = tuple(name for name in layout if name not in ("world", "map", "code"))
    parts: dict[tuple[int | None, str], Part] = {}
    for place, (number, looking) in enumerate(looks.items()):
        ink = charts.panel_ink(looking.panel) if "curves" in layout else None
        parts[number, "name"] = PanelName(names[place], looking.source.progress, ink)
        parts |= {(number, name): part for name, part in _parts(looking, layout)}
        if app.shows_inside:
            parts[number, "inside"] = inside_view(looking, with_code, with_sentence=app.lesson is None)
    if "curves" in layout:
        parts[None, "curves"] = charts.shared_chart({number: each.panel for number, each in looks.items()})

    title, count, script = app.lesson.file.title if app.lesson else "TD Lab", "", app.panel.script
    if len(looks) == 1:
        source = looks[app.focus].source
        name = f"{distinct_names(app.panels)[app.focus]} · " if app.lesson and len(app.panels) > 1 else ""
        progress = step_shown(looks[app.focus]) if app.shows_inside else source.progress
        title, count = title if app.lesson else source.title, name + progress
    aspects = tuple(
        (number, INSIDE_ASPECT if app.shows_inside else _aspect(each.panel)) for number, each in looks.items()
    )
    failure = Notice(script.status, "bad") if script and script.failure else None
    quiz = class_quiz(app) or (Quiz(Label("")) if app.panel.motion.asking else None)  # Its room is kept between steps.
    lesson = lesson_bar(app)
    return HallView(title, count, layout, aspects, parts, app.hall.glide, lesson, notice(app) or failure, quiz)


def _aspect(panel: Panel) -> float | None:
    """The shape that suits the world, as width over height. None if its values need a map apart from it."""
    if shows_chain(panel):
        return 3.0
    if panel.live_run.value_map.is_grid:
        rows, columns = panel.live_run.value_map.shape
        return columns / rows
    return 1.6 if len(panel.world.shape or ()) == 1 else None


def _parts(looking: Looking, layout: tuple[str, ...]) -> Iterator[tuple[str, Part]]:
    panel, why_no_values, has_own_map = looking.panel, looking.source.why_no_values, _aspect(looking.panel) is None
    if not has_own_map and ("world" in layout or "map" in layout):
        yield "world", world_view(looking)
    for name in layout:
        match name:
            case "world" if has_own_map:
                yield name, world_picture(looking)
            case "map" if has_own_map:
                yield name, why_no_values or slice_view(looking)._replace(score=_score(panel))
            case "formula":
                yield name, why_no_values or panel.memo.once_for(panel.turn("equation"), _card, looking)
            case "details":
                yield name, details.in_hall(looking)
            case "model":
                yield name, model_view(looking)
            case "code":
                yield name, code_view(looking)
            case "curve":
                yield name, panel.memo.once_for(panel.turn("charts"), charts.progress_chart, panel)
            case "errors":
                yield name, panel.memo.once_for(panel.turn("charts"), charts.errors_chart, panel)


def _card(looking: Looking) -> Card:
    return looking.source.card(in_hall=True)


def _score(panel: Panel) -> str | None:
    if not panel.compared:
        return None
    returns = panel.run.recent_episodes(1)["return"]
    return f"{panel.world.return_label}: {fixed(returns[0], 0)}" if len(returns) else ""
