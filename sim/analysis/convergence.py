"""Whether a run in a finite world has converged: a claim about its answer, checked against the exact one."""

from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.run.exact_values import ExactValues, TargetRule, across, expectation, greedy_policy, target_rule
from sim.run.run import Run
from sim.solver import solver
from sim.worlds.transitions import TransitionTable

NEAR = 0.02  # How far from its goal an answer may be, as a share of that goal.
STILL = 0.02  # How far the values in use may move and count as unchanged, as a share of their size.
LATE = 0.8  # Values are compared with those of this far through the run.
PATIENCE = 100  # Steps for each value. A run that is any shorter has had no time to stop changing.
MAX_IMPROVEMENTS = 50


class Verdict(NamedTuple):
    """A run that has neither converged nor stopped changing has no verdict."""

    converged: bool  # Expected δ is small, and `reached` is near `goal`. Otherwise it has settled short of that.
    reached: float  # At the start: the greedy policy's true value or, in predicting a given policy, the V learned.
    goal: float  # What that would be if the algorithm learned for ever, with a table.

    @property
    def label(self) -> str:
        """Such as "converged" or "settled 7% short"."""
        if self.converged or _near(self.reached, self.goal, abs(self.goal)):
            return "converged" if self.converged else "settled"
        gap, side = abs(self.goal - self.reached), "short" if self.reached < self.goal else "over"
        if not np.isfinite(gap):
            return "settled in a loop"
        return (
            f"settled {gap / abs(self.goal):.0%} {side}" if gap < 10 * abs(self.goal) else f"settled {gap:.3g} {side}"
        )

    @property
    def meaning(self) -> str:
        if self.converged:
            return f"Expected δ is near zero, and its answer is within {NEAR:.0%} of the one that it should reach."
        return "Its values have stopped changing, but they are not the right ones."


class Evidence(NamedTuple):
    """A copy of all that a verdict rests on, so that it can be reached while the run goes on."""

    table: TransitionTable
    gamma: float
    rule: TargetRule
    predicts: bool
    given: Array | None  # The preferences of a policy that does not follow from `q`: a given one, or a learned one.
    q: Array
    earlier: Array | None  # `q` as it was `LATE` of the way here, or sooner.
    visits: Array
    been: Array  # The states visited since the task last changed.
    steps: int  # Taken since then.


def gather(run: Run, q: Array, earlier: Array | None) -> Evidence:
    assert run.table is not None
    given = (
        run.values(np.arange(len(q)), *run.other_estimates) if run.algorithm.learns_policy else run.given_preferences
    )
    visits, task = run.visits(), (run.table, run.settings.gamma, target_rule(run), run.algorithm.predicts, given)
    return Evidence(
        *task, q.copy(), earlier, visits.visits, across(np.maximum, visits.order) > 0, run.steps_since_change
    )


def tolerance(gamma: float) -> float:
    """The largest mean expected δ that counts as small, as a share of the largest value.

    An expected δ of e can hide an error of e / (1 − γ), so the test tightens as γ nears 1.
    """
    return min(0.004, max(0.0004, 0.04 * (1 - gamma)))


def judge(evidence: Evidence, exact: ExactValues) -> Verdict | None:
    consistent, still = _errors_are_small(evidence), _has_stopped_changing(evidence)
    if not (consistent or still):
        return None
    if not evidence.predicts:
        reached, goal = greedy_value(evidence), _goal(evidence, exact)
        near = _near(reached, goal, abs(goal))
    else:
        reached, goal = solver.start_value(evidence.table, evidence.q[:, 0]), exact.start_value
        learned, true = evidence.q[evidence.been], exact.q[evidence.been]
        # A true value of 0 at the start, as in a walk that pays ±1, gives no scale of its own.
        scale = abs(goal) if abs(goal) > solver.TIE * np.abs(true).max() else np.abs(true).max()
        near = _near(reached, goal, scale) and _near(np.sqrt(np.mean((learned - true) ** 2)), 0, np.abs(true).max())
    return Verdict(near, reached, goal) if (consistent if near else still) else None


