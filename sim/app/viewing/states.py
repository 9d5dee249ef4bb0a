"""The view of a finite world whose states lie along one axis, for a graph or a table."""

import numpy as np

from agents.values.backups import EXPERIENCED, POLICY, SUCCESSOR
from sim.analysis.diagram import diagram_of
from sim.app.panel import Panel
from sim.app.sources.playback import Playback
from sim.app.viewing import step_marks
from sim.app.viewing.looking import Looking, cell_values, trouble
from sim.numerals import precise
from sim.run.last_step import Backup
from sim.run.run import Run
from sim.run.step_curves import own_weights
from sim.solver.policies import across
from sim.views.cells import LARGEST
from sim.views.charts import Curve, WeightCurves
from sim.views.ink import SERIES, Ink
from sim.views.marks import Spot
from sim.views.states import Footing, StateMarks, StateMove, StatesView, StateValues

WEIGHT_INKS: tuple[Ink, ...] = (*SERIES, "good", "bad", "worse")
MOST_WEIGHTS = 60


def state_values(looking: Looking) -> StateValues:
    panel, run, cells = looking.panel, looking.panel.run, cell_values(looking.source)
    table, bellman, count = run.table, panel.live_run.bellman, cells.values.shape[1]
    legal = table.legal if table and table.legal is not None else np.ones((count, run.actions), bool)
    live = table.live if table else np.ones(count, bool)
    preferences = np.where(legal, 0.0 if cells.preferences is None else cells.preferences[0], -np.inf)
    greedy = legal & (preferences == across(np.maximum, preferences)[:, None])
    decided = across(np.logical_or, greedy != legal) | (legal.sum(axis=1) == 1)
    greedy &= (decided & live & cells.arrows)[:, None]
    errors = None
    if bellman and cells.expected is not None:  # There is room for one pill, so expected δ takes sampled δ's place.
        errors, cells = bellman.expected.copy(), cells._replace(td_error=None)
    elif cells.td_error is not None and not panel.motion.hidden:
        errors = run.visits().td_error
    names, actions = panel.world.state_names, panel.world.actions(panel.settings)
    return StateValues(cells, names, actions, looking.source.by_action, errors, greedy, legal, live)


def footing(panel: Panel, states: StateValues, note: str = "") -> Footing:
    exact, greedy, words = panel.live_run.exact, panel.results.greedy_value, ""
    if states.cells.signed and exact:
        best = precise(exact.start_value)
        words = f"greedy policy {'…' if greedy is None else precise(greedy)}, best {best}"
        words = "At the start: " + (f"this policy is worth {best}" if panel.run.algorithm.predicts else words)
    return Footing(words, trouble(panel, note))


def marked_backups(playback: Playback) -> list[Backup]:
    """The backups of values that have been shown so far, or else the one that is about to be."""
    return [each for each in playback.shown or playback.pending[: not playback.several] if each.source != POLICY]


def states_view(looking: Looking, note: str) -> StatesView:
    panel, playback, states = looking.panel, looking.source.playback(), state_values(looking)
    table, last = panel.run.table, panel.live_run.last
    followed = looking.source.subject()
    if playback:
        followed = Spot(0, last.state, last.action * states.by_action) if last else followed._replace(action=0)
    diagram = table and panel.memo(diagram_of, table)
    return StatesView(
        states=states,
        diagram=diagram,
        starts=(*table.starts.tolist(),) if table and diagram and len(table.starts) < table.live.sum() else (),
        marks=playback and _marks(looking, playback),
        followed=followed._replace(column=panel.pinned[1]) if panel.pinned else followed,
        pinned=panel.pinned and panel.pinned[1],
        is_pointed_at=looking.pointed is not None,
        weights=_weights(panel.run, panel.motion.hidden)
        if playback and panel.run.settings.has_worlds_features
        else None,
        footing=footing(panel, states, note),
    )


def _marks(looking: Looking, playback: Playback) -> StateMarks:
    panel, motion, last = looking.panel, looking.panel.motion, looking.panel.live_run.last
    seen = looking.steps_are_seen and not step_marks.is_outshone(looking)
    move = last and StateMove(last.state, last.action, last.next_state)
    marks = StateMarks(panel.live_run.present, move, motion.travel, seen, seen and motion.reached("move"))
    if panel.live_run.greedy:
        return marks
    backups = marked_backups(playback)[-step_marks.MOST_MARKS :] if seen else []
    real = EXPERIENCED, SUCCESSOR
    shows_target = seen and not looking.in_hall and motion.phase in ("target", "error")
    return marks._replace(
        waiting=tuple(Spot(0, *each) for each in panel.run.waiting_steps(step_marks.MOST_MARKS)),
        traces=step_marks.traces(panel),
        highlights=step_marks.highlights(looking, playback),
        updated=tuple(step_marks.updated(looking, each) for each in backups if each.source in real),
        planned=tuple(step_marks.by_td_error(panel, each) for each in backups if each.source not in real),
        successor=last.looked_to if last and shows_target else None,
    )


def _weights(run: Run, asking: bool) -> WeightCurves | None:
    """The curves of the weights.

    Under a question they stop short of the last update, which would give the answer away.
    """
    by_step = {point.step: point.weights for point in run.step_curves.points} | {run.steps: own_weights(run)}
    if asking:
        del by_step[run.steps]
    if not by_step:
        return None
    steps, weights = np.array(list(by_step)), np.nan_to_num(list(by_step.values())).clip(-LARGEST, LARGEST)
    numbered = enumerate(weights.T[:MOST_WEIGHTS])
    return WeightCurves(
        tuple(Curve(f"w{at + 1}", steps, each, WEIGHT_INKS[at % len(WEIGHT_INKS)]) for at, each in numbered)
    )
