"""Prioritized sweeping: plan backwards from wherever a value has changed, the largest |δ| first (section 8.4).

A plan makes an expected update, over all that a move has led to: Q(S, A) ← mean R + γ Σ p(s′) max Q(s′, ·)

The model's chances move by α. By default that makes them plain counts, and at α 1 only the last outcome is kept.
"""

from dataclasses import replace
from typing import NamedTuple

from agents import defaults, dyna_q
from agents.algorithm import Random, Rates, State, Step, wrapper
from agents.exploration import best_value
from agents.memory.distribution_model import ENDING, DistributionModel, empty_distribution_model
from agents.memory.predecessors import NO_MORE, Predecessors, no_predecessors
from agents.memory.priority_queue import PriorityQueue, empty_queue
from agents.parts import QUEUE, Parts
from agents.q_learning import QLearning
from agents.values.backups import PLANNED
from agents.values.estimate import Estimate

THETA = 1e-6  # A smaller |δ| is not worth a place in the queue.
MODEL, PREDECESSORS = "sweeping", "predecessors"
ROOM = 50_000  # Outcomes in all, for a world that does not say how many a move can have.


@wrapper
class PrioritizedSweeping(NamedTuple):
    direct: QLearning
    q: Estimate  # The same values, for planned updates.
    model: DistributionModel
    predecessors: Predecessors
    queue: PriorityQueue
    n: int

    def update(self, step: Step, rates: Rates, rng: Random) -> None:
        visits = self.direct.q.visits
        if not step.terminated:  # The model may not have met S′ before.
            self.queue_predecessors(step.next_state, rates)
        alpha = visits.step_size(visits.cells.cell_of(step.state), step.action, rates.alpha)
        outcome = self.model.count_try(self.q, step, alpha)
        if outcome != ENDING:
            self.predecessors.link(outcome, visits.cells.cell_of(step.next_state))
        self.direct.update(step, rates, rng)
        self.queue_predecessors(step.state, rates)
        self.queue_if_wrong(self.model.pair_of(self.q, step), rates)

    def plan(self, rates: Rates, rng: Random) -> None:
        whole_step = Rates(1.0, rates.gamma, rates.epsilon)  # An expected target has no noise to average away.
        for _ in range(self.n):
            if self.queue.is_empty():
                break
            pair = self.queue.take_first()
            target = self.model.expected_target(self.q, pair, rates.gamma)
            state, action = self.model.state_and_action(self.q, pair)
            self.q.move_towards(state, action, target, whole_step)
            self.queue_predecessors(state, rates)

    def queue_predecessors(self, state: State, rates: Rates) -> None:
        """If this state's value has changed, the moves that lead to it may now be wrong."""
        cell, value = self.q.visits.cells.cell_of(state), best_value(self.q.at(state))
        change, self.model.cell_values[cell] = value - self.model.cell_values[cell], value
        outcome = self.predecessors.first_into(cell)
        while change and outcome != NO_MORE:
            self.queue_if_wrong(self.model.pass_change(outcome, change), rates)
            outcome = self.predecessors.following(outcome)

    def queue_if_wrong(self, pair: int, rates: Rates) -> None:
        known, (state, action) = self.model.pairs[pair], self.model.state_and_action(self.q, pair)
        target = known["reward"] + rates.gamma * known["next_value"]
        priority = abs(target - self.q.model.value_for(state.code, action))
        if priority > THETA:
            self.queue.insert(pair, priority)


def build(parts: Parts) -> PrioritizedSweeping:
    pairs = parts.cells * parts.actions
    places = max(parts.simulator.branches(), 4, min(ROOM // pairs, 16))
    model = parts.keep(MODEL, empty_distribution_model, parts.cells, parts.actions, places, parts.state_width)
    predecessors = parts.keep(PREDECESSORS, no_predecessors, parts.cells, pairs * places)
    planned = parts.learning_from(PLANNED).estimate()
    return PrioritizedSweeping(
        QLearning(parts.estimate(), parts.exploration()),
        planned._replace(visits=planned.visits._replace(decay=0.0)),
        model,
        predecessors,
        parts.keep(QUEUE, empty_queue, pairs),
        parts.planning,
    )


DESCRIPTION = replace(
    dyna_q.DESCRIPTION,
    title="Prioritized sweeping",
    section="8.4",
    summary="Plans backwards from each surprise, the largest |δ| first",
    build=build,
    misfits=dict(dyna_q.DESCRIPTION.misfits)
    | dict.fromkeys(
        ("linear", "neural"), "Its queue needs to know which values an update has changed, as a table does"
    ),
    defaults=defaults.prioritized_sweeping,
    keeps_last_outcome=False,
)