def greedy_value(evidence: Evidence) -> float:
    """What following the agent greedily is really worth, from the start."""
    return _worth(evidence, greedy_policy(_preferences(evidence)))


def _worth(evidence: Evidence, policy: Array) -> float:
    return solver.start_value(evidence.table, solver.policy_values(evidence.table, policy, evidence.gamma))


def _preferences(evidence: Evidence) -> Array:
    if evidence.given is not None:
        return evidence.given
    looks_ahead = evidence.q.shape[1] < evidence.table.outcomes.shape[1]
    return solver.backup(evidence.table, evidence.q[:, 0], evidence.gamma) if looks_ahead else evidence.q


def _goal(evidence: Evidence, exact: ExactValues) -> float:
    """An on-policy learner ends with the best policy that allows for its own exploring, which may be a detour."""
    if not evidence.rule.explores:
        return exact.start_value
    table, gamma = evidence.table, evidence.gamma
    q = solver.backup(table, across(np.maximum, exact.q), gamma)
    for _ in range(MAX_IMPROVEMENTS):
        # Rounding must not break a tie, which is shared equally.
        policy = evidence.rule.policy(np.where(solver.best_actions(q), across(np.maximum, q)[:, None], q), table.legal)
        before, q = q, solver.backup(table, solver.policy_values(table, policy, gamma), gamma)
        if np.allclose(before, q, rtol=1e-6, atol=0):
            break
    return _worth(evidence, greedy_policy(solver.best_actions(q)))


def _near(value: float, goal: float, scale: float) -> bool:
    return bool(abs(value - goal) <= NEAR * scale)


@np.errstate(over="ignore", invalid="ignore")  # A diverging agent's values can be anything.
def _errors_are_small(evidence: Evidence) -> bool:
    """Expected δ is near zero over the moves that the agent makes, and it has been everywhere that it can go."""
    table, q, been = evidence.table, evidence.q, evidence.been
    if not been.any():
        return False
    policy = evidence.rule.policy(_preferences(evidence), table.legal)
    by_action = q.shape == policy.shape
    targets = solver.backup(table, expectation(policy, q) if by_action else q[:, 0], evidence.gamma)
    errors = np.where(q > -np.inf, np.abs((targets if by_action else expectation(policy, targets)[:, None]) - q), 0)[
        been
    ]
    allowed = tolerance(evidence.gamma) * np.abs(across(np.maximum, q)[been]).max()
    if not np.average(errors, weights=evidence.visits[been]) <= allowed:
        return False
    outcomes = table.outcomes[been]
    possible = (
        (outcomes["chance"] > 0)
        & ~outcomes["terminated"]
        & (by_action | (policy[been] > 0)[:, :, None])
        & (not evidence.rule.learned)
    )
    return bool(been[outcomes["next_state"][possible]].all())


@np.errstate(over="ignore", invalid="ignore")
def _has_stopped_changing(evidence: Evidence) -> bool:
    q, earlier, been = evidence.q, evidence.earlier, evidence.been
    if earlier is None or evidence.steps < PATIENCE * q[evidence.table.live].size:
        return False
    used = been[:, None] & (evidence.visits > 0)
    return bool(
        evidence.visits[used] @ np.abs(q[used] - earlier[used]) <= STILL * (evidence.visits[used] @ np.abs(q[used]))
    )


class EarlierValues:
    """Keeps enough copies of a run's values to say what they were `LATE` of the way to any later step."""

    def __init__(self) -> None:
        self._copies: list[tuple[int, Array]] = []

    def note(self, steps: int, q: Array) -> Array | None:
        """Takes the values at this step, and returns the earlier ones."""
        copies = [(at, old) for at, old in self._copies if at <= steps]
        if not copies or copies[-1][0] <= LATE**0.25 * steps:
            copies.append((steps, q.copy()))
        early = sum(at <= LATE * steps for at, _ in copies)
        self._copies = copies[max(early - 1, 0) :]
        return copies[early - 1][1] if early else None
