"""A run: one agent learning in one world from one seed."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from agents.catalog import RULES
from agents.compiling import kernel
from agents.exploration import UNDECIDED
from agents.model import Array, Model
from agents.replay import empty_replay
from agents.table import fixed_table
from agents.traces import empty_traces
from sim.errors import InputError
from sim.learning import assembly, loop
from sim.learning.agent import Agent
from sim.learning.log import RECENT_EPISODES, empty_log
from sim.learning.tuning import tuning_for
from sim.settings import CUSTOM, STRUCTURAL, Choices, Settings, check_choices
from sim.worlds.world import State, World

UNLIMITED = 1 << 62


class Update(NamedTuple):
    """One step, and every number in its TD update."""

    state: State
    next_state: State
    action: int
    move: int  # The action that really happened.
    rule: str
    reward: float
    q_before: float
    next_value: float
    target: float
    td_error: float
    alpha: float
    gamma: float
    q_after: float
    terminated: bool
    truncated: bool
    explored: bool
    by_hand: bool


@dataclass(frozen=True)
class Snapshot:
    """All that is needed to put a run back as it was."""

    world: World
    choices: Choices
    arrays: dict[str, Array]
    rng: Any


def needs_new_agent(old: Settings, new: Settings) -> bool:
    return old.predicts != new.predicts or any(getattr(old, name) != getattr(new, name) for name in STRUCTURAL)


def inapplicable(world: World, settings: Settings) -> dict[str, str]:
    """The settings that have no effect on this agent in this world, each with the reason."""
    reasons = {}
    if settings.agent == "neural":
        reasons["lambda"] = "A network learns from shuffled batches, which have no path to trace"
    else:
        reasons["target_network"] = "Only the neural agent has a target network"
    if settings.agent == CUSTOM:
        reasons["lambda"] = "Your agent makes its own updates"
    if settings.agent != "binned":
        reasons["bins"] = "Only the binned agent has bins"
    if settings.agent != "linear":
        reasons["features"] = "Only the linear agent has features"
    if settings.predicts and settings.policy != "lookahead":
        reasons["epsilon"] = "Prediction follows the given policy, and does not explore"
    return reasons


class Run:
    """`teacher` is the run whose greedy policy a frozen prediction follows. It is copied."""

    def __init__(self, world: World, choices: Choices | None = None, *, teacher: "Run | None" = None) -> None:
        self.learning = True
        self._configure(world, check_choices(choices or {}))
        settings = self.settings
        self.teacher = teacher.copy() if teacher and settings.predicts and settings.policy == "frozen" else None
        self.rng = np.random.Generator(np.random.SFC64(settings.seed))
        self._plan = plan = assembly.blueprint(world, settings, self.rng)
        self._state_width = 1 if world.shape else len(plan.low)
        model = assembly.build_model(plan, settings)
        self.agent = Agent(
            senses=assembly.build_senses(world, settings),
            model=model,
            actor=assembly.build_actor(world, settings, plan, self._frozen_policy()),
            traces=empty_traces(model.parameters()),
            replay=empty_replay(settings.replay_size, self._state_width),
        )
        self._start(assembly.build_cells(world, settings, plan, model))
        self._learn: Callable[..., None] | None = None
        self._read_values: Callable[..., None] | None = None

    def _configure(self, world: World, choices: Choices) -> None:
        settings = world.resolve(choices)
        if settings.lambda_ and (reason := inapplicable(world, settings).get("lambda")):
            raise InputError(f"lambda must be 0 for the {settings.agent} agent. {reason}.")
        self.world, self.choices, self.settings = world, choices, settings
        self.table = world.table(settings)
        self.tuning = tuning_for(world, settings, self.learning)

    def _start(self, cells: Any) -> None:
        self.log = empty_log(cells, self._plan.outputs, self._state_width, self.tuning)
        self.simulator = self.world.simulator(self.settings)
        self.simulator.reset(self.rng)

    def _frozen_policy(self) -> Model | None:
        if self.teacher is None:
            return None
        if self.teacher.settings.predicts:
            raise InputError("the frozen policy needs an agent that has learned Q, not V")
        return fixed_table(self.teacher.q) if self.table else self.teacher.agent.model

    # Running

    @property
    def ready(self) -> bool:
        return self._learn is not None

    def prepare(self) -> None:
        """Compiles the loop for this world and agent, or loads it from the cache. Safe in another thread."""
        if self._learn is None:
            rows = np.zeros((0, 0))
            self._read_values = kernel(loop.read_values, self.simulator, self.agent, rows, rows)
            self._learn = kernel(loop.learn, *self._loop_arguments(loop.Budget(0, 0, 0)))

    def _loop_arguments(self, budget: loop.Budget) -> tuple[Any, ...]:
        return self.simulator, self.agent, self.tuning, self.log, self.rng, budget

    def advance(self, steps: int = UNLIMITED, episodes: int = UNLIMITED, action: int = UNDECIDED) -> None:
        """Takes so many more steps or episodes, whichever comes first, in one call of the loop."""
        if not UNDECIDED <= action < len(self.world.actions(self.settings)):
            raise InputError(f"{self.world.title} has no action {action}")
        self.prepare()
        assert self._learn is not None
        if steps > 0 and episodes > 0 and not self.diverged:
            budget = loop.Budget(min(int(steps), UNLIMITED), min(int(episodes), UNLIMITED), int(action))
            self._learn(*self._loop_arguments(budget))

    def step(self, action: int = UNDECIDED) -> Update | None:
        """One step, by the agent's own choice unless an action is given."""
        self.advance(1, action=action)
        return self.last

    def greedy(self, seed: int = 0, world: World | None = None) -> "Run":
        """A run that shares this one's model and follows it greedily, leaving this one untouched."""
        twin = copy.copy(self)
        twin.learning = False
        twin._configure(world or self.world, self.choices)
        twin.rng = np.random.Generator(np.random.SFC64([self.settings.seed, seed, 1]))
        twin.agent = self.agent._replace(traces=empty_traces(self.agent.traces.weights[:0]))
        twin._start(self.log.cells)
        if world is not None:
            twin._learn = None
        return twin

    # Changing

    def retune(self, choices: Choices, world: World | None = None) -> None:
        """Carries on with other settings, or in an edited world of the same shape."""
        before, old_world, old_table = self.tuning, self.world, self.table
        self._adopt(world or self.world, check_choices(choices))
        now = self.tuning
        # What was learned is out of date, and a decayed α or ε would leave it so.
        moved = self.world is not old_world or _differ(self.table, old_table)
        outdated = moved or (now.gamma, now.rule) != (before.gamma, before.rule)
        alphas = [(each.alpha, each.alpha_per_visit, each.alpha_per_episode) for each in (before, now)]
        if outdated or alphas[0] != alphas[1]:
            self.log.restart_alpha(now)
        if outdated or (now.epsilon, now.epsilon_fade) != (before.epsilon, before.epsilon_fade):
            self.log.restart_epsilon(now)
        if outdated or now.trace_decay != before.trace_decay:
            self._clear_traces()
            self.log.progress["planned_action"] = UNDECIDED
        if moved or not now.replays:
            self.agent.replay.stored[0] = 0
        if self.table is not None and not self.table.live[self.state]:
            self.simulator.reset(self.rng)

    def _clear_traces(self) -> None:
        for array in self.agent.traces.memory().values():
            array[:] = 0
        self.log.progress["trail_length"] = 0

    def _adopt(self, world: World, choices: Choices) -> None:
        settings = world.resolve(choices)
        if needs_new_agent(self.settings, settings) or world.shape != self.world.shape:
            raise InputError("that change needs a new agent")
        actor = self.agent.actor
        if self.table is not None and settings.policy == "optimal":
            actor = assembly.build_actor(world, settings, self._plan, None)
        self._configure(world, choices)
        self.agent = self.agent._replace(actor=actor)
        if self.table is not None:
            position = self.simulator.memory()
            self.simulator = world.simulator(settings)
            for name, array in self.simulator.memory().items():
                array[:] = position[name]

    # Remembering

    def memory(self) -> dict[str, Array]:
        """Every array that running changes, by name. These are the arrays themselves, not copies."""
        parts: dict[str, Any] = {"world": self.simulator, "model": self.agent.model, "log": self.log}
        if self.tuning.trace_decay:
            parts["traces"] = self.agent.traces
        if self.tuning.replays:
            parts["replay"] = self.agent.replay
        return {f"{owner}.{name}": array for owner, part in parts.items() for name, array in part.memory().items()}

    def snapshot(self) -> Snapshot:
        arrays = {name: _copy(array) for name, array in self.memory().items()}
        return Snapshot(self.world, self.choices, arrays, self.rng.bit_generator.state)

    def restore(self, snapshot: Snapshot) -> None:
        if self.tuning.trace_decay:
            self._clear_traces()
        self.agent.replay.stored[0] = 0
        if snapshot.world is not self.world or snapshot.choices != self.choices:
            self._adopt(snapshot.world, snapshot.choices)
        for name, array in self.memory().items():
            array.view(np.uint8)[:] = snapshot.arrays[name].view(np.uint8)
        self.rng.bit_generator.state = snapshot.rng

    def copy(self) -> "Run":
        twin = Run(self.world, self.choices, teacher=self.teacher)
        twin.restore(self.snapshot())
        return twin

    # Reading

    @property
    def steps(self) -> int:
        return int(self.log.progress["steps"][0])

    @property
    def episodes(self) -> int:
        return int(self.log.progress["episodes"][0])

    @property
    def diverged(self) -> bool:
        return bool(self.log.progress["diverged"][0])

    @property
    def solved_at(self) -> int | None:
        """The first episode at which the mean of the last hundred reached the world's mark."""
        return int(self.log.progress["solved_at"][0]) or None

    @property
    def epsilon(self) -> float:
        """The ε in force."""
        return float(self.log.progress["epsilon"][0])

    @property
    def state(self) -> State:
        return self._plain(self.simulator.observe())

    def _plain(self, state: State) -> State:
        return int(np.ravel(state)[0]) if self.world.shape else tuple(float(value) for value in state)

    @property
    def last(self) -> Update | None:
        if self.steps == 0:
            return None
        numbers = dict(zip(self.log.last.dtype.names or (), self.log.last[0].item(), strict=True))
        numbers["rule"] = list(RULES)[numbers["rule"]]
        state, next_state = map(self._plain, self.log.last_states)
        return Update(state, next_state, **numbers)

    def recent_episodes(self, count: int) -> Array:
        """The `steps` and `return` of the latest episodes, oldest first: at most `RECENT_EPISODES`."""
        first = max(0, self.episodes - min(count, RECENT_EPISODES))
        return self.log.recent[np.arange(first, self.episodes) % RECENT_EPISODES]

    def values(self, states: Any) -> Array:
        """The model's outputs, a row for each state."""
        self.prepare()
        assert self._read_values is not None
        packed = np.array(states, float, order="C").reshape(-1, self._state_width)
        if self.table is not None and not ((packed >= 0) & (packed < len(self.table.live))).all():
            raise InputError(f"{self.world.title} has states 0 to {len(self.table.live) - 1}")
        values = np.empty((len(packed), self._plan.outputs))
        self._read_values(self.simulator, self.agent, packed, values)
        return values

    @property
    def q(self) -> Array:
        """Q[state, action] in a finite world, or V[state, 0] under prediction. Exits and walls hold 0."""
        if self.table is None:
            raise InputError(f"{self.world.title} has no list of states; use values(states)")
        return np.where(self.table.live[:, None], self.values(np.arange(len(self.table.live))), 0.0)


def _copy(array: Array) -> Array:
    """Copying records as bytes is many times faster than field by field."""
    return array.view(np.uint8).copy().view(array.dtype)


def _differ(table: Any, other: Any) -> bool:
    return table is not other and not np.array_equal(table.outcomes, other.outcomes)
