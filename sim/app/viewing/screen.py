"""The view of a whole frame."""

from contextlib import nullcontext

from sim.app.app import App
from sim.app.panel import Panel
from sim.app.sources import source_of
from sim.app.viewing import bars
from sim.app.viewing.dialogs import dialog
from sim.app.viewing.hall import hall_view
from sim.app.viewing.looking import ForRendering, Looking
from sim.app.viewing.panels import PanelPlace, inside_panel, panel_view
from sim.views.inside import Unit
from sim.views.marks import Spot
from sim.views.screen import HallView, Pointed, WindowView


def screen_view(
    app: App, pointed: Pointed | None = None, beat: int | None = None, for_rendering: ForRendering = nullcontext
) -> WindowView | HallView:
    """Given a `beat` that counts frames, the panels take turns: each keeps its view in every other frame."""
    looks, alone = {}, len(app.visible) == 1
    unit = pointed.zone if pointed and isinstance(pointed.zone, Unit) else None
    for panel in app.visible:
        number, lingering = app.panels.index(panel), app.paused or panel.motion.phase is not None
        spot = pointed.spot if pointed and pointed.panel == number else None
        detailed = lingering or alone or app.in_hall or app.lesson is not None or _is_being_examined(panel)
        spot = spot if spot and _is_on_map(panel, spot) else None
        looks[number] = Looking(source_of(panel), app.in_hall, lingering, detailed, spot, for_rendering, unit)
    if app.in_hall:
        return hall_view(app, looks)
    panels, zone = [], pointed and (pointed.panel, pointed.zone)
    for number, looking in looks.items():
        focused, turn = number == app.focus, None if beat is None else (beat + number) // 2
        place = PanelPlace(number, focused, alone, focused and app.dialog == "settings", zone == (number, "curve"))
        if app.shows_inside:
            panels.append(inside_panel(looking, place, "code" in app.hall.asked))
        else:
            panels.append(looking.panel.memo.once_for(turn, panel_view, looking, place))
    all_keys = looks[app.focus].detailed or zone == (None, "keys")
    return WindowView(bars.header(app, all_keys), (*panels,), bars.footer(app, all_keys), dialog(app))


def _is_being_examined(panel: Panel) -> bool:
    return bool(panel.pinned or panel.iteration or panel.shown & {"exact", "expected"})


def _is_on_map(panel: Panel, spot: Spot) -> bool:
    """The pointer is read from the last picture, which may have been of another world."""
    return all(at < count for at, count in zip(spot, (*panel.live_run.value_map.shape, panel.run.actions), strict=True))
