"""Learns a step at a time, and gives a row for each update, with states and moves by name."""

import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from agents.values.backups import EXPERIENCED, PLANNED, POLICY, REPLAYED, SUCCESSOR
from agents.values.model import Array
from sim.run.backup_recorder import BackupRecorder
from sim.run.run import Run
from sim.worlds.action_words import action_words
from sim.worlds.maze.maze import Maze

Row = tuple[Any, ...]

HEADINGS = (
    *("step", "episode", "state", "action", "move", "reward", "next_state", "before", "next_value", "target"),
    *("td_error", "alpha", "after", "kind", "discount", "estimate", "trace", "old_value"),
)
KINDS = {EXPERIENCED: "real", REPLAYED: "replayed", PLANNED: "planned", POLICY: "policy", SUCCESSOR: "successor"}


class Updates:
    """Make this before the run takes a step, since it may change the run's kernel. A term that a row lacks is None."""

    def __init__(self, run: Run) -> None:
        self._recorder, self._run = BackupRecorder(run), run
        world, settings = self._run.world, self._run.settings
        self._variables = [variable.name for variable in world.variables(settings)]
        self._estimates = [unicodedata.normalize("NFKC", each.value) for each in settings.algorithm.formulas]

    def advance(self, keep: Callable[[list[Row]], object], steps: int, episodes: int) -> None:
        """Learns as `Run.advance` does, but a step at a time, and hands the rows to `keep`."""
        rows: list[Row] = []
        try:
            for _ in self._run.countdown(steps, episodes):
                rows += self._step()
        finally:
            keep(rows)

    def _step(self) -> Iterator[Row]:
        run, algorithm = self._run, self._run.algorithm
        numbers = run.steps + 1, run.episodes + 1
        backups, states = self._recorder.step()
        last = run.log.last[0]
        true_online = run.settings.traces == "true-online" and run.settings.lambda_ > 0
        for (_, column, source, estimate, *terms), state in zip(backups.tolist(), states, strict=True):
            reward, discount, next_value, target, before, alpha, trace, old_value, after, ended = terms  # As in BACKUP.
            names = action_words(run.layout, run.settings, int(state[0]) if run.world.shape else None)
            action = names[column] if algorithm.by_action or source == POLICY else None
            move = next_state = None
            td_error, next_value = target - before, 0.0 if ended else next_value
            if source in (EXPERIENCED, POLICY) and not algorithm.waiting:  # This backup is of the step just taken.
                action, move = names[last["action"]], names[last["move"]]
                next_state = self._name(run.log.last_states[1])
            if source == POLICY:  # A chance is pushed by the critic's δ, and has no target of its own.
                td_error, reward, next_value, target, discount, trace = reward, None, None, None, None, None
            if source == SUCCESSOR:  # V(S′) is pushed by −δ, and has no target either.
                reward = next_value = target = discount = None
            step = self._name(state), action, move, reward, next_state
            update = before, next_value, target, td_error, alpha, after
            traced = trace, old_value if true_online else None
            yield *numbers, *step, *update, KINDS[source], discount, self._estimates[estimate], *traced

    def _name(self, packed: Array) -> str:
        world = self._run.world
        if world.shape is None:
            pairs = zip(self._variables, packed.tolist(), strict=True)
            return ", ".join(f"{name} {value:.6g}" for name, value in pairs)
        state = int(packed[0])
        if world.state_names:
            return world.state_names[state]
        if isinstance(world, Maze):
            row, column = divmod(state, world.cells.shape[1])
            return f"row {row + 1}, column {column + 1}"
        return str(state)
