"""The view of one panel, and the choice of how to show its world: as a grid, a chain, a graph, a table or a slice."""

from sim.app.panel import Panel
from sim.app.viewing import charts, controls, details
from sim.app.viewing.chain import chain_view
from sim.app.viewing.looking import Looking
from sim.app.viewing.maze import maze_view
from sim.app.viewing.scenes import rendering, world_picture
from sim.app.viewing.slices import slice_view
from sim.app.viewing.states import states_view
from sim.views.cards import Card
from sim.views.charts import Chart
from sim.views.controls import SliderRow, Tools
from sim.views.details import Details
from sim.views.ink import Label
from sim.views.maze import MazeView
from sim.views.scenes import Rendering, WorldPicture
from sim.views.screen import Head, PanelView, WorldView
from sim.views.slices import PictureAndMap
from sim.worlds.maze.maze import Maze


def is_chain(panel: Panel) -> bool:
    """A maze keeps its grid while it is being edited."""
    return panel.world.is_chain and not panel.brush


def world_view(looking: Looking) -> WorldView:
    panel, layout = looking.panel, looking.panel.run.layout
    if is_chain(panel):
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
    """It shows whether the world draws itself."""
    return rendering(looking)


def panel_view(looking: Looking, number: int, focused: bool, drawer_open: bool) -> PanelView:
    """While steps come too fast to read, its parts take turns to be read afresh."""
    panel, world, has_values = looking.panel, world_view(looking), not looking.source.why_no_values
    in_turn = panel.memo.once_for
    return PanelView(
        number=number,
        focused=focused,
        head=in_turn(panel.turn("equation"), _head, looking),
        world=world,
        side=in_turn(panel.turn("figures"), _side, looking, world),
        card=in_turn(panel.turn("equation"), _card, looking) if has_values else None,
        charts=in_turn(panel.turn("charts"), _charts, looking),
        controls=controls.drawer(panel) if drawer_open else in_turn(panel.turn("figures"), _controls, looking),
    )


def _head(looking: Looking) -> Head:
    return looking.source.head()


def _card(looking: Looking) -> Card:
    return looking.source.card(in_hall=False)


def _controls(looking: Looking) -> SliderRow | Label:
    return looking.source.controls()


def _charts(looking: Looking) -> tuple[Chart, ...]:
    progress = charts.progress_chart(looking.panel)
    return (progress,) if looking.source.why_no_values else (progress, charts.errors_chart(looking.panel))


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
