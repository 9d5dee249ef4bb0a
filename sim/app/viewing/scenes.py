"""The picture of a world that is not a maze."""

import numpy as np

from agents.algorithm import td_target
from sim.app.panel import Panel
from sim.app.viewing.looking import Looking
from sim.errors import InputError
from sim.numerals import fixed, precise
from sim.views.ink import Label
from sim.views.scenes import Force, Rendering, WorldPicture
from sim.worlds.world import Variable

READINGS_A_RENDERING = 6  # Gymnasium draws slowly, and at speed one picture in every few frames is as good as all.


def state_on_screen(panel: Panel) -> tuple[float, ...]:
    """The state to draw, which may be part of the way through the step that is being played."""
    last, travel = panel.live_run.last, panel.motion.travel
    if last is None or travel == 1:
        return tuple(panel.live_run.present)
    return tuple(a + (b - a) * travel for a, b in zip(last.state, last.next_state, strict=True))


def world_picture(looking: Looking) -> WorldPicture:
    panel, world, live_run = looking.panel, looking.panel.world, looking.panel.live_run
    last, is_continuous = live_run.last, world.shape is None
    total = (
        live_run.active.recent_episodes(1)["return"][0] if last and last.ended else live_run.active.episode.total_reward
    )
    way = last and int(np.sign(2 * last.action - (panel.run.actions - 1)))  # The first action pushes left.
    variables = zip(world.variables(panel.settings), live_run.present, strict=True) if is_continuous else ()
    return WorldPicture(
        scene=(is_continuous and world.scene(state_on_screen(panel))) or _latest_rendering(looking),
        force=Force(way, "better" if last.by_hand else "text") if last and way else None,
        lookahead=_lookahead(panel) if panel.run.algorithm.looks_ahead and live_run.can_run else (),
        total=fixed(total, 0),
        total_name=world.return_label.lower(),
        readings=()
        if looking.in_hall or not looking.detailed
        else tuple((each.symbol, _reading(each, value)) for each, value in variables),
    )


def _reading(variable: Variable, value: float) -> str:
    decimals = 1 if variable.shown_scale > 1 else 3 if variable.high - variable.low < 0.2 else 2
    return fixed(value * variable.shown_scale, 0 if variable.levels else decimals, signed=True) + variable.unit


def _lookahead(panel: Panel) -> tuple[tuple[str, Label], ...]:
    names = panel.world.actions(panel.settings)
    outcomes = list(filter(None, (panel.world.follow(panel.live_run.present, action) for action in range(len(names)))))
    if not outcomes or (values := panel.live_run.values([state for _, state, _ in outcomes])) is None:
        return ()
    worth = [
        td_target(reward, panel.settings.gamma, value, terminated).value
        for (reward, _, terminated), value in zip(outcomes, values[:, 0], strict=True)
    ]
    labels = (Label(precise(each), "good" if each == max(worth) else "soft") for each in worth)
    return tuple(zip(names, labels, strict=True))


def _latest_rendering(looking: Looking) -> Rendering | None:
    live_run = looking.panel.live_run
    if not (live_run.can_run or looking.panel.script):
        return None
    seen = looking.steps_are_seen
    moment = live_run.active.steps if seen else live_run.value_map.readings // READINGS_A_RENDERING
    return looking.panel.memo.once_for((live_run.active, live_run.changes, seen, moment), rendering, looking)


def rendering(looking: Looking) -> Rendering:
    try:
        with looking.for_rendering():
            return Rendering(looking.panel.world.picture(looking.panel.live_run.active.simulator))
    except InputError as error:
        return Rendering(None, f"There is no picture. {error}")
