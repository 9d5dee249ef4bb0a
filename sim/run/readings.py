"""Everything that can be read from a run, by name. Reading changes nothing."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from agents.description import Description
from agents.jit.callback import handler_of
from agents.memory.history import History
from agents.memory.traces import TRAIL
from agents.parts import EPISODE, QUEUE, TIMED_MODEL
from agents.values.bins import Bins, Numbered
from agents.values.model import Array, Model, Observation
from sim.errors import InputError
from sim.run.agent import Agent
from sim.run.kernels import Kernels
from sim.run.last_step import LastStep, plain_state, read_last_step
from sim.run.log import RECENT_EPISODES, Log
from sim.run.setup import Setup
from sim.settings import Choices, Settings
from sim.worlds.transitions import TransitionTable
from sim.worlds.world import Simulator, State, World

RECENT, FEWEST_RECENT = 0.04, 5  # The share of a run's updates that count as recent, and the least number of them.


class Curves(NamedTuple):
    returns: History  # Each episode's return,
    lengths: History  # and its count of steps.
    errors: History  # The |δ| of each backup from a real step.


class EpisodeSoFar(NamedTuple):
    steps: int
    total_reward: float


class CellVisits(NamedTuple):
    """Each is indexed by cell and column."""

    visits: Array
    order: Array  # A later visit has a higher number. Those since the task last changed are above 0.
    td_error: Array  # The δ of the latest visit,
    value: Array  # and the value that it aimed to leave.


class TraceMark(NamedTuple):
    cell: int
    column: int
    strength: float


class Queued(NamedTuple):
    cell: int
    column: int
    priority: float  # |δ|


class RunReadings:
    setup: Setup
    agent: Agent
    simulator: Simulator
    log: Log
    kernels: Kernels
    # A run that waits for the compiler does so once that is worth the time. Any other run is plain Python until
    # `prepare` has finished on another thread.
    waits_for_compiler = True
    _last_algorithm: Array  # The name of the algorithm that took the last step.
    _last: LastStep | None = None  # Kept until the run next moves.

    # What it is

    @property
    def world(self) -> World:
        return self.setup.world

    @property
    def choices(self) -> Choices:
        return self.setup.choices

    @property
    def settings(self) -> Settings:
        return self.setup.settings

    @property
    def table(self) -> TransitionTable | None:
        return self.setup.table

    @property
    def algorithm(self) -> Description:
        return self.setup.algorithm

    @property
    def model(self) -> Model:
        return self.agent.model

    # How far it has got

    @property
    def steps(self) -> int:
        return self.log.progress["steps"].item()

    @property
    def episodes(self) -> int:
        return self.log.progress["episodes"].item()

    @property
    def steps_since_change(self) -> int:
        """The steps since the world, γ, the algorithm or α was last changed."""
        return self.steps - int(self.log.progress["restart_step"][0])

    @property
    def diverged(self) -> bool:
        return self.log.backups.counts["diverged"].item()

    @property
    def met_non_finite_error(self) -> bool:
        """Whether it was stopped by a δ that was infinite or NaN, and not by one that had grown too large."""
        return bool(self.log.backups.counts["not_a_number"][0])

    def countdown(self, steps: int, episodes: int) -> Iterator[tuple[int, int]]:
        """Yields what is left of so many more steps and episodes, until either is used up or the run diverges."""
        last_step, last_episode = self.steps + steps, self.episodes + episodes
        while min(left := (last_step - self.steps, last_episode - self.episodes)) > 0 and not self.diverged:
            yield left

    @property
    def solved_at(self) -> int | None:
        """The first episode at which the mean of the last hundred reached the world's mark."""
        return int(self.log.progress["solved_at"][0]) or None

    @property
    def epsilon(self) -> float:
        """The ε in force."""
        return float(self.log.progress["epsilon"][0])

    @property
    def alpha(self) -> float:
        """The α in force. Where it decays by visits, each value has its own: this is that of the one last updated."""
        backup, visits = self.last and self.last.backup, self.agent.main.visits
        if backup and visits.decay and visits.entries[backup.cell, backup.column]["decay_count"]:
            return min(backup.alpha, self.settings.alpha)
        return float(self.log.progress["alpha"][0])

    @property
    def episode(self) -> EpisodeSoFar:
        """The episode under way."""
        return EpisodeSoFar(*self.log.progress[["episode_steps", "episode_return"]][0].item())

    def recent_episodes(self, count: int) -> Array:
        """The `steps` and `return` of the latest episodes, oldest first: at most `RECENT_EPISODES`."""
        first = max(0, self.episodes - min(count, RECENT_EPISODES))
        return self.log.recent.take(np.arange(first, self.episodes) % RECENT_EPISODES)

    @property
    def curves(self) -> Curves:
        return Curves(self.log.returns, self.log.lengths, self.agent.main.errors)

    # Where it is, and what it has just done

    @property
    def state(self) -> State:
        return plain_state(self.world, self.simulator.observe())

    @property
    def last(self) -> LastStep | None:
        if self._last is None and self.steps and self.log.backups.counts["recording"][0]:
            self._last = read_last_step(self.log, str(self._last_algorithm[0]), self.world)
        return self._last

    def trail(self, most: int) -> list[TraceMark]:
        """The latest steps that hold an eligibility trace, newest first."""
        if (kept := self.agent.kept.get(EPISODE + "traces")) is None:
            return []
        length, fade = int(kept.part.counts["visited"][0]), self.settings.gamma * self.settings.lambda_
        ages = range(min(length, most, TRAIL))
        return [TraceMark._make((*kept.part.trail[(length - 1 - age) % TRAIL].item(), fade**age)) for age in ages]

    def waiting_steps(self, most: int) -> list[tuple[int, int]]:
        """The cell and action of the latest steps that are yet to be learned from, oldest first."""
        if (kept := self.agent.kept.get(EPISODE + "path")) is None:
            return []
        path = kept.part._replace(space=self.agent.main.space)
        steps = map(path.step_at, range(max(path.length() - most, 0), path.length()))
        return [(self.cells.row(state), int(action)) for state, action, _ in steps]

    def queue(self, most: int) -> list[Queued]:
        """The backups that are planned next, in order."""
        front = self.agent.kept[QUEUE].part.front(most) if QUEUE in self.agent.kept else []
        return [Queued(pair // self.columns, pair % self.columns, priority) for pair, priority in front]

    def bonuses(self) -> Array | None:
        """Dyna-Q+'s κ √τ, for each cell and action. It is 0 for a move that is not yet in the model."""
        if "kappa" not in self.algorithm.settings or TIMED_MODEL not in self.agent.kept:
            return None
        model = self.agent.kept[TIMED_MODEL].part
        waits = (model.counts["clock"] - model.outcomes["tried_at"]) * model.outcomes["known"]
        return self.settings.kappa * np.sqrt(waits).reshape(-1, self.columns)

    # A user's own agent

    @property
    def users_methods(self) -> list[str]:
        """The user's methods that the run calls. A greedy run calls none, and a prediction never calls `act`."""
        methods = self.agent.users.agent.methods if self.agent.users else []
        return [name for name in methods if name != "act" or self.algorithm.by_action]

    # What it has learned

    @property
    def cells(self) -> Numbered | Bins:
        """How states are grouped for counting visits."""
        return self.agent.main.visits.cells.rows

    @property
    def columns(self) -> int:
        """How many values a state has."""
        return self.agent.plan.outputs

    @property
    def actions(self) -> int:
        return len(self.world.actions(self.settings))

    @property
    def other_estimates(self) -> list[str]:
        """What else it learns for each state and action: Double Q's two tables, or a policy's chances, called π."""
        return list(self.agent.readers)[1:]

    def visits(self, cells: Any = slice(None)) -> CellVisits:
        all_entries = self.agent.main.visits.entries
        entries = all_entries.take(cells, axis=0) if isinstance(cells, np.ndarray) else all_entries[cells]
        order = entries["when"] - self.log.progress["restart_backup"][0]
        return CellVisits(entries["count"].copy(), order, entries["td_error"].copy(), entries["value"].copy())

    def recent_visits(self, cells: slice = slice(None)) -> Array:
        """How often each value has been updated, or 0 if it has not been lately."""
        entries, backups = self.agent.main.visits.entries[cells], int(self.log.backups.counts["experienced"][0])
        return entries["count"] * (entries["when"] > backups - max(int(RECENT * backups), FEWEST_RECENT))

    @property
    def given_preferences(self) -> Array | None:
        """In a finite world, what the policy that a prediction follows is greedy in."""
        return self.agent.given_policy.preferences.model.q if self.algorithm.predicts and self.world.shape else None

    @property
    def episode_number(self) -> int:
        """The number of the episode on screen. A step that ended an episode belongs to that episode."""
        return self.episodes + (not (self.last and self.last.ended))

    def model_input(self, state: State) -> Observation:
        return self.agent.main.space.model_input(state)

    def values(self, states: Any, name: str | None = None) -> Array:
        """The agent's values, or one of its `other_estimates`, a row for each state. An action that it lacks has −∞."""
        plan, name = self.agent.plan, name or self.algorithm.learns
        packed = np.array(states, float, order="C").reshape(-1, self.log.last_states.shape[1])
        if plan.states and not ((packed >= 0) & (packed < plan.states)).all():
            raise InputError(f"{self.world.title} has states 0 to {plan.states - 1}")
        if not np.isfinite(packed).all():
            raise InputError("a state's variables must be finite numbers")
        return self.packed_values(packed, name)

    def packed_values(self, packed: Array, name: str) -> Array:
        """Like `values`, for states that are known to be sound and are given as rows of floats."""
        values = np.empty((len(packed), self.columns if name == self.algorithm.learns else self.actions))
        with self.reading(name):
            self.kernels.read(name, packed, values, self.waits_for_compiler)
        return values

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """Raises what a user's agent has raised while compiled code was reading it."""
        if handler := handler_of(getattr(self.agent.readers[name], "model", None)):
            handler.clear_error()  # A failed reading leaves nothing half done.
        yield
        if handler:
            handler.check()

    @property
    def q(self) -> Array:
        """Q[state, action] in a finite world, or V[state, 0]. Exits and walls hold 0."""
        if self.world.shape is None:
            raise InputError(f"{self.world.title} has no list of states; use values(states)")
        values = self.values(np.arange(math.prod(self.world.shape)))
        return values if self.table is None else np.where(self.table.live[:, None], values, 0.0)
