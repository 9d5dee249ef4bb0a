"""What an agent has learned, on its map and in one cell. A value changes when the picture reaches its update."""

import numpy as np

from agents.description import TargetPolicy
from agents.values.backups import EXPERIENCED, POLICY
from sim.app.panel import Panel
from sim.app.sources import colour_scales
from sim.app.sources.playback import Playback, not_yet_shown, other_estimates
from sim.app.sources.source import action_rows, column, legal_actions
from sim.numerals import count, few_digits, fixed, round_up
from sim.solver.policies import across
from sim.views.cells import CellValues, Scale
from sim.views.details import Bar, CellTable, Column
from sim.views.ink import Label, estimate_ink, sign_ink
from sim.views.marks import Spot


def on_map(panel: Panel, playback: Playback) -> CellValues:
    return _with_softmax(panel, _rewound(panel, playback, _present(panel)))


def _present(panel: Panel) -> CellValues:
    live_run, shown, algorithm = panel.live_run, panel.shown, panel.run.algorithm
    value_map, bellman, on_map = live_run.value_map, live_run.bellman, live_run.value_map.on_map
    q, best, visited = on_map(value_map.q), on_map(value_map.best), on_map(value_map.visited)
    tried, chances = on_map(value_map.tried), None if value_map.policy is None else on_map(value_map.policy)
    cells = CellValues(
        title="Q-value" if algorithm.by_action and not (value_map.is_grid and "v" in shown) else "Value V",
        scale=colour_scales.for_cells(panel, q, best, tried, visited),
        values=q,
        summary=best,
        preferences=q if algorithm.by_action else on_map(bellman.preferences) if bellman else chances,
        tried=tried,
        visited=visited,
        td_error=on_map(value_map.td_error) if "td" in shown else None,
        expected=on_map(bellman.latest_expected) if bellman and "expected" in shown else None,
        chances=chances,
    )
    if panel.world.shows_cost:  # Its scale runs backwards, so that orange still means worse.
        low, high, _ = colour_scales.even(panel.world, -best, visited)
        cost = cells._replace(title="Cost-to-go", scale=Scale(high, low), summary=-best)
        return cost._replace(values=-best[..., None], tried=visited[..., None])
    if bellman and live_run.exact and "exact" in shown:
        reach = round_up((cells.scale.high - cells.scale.low) / 10)
        return cells._replace(
            title=f"{algorithm.learns} − exact {algorithm.learns}",
            scale=Scale(-reach, reach),
            values=on_map(bellman.error),
            summary=on_map(bellman.largest_error),
            wrong=on_map(bellman.wrong) & visited,
            signed=True,
        )
    return cells


def _rewound(panel: Panel, playback: Playback, cells: CellValues) -> CellValues:
    """The values as they were before the backups that the picture has not yet reached."""
    if (change := not_yet_shown(panel, playback)) is None:
        return cells
    value_map = panel.live_run.value_map
    cells = cells._replace(values=cells.values - value_map.on_map(change))
    if not cells.signed:
        cells = cells._replace(summary=across(np.maximum, cells.values))
        if panel.run.algorithm.by_action:
            cells = cells._replace(preferences=cells.values)
    if value_map.policy is not None:
        (policy,) = other_estimates(panel, playback).values()
        cells = cells._replace(chances=value_map.on_map(policy))
    return _before_visits(panel, playback, cells) if playback.several else cells


def _before_visits(panel: Panel, playback: Playback, cells: CellValues) -> CellValues:
    """Takes back the visits whose backups have not been shown.

    Their cells show no δ, since the earlier one is not kept.
    """
    value_map = panel.live_run.value_map
    pending = np.array([(each.cell, each.column) for each in playback.pending if each.source == EXPERIENCED])
    if not len(pending):
        return cells
    states, rows = np.unique(pending[:, 0], return_inverse=True)
    visits = panel.run.visits(states).visits
    np.subtract.at(visits, (rows, pending[:, 1]), 1)
    tried, errors = value_map.tried.copy(), value_map.td_error.copy()
    tried[states], errors[states] = visits > 0, np.nan
    for backup in playback.shown:
        if backup.source == EXPERIENCED:
            errors[backup.cell] = backup.td_error
    return cells._replace(
        tried=value_map.on_map(tried),
        visited=value_map.on_map(across(np.logical_or, tried)),
        td_error=None if cells.td_error is None else value_map.on_map(errors),
    )


