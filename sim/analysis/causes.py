"""Why a long run's greedy policy falls short of the best. A cause is named only if the run itself shows it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from agents.description import TargetPolicy
from agents.values.model import Array
from sim.analysis.evidence import Evidence
from sim.run.exact_values import ExactValues
from sim.solver import solver
from sim.solver.policies import across, greedy_policy
from sim.solver.reachability import can_reach, graph_of

FEW_TRIES = 100  # A move that was tried less often has hardly been tried.
UNLIKELY = 0.05  # A learned policy has all but given up a move with a lower chance.
NOISE_REACH = 3  # Noise can hide a gap of this many standard deviations.
LEFT_OVER = 0.75  # An overestimate of more than this share of the first one may be optimism that has yet to drain.
MOVED = 0.25  # A value whose step sizes add up to less has hardly moved.
DRIFT = 0.25  # A mean δ below this share of the usual |δ| is noise, and not values that are still on their way.


class Cause(NamedTuple):
    words: str  # These must be few enough to fit in a tag.
    meaning: str


EXPLORING = Cause("a detour to allow for exploring", "While it explores, the best route would be too risky.")
BINS = Cause("one bin needs two moves", "States that need different moves share one row of values.")
BONUS = Cause("the bonus outweighs the reward", "With κ's bonus counted in, its route pays more than the best one.")
FREE_LOOP = Cause("a free loop ties at γ 1", "Waiting costs nothing, so it is worth as much as moving on.")
SURE_TOO_SOON = Cause(
    "sure of a move too soon", "Its policy hardly tries the better moves, so little can push it back."
)
UNTRIED = Cause("the best route is hardly tried", "It does as well as the moves that it has often tried allow.")
MAXIMISATION = Cause("maximisation bias", "The highest of many noisy values is too high, and hides the best move.")
LAST_OUTCOME = Cause("its model keeps one outcome", "Plans take a move's last outcome as certain, lucky or not.")
ROUGH_CHANCES = Cause("its model's chances are rough", "They are counted from too few tries to tell the moves apart.")
CONSTANT_ALPHA = Cause("a constant α keeps it noisy", "Each update moves a value by more than the moves differ.")
NOISY_RETURNS = Cause("returns are too noisy", "Returns over many steps vary by far more than the moves differ.")
SMALLER_ERRORS = Cause(
    "wrong values make δ² smaller", "It descends δ² by moving V(S′) too, and the true values have a larger mean δ²."
)


class Shortfall:
    """A greedy policy that is worth `reached`, where the best is worth more."""

    def __init__(self, evidence: Evidence, exact: ExactValues, reached: float) -> None:
        self.evidence, self.table, self.reached, self.best = evidence, evidence.table, reached, exact.start_value
        values = across(np.maximum, exact.q)
        self.solution = solver.Answer(values, solver.backup(self.table, values, evidence.gamma))
        self.greedy = greedy_policy(evidence.preferences)
        self.best_actions = solver.best_actions(self.solution.q)
        self.estimate = solver.start_value(self.table, across(np.maximum, evidence.q))

    def cause(self) -> Cause | None:
        settings = self.evidence.settings
        if settings is None:
            return UNTRIED if self.has_hardly_tried_better() else None
        algorithm = settings.algorithm
        if settings.agent == "binned" and self.bins_hold_it_back():
            return BINS
        if "kappa" in algorithm.settings and self.bonus_favours_its_route(settings.kappa):
            return BONUS
        if self.stays_in_a_free_loop():
            return FREE_LOOP
        if settings.agent != "tabular":  # Shared weights may be unable to hold the answer, whatever else is true.
            return None
        if algorithm.learns_policy:
            if not self.could_mend_with(self.evidence.preferences >= UNLIKELY):
                return SURE_TOO_SOON
            return NOISY_RETURNS if algorithm.waits_for_the_end and self.returns_cannot_tell_moves_apart() else None
        if self.has_hardly_tried_better():
            return UNTRIED
        takes_a_maximum = algorithm.target_policy is TargetPolicy.GREEDY and len(algorithm.formulas) == 1
        overrates = takes_a_maximum and self.noise_inflates_maximum(settings.initial_q)
        if algorithm.keeps_last_outcome:
            return LAST_OUTCOME if self.table.has_chance() and (overrates or self.noise_hides_best_moves()) else None
        if overrates:
            return MAXIMISATION
        if not self.noise_hides_best_moves():
            return None
        if not settings.alpha_decay:
            return CONSTANT_ALPHA
        if "planning" in algorithm.settings and self.table.has_chance():
            return ROUGH_CHANCES
        is_overrated = self.estimate - self.best > (self.best - self.reached) / 2  # Noise alone would not do that.
        return NOISY_RETURNS if (algorithm.waiting or settings.lambda_) and not is_overrated else None

    @cached_property
    def best_policy(self) -> Array:
        return np.eye(self.greedy.shape[1])[solver.best_policy(self.table, self.solution)]

    def closes_half(self, value: float) -> bool:
        """Whether a policy of this value has made up most of the shortfall."""
        return value >= (self.reached + self.best) / 2 if np.isfinite(self.reached) else bool(np.isfinite(value))

    def is_mended_at(self, states: Array) -> bool:
        """Whether the best moves in just these states would make up most of the shortfall."""
        return self.closes_half(self.evidence.worth(np.where(states[:, None], self.best_policy, self.greedy)))

    def could_mend_with(self, moves: Array) -> bool:
        """Whether the best policy among these moves and its own would make up most of the shortfall."""
        allowed, outcomes = (moves | (self.greedy > 0)) & (self.solution.q > -np.inf), self.table.outcomes.copy()
        allowed |= ~allowed.any(axis=1, keepdims=True) & (self.greedy > 0)
        outcomes["terminated"][~allowed] = True  # As in a table whose states lack those actions.
        try:
            values = solver.solve(self.table._replace(outcomes=outcomes, legal=allowed), self.evidence.gamma).values
        except solver.NoFiniteAnswer:
            return False
        return self.closes_half(solver.start_value(self.table, values))

    def bins_hold_it_back(self) -> bool:
        """States with the very same values share a bin, and in some bins no move is best for all of them."""
        been = self.evidence.been
        _, bins = np.unique(self.evidence.preferences, axis=0, return_inverse=True)
        suits_all = np.ones(self.best_actions.shape, bool)
        np.logical_and.at(suits_all, bins[been], self.best_actions[been])
        return self.is_mended_at(~across(np.logical_or, suits_all)[bins])

    def worth_when_paid(self, rewards: Array, policy: Array) -> float:
        """What a policy would be worth if the outcomes paid these rewards."""
        outcomes = self.table.outcomes.copy()
        outcomes["reward"] = rewards
        return self.evidence._replace(table=self.table._replace(outcomes=outcomes)).worth(policy)

    def bonus_favours_its_route(self, kappa: float) -> bool:
        """With the bonus that each move now earns, its own policy is better than the best."""
        order = self.evidence.history.order
        rewards = self.table.outcomes["reward"] + kappa * np.sqrt(order.max() - order)[:, :, None]
        return self.worth_when_paid(rewards, self.greedy) > self.worth_when_paid(rewards, self.best_policy)

    def stays_in_a_free_loop(self) -> bool:
        """It knows what the start is worth, but never ends, because of moves that lose nothing by the exact values."""
        if self.evidence.gamma < 1 or not np.isfinite(self.reached) or not self.closes_half(self.estimate):
            return False
        graph, taken = graph_of(self.table), self.greedy > 0
        endless = ~can_reach(graph, across(np.logical_or, taken & (graph.ending > 0)), taken)
        return self.is_mended_at(endless) and bool((self.best_actions | ~taken)[endless].all())

    def has_hardly_tried_better(self) -> bool:
        history = self.evidence.history
        by_action = history.visits.shape == self.greedy.shape
        return by_action and not self.could_mend_with((history.order > 0) & (history.visits >= FEW_TRIES))

    def noise_inflates_maximum(self, initial_q: float) -> bool:
        """It overrates the start, by no more than twice what the maximum of its noisy values adds along the way."""
        excess, optimism = self.estimate - self.best, initial_q - self.best
        if not excess > abs(self.best - self.reached) / 4 or (optimism > 0 and excess > LEFT_OVER * optimism):
            return False
        wander = across(np.maximum, np.where(self.evidence.visits > 0, self.wander, 0))
        rivals = (self.solution.q >= (self.solution.values - NOISE_REACH * wander)[:, None]).sum(axis=1)
        # The highest of n values that wander alike is too high by about √(ln n) of their standard deviation.
        bias = wander * np.sqrt(np.log(np.maximum(rivals, 1)))
        return self.worth_when_paid(bias[:, None, None], self.greedy) >= excess / 2

    @cached_property
    def noise(self) -> float:
        """The root mean square of the latest TD errors, or 0 if they mostly point one way."""
        evidence = self.evidence
        weights = evidence.visits * (evidence.history.order > 0)
        size = np.sqrt(np.average(evidence.history.td_error**2, weights=weights))
        return float(size) if abs(np.average(evidence.expected_errors(), weights=weights)) < DRIFT * size else 0.0

    @cached_property
    def wander(self) -> Array:
        """A value that moves by α δ has a standard deviation of about δ √(α / 2)."""
        return self.noise * np.sqrt(self.evidence.step_sizes / 2)

    def noise_hides_best_moves(self) -> bool:
        """The better moves are rated below its own by no more than their noise."""
        q = self.evidence.preferences
        close = q + NOISE_REACH * self.wander >= across(np.maximum, q)[:, None]
        learned = self.evidence.visits * self.evidence.step_sizes > MOVED  # The rest may still be at their first value.
        return self.noise > 0 and self.could_mend_with(close & learned)

    @np.errstate(divide="ignore", invalid="ignore")
    def returns_cannot_tell_moves_apart(self) -> bool:
        """The better moves gain less over its own than the standard error of all the returns that followed them."""
        q, tries = self.solution.q, self.evidence.visits * self.evidence.preferences
        gain = q - across(np.minimum, np.where(self.greedy > 0, q, np.inf))[:, None]
        return self.noise > 0 and self.could_mend_with(gain <= NOISE_REACH * self.noise / np.sqrt(tries))
