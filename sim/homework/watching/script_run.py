"""A script's training, offered through the same views as any run. It learns nothing itself, and compiles nothing."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from agents.values.backups import DIVERGED, EXPERIENCED
from agents.values.model import Array
from sim.errors import InputError
from sim.homework.judging.formulas import Q_LEARNING
from sim.homework.judging.update import Update
from sim.homework.recording.records import RecordedStep, Write
from sim.homework.recording.tables import RecordedTable, Row
from sim.homework.watching.rule_fit import RuleFit, StartJob
from sim.homework.watching.script_thread import ScriptThread, Seen
from sim.homework.watching.script_world import ScriptPosition, world_of
from sim.run.last_step import Backup, LastStep, plain_state
from sim.run.run import Run
from sim.run.step_curves import next_point
from sim.worlds.gym.errors import BadResult
from sim.worlds.gym.spaces import observation_writer
from sim.worlds.world import State

EXPLORING_STEPS = 500  # ε is measured over about this many steps.
MOST_FOLLOWED = 8  # A script's methods may take turns, so what is known of so many tables is kept.


@dataclass
class Followed:
    """What is known of one of the script's tables."""

    fit: RuleFit
    is_by_state: bool = True  # Whether its rows are the world's states, and not bins of the script's own.
    changes_several: bool = False  # Whether one step has changed several of its values.