def _with_softmax(panel: Panel, cells: CellValues) -> CellValues:
    """Adds the chances of softmax exploration, which follow from the values, to a maze's cells."""
    settings, live_run = panel.settings, panel.live_run
    explores = settings.explore == "softmax" and "explore" in settings.algorithm.settings and not live_run.greedy
    if not (explores and live_run.value_map.is_grid) or cells.preferences is None:
        return cells
    with np.errstate(over="ignore"):
        weights = np.exp((cells.preferences - cells.preferences.max(axis=2, keepdims=True)) / settings.temperature)
    return cells._replace(chances=weights / weights.sum(axis=2, keepdims=True))


def in_cell(panel: Panel, playback: Playback, spot: Spot, title: str) -> CellTable:
    live_run, by_action = panel.live_run, panel.run.algorithm.by_action
    at = int(live_run.value_map.grid[spot.place])
    state = int(live_run.value_map.ids[at])
    visits, actions = panel.run.visits(state), legal_actions(panel, state)
    lines, chances = actions if by_action else [0], _chances(panel, playback, at, actions)
    rows = (Label(""),) * (not by_action) + action_rows(panel, state, spot.action) * bool(by_action or chances)
    errors, chosen = None, spot.action if by_action else 0
    if live_run.bellman and not panel.motion.hidden:
        sampled, expected = visits.td_error[chosen], live_run.bellman.expected[state, chosen]
        words = f"δ {few_digits(sampled, True)}" if visits.visits[chosen] else "untried"
        errors = Label(words, sign_ink(round(sampled, 2))), Label(f"expected {few_digits(expected, True)}", "good")
    tried = (visits.visits[lines] > 0).tolist()
    return CellTable(title, "", rows, (*_columns(panel, playback, at, lines),), (*tried,), chances, errors)


def _chances(panel: Panel, playback: Playback, at: int, actions: list[int]) -> tuple[Bar, ...]:
    """The bars of a learned policy's chances.

    Until its update is shown, only the updated action's earlier chance is known.
    """
    value_map = panel.live_run.value_map
    if value_map.policy is None:
        return ()
    ((name, policy),) = other_estimates(panel, playback).items()
    pending = playback.pending if value_map.bins is None else ()
    pushed = next((each.column for each in pending if each.source == POLICY and each.cell == at), None)
    chances = ((action, policy.item(at, action)) for action in actions)
    return tuple(Bar(name, chance, fixed(chance, 2) if pushed in (None, action) else "…") for action, chance in chances)


def _columns(panel: Panel, playback: Playback, at: int, lines: list[int]) -> list[Column]:
    live_run, run, value_map = panel.live_run, panel.run, panel.live_run.value_map
    state, values, hidden = int(value_map.ids[at]), value_map.q[at], panel.motion.hidden
    lags = not (value_map.current or hidden) and live_run.problem is None and value_map.bins is None
    if lags and (fresh := live_run.values([state])) is not None:  # A large world's map is a few frames old.
        values = fresh[0]
    if (change := not_yet_shown(panel, playback)) is not None:
        values = values - change[at]

    visits = run.visits(state)
    tried = visits.visits[lines] > 0
    columns = [column(run.algorithm.learns, values[lines], tried | (not value_map.only_visited))]
    estimates = other_estimates(panel, playback) if run.algorithm.by_action else {}
    for number, (name, estimate) in enumerate(estimates.items()):
        columns.append(column(name, estimate[at, lines])._replace(ink=estimate_ink(number)))
    if live_run.exact is not None and live_run.exact.q.shape[1] == len(values):
        # An on-policy learner learns the value of its own exploring policy, which stays short of the optimum.
        heading = "optimal" if run.algorithm.target_policy is TargetPolicy.OWN else "exact"
        columns.append(column(heading, live_run.exact.q[state, lines]))
    elif run.table is None and not hidden:
        columns.append(column("last δ", visits.td_error[lines], tried, signed=True))
    return [*columns, Column("visits", tuple(map(count, visits.visits[lines].tolist())))]
