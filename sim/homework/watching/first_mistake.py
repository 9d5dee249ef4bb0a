"""Records the first updates of a user's agent in a run, and finds the first that is plainly wrong."""

from collections.abc import Callable
from typing import Any

from sim.homework.judging.entries import entries_by_table
from sim.homework.judging.one_step import judge_one_step
from sim.homework.judging.wording import Mistake
from sim.homework.recording.agent_recorder import AgentRecorder
from sim.homework.recording.records import RecordedWorld
from sim.run.run import Run
from sim.user_code.agent_thread import beside_the_window, on_agent_thread
from sim.user_code.interface import Transition

RECORDED = 2000
FEWEST = 10  # In fewer steps than this, an agent that waits for several rewards may not have shown it.
GROWTH = 1.5  # The updates are judged again when there are this many times more.
# Nobody has said what the agent is meant to do, so these may be by design: α = 1 looks like no α, for one.
MAY_BE_MEANT = ("other-rule", "unknown", "no-learning", "no-alpha", "redrawn-action")

Row = list[float]


class FirstMistake:
    """Only a table that learns one step at a time is judged. Once any other value moves, nothing is said."""

    def __init__(self, run: Run) -> None:
        self._run, self._handler = run, run.agent.users
        self._mistake: Mistake | None = None
        self._recorder: AgentRecorder | None = None
        self._judged = 0
        self._expected: object = None  # The algorithm and the step count that carry on from the last update.
        if self._handler and not run.steps:
            self._values: Callable[[Any], Row] = self._handler.agent.values
            self._handler.after_learning = self._note

    def __call__(self) -> Mistake | None:
        """Once found it is kept, even if the run steps back."""
        count = self._recorder.steps if self._recorder else 0
        due = count >= max(FEWEST, GROWTH * self._judged) or self._judged < count == RECORDED
        if self._recorder and self._mistake is None and due and self._recorder.has_learned:
            self._judged, entries = count, entries_by_table(self._recorder.episodes)[self._recorder.table]
            found = beside_the_window(judge_one_step, entries, None).diagnosis.mistake
            self._mistake = found if found and found.fault not in MAY_BE_MEANT else None
        return self._mistake

    def _note(self, step: Transition, values: Row, next_values: Row) -> None:
        """Called after `learn`, with the values from before it. It asks only about states that the run has."""
        run, handler = self._run, self._handler
        assert handler is not None
        # Updates by two rules cannot be judged together, nor those from before and after a step back.
        if self._recorder is None or (run.algorithm, run.steps) != self._expected:
            names = run.world.actions(run.settings) if run.algorithm.by_action else ("any",)
            self._recorder, self._judged = AgentRecorder(RecordedWorld(action_names=names), handler.agent), 0
            self._recorder.steps = run.steps
            self._rows: dict[Any, Row] = {}  # Each state's values, as last seen.
            self._recent: list[Any] = []
        self._expected = run.algorithm, run.steps + 1
        after = self._values(step.state)
        if self._moved_others(step, values, next_values, after) or (run.table and run.table.legal is not None):
            handler.after_learning = self._recorder = self._mistake = None
            return
        self._recorder.add_transition(step, {step.next_state: next_values, step.state: values}, {step.state: after})
        self._recent = [*self._recent[-1:], step.state]
        if run.steps + 1 >= RECORDED:
            handler.after_learning = None
        if on_agent_thread():  # A window will ask, and judging takes longer than a frame.
            self()

    def _moved_others(self, step: Transition, values: Row, next_values: Row, after: Row) -> bool:
        """Whether any other value has moved, as with shared weights, traces, planning or Monte Carlo."""
        rows, action = self._rows, step.action
        for state, row in ((step.state, values), (step.next_state, next_values)):
            if rows.setdefault(state, row) != row:
                return True
        rows[step.state] = [*values[:action], after[action], *values[action + 1 :]]
        if after == values:
            return False
        others = {step.next_state, *self._recent} - {step.state}
        return after != rows[step.state] or any(self._values(state) != rows[state] for state in others & rows.keys())
