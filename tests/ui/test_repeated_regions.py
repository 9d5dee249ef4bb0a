"""Parts of a frame that repeat their pixels must look as they would if drawn afresh."""

from contextlib import ExitStack
from unittest import mock

import numpy as np
import pygame

from sim.app.commands import perform
from sim.app.launch import launch
from sim.app.viewing.screen import screen_view
from sim.ui.drawing import layout
from sim.ui.drawing.canvas import Canvas
from sim.ui.window import frame
from sim.ui.window.session import Session, blank_surface
from sim.views.memo import Memo

SIZE = 1280, 720
COMMANDS = [
    ("set", "alpha", 0.3),
    ("point", (0, 2)),
    ("show", "exact"),
    ("set", "gamma", 0.5),
    ("ask",),
    ("step",),
    ("step",),
    ("back",),
    ("iterate",),
    ("step",),
]


def view_afresh(app):
    """With nothing remembered from earlier frames."""
    with ExitStack() as stack:
        for panel in app.panels:
            for owner in (panel, *panel.live_runs):
                stack.enter_context(mock.patch.object(owner, "memo", Memo()))
        return screen_view(app)


def test_nothing_on_screen_is_left_from_before_a_change():
    app = launch(["classic"], (), {})
    app.panel.live_run.advance(300)
    session = Session(app, blank_surface(SIZE))
    for command in COMMANDS:
        perform(app, command)
        for _ in range(5):
            session.frame(seconds=0.15)
            afresh = Canvas(session.surface.copy(), session.canvas.theme)
            frame.draw(afresh, view_afresh(app))
            drawn, expected = (pygame.surfarray.array2d(each.surface) for each in (session.canvas, afresh))
            assert np.array_equal(drawn, expected), command
    session.close()


def test_at_speed_details_lag_by_a_few_frames_and_catch_up_on_a_pause():
    app = launch([], (), {})
    app.speed = 16
    session, rooms = Session(app, blank_surface(SIZE)), []
    for panel in layout.screen(session.canvas.area, 2, captioned=False).panels:
        rooms += [session.canvas.pixels(each) for each in (layout.rooms(panel).equation, layout.rooms(panel).head)]

    def pictures(surface):
        return [pygame.image.tobytes(surface.subsurface(room), "RGB") for room in rooms]

    def drawn_afresh():
        afresh = Canvas(session.surface.copy(), session.canvas.theme)
        frame.draw(afresh, view_afresh(app))
        return afresh.surface

    true, lags = [], set()
    for _ in range(24):
        session.frame()
        true.insert(0, pictures(drawn_afresh()))
        lags |= {[each[room] for each in true].index(shown) for room, shown in enumerate(pictures(session.surface))}
    assert lags == set(range(8))
    app.paused = True
    session.frame()
    assert pygame.image.tobytes(session.surface, "RGB") == pygame.image.tobytes(drawn_afresh(), "RGB")
    session.close()