class ScriptRun(Run):
    """Its own table is a copy of the script's, and its log is filled in from what was recorded."""

    def __init__(self, script: ScriptThread, start_job: StartJob) -> None:
        self.script, self._start_job, world = script, start_job, world_of(script.env)
        model = {"agent": "tabular"} if world.shape else {"agent": "binned", "bins": (1,)}
        super().__init__(world, model | {"rule": Q_LEARNING.rule, "lambda": 0.0, "initial_q": 0.0})
        self.simulator: Any = ScriptPosition(lambda: script.env, lambda: self.state)
        self._first_rates = self.settings.alpha, self.settings.gamma
        self._tables: dict[RecordedTable | None, Followed] = {}
        self.followed = self._followed(script.table)
        self.unexplained = False  # Whether the last update is not one that the fitted rule would make.
        self.overflowed = False  # Whether its values have been too large to show.
        self._exploring = 0.0
        self._observed = np.zeros(1 if world.shape else len(world.variables(self.settings)))
        self._write = observation_writer(script.env.observation_space, self._observed)
        self._first_state, self._first_action = (
            int(space.start) if isinstance(space, Discrete) else 0
            for space in (script.env.observation_space, script.env.action_space)
        )
        self.catch_up()

    @property
    def fit(self) -> RuleFit:
        return self.followed.fit

    @property
    def has_table(self) -> bool:
        """Whether the script has a table whose rows are known to be this world's states."""
        return bool(self.fit.table and self.world.shape and self.followed.is_by_state)

    def catch_up(self) -> None:
        """Takes in what the script has done since this was last called. The script must be resting."""
        seen, self.script.seen = self.script.seen, []
        updates = [self._update(each) for each in seen]
        by_table: dict[RecordedTable | None, list[Update]] = {self.script.table: []}
        for each, update in zip(seen, updates, strict=True):
            self._note_writes(each)
            if update and _writes(each):
                by_table.setdefault(each.table, []).append(update)
        for table, written in by_table.items():
            if table and self.world.shape and self._followed(table).is_by_state:
                self._followed(table).fit.revise(written, self.script.declared)
        self.followed = self._followed(self.script.table)
        if self.has_table and (self.fit.rule, self.fit.gamma) != (self.settings.rule, self.settings.gamma):
            self.step_curves.finish()
            choices = {**self.choices, "rule": self.fit.rule, "gamma": self.fit.gamma}
            self.setup = self.setup.carried_on(choices, self.world)
        for each, update in zip(seen, updates, strict=True):
            self._count(each, update if self.has_table and each.table is self.fit.table else None)
        if self.fit.table and self.has_table:
            self._copy_table(self.fit.table)
        self._state = self._numbered(self.script.state)

    def _followed(self, table: RecordedTable | None) -> Followed:
        if table not in self._tables:
            if len(self._tables) == MOST_FOLLOWED:
                del self._tables[next(iter(self._tables))]
            self._tables[table] = Followed(RuleFit(table, *self._first_rates, self._start_job))
        return self._tables[table]

    def _copy_table(self, table: RecordedTable) -> None:
        shape = self.world.shape or ()
        numbered = isinstance(self.script.env.observation_space, Discrete)
        states = range(self._first_state, self._first_state + math.prod(shape)) if numbered else np.ndindex(shape)
        q = np.array([self._numbers(table, table.row(table.state_of(state))) for state in states])
        self.overflowed |= bool((np.abs(q) > DIVERGED).any())
        self.model.parameters()[:] = np.nan_to_num(q).clip(-DIVERGED, DIVERGED).ravel()

    def _numbers(self, table: RecordedTable, row: Row | None) -> list[float]:
        """A row in the order of the world's actions. An array's columns count from 0, but a dict's keys need not."""
        row, first = row or {}, self._first_action
        if first and all(column in range(self.columns) for column in (*table.columns, *row)):
            first = 0
        actions = range(first, first + self.columns)
        return [row[action] if action in row else table.default() for action in actions]

    def _column(self, step: RecordedStep) -> int:
        """A continuous action has no column in any table. A policy that is kept in an array gives 2.0 for 2."""
        return int(step.action) - self._first_action if isinstance(self.script.env.action_space, Discrete) else 0

    def _update(self, seen: Seen) -> Update | None:
        """The change to the entry of the step's own state and action, which may be 0."""
        step, table = seen.step, seen.table
        if not (table and self.world.shape) or seen.row is None:
            return None
        action = self._column(step)
        values, next_values, after = (self._numbers(table, row) for row in (seen.row, seen.next_row, seen.row_after))
        learned = step.number, step.state, action, step.reward, values, next_values, after[action]
        return Update(*learned, step.terminated, step.truncated, episode=seen.episode)

    def _note_writes(self, seen: Seen) -> None:
        table, writes = seen.table, _writes(seen)
        if not (table and self.world.shape and (writes or seen.changed_whole)):
            return
        followed = self._followed(table)
        # Giving a new entry its first value, or clearing a terminal row, is not learning.
        changes = sum(write.after not in (0, write.row.get(write.column, write.after)) for write in writes)
        followed.changes_several |= seen.changed_whole or changes > 1
        if followed.is_by_state and len(writes) == 1 and seen.episode.begins:
            visited = (table.state_of(step.state) for step in chain([seen.step], seen.episode.steps))
            followed.is_by_state = writes[0].state in visited

    def _count(self, seen: Seen, update: Update | None) -> None:
        step, ends = seen.step, seen.ends
        state, action, point = self._numbered(step.state), self._column(step), next_point(self)
        explored = update is not None and update.before < max(update.values)
        self._exploring += (explored - self._exploring) / min(self.steps + 1, EXPLORING_STEPS)
        self.unexplained = False
        learned = bool(_writes(seen)) or seen.changed_whole
        backups = self._backups(update._replace(abandoned=ends), state, learned) if update else ()
        self.log.count_step(step.reward)
        if self.has_table and self.table is not None:
            self._copy_writes(step)
            if self.steps == point:
                self.step_curves = self.step_curves.with_present(self)
        if ends:
            self.log.count_episode(self.schedule)
        facts = step.reward, step.terminated, ends and not step.terminated, explored, False
        path = state, self._numbered(step.next_state), self.settings.algorithm_name, backups, len(backups)
        self._last = LastStep._make((*path, action, self._move(state, action, step), *facts))

    def _copy_writes(self, step: RecordedStep) -> None:
        """Updates the copy of the table, so that a curve does not depend on how many steps are taken in at once."""
        q = self.model.parameters().reshape(-1, self.columns)
        for write in step.writes:
            state, column = write.state[0] if len(write.state) == 1 else None, write.column
            if write.table is self.fit.table and state in range(len(q)) and column in range(self.columns):
                q[state, column] = write.after if abs(write.after) < DIVERGED else 0  # type: ignore[index]

    def _backups(self, update: Update, state: int, learned: bool) -> tuple[Backup, ...]:
        """Counts the visit and its TD error. It has an update to show only if the script learned from the step."""
        main, counts = self.agent.main, self.log.backups.counts[0]
        if not abs(update.after) + sum(map(abs, (*update.values, *update.next_values))) < DIVERGED:
            return ()
        target, alpha = self.fit.explain(update, int(main.visits.entries[state, update.action]["count"]) + 1)
        td_error = target.value - update.before
        counts["experienced"] += 1
        main.visits.add_visit(state, update.action, counts["experienced"], td_error, update.after)
        main.errors.append(abs(td_error))
        if not learned:
            return ()
        self.unexplained = abs(update.change - alpha * td_error) > 1e-4 * max(abs(update.after), abs(update.before))
        place = state, self.algorithm.formulas[0], state, update.action, EXPERIENCED
        return (Backup(*place, *target[1:], target.value, update.before, alpha, update.after),)

    def _move(self, state: State, action: int, step: RecordedStep) -> int:
        """The move that happened, which on ice may not be the one chosen."""
        if self.table is None:
            return action
        outcomes = self.table.outcomes[state, action]
        moves = outcomes["move"][(outcomes["next_state"] == step.next_state) & (outcomes["chance"] > 0)].tolist()
        return action if action in moves or not moves else moves[0]

    def _numbered(self, observation: Any) -> State:
        try:
            self._write(observation)
        except BadResult as error:
            raise InputError(f"{self.world.title}: {error}. A wrapper must set its own observation_space") from None
        return plain_state(self.world, self._observed)

    # These readings differ from those of a run that learns by itself.

    @property
    def state(self) -> State:
        return self._state

    @property
    def last(self) -> LastStep | None:
        return self._last

    @property
    def alpha(self) -> float:
        return self._last.backup.alpha if self._last and self._last.backup else self.fit.alpha

    @property
    def epsilon(self) -> float:
        """The measured share of random moves, counting those that chanced to be greedy."""
        return min(self._exploring * self.actions / max(self.actions - 1, 1), 1.0)

    def packed_values(self, packed: Array, name: str) -> Array:
        table = self.model.parameters().reshape(-1, self.columns)
        return table[packed.ravel().astype(int)] if self.world.shape else np.zeros((len(packed), self.columns))

    def memory(self) -> dict[str, Array]:
        """It holds only the counts, since a script cannot be put back as it was."""
        return {"log.progress": self.log.progress}


def _writes(seen: Seen) -> list[Write]:
    return [write for write in seen.step.writes if write.table is seen.table]
