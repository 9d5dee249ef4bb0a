"""Whether a run in a finite world has converged: a claim about its answer, checked against the exact one."""

from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.analysis.causes import EXPLORING, SMALLER_ERRORS, Cause, Shortfall
from sim.analysis.evidence import Evidence, greedy_value
from sim.run.exact_values import ExactValues
from sim.solver import solver
from sim.solver.policies import across, greedy_policy

NEAR = 0.02  # How far from its goal an answer may be, as a share of that goal.
STILL = 0.02  # How far the values in use may move and count as unchanged, as a share of their size.
LATE = 0.8  # Values are compared with those of this far through the run.
PATIENCE = 100  # A run with fewer steps than this for each value has had no time to stop changing.
LONG = 3 * PATIENCE  # A run whose values are still moving is given this long before anything is blamed.
MAX_IMPROVEMENTS = 50


class Verdict(NamedTuple):
    """A run has none while it has neither converged nor stopped changing, and nothing is known to hold it back."""

    converged: bool  # Expected δ is small, and `reached` is near `goal`.
    reached: float  # At the start: the greedy policy's true value or, in predicting a given policy, the V learned.
    goal: float  # What that would be if the algorithm learned for ever, with a table.
    states_off: int = 0  # Those whose values are not yet near the ones that it should learn.
    settled: bool = True  # Its values have stopped changing.
    cause: Cause | None = None  # Why its policy is not the best one.

    @property
    def outcome(self) -> str:
        """Such as "converged", "start converged, 3 states off" or "settled 7% short"."""
        if self.converged:
            off = f"{self.states_off:,} state{'s' * (self.states_off != 1)} off"
            return f"start converged, {off}" if self.states_off else "converged"
        if _near(self.reached, self.goal, abs(self.goal)):
            return "settled" if self.settled else "still changing"
        gap, side = abs(self.goal - self.reached), "short" if self.reached < self.goal else "over"
        amount = f"{gap / abs(self.goal):.0%}" if gap < 10 * abs(self.goal) else f"{gap:.3g}"
        return "settled " * self.settled + (f"{amount} {side}" if np.isfinite(gap) else "in a loop")

    @property
    def label(self) -> str:
        return f"{self.outcome} ({self.cause.words})" if self.cause else self.outcome

    @property
    def meaning(self) -> str:
        if not self.converged:
            stopped = "Its values have stopped changing, but they are not the right ones."
            return self.cause.meaning if self.cause else stopped
        said = f"Expected δ is near zero, and its answer at the start is within {NEAR:.0%} of the one it should reach."
        off = f" A state is off while its value is wrong by over {NEAR:.0%} of the largest." * bool(self.states_off)
        return said + off + (f" {self.cause.meaning}" if self.cause else "")


def tolerance(gamma: float) -> float:
    """The largest mean expected δ that counts as small, as a share of the largest value.

    An expected δ of e can hide an error of e / (1 − γ), so the test tightens as γ nears 1.
    """
    return min(0.004, max(0.0004, 0.04 * (1 - gamma)))


def judge(evidence: Evidence, exact: ExactValues) -> Verdict | None:
    consistent, still = _errors_are_small(evidence), _has_stopped_changing(evidence)
    if evidence.predicts:
        return _judge_prediction(evidence, exact, consistent, still) if consistent or still else None
    is_long = evidence.steps >= LONG * np.isfinite(evidence.q[evidence.table.live]).sum()
    if not (consistent or still or is_long):
        return None
    reached, (goal, values), best = greedy_value(evidence), _goal(evidence, exact), exact.start_value
    near, cause = _near(reached, goal, abs(goal)), None
    if not _near(reached, best, abs(best)):
        if not _near(goal, best, abs(best)) and (near or _beats_best_route_while_exploring(evidence, exact)):
            cause = EXPLORING
        elif still or is_long:
            cause = Shortfall(evidence, exact, reached).cause()
    if not (cause or (consistent if near else still)):
        return None
    learned = across(np.add, evidence.policy * np.where(evidence.policy > 0, evidence.q, 0.0))
    return Verdict(near and consistent, reached, goal, _count_off(evidence, learned, values), still, cause)


