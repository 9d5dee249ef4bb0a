"""Finds the line across a map where the greedy action changes."""

import numpy as np

from agents.values.model import Array
from sim.analysis.fine_map import Samples
from sim.solver.policies import across

# Where a square's bottom, top, left and right sides begin, and where they end, from its bottom left corner.
END_ROWS = np.array([[0, 1, 0, 0], [0, 1, 1, 1]])
END_COLUMNS = np.array([[0, 0, 0, 1], [1, 1, 0, 1]])


def greedy_actions(preferences: Array) -> Array:
    """Whether each action is the best, or one of the best."""
    return preferences == across(np.maximum, preferences)[..., None]


def boundary(samples: Samples) -> Array:
    """Short straight pieces, as [piece, end, across or up]. Blocks where actions tie have a line round them too."""
    if samples.preferences is None:
        return np.zeros((0, 2, 2))
    best = greedy_actions(samples.preferences)
    if samples.stepped:
        changes = best[:, 1:] != best[:, :-1], best[1:] != best[:-1]
        return _between_blocks(samples, *(across(np.logical_or, each) for each in changes))
    sideways = ~across(np.logical_or, best[:, 1:] & best[:, :-1])
    upwards = ~across(np.logical_or, best[1:] & best[:-1])
    return _between_points(samples, samples.preferences, sideways, upwards)


def _between_blocks(samples: Samples, sideways: Array, upwards: Array) -> Array:
    x, y = samples.across, samples.up
    row, column = sideways.nonzero()
    upright = np.stack((x[column + 1], y[row], x[column + 1], y[row + 1]), axis=1)
    row, column = upwards.nonzero()
    level = np.stack((x[column], y[row + 1], x[column + 1], y[row + 1]), axis=1)
    return np.concatenate((upright, level)).reshape(-1, 2, 2)


def _between_points(samples: Samples, preferences: Array, sideways: Array, upwards: Array) -> Array:
    """Marching squares: in each square of four points, the crossings on its sides are joined at their middle."""
    crossed = np.empty((len(upwards), sideways.shape[1], 4), bool)
    for number, edges in enumerate((sideways[:-1], sideways[1:], upwards[:, :-1], upwards[:, 1:])):
        crossed[..., number] = edges
    square, side = np.divmod(crossed.ravel().nonzero()[0], 4)
    rows, columns = np.divmod(square, crossed.shape[1])
    # From here on, `rows` and `columns` give the two ends of each side that is crossed.
    rows, columns = rows + END_ROWS.take(side, axis=1), columns + END_COLUMNS.take(side, axis=1)

    here, there = preferences[rows, columns]
    each, best_here, best_there = np.arange(len(side)), here.argmax(axis=1), there.argmax(axis=1)
    lead, lag = here[each, best_here] - here[each, best_there], there[each, best_there] - there[each, best_here]
    first, second = np.array((samples.across[columns], samples.up[rows])).transpose(1, 2, 0)
    crossings = first + (second - first) * (lead / (lead + lag))[:, None]

    counts = np.bincount(square)[square]
    plain = crossings[counts == 2].reshape(-1, 2, 2)
    forks = [crossings[square == fork] for fork in dict.fromkeys(square[counts > 2].tolist())]
    return np.concatenate([plain, *(np.stack(np.broadcast_arrays(ends, ends.mean(axis=0)), axis=1) for ends in forks)])
