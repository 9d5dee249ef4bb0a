"""A script's training, offered through the same views as any run. It learns nothing itself, and compiles nothing."""

from typing import Any

import numpy as np

from agents.values.backups import DIVERGED, EXPERIENCED
from agents.values.model import Array
from sim.checking.declared import Declared
from sim.checking.formulas import Q_LEARNING
from sim.checking.wording import Mistake
from sim.errors import InputError
from sim.run import assembly
from sim.run.agent import Agent
from sim.run.last_step import Backup, LastStep
from sim.run.log import empty_log
from sim.run.run import Run
from sim.run.schedule import schedule_for
from sim.run.setup import first_setup
from sim.run.step_curves import StepCurves, next_point
from sim.run.watching.rule_fit import RuleFit, StartJob
from sim.run.watching.script_thread import ScriptThread, SeenStep
from sim.run.watching.script_world import world_of
from sim.user_code.scripts.finding import variables_of
from sim.worlds.gym.errors import BadResult
from sim.worlds.gym.spaces import observation_writer
from sim.worlds.world import State

EXPLORING_STEPS = 500  # ε is measured over about this many.


class _Position:
    """What a world needs of a simulator, to draw it."""

    def __init__(self, run: "ScriptRun") -> None:
        self._run = run

    @property
    def env(self) -> Any:
        return self._run.script.env

    def observe(self) -> State:
        return self._run.state


class ScriptRun(Run):
    def __init__(self, script: ScriptThread, declared: Declared, start_job: StartJob) -> None:
        self.script, world = script, world_of(script.env)
        model = {"agent": "tabular"} if world.shape else {"agent": "binned", "bins": (1,)}
        self.setup = first_setup(world, model | {"rule": Q_LEARNING.rule, "lambda": 0.0, "initial_q": 0.0}, None)
        self.custom, self.teacher, self.handlers, self.rng = None, None, [], np.random.default_rng(0)
        self.agent = Agent(self.setup, assembly.blueprint(world, self.settings, self.rng), None, None)
        main = self.agent.main
        self.agent.readers = {self.algorithm.learns: main}
        self.schedule = schedule_for(world, self.settings, True)
        self.log = empty_log(main.backups, main.space, self.schedule)
        self.simulator: Any = _Position(self)
        self.step_curves = StepCurves()
        self.fit = RuleFit(self.settings.alpha, self.settings.gamma, declared, world.actions(self.settings), start_job)
        self.unexplained = False  # Whether the last update is not one that the fitted rule would make.
        self.overflowed = False  # Whether its values have been too large to show.
        self._exploring = 0.0
        self._observed = np.zeros(1 if world.shape else len(world.variables(self.settings)))
        self._write = observation_writer(script.env.observation_space, self._observed)
        self.catch_up()

    @property
    def has_table(self) -> bool:
        """Whether there is one whose rows are known to be this world's states."""
        return bool(self.script.table and self.script.table.shape)

    def catch_up(self) -> None:
        """Takes in what the script has done since this was last called. The script must be resting."""
        steps, self.script.seen = self.script.seen, []
        if self.has_table and self.script.table:
            self.fit.revise(steps, {} if self.fit.fitted else variables_of(self.script.frames))
            if (self.fit.rule, self.fit.gamma) != (self.settings.rule, self.settings.gamma):
                choices = {**self.choices, "rule": self.fit.rule, "gamma": self.fit.gamma}
                self.setup = self.setup.carried_on(choices, self.world)
        for step in steps:
            self._count(step)
        if self.has_table and self.script.table:
            q = self.script.table.array()
            self.overflowed |= bool((np.abs(q) > DIVERGED).any())
            self.model.parameters()[:] = np.nan_to_num(q).clip(-DIVERGED, DIVERGED).ravel()
        self._state = self._numbered(self.script.observation)

    def _count(self, step: SeenStep) -> None:
        state, ended = self._numbered(step.state), step.terminated or step.truncated
        explored = step.row is not None and bool(step.row[step.action] < step.row.max())
        self._exploring += (explored - self._exploring) / min(self.steps + 1, EXPLORING_STEPS)
        backups = self._backups(step, state) if step.row is not None else ()
        point = next_point(self)
        self.log.count_step(step.reward)
        if backups:
            self.model.parameters()[state * self.columns + step.action] = step.after
        if self.steps == point and self.has_table and self.table is not None:
            self.step_curves = self.step_curves.with_present(self)
        if ended:
            self.log.count_episode(self.schedule)
        facts = step.reward, step.terminated, ended and not step.terminated, explored, False
        path = state, self._numbered(step.next_state), self.settings.algorithm_name, backups, len(backups)
        self._last = LastStep._make((*path, step.action, self._move(state, step), *facts))

    def _backups(self, step: SeenStep, state: int) -> tuple[Backup, ...]:
        main, counts = self.agent.main, self.log.backups.counts[0]
        found = self.fit.explain(step, int(main.visits.entries[state, step.action]["count"]) + 1)
        self.unexplained = False
        if found is None or step.row is None or not abs(found[0].value) + abs(step.after) < DIVERGED:
            return ()
        (target, alpha), before = found, float(step.row[step.action])
        td_error = target.value - before
        self.unexplained = abs(step.after - before - alpha * td_error) > 1e-4 * max(abs(step.after), abs(before))
        counts["experienced"] += 1
        main.visits.add_visit(state, step.action, counts["experienced"], td_error, step.after)
        main.errors.append(abs(td_error))
        place = state, self.algorithm.formulas[0], state, step.action, EXPERIENCED
        return (Backup(*place, *target[1:], target.value, before, alpha, step.after),)

    def _move(self, state: State, step: SeenStep) -> int:
        """The move that happened, which on ice may not be the one chosen."""
        if self.table is None:
            return step.action
        outcomes = self.table.outcomes[state, step.action]
        moves = outcomes["move"][(outcomes["next_state"] == step.next_state) & (outcomes["chance"] > 0)].tolist()
        return step.action if step.action in moves or not moves else moves[0]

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

    def first_mistake(self) -> Mistake | None:
        return self.fit.first_mistake()

    def values(self, states: Any, name: str | None = None) -> Array:
        table = self.model.parameters().reshape(-1, self.columns)
        return table[np.ravel(states).astype(int)] if self.world.shape else np.zeros((len(states), self.columns))

    def packed_values(self, packed: Array, name: str) -> Array:
        return self.values(packed)

    def memory(self) -> dict[str, Array]:
        """Only its counts, since a script cannot be put back as it was."""
        return {"log.progress": self.log.progress}
