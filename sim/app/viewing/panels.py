"""The view of one panel, and the choice of how to show its world: as a grid, a chain, a graph, a table or a slice."""

import copy
from typing import NamedTuple

from sim.app.keys import button_for
from sim.app.panel import Panel
from sim.app.viewing import charts, controls, details
from sim.app.viewing.chain import chain_view
from sim.app.viewing.inside.view import inside_view, step_shown
from sim.app.viewing.looking import Looking
from sim.app.viewing.maze import maze_view
from sim.app.viewing.scenes import rendering, world_picture
from sim.app.viewing.slices import slice_view
from sim.app.viewing.states import states_view
from sim.views.cards import Card
from sim.views.charts import Chart
from sim.views.controls import Sliders, Tools
from sim.views.details import Details
from sim.views.ink import Label
from sim.views.inside import InsideView
from sim.views.maze import MazeView
from sim.views.scenes import Rendering, WorldPicture
from sim.views.screen import Head, PanelView, WorldView
from sim.views.slices import PictureAndMap
from sim.worlds.maze.maze import Maze


class PanelPlace(NamedTuple):
    number: int
    focused: bool
    alone: bool  # It has the window to itself, and so room for everything.
    drawer_open: bool
    curve_pointed_at: bool  # Pointing at the curve brings out the sliders.


def shows_chain(panel: Panel) -> bool:
    """Whether the world is shown as a chart against state. A maze keeps its grid while it is being edited."""
    return panel.world.is_chain and not panel.brush


def world_view(looking: Looking) -> WorldView:
    panel, layout = looking.panel, looking.panel.run.layout
    if shows_chain(panel):
        return chain_view(looking)
    if isinstance(layout, Maze):
        return maze_view(looking, layout)
    if looking.source.why_no_values and not looking.in_hall:
        return world_picture(looking)
    if len(layout.shape or ()) == 1:
        trial = panel.memo.once_for(layout, _trial_rendering, looking)
        if trial.pixels is None:
            return states_view(looking, trial.failure)
    return PictureAndMap(world_picture(looking), slice_view(looking))


def _trial_rendering(looking: Looking) -> Rendering:
    """A picture that is taken only to learn whether the world draws itself."""
    return rendering(looking)


def panel_view(looking: Looking, place: PanelPlace) -> PanelView:
    """A whole panel's view. While steps come too fast to read, its parts take turns to be read afresh."""
    panel, world, has_values = looking.panel, world_view(looking), not looking.source.why_no_values
    in_turn, tuning = panel.memo.once_for, place.alone or place.curve_pointed_at or not looking.source.playback()
    both_charts = has_values and (place.alone or (looking.detailed and not tuning))
    shown_controls = in_turn(panel.turn("figures"), _controls, looking) if tuning else None
    head = in_turn(panel.turn("equation"), _head, looking)
    return PanelView(
        number=place.number,
        focused=place.focused and not place.alone,
        head=head._replace(more=button_for("o", "Done", lit=True)) if place.drawer_open else head,
        world=world,
        side=in_turn(panel.turn("figures"), _side, looking, world),
        card=in_turn(panel.turn("equation"), _card, looking) if has_values else None,
        charts=in_turn((turn := panel.turn("charts")) and (turn, both_charts), _charts, panel, both_charts),
        controls=controls.drawer(panel) if place.drawer_open else shown_controls,
    )


def inside_panel(looking: Looking, place: PanelPlace, with_code: bool) -> PanelView:
    """A panel with the inside view.

    At speed that is worked out in one frame and first drawn in the next, since each takes milliseconds.
    """
    panel, in_turn = looking.panel, looking.panel.memo.once_for
    latest = in_turn(panel.turn("inside"), _head_and_inside, looking, with_code)
    head, inside = in_turn(panel.turn("equation"), copy.copy, latest)
    drawer = controls.drawer(panel) if place.drawer_open else None
    return PanelView(place.number, False, head, inside, None, None, (), drawer)


# A memo keeps one result for each function, so each part that takes turns has a function of its own.


def _head_and_inside(looking: Looking, with_code: bool) -> tuple[Head, InsideView]:
    facts, back = (f"inside {step_shown(looking)}",), button_for("y", "Back to the world")
    return looking.source.head()._replace(facts=facts, more=back), inside_view(looking, with_code, True)


def _head(looking: Looking) -> Head:
    return looking.source.head()


def _card(looking: Looking) -> Card:
    return looking.source.card(in_hall=False)


def _controls(looking: Looking) -> Sliders | Label:
    return looking.source.controls()


def _charts(panel: Panel, both: bool) -> tuple[Chart, ...]:
    return (charts.progress_chart(panel), charts.errors_chart(panel)) if both else (charts.progress_chart(panel),)


def _side(looking: Looking, world: WorldView) -> Details | Tools | None:
    panel = looking.panel
    if panel.brush and isinstance(panel.run.layout, Maze):
        return controls.tools(panel.brush, panel.run.layout)
    match world:
        case MazeView():
            return details.beside_maze(looking, world.cells.values)
        case PictureAndMap():
            return details.beside_picture(looking)
        case WorldPicture():
            return None
    return details.of_cell(looking) if looking.pointed or panel.pinned else None
