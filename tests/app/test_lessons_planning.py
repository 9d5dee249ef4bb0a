"""The claims of the lessons on planning and on policy gradients. `page[0]` is the first scene."""

import math

import numpy as np
from lesson_playing import answers, pages
from pytest import approx
from uncompiled import uncompiled

from agents.values.backups import PLANNED

SHORTEST_IN_DYNA, START_IN_DYNA = 14, 18


def valued(page, panel):
    """How many cells have a move with a value."""
    return int(page.values[panel].any(axis=1).sum())


def test_planning_saves_real_steps():
    page, _ = pages("dyna")
    assert [np.count_nonzero(values) for values in page[1].values] == [1, 1]
    assert page[5].last[1].backups_made == 1 + 50
    assert page[5].last[1].td_error > 0.1
    assert page[6].quoted["last_length"] < 40
    assert (answers(page), np.count_nonzero(page[8].values[0])) == (["One or two"], 2)
    assert SHORTEST_IN_DYNA <= page[9].quoted["right_last_length"] < 20 < page[9].quoted["left_last_length"] / 4
    assert [values[START_IN_DYNA].any() for values in page[9].values] == [False, True]
    assert page[10].quoted["episodes"] == 40
    assert page[10].quoted["left_steps"] > 2 * page[10].quoted["right_steps"]


def test_only_dyna_q_plus_finds_the_shortcut():
    page, (plain, _) = pages("dyna-plus")
    gap = 3 * 9 + 8
    assert (plain.settings.epsilon, answers(page)) == (0.1, ["Keep to the long way"])
    assert [values[gap].any() for values in page[5].values] == [False, True]
    assert page[6].quoted["right_episodes"] > 1.1 * page[6].quoted["left_episodes"]
    assert page[8].quoted == {"left_last_length": 16, "right_last_length": 10}


def test_sweeping_values_the_start_before_random_planning_reaches_it():
    page, _ = pages("sweeping")
    at_random, by_priority = (
        [each.td_error != 0 for each in last.backups if each.source == PLANNED] for last in page[7].last
    )
    assert (len(at_random), by_priority) == (5, [True] * 5)
    assert sum(at_random) <= 2
    assert answers(page) == ["The moves into that cell"]
    assert valued(page[7], 1) > 3 * valued(page[7], 0)
    assert page[8].quoted == {"left_value": 0, "right_value": approx(0.95 ** (SHORTEST_IN_DYNA - 1))}
    dyna, sweeping = (each.lengths[1] for each in page[9].means)
    assert min(dyna[0], sweeping[0]) > 500
    assert sweeping[1:4].sum() < dyna[1:4].sum() / 2


@uncompiled()
def test_moves_that_turn_out_well_become_likelier():
    page, _ = pages("policy-gradient")
    assert (valued(page[3], 0), valued(page[5], 1)) == (5, 1)
    # The return from the start is γ⁴. With α = 1, the move's preference gains that much on each of the other three.
    assert page[3].quoted["chance"] == approx(1 / (1 + 3 * math.exp(-(0.9**4))))
    assert page[6].quoted == approx({"reward": 0, "q_before": 0, "next_value": 0.5, "gamma": 0.9})
    assert answers(page) == ["0.45"]
    assert min(page[9].quoted.values()) > 0.95
