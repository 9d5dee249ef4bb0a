"""What a verdict on a run in a finite world rests on, and what its policies are really worth."""

from typing import NamedTuple

import numpy as np

from agents.values.model import Array
from sim.run.exact_values import TargetRule, target_rule
from sim.run.readings import CellVisits
from sim.run.run import Run
from sim.settings import CUSTOM, Settings
from sim.solver import solver
from sim.solver.policies import across, expectation, greedy_policy
from sim.worlds.transitions import TransitionTable


class Evidence(NamedTuple):
    """It is a copy, so that a verdict can be reached while the run goes on."""

    table: TransitionTable
    gamma: float
    rule: TargetRule
    predicts: bool
    given: Array | None  # The preferences of a policy that does not follow from `q`: a given one, or a learned one.
    q: Array
    earlier: Array | None  # `q` as it was late in the run.
    history: CellVisits
    been: Array  # The states visited since the task last changed.
    steps: int  # This counts the steps since the task last changed.
    settings: Settings | None  # None if a user's code makes the updates.
    step_sizes: Array  # Each value's α, after its decay.

    @property
    def visits(self) -> Array:
        return self.history.visits

    @property
    def preferences(self) -> Array:
        """What the agent is greedy in."""
        if self.given is not None:
            return self.given
        looks_ahead = self.q.shape[1] < self.table.outcomes.shape[1]
        return solver.backup(self.table, self.q[:, 0], self.gamma) if looks_ahead else self.q

    @property
    def policy(self) -> Array:
        """The policy whose values it learns."""
        return self.rule.policy(self.preferences, self.table.legal)

    def worth(self, policy: Array) -> float:
        """What following a policy is really worth, from the start."""
        return solver.start_value(self.table, solver.policy_values(self.table, policy, self.gamma))

    @np.errstate(over="ignore", invalid="ignore")  # A diverging agent's values can be anything.
    def expected_errors(self) -> Array:
        """The expected δ of each value."""
        q, policy = self.q, self.policy
        by_action = q.shape == policy.shape
        targets = solver.backup(self.table, expectation(policy, q) if by_action else q[:, 0], self.gamma)
        return np.where(q > -np.inf, (targets if by_action else expectation(policy, targets)[:, None]) - q, 0)

    @np.errstate(over="ignore", invalid="ignore")
    def mean_squared_error(self, values: Array) -> float:
        """The mean of δ² that these values of V would have, over the steps that the run takes."""
        outcomes = self.table.outcomes[self.been]
        chances = outcomes["chance"] * self.policy[self.been, :, None]
        ahead = np.where(outcomes["terminated"], 0.0, values[outcomes["next_state"]])
        errors = np.where(chances > 0, outcomes["reward"] + self.gamma * ahead - values[self.been, None, None], 0.0)
        return float(np.average((chances * errors**2).sum(axis=(1, 2)), weights=self.visits[self.been, 0]))


def gather(run: Run, q: Array, earlier: Array | None) -> Evidence:
    assert run.table is not None
    given = (
        run.values(np.arange(len(q)), *run.other_estimates) if run.algorithm.learns_policy else run.given_preferences
    )
    visits, task = run.visits(), (run.table, run.settings.gamma, target_rule(run), run.algorithm.predicts, given)
    been = across(np.maximum, visits.order) > 0
    if type(run) is not Run or run.settings.agent == CUSTOM:  # The other kind of run watches a user's script.
        return Evidence(*task, q.copy(), earlier, visits, been, run.steps_since_change, None, np.zeros(q.shape))
    decay = run.agent.main.visits
    step_sizes = run.log.progress["alpha"][0] / (1 + decay.decay * decay.entries["decay_count"])
    return Evidence(*task, q.copy(), earlier, visits, been, run.steps_since_change, run.settings, step_sizes)


def greedy_value(evidence: Evidence) -> float:
    """What following the agent greedily is really worth, from the start."""
    return evidence.worth(greedy_policy(evidence.preferences))