def _judge_prediction(evidence: Evidence, exact: ExactValues, consistent: bool, still: bool) -> Verdict | None:
    reached, goal = solver.start_value(evidence.table, evidence.q[:, 0]), exact.start_value
    learned, true = evidence.q[evidence.been], exact.q[evidence.been]
    # A true value of 0 at the start, as in a walk that pays ±1, gives no scale of its own.
    scale = abs(goal) if abs(goal) > solver.TIE * np.abs(true).max() else np.abs(true).max()
    near = _near(reached, goal, scale) and _near(np.sqrt(np.mean((learned - true) ** 2)), 0, np.abs(true).max())
    off = _count_off(evidence, evidence.q[:, 0], exact.q[:, 0])
    cause = SMALLER_ERRORS if not near and _prefers_wrong_values(evidence, exact) else None
    return Verdict(near, reached, goal, off, cause=cause) if (consistent if near else still) else None


def _prefers_wrong_values(evidence: Evidence, exact: ExactValues) -> bool:
    """It descends δ², and has got below the true values' own, so more learning will not bring it back to them."""
    if evidence.settings is None or not evidence.settings.algorithm.moves_successor:
        return False
    return evidence.mean_squared_error(evidence.q[:, 0]) < evidence.mean_squared_error(exact.q[:, 0])


def _count_off(evidence: Evidence, learned: Array, true: Array) -> int:
    counted = evidence.table.live & np.isfinite(true)
    allowed = NEAR * np.abs(true[counted]).max(initial=0)
    return int(np.count_nonzero(~(np.abs(learned[counted] - true[counted]) <= allowed)))


def _goal(evidence: Evidence, exact: ExactValues) -> tuple[float, Array]:
    """What its greedy policy should come to be worth, and the values that it should learn.

    An on-policy learner ends with the best policy that allows for its own exploring, which may be a detour.
    """
    table, gamma, values = evidence.table, evidence.gamma, across(np.maximum, exact.q)
    if not evidence.rule.explores:
        return exact.start_value, values
    q = solver.backup(table, values, gamma)
    for _ in range(MAX_IMPROVEMENTS):
        # Rounding must not break a tie, which is shared equally.
        policy = evidence.rule.policy(np.where(solver.best_actions(q), across(np.maximum, q)[:, None], q), table.legal)
        values = solver.policy_values(table, policy, gamma)
        before, q = q, solver.backup(table, values, gamma)
        if np.allclose(before, q, rtol=1e-6, atol=0):
            break
    return evidence.worth(greedy_policy(solver.best_actions(q))), values


def _beats_best_route_while_exploring(evidence: Evidence, exact: ExactValues) -> bool:
    """It may take another detour than the goal's, and still be right to keep off the best route."""
    best = solver.best_actions(solver.backup(evidence.table, across(np.maximum, exact.q), evidence.gamma))
    on_best_route = evidence.rule.policy(best.astype(float), evidence.table.legal)
    return not evidence.rule.temperature and evidence.worth(evidence.policy) > evidence.worth(on_best_route)


def _near(value: float, goal: float, scale: float) -> bool:
    return bool(abs(value - goal) <= NEAR * scale)


@np.errstate(over="ignore", invalid="ignore")  # A diverging agent's values can be anything.
def _errors_are_small(evidence: Evidence) -> bool:
    """Expected δ is near zero over the moves that the agent makes, and it has been everywhere that it can go."""
    table, q, been = evidence.table, evidence.q, evidence.been
    if not been.any():
        return False
    allowed = tolerance(evidence.gamma) * np.abs(across(np.maximum, q)[been]).max()
    if not np.average(np.abs(evidence.expected_errors()[been]), weights=evidence.visits[been]) <= allowed:
        return False
    policy = evidence.policy
    by_action = q.shape == policy.shape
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
