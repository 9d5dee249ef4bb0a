"""A script's training, offered through the same views as any run. It learns nothing itself, and compiles nothing."""

import math
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from agents.values.backups import DIVERGED, EXPERIENCED
from agents.values.model import Array
from sim.errors import InputError
from sim.homework.judging.formulas import Q_LEARNING
from sim.homework.judging.update import Update
from sim.homework.recording.records import WORLD, Episode, Step, Write
from sim.homework.recording.tables import Row
from sim.homework.watching.rule_fit import RuleFit, StartJob
from sim.homework.watching.script_thread import ScriptThread
from sim.homework.watching.script_world import ScriptPosition, world_of
from sim.run.last_step import Backup, LastStep
from sim.run.run import Run
from sim.run.step_curves import next_point
from sim.worlds.gym.errors import BadResult
from sim.worlds.gym.spaces import observation_writer
from sim.worlds.world import State

EXPLORING_STEPS = 500  # ε is measured over about this many.


class ScriptRun(Run):
    """Its own table is a copy of the script's, and its log is filled in from what was recorded."""

    def __init__(self, script: ScriptThread, start_job: StartJob) -> None:
        self.script, self._start_job, world = script, start_job, world_of(script.env)
        model = {"agent": "tabular"} if world.shape else {"agent": "binned", "bins": (1,)}
        super().__init__(world, model | {"rule": Q_LEARNING.rule, "lambda": 0.0, "initial_q": 0.0})
        self.simulator: Any = ScriptPosition(lambda: script.env, lambda: self.state)
        self.fit = RuleFit(script.table, self.settings.alpha, self.settings.gamma, start_job)
        self.unexplained = False  # Whether the last update is not one that the fitted rule would make.
        self.overflowed = False  # Whether its values have been too large to show.
        self._exploring, self._is_by_state = 0.0, True
        self._observed = np.zeros(1 if world.shape else len(world.variables(self.settings)))
        self._write = observation_writer(script.env.observation_space, self._observed)
        self._first_state, self._first_action = (
            int(space.start) if isinstance(space, Discrete) else 0
            for space in (script.env.observation_space, script.env.action_space)
        )
        self.catch_up()

    @property
    def has_table(self) -> bool:
        """Whether there is one whose rows are known to be this world's states."""
        return bool(self.script.table and self.world.shape and self._is_by_state)

    def catch_up(self) -> None:
        """Takes in what the script has done since this was last called. The script must be resting."""
        seen, self.script.seen = self.script.seen, []
        if (table := self.script.table) is not self.fit.table:
            self.fit, self._is_by_state = RuleFit(table, self.fit.alpha, self.fit.gamma, self._start_job), True
        updates = [self._update(episode, step) for episode, step, _ in seen]
        if self.has_table:
            self.fit.revise([*filter(None, updates)], self.script.declared)
            if (self.fit.rule, self.fit.gamma) != (self.settings.rule, self.settings.gamma):
                choices = {**self.choices, "rule": self.fit.rule, "gamma": self.fit.gamma}
                self.step_curves.finish()
                self.setup = self.setup.carried_on(choices, self.world)
        for (_, step, ends), update in zip(seen, updates, strict=True):
            self._count(step, ends, update if self.has_table else None)
        if table and self.has_table:
            shape = self.world.shape or ()
            numbered = isinstance(self.script.env.observation_space, Discrete)
            states = range(self._first_state, self._first_state + math.prod(shape)) if numbered else np.ndindex(shape)
            q = np.array([self._numbers(table.row(table.state_of(state))) for state in states])
            self.overflowed |= bool((np.abs(q) > DIVERGED).any())
            self.model.parameters()[:] = np.nan_to_num(q).clip(-DIVERGED, DIVERGED).ravel()
        self._state = self._numbered(self.script.state)

    def _numbers(self, row: Row | None) -> list[float]:
        """In the order of the world's actions. An array's columns count from 0, whatever the actions do."""
        if row is not None and len(row) == self.columns and 0 in row and not self._first_action:
            return [row.get(action, 0.0) for action in range(self.columns)]
        first = self._first_action if row and self._first_action + self.columns - 1 == max(row) else 0  # type: ignore[type-var]
        default = self.script.table.default() if self.script.table else 0.0
        return [(row or {}).get(first + action, default) for action in range(self.columns)]

    def _column(self, step: Step) -> int:
        """A continuous action has no column in any table. A policy that is kept in an array gives 2.0 for 2."""
        return int(step.action) - self._first_action if isinstance(self.script.env.action_space, Discrete) else 0

    def _update(self, episode: Episode, step: Step) -> Update | None:
        """What the script wrote to the step's own entry."""
        table = self.script.table
        writes = [write for write in step.writes if write.table is table and write.column in write.row] or [
            write for write in step.writes if write.table is table
        ]
        if not (table and writes and self.world.shape):
            return None
        own: list[Write] = [write for write in writes if write.state == table.state_of(step.state)]
        visited = (table.state_of(each.state) for each in episode.steps)
        self._is_by_state &= bool(own) or len(writes) > 1 or not episode.begins or writes[0].state in visited
        ahead = next(
            (write.ahead[WORLD][1] for write in step.writes if write.table is table and WORLD in write.ahead), None
        )
        if not own or own[0].column not in (step.action, self._column(step)):
            return None
        values = self._numbers(own[0].row), self._numbers(ahead), own[0].after
        seen = step.number, step.state, self._column(step), step.reward, *values
        return Update(*seen, step.terminated, step.truncated, episode=episode)

    def _count(self, step: Step, ends: bool, update: Update | None) -> None:
        state, action, point = self._numbered(step.state), self._column(step), next_point(self)
        explored = update is not None and update.before < max(update.values)
        self._exploring += (explored - self._exploring) / min(self.steps + 1, EXPLORING_STEPS)
        self.unexplained = False
        backups = self._backups(update._replace(abandoned=ends), state) if update else ()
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

    def _copy_writes(self, step: Step) -> None:
        """So that the curves' points are those of their own steps, however many are taken in at once."""
        q = self.model.parameters().reshape(-1, self.columns)
        for write in step.writes:
            state, column = write.state[0] if len(write.state) == 1 else None, write.column
            if write.table is self.script.table and state in range(len(q)) and column in range(self.columns):
                q[state, column] = write.after if abs(write.after) < DIVERGED else 0  # type: ignore[index]

    def _backups(self, update: Update, state: int) -> tuple[Backup, ...]:
        main, counts = self.agent.main, self.log.backups.counts[0]
        if not abs(update.after) + sum(map(abs, (*update.values, *update.next_values))) < DIVERGED:
            return ()
        target, alpha = self.fit.explain(update, int(main.visits.entries[state, update.action]["count"]) + 1)
        td_error = target.value - update.before
        self.unexplained = abs(update.change - alpha * td_error) > 1e-4 * max(abs(update.after), abs(update.before))
        counts["experienced"] += 1
        main.visits.add_visit(state, update.action, counts["experienced"], td_error, update.after)
        main.errors.append(abs(td_error))
        place = state, self.algorithm.formulas[0], state, update.action, EXPERIENCED
        return (Backup(*place, *target[1:], target.value, update.before, alpha, update.after),)

    def _move(self, state: State, action: int, step: Step) -> int:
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
        return self._plain(self._observed)

    # The views that differ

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
        """As measured: one random choice in so many is the greedy one anyway."""
        return min(self._exploring * self.actions / max(self.actions - 1, 1), 1.0)

    def packed_values(self, packed: Array, name: str) -> Array:
        table = self.model.parameters().reshape(-1, self.columns)
        return table[packed.ravel().astype(int)] if self.world.shape else np.zeros((len(packed), self.columns))

    def memory(self) -> dict[str, Array]:
        """Only its counts, since a script cannot be put back as it was."""
        return {"log.progress": self.log.progress}
