"""What the batch methods keep of all episodes so far: counts for each row of a table, in a fixed amount of memory."""

from typing import NamedTuple

import numpy as np

from agents.algorithm import Step
from agents.jit.decorators import compiled
from agents.jit.vectors import add_scaled
from agents.values.estimate import Estimate, V
from agents.values.model import SPARE, Array
from agents.values.states import State

BATCH = "batch_"  # Begins the name of a part that is of no use once the task has changed.
MOST_STATES = 1500  # Batch TD has a count for each pair of states, and solves an equation for each state.
NEEDS_A_TABLE = {
    **dict.fromkeys(("linear", "neural"), "It keeps counts for each row of a table"),
    "custom": "Your agent makes its own updates",
}


@compiled
class ReturnCounts(NamedTuple):
    counts: Array

    def count_return(self, state: State) -> int:
        """Counts one more return from this state, and gives the new count."""
        self.counts[state.code] += 1
        return self.counts[state.code]

    def memory(self) -> dict[str, Array]:
        return {"counts": self.counts}


def no_returns(rows: int) -> ReturnCounts:
    return ReturnCounts(np.zeros(rows, np.int64))


@compiled
class StepCounts(NamedTuple):
    """Each row's equation is n V(S) = Σ R + γ Σ V(S′), over the n steps that were taken from it."""

    onward: Array  # [row, next row]: how many steps led there.
    endings: Array  # How many ended the episode instead.
    reward_sums: Array
    states: Array  # The latest state that was met in each row, packed.
    # The other arrays are written afresh each time that the equations are solved.
    taken: Array  # n, for each row.
    solved_rows: Array
    weights: Array  # Elimination turns row i into V(i) = solution[i] + Σ weights[i, j] V(j), for i < j < spans[i].
    spans: Array
    lost: Array  # What those weights lack of 1, through endings and the discount.
    solution: Array

    def add_step(self, v: Estimate, step: Step, td_error: float) -> None:
        """Counts a step. A real step brings no backup in batch TD, so its visit and its δ are recorded here."""
        if not v.backups.is_finite(td_error):
            return
        row, counts = step.state.code, v.backups.counts[0]
        v.space.pack(step.state.observation, self.states[row])
        self.reward_sums[row] += step.reward
        if step.terminated:
            self.endings[row] += 1
        else:
            self.onward[row, step.next_state.code] += 1
        counts["experienced"] += 1
        v.visits.add_visit(v.visits.cells.cell_of(step.state), V, counts["experienced"], td_error, v.at(step.state)[V])
        v.errors.append(abs(td_error))

    def solve_for_values(self, v: Estimate, gamma: float) -> int:
        """Solves the equations by Gaussian elimination, and returns how many rows have a new value."""
        solved = 0
        for row in range(len(self.taken)):
            if self.eliminate_earlier_rows(row, gamma):
                self.solved_rows[solved] = row
                solved += 1
            else:  # The row keeps its value.
                self.solution[row], self.lost[row], self.spans[row] = v.model.value_for(row, V), 1.0, row + 1
        for row in range(len(self.taken) - 1, -1, -1):
            for later in range(row + 1, self.spans[row]):
                self.solution[row] += self.weights[row, later] * self.solution[later]
        return solved

    def eliminate_earlier_rows(self, row: int, gamma: float) -> bool:
        """Rewrites a row's equation in terms of later rows alone, and says whether it settles the row's value.

        It does not if no step was taken from the row, or if γ is 1 and all its steps have only ever led back to it.
        """
        weights, end = self.weights[row], row + 1
        self.taken[row] = n = self.endings[row] + self.onward[row].sum()
        if n == 0:
            return False
        for other in range(len(weights)):
            weights[other] = gamma * self.onward[row, other]
        total, lost = self.reward_sums[row], (1 - gamma) * n + gamma * self.endings[row]
        for earlier in range(row):
            weight = weights[earlier]
            if weight:
                first, last = earlier + 1, self.spans[earlier]
                add_scaled(weights[first:last], weight, self.weights[earlier][first:last], last - first)
                total, lost = total + weight * self.solution[earlier], lost + weight * self.lost[earlier]
        # This is n less the row's weight on itself. As a sum of what is left, it is exactly 0 when it should be.
        divisor = lost
        for later in range(row + 1, len(weights)):
            if weights[later]:
                divisor, end = divisor + weights[later], later + 1
        if divisor == 0:
            return False
        for later in range(row + 1, end):
            weights[later] /= divisor
        self.solution[row], self.lost[row], self.spans[row] = total / divisor, lost / divisor, end
        return True

    def means_of(self, v: Estimate, number: int) -> tuple[State, float, float, bool]:
        """For one of the solved rows: a state in it, mean R, the mean of the new V(S′), and whether all steps ended."""
        row, total = self.solved_rows[number], 0.0
        for other in range(len(self.taken)):
            if self.onward[row, other]:
                total += self.onward[row, other] * self.solution[other]
        state, n = v.see(v.space.unpack(self.states[row]), SPARE), self.taken[row]
        return state, self.reward_sums[row] / n, total / n, self.endings[row] == n

    def memory(self) -> dict[str, Array]:
        return {"onward": self.onward, "endings": self.endings, "rewards": self.reward_sums, "states": self.states}


def no_steps(rows: int, state_width: int) -> StepCounts:
    return StepCounts(
        onward=np.zeros((rows, rows), np.int64),
        endings=np.zeros(rows, np.int64),
        reward_sums=np.zeros(rows),
        states=np.zeros((rows, state_width)),
        taken=np.zeros(rows, np.int64),
        solved_rows=np.zeros(rows, np.int64),
        weights=np.zeros((rows, rows)),
        spans=np.zeros(rows, np.int64),
        lost=np.zeros(rows),
        solution=np.zeros(rows),
    )
