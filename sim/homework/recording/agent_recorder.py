"""Records an agent class. Its table cannot be seen, so its values before and after each step say what it wrote."""

from collections.abc import Mapping, Sequence
from typing import Any

from sim.homework.recording.recorder import Recorder
from sim.homework.recording.records import WORLD, Given, Place, RecordedWorld, Write
from sim.homework.recording.tables import RecordedTable
from sim.user_code.errors import source_of
from sim.user_code.interface import Transition
from sim.user_code.user_agent import UserAgent

Values = Mapping[Any, Sequence[float]]  # By state.


class AgentRecorder(Recorder):
    def __init__(self, world: RecordedWorld, agent: UserAgent) -> None:
        super().__init__()
        self.table, self.has_learned = RecordedTable(["values"]), False
        self._world, self._learn = world, Place(*source_of(agent.instance.learn))

    def wants_episode(self) -> bool:
        return True

    def add_transition(self, step: Transition, before: Values, after: Values) -> None:
        """`before` must hold the step's two states. An entry that has not moved was written all the same."""
        if self.step is None or self.step.terminated or self.step.truncated or self.state != step.state:
            self.begin_episode(self._world, step.state)
        given = Given(step.alpha, step.gamma, step.epsilon)
        self.add_step(step.action, step.reward, step.next_state, step.terminated, step.truncated, given)
        changed = [
            (state, action)
            for state, row in after.items()
            for action, value in enumerate(row)
            if abs(value - before[state][action]) > 0
        ]
        self.has_learned |= bool(changed)
        ahead = {WORLD: ((step.next_state,), dict(enumerate(before[step.next_state])))}
        for state, action in changed or [(step.state, step.action)]:
            row = dict(enumerate(before[state]))
            self.add_write(Write(self.table, (state,), action, row, after[state][action], self._learn, ahead))  # type: ignore[arg-type]
