"""The view of a long row of states, as a chart of value against state."""

import numpy as np

from agents.values.backups import EXPERIENCED
from agents.values.model import Array
from sim.app.sources.playback import Playback
from sim.app.viewing import step_marks
from sim.app.viewing.looking import Looking
from sim.app.viewing.states import footing, marked_backups, state_values
from sim.numerals import plain, precise
from sim.solver.policies import across
from sim.views.cells import LARGEST, pill
from sim.views.charts import Axes, Band, Curve, axis_length
from sim.views.ink import Blend, Ink, Label, sign_ink
from sim.views.marks import eased
from sim.views.maze import Direction
from sim.views.states import ChainMarks, ChainView, StateValues
from sim.worlds.maze.maze import ARROWS, OFFSETS
from sim.worlds.transitions import TransitionTable

MOST_MARKS = 200
MOST_LABELLED = 300  # No screen has room for an arrow and a δ on more states than this.
DIRECTIONS = {arrow: (right, down) for arrow, (down, right) in zip(ARROWS, OFFSETS, strict=True)}


def chain_view(looking: Looking) -> ChainView:
    panel, playback, goal = looking.panel, looking.source.playback(), looking.source.goal
    states, table = state_values(looking), panel.run.table
    cells, live = states.cells, np.flatnonzero(states.live)
    values, curves, gap, distance = states.summary[live], [], None, ""
    title = cells.title if cells.signed else "V = max Q" if states.by_action and playback else "V"
    known = values
    if goal:
        true = np.zeros(len(live)) if cells.signed else across(np.maximum, goal.q)[live]
        known, thin = np.concatenate((values, true)), slice(None, None, max(len(live) // 200, 1))
        curves.append(Curve("true value", live, true, "soft", bold=False))
        gap = Band(live[thin], values[thin], true[thin], Blend("panel", "accent", 0.13)) if cells.numbers else None
        if np.isfinite(true).all():
            distance = f"RMS error {precise(float(np.hypot.reduce(values - true) / np.sqrt(len(true))))}"
    if cells.numbers:
        steps = np.add.outer(live, (-0.5, 0.5)).ravel(), values.repeat(2)
        points = steps if playback and panel.settings.agent == "binned" else (live, values)
        curves.append(Curve("value", *_corners(*points), "accent"))
    known = known[np.isfinite(known)].clip(-LARGEST, LARGEST)
    longest, labelled = axis_length(live[-1] + (len(live) < 100)), len(states.live) <= MOST_LABELLED
    pointed = [looking.pointed.place] if looking.pointed else panel.pointed_at
    return ChainView(
        states=states,
        legend=(Label(title, "accent"),) + (Label("true value", "soft"),) * bool(goal),
        distance=distance,
        axes=Axes("state", longest, float(known.min(initial=0)), float(known.max(initial=0))),
        curves=(*curves,),
        gap=gap,
        faded=~cells.visited[0] & (panel.settings.agent == "tabular"),  # Other models learn about unseen states.
        arrows=_arrows(states) if labelled and not panel.run.algorithm.predicts else (),
        rewards=panel.memo(_end_rewards, table) if table else (),
        errors=_errors(states) if labelled else (),
        marks=playback and _marks(looking, playback, states),
        pointed=tuple(column for _, column in pointed),
        footing=footing(panel, states),
    )


def _corners(x: Array, y: Array) -> tuple[Array, Array]:
    """A curve without the points inside its level stretches, which would only slow the drawing."""
    kept = np.ones(len(y), bool)
    kept[1:-1] = (y[1:-1] != y[:-2]) | (y[1:-1] != y[2:])
    return x[kept], y[kept]


def _arrows(states: StateValues) -> tuple[tuple[int, Direction, Ink], ...]:
    has_choice = states.legal.sum(axis=1, keepdims=True) > 1  # The exit step goes in no direction.
    only_best = np.argwhere(states.greedy & (states.greedy.sum(axis=1, keepdims=True) == 1) & has_choice).tolist()
    return tuple(
        (state, DIRECTIONS[states.actions[action]], "bad" if states.is_wrong(state) else "text")
        for state, action in only_best
        if states.actions[action] in DIRECTIONS
    )


def _errors(states: StateValues) -> tuple[tuple[int, Label], ...]:
    if (errors := states.cells.errors) is None:
        return ()
    notable = np.flatnonzero(states.cells.visited[0] & (np.abs(errors[0]) >= 0.005)).tolist()
    return tuple((state, pill(errors[0, state], states.cells.error_ink)) for state in notable)


def _end_rewards(table: TransitionTable) -> tuple[tuple[int, str], ...]:
    """Each end of the row that ends an episode, and what it pays."""
    ends = table.outcomes[table.live]
    ends = ends[ends["terminated"] & (ends["chance"] > 0)]
    paid = {state: ends["reward"][ends["next_state"] == state] for state in (0, len(table.live) - 1)}
    return tuple((state, plain(rewards[0], signed=True)) for state, rewards in paid.items() if len(rewards))


def _marks(looking: Looking, playback: Playback, states: StateValues) -> ChainMarks:
    panel, motion, last = looking.panel, looking.panel.motion, looking.panel.live_run.last
    marks = ChainMarks(float(panel.live_run.present), float(np.sign(last.next_state - last.state)) if last else 0.0)
    if last and motion.travel < 1:
        marks = marks._replace(agent=last.state + (last.next_state - last.state) * eased(motion.travel))
    if panel.live_run.greedy:
        return marks
    waiting = {state for state, _ in panel.run.waiting_steps(MOST_MARKS)}
    if last and len(last.backups) > 1:  # At an episode's end, each state still waits until its update is shown.
        waiting |= {each.cell for each in playback.pending[:MOST_MARKS] if each.source == EXPERIENCED}
    marks = marks._replace(traces=step_marks.traces(panel, MOST_MARKS), waiting=tuple(waiting))
    if not (last and last.backup and looking.steps_are_seen):
        return marks
    newest = playback.newest or last.backup
    shows_target = not states.cells.signed and motion.reached("target")
    return marks._replace(
        updated=tuple(step_marks.updated(looking, each) for each in marked_backups(playback)[-MOST_MARKS:]),
        newest=newest.cell,
        target=(newest.target, sign_ink(newest.td_error)) if shows_target else None,
        td_error=pill(newest.td_error) if "td" in panel.shown and motion.reached("error") else None,
    )
