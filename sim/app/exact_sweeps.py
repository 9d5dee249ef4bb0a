"""Value iteration, policy evaluation and policy iteration, one sweep at a time, to be watched (chapter 4)."""

from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.solver import solver
from sim.solver.policies import across, expectation, greedy_policy
from sim.solver.policy_evaluation import traps
from sim.solver.reachability import graph_of, keeping_to
from sim.solver.sweeps import before_any_sweep, sweep_once
from sim.worlds.transitions import TransitionTable

SETTLED = 1e-9
MAX_SWEEPS = 100_000
# Policy iteration improves its policy once no value moves by more than this share of the largest. At γ 1 a poor
# policy's values may never stop falling, so it also has a limit.
EVALUATED = 1e-3
MAX_EVALUATION_SWEEPS = 200


class SweepMethod(NamedTuple):
    title: str
    section: str  # Of Sutton and Barto.
    summary: str


METHODS = {
    "evaluation": SweepMethod(
        "Policy evaluation", "4.1", "Works out what one policy is worth, from the world's own rules"
    ),
    "policy": SweepMethod("Policy iteration", "4.3", "Evaluates a policy, makes it greedy, and repeats until it holds"),
    "value": SweepMethod("Value iteration", "4.4", "Backs up each state's best action, in every state at once"),
}


class Iteration:
    """The first policy is greedy in `preferences[state, action]`. Without any, it is the random policy.

    At γ 1, a loop that pays nothing satisfies the Bellman equation with any value, so sweeps alone would keep whatever
    value it had. A loop that the policy never leaves is worth 0, and is given that value before the next sweep.
    """

    def __init__(
        self, table: TransitionTable, gamma: float, method: str = "value", preferences: Array | None = None
    ) -> None:
        self.table, self.gamma, self.method = table, gamma, method
        self.title = METHODS[method].title
        self._first_q = before_any_sweep(table).q
        self._first_policy = greedy_policy(self._first_q if preferences is None else self._first_q + preferences)
        outcomes = table.outcomes
        free = ~outcomes["terminated"] & (outcomes["chance"] > 0) & (outcomes["reward"] >= 0)
        self._graph = graph_of(table) if gamma == 1 and method != "evaluation" and free.any() else None
        self.restart()

    def restart(self) -> None:
        self.sweeps = self.improvements = self._evaluation_sweeps = 0
        self.q, self.policy = self._first_q, self._first_policy  # Value iteration has no use for a policy.
        self.values = self.previous = np.zeros(len(self.q))
        self.largest_change, self.most_changed = 0.0, int(self.table.starts[0])
        self.history: list[tuple[float, float]] = []  # The start's value and the largest change, after each sweep.
        self.improved = 0  # How many states' policies the last sweep changed.
        self._improvable = np.zeros(len(self.q), bool)  # The states whose policies the next sweep will change.
        self._stale = np.zeros(len(self.q), bool)  # The states in a free loop that are not yet at 0.

    @property
    def settled(self) -> bool:
        unfinished = self._improvable.any() or self._stale.any()
        return self._evaluation_sweeps > 0 and self.largest_change < SETTLED and not unfinished

    @property
    def finished(self) -> bool:
        return self.settled or self.sweeps == MAX_SWEEPS

    @property
    def arrows(self) -> Array:
        """What arrows follow: policy iteration's own policy, and otherwise the best of Q."""
        return self.policy if self.method == "policy" else self.q

    def sweep(self, times: int = 1) -> None:
        """Improving a policy also visits every state, and counts as a sweep."""
        for _ in range(times):
            if self.finished:
                return
            self.previous, self._stale = np.where(self._stale, 0.0, self.values), np.zeros_like(self._stale)
            policy = None if self.method == "value" else self.policy
            values, self.q = sweep_once(self.table, self.gamma, self.previous, policy)
            if self._improvable.any():
                self._improve_policy()
            else:
                self._update_values(values)
            self.sweeps += 1
            change = 0.0 if self.improved else self.largest_change
            self.history.append((float(self.values[self.table.starts].mean()), change))

    def _update_values(self, values: Array) -> None:
        self.values = values
        change = np.abs(self.values - self.previous)
        self.largest_change, self.improved = float(change.max()), 0
        self.most_changed = int(change.argmax()) if self.largest_change else self.most_changed
        self._evaluation_sweeps += 1
        if self.method == "policy" and self._evaluated():
            best = self._best_actions(solver.backup(self.table, self.values, self.gamma))
            self._improvable = self.table.live & ((self.policy > 0) & ~best).any(axis=1)
        elif self.method == "value" and self.largest_change < SETTLED:
            self._find_stale(greedy_policy(self.q))

    def _best_actions(self, q: Array) -> Array:
        """Staying in a free loop for ever beats any loss, though one step of it only ties."""
        best, graph = solver.best_actions(q), self._graph
        if graph is None:
            return best
        values = across(np.maximum, q)
        best |= q >= values[:, None] - SETTLED  # Values that fade towards 0 would otherwise never tie.
        losing = values < -SETTLED
        idling = keeping_to(graph, graph.legal & (graph.reward == 0) & (graph.ending == 0) & losing[:, None])
        return np.where(idling.any(axis=1, keepdims=True), idling, best)

    def _find_stale(self, policy: Array) -> None:
        if self._graph is not None:
            trapped, drift = traps(self._graph, policy)
            self._stale = trapped & (drift == 0) & (np.abs(self.values) > SETTLED)

    def _evaluated(self) -> bool:
        small = max(EVALUATED * float(np.abs(self.values).max()), SETTLED)
        return self.largest_change < small or self._evaluation_sweeps >= MAX_EVALUATION_SWEEPS

    def _improve_policy(self) -> None:
        """π(s) ← argmax Q(s, ·), with ties shared. A state that already does its best is left alone."""
        gain = across(np.maximum, self.q) - expectation(self.policy, self.q)
        self.policy = np.where(self._improvable[:, None], greedy_policy(self._best_actions(self.q)), self.policy)
        self.improved, self.most_changed = int(self._improvable.sum()), int(gain.argmax())
        self.improvements += 1
        self._find_stale(self.policy)
        self._evaluation_sweeps, self._improvable = 0, np.zeros_like(self._improvable)
