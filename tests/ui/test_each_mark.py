"""Each kind of mark in a view reaches the pixels, in its own place and ink. tests/views checks what views hold."""

import numpy as np
import pygame
import pytest
from pygame import FRect
from viewer import RIGHT, UP, Viewer

from sim.ui.drawing.canvas import Canvas
from sim.ui.drawing.style import DESK, HALL
from sim.ui.drawing.theme import THEMES
from sim.ui.maps.grid import fit_grid
from sim.ui.maps.maze_marks import draw_marks
from sim.ui.maps.scenes.picture import draw_picture
from sim.ui.maps.slice import draw_slice
from sim.ui.panels.charts import draw_chart
from sim.ui.panels.inspector import draw_sidebar
from sim.ui.panels.world import draw_world
from sim.views.ink import Label
from sim.views.marks import Highlight, Mark, Outline, Spot
from sim.views.maze import Bonuses, LookaheadMarks, MazeAgent, MazeMarks, Planning, Push, ReturnPath, Segment, Slip, Tag
from sim.views.scenes import PoleScene, WorldPicture

THEME, AREA = THEMES["dark"], FRect(0, 0, 440, 330)
CELL, SPOT = (1, 2), Spot(1, 2, RIGHT)
MARK = Mark(SPOT, "worse")
MAZE_MARKS = {
    "agent": (MazeAgent(CELL, (0, 0), False, None), (255, 255, 255)),
    "bonuses": (Bonuses(np.arange(48).reshape(3, 4, 4) == np.ravel_multi_index(SPOT, (3, 4, 4)), ""), THEME.good),
    "changes": ((Outline(CELL, "worse"),), THEME.worse),
    "traces": ((MARK,), THEME.worse),
    "replayed": ((MARK,), THEME.worse),
    "path": (ReturnPath((Segment((0.9, 2), (1.2, 2), "worse"),), ()), THEME.worse),
    "planning": (Planning(changed=(MARK,)), THEME.worse),
    "pushes": ((Push(SPOT, 0.5, "worse", 0),), THEME.worse),
    "lookahead": (LookaheadMarks(CELL, (Label("1111", "worse"),), 0), THEME.worse),
    "updated": (MARK, THEME.worse),
    "successor": (CELL, THEME.good),
    "slip": (Slip(CELL, UP, RIGHT), THEME.slip),
    "callout": (Tag((1.5, 2), "δ", "worse"), THEME.worse),
}


def blank(style=DESK):
    canvas = Canvas(pygame.Surface(AREA.size, 0, 32), THEME, style=style)
    canvas.scale = 1.0
    return canvas


def inked(canvas, colour):
    """The x and y of each pixel that has this colour, or nearly."""
    return np.argwhere(np.abs(pygame.surfarray.array3d(canvas.surface).astype(int) - colour).sum(axis=2) < 24)


@pytest.fixture(scope="module")
def maze():
    return Viewer("classic").world


@pytest.mark.parametrize("style", [DESK, HALL], ids=["desk", "hall"])
@pytest.mark.parametrize("field", [name for name in MazeMarks._fields if name != "callout_on_exit"])
def test_each_mark_on_a_maze_is_drawn_on_its_cell_in_its_ink(maze, field, style):
    canvas, (mark, colour) = blank(style), MAZE_MARKS[field]
    grid = fit_grid(canvas, AREA, maze.cells.plan)
    draw_marks(canvas, grid, MazeMarks(maze.marks.agent)._replace(**{field: mark}))
    assert len(pixels := inked(canvas, colour))
    assert grid.square(*CELL).inflate(8, 8).collidepoint(*pixels.mean(axis=0))


def test_highlights_and_outlines_are_drawn_on_their_cells(maze):
    canvas, cells = blank(), maze.cells._replace(highlights=(Highlight(CELL, (RIGHT,), "good"),))
    draw_world(canvas, AREA, maze._replace(cells=cells, outlines=(Outline((0, 0), "bad"),)))
    grid = fit_grid(canvas, AREA, cells.plan)
    assert grid.locate(inked(canvas, THEME.good).mean(axis=0)) == SPOT
    assert grid.locate(inked(canvas, THEME.bad).mean(axis=0)).place == (0, 0)


@pytest.mark.parametrize("way", [-1, 1])
def test_the_cart_stands_and_the_pole_leans_the_way_of_their_signs(way):
    canvas = blank()
    draw_picture(canvas, AREA, WorldPicture(PoleScene(way, 0.2 * way, False, 2.4, 0.21), None, (), "0", "return", ()))
    cart, pole = (inked(canvas, colour)[:, 0].mean() for colour in (THEME.accent, THEME.pole))
    assert (cart - AREA.centerx) * way > 30 and (pole - cart) * way > 10


def test_a_cell_of_a_slice_has_no_pill_while_its_td_error_is_not_known(monkeypatch):
    """That is so while an episode's updates are shown one by one."""
    viewer, pills = Viewer("cartpole", agents=["binned"], bins="1x1x2x2").do("show", "td").learn(1), []
    view = viewer.world.map
    unknown = view.map.values._replace(td_error=view.map.values.td_error * np.nan)
    monkeypatch.setattr(Canvas, "badge", lambda canvas, text, *more: pills.append(text))
    for values, count in ((unknown, 0), (view.map.values, 1)):
        draw_slice(blank(), AREA, view._replace(map=view.map._replace(values=values)))
        assert len(pills) == count


def test_the_figures_of_details_and_charts_are_written_beside_their_names(monkeypatch):
    viewer = Viewer("classic", epsilon=1).learn(500).do("show", "exact")
    view, canvas, lines, write = viewer.view, blank(), {}, Canvas.text

    def note(canvas, text, x, y, *more, **options):
        lines.setdefault(y, []).append(text)
        return write(canvas, text, x, y, *more, **options)

    monkeypatch.setattr(Canvas, "text", note)
    draw_sidebar(canvas, AREA, view.side)
    expected = [{name, label.text} for name, label in view.side.more.lines]
    expected.append({label.text for label in view.side.cell.errors})
    for number, chart in enumerate(view.charts, 1):
        draw_chart(canvas, FRect(0, 1000 * number, 400, 130), chart)
        expected.append({chart.title, *(label.text for label in chart.figures)})
    assert [line for line in expected if line not in map(set, lines.values())] == []
