"""An estimate of Q or V, as an algorithm uses it. This alone works out δ, moves the model and keeps the record."""

from typing import Any, NamedTuple

from agents.jit.decorators import compiled
from agents.jit.intrinsics import rarely
from agents.memory.history import History
from agents.memory.traces import NoTraces, Traces
from agents.rates import Rates
from agents.values.backups import EXPERIENCED, BackupLog, Target, Traced
from agents.values.model import Model, Values
from agents.values.states import AllLegal, LegalActions, Recalled, State, StateSpace
from agents.values.visits import Visits

V = 0  # An estimate of V has one value for each state, where Q has one for each action.


@compiled
class Estimate(NamedTuple):
    model: Model
    space: StateSpace
    traces: Traces | NoTraces
    visits: Visits
    backups: BackupLog
    errors: History  # |δ|, by backup.
    learning: bool  # A greedy run works out its updates, to be shown, but does not make them.
    target_period: int = 0  # Steps between copies to a network's target, or 0 for none.
    legal: AllLegal | LegalActions = AllLegal()
    source: int = EXPERIENCED  # What its backups learn from.
    number: int = 0  # Which of its algorithm's estimates this is.

    def see(self, observation: Any, slot: int) -> State:
        """The world's state, encoded for the model in one of its slots."""
        return State(observation, self.model.encode(self.space.model_input(observation), slot))

    def recall(self, observation: Any) -> Recalled:
        """An earlier state, to learn about now. Any number of them can be held at once."""
        return Recalled(observation)

    def at(self, state: State | Recalled) -> Values:
        """Q(S, ·), with −∞ for an action that the state lacks."""
        return self.legal.restrict(state.observation, self.model.values(state.encoded_by(self).code))

    def ahead(self, state: State | Recalled) -> Values:
        """Q(S′, ·), to build a target from. Only a network differs from `at`: it answers from an older copy."""
        return self.legal.restrict(state.observation, self.model.target_values(state.encoded_by(self).code))

    def ahead_for(self, state: State | Recalled, column: int) -> float:
        """Q(S′, A′), to build a target from."""
        if self.target_period:
            return self.ahead(state)[column]
        return self.model.value_for(state.encoded_by(self).code, column)

    def move_towards(self, visited: State | Recalled, column: int, target: Target, rates: Rates) -> float:
        """Q(S, A) ← Q(S, A) + α δ. Returns δ."""
        state = visited.encoded_by(self)
        before = self.model.value_for(state.code, column)
        td_error = target.value - before
        if not self.backups.is_finite(td_error):
            return 0.0
        cell = self.visits.cells.cell_of(state)
        alpha = self.visits.step_size(cell, column, rates.alpha)
        counts, traced = self.backups.counts[0], Traced(1.0, 0.0)
        if self.learning:
            if self.traces.is_off_policy():
                self.traces.cut_unless_greedy(self.at(state), column)
            recording = counts["recording"]
            traced = self.traces.pass_back(self.model, state.code, cell, column, before, target, alpha, recording)

        if self.source == EXPERIENCED:
            if self.learning:
                self.model.finish_step(alpha, self.target_period)
            counts["experienced"] += 1
            self.visits.add_visit(cell, column, counts["experienced"], td_error, before + alpha * td_error)
            self.errors.append(abs(td_error))
        if rarely(counts["recording"]):
            self.note(state, column, target, before, alpha, traced, self.model.value_for(state.code, column))
        return td_error

    def note(
        self, state: State, column: int, target: Target, before: float, alpha: float, traced: Traced, after: float
    ) -> None:
        """Writes a backup into the record of the latest step."""
        row = self.backups.claim_row()
        if row >= 0:
            self.space.pack(state.observation, self.backups.states[row])
            backup = self.backups.latest[row]
            backup["cell"], backup["column"] = self.visits.cells.cell_of(state), column
            backup["source"], backup["estimate"] = self.source, self.number
            backup["target"], backup["reward"], backup["discount"], backup["next_value"], backup["terminated"] = target
            backup["before"], backup["alpha"], backup["after"] = before, alpha, after
            backup["trace"], backup["old_value"] = traced

    def end_episode(self) -> None:
        self.traces.cut()
