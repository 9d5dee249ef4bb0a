"""A run: one agent learning in one world from one seed. What can be read from it is in `readings.py`."""

import copy
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from agents.exploration import UNDECIDED
from agents.given_policy import Preferences
from agents.jit.callback import CallbackHandler, handler_of
from agents.jit.rng import inline_random
from agents.values.model import Array
from agents.values.table import fixed_table
from sim.errors import InputError
from sim.first_use import UNLIMITED
from sim.run import assembly, snapshot
from sim.run.agent import Agent
from sim.run.compatibility import check_fit
from sim.run.kernels import Kernels
from sim.run.last_step import LastStep
from sim.run.log import empty_log
from sim.run.loop import Budget
from sim.run.readings import RunReadings
from sim.run.retuning import Change
from sim.run.schedule import schedule_for
from sim.run.setup import Origin, Setup, first_setup
from sim.run.snapshot import Snapshot
from sim.run.step_curves import StepCurves, lasting_spacing, next_point
from sim.settings import CUSTOM, Choices, Settings
from sim.worlds.numbering import order_in
from sim.worlds.transitions import TransitionTable
from sim.worlds.world import World

LATEST_EPISODES = 4
QUICK_TO_SOLVE = 1000  # In states. A larger world would hold up the window at each edit.


class Run(RunReadings):
    """`teacher` is the run whose greedy policy a frozen prediction follows. It is copied.

    `custom` is the class of a user's own agent, and `origin` is given when a saved run is rebuilt.
    """

    in_place_of_loop: Callable[[Budget], None] | None = None  # Takes the same steps, in order to watch them.
    _last_setup: Setup | None = None
    _expected = 0, 0  # The counts of steps and of episodes at which the job under way will end.

    def __init__(
        self,
        world: World,
        choices: Choices | None = None,
        *,
        teacher: "Run | None" = None,
        custom: type | None = None,
        origin: Origin | None = None,
    ) -> None:
        setup = first_setup(world, choices or {}, origin)
        settings = setup.settings
        self.custom = custom if settings.agent == CUSTOM else None
        self.teacher: Run | None = teacher.copy() if teacher and settings.follows("frozen") else None
        rng = np.random.Generator(np.random.SFC64(settings.seed))
        plan = assembly.blueprint(world, settings, rng)
        plan = replace(plan, low=np.array(origin.low), high=np.array(origin.high)) if origin else plan
        # A run that is never charted or saved need not stop for the points of its curves.
        self.charted = self.custom is None
        self._start(setup, Agent(setup, plan, self.teacher and _frozen_policy(self.teacher, setup), self.custom), rng)

    def _start(self, setup: Setup, agent: Agent, rng: np.random.Generator) -> None:
        self.agent, self.rng, self._inline_rng = agent, rng, inline_random(rng)
        self.schedule = schedule_for(setup.world, setup.settings, agent.main.learning)
        self.log = empty_log(agent.main.backups, agent.main.space, self.schedule)
        self._last_algorithm, self._last = np.array([setup.settings.algorithm_name], "U40"), None
        self.step_curves = StepCurves()
        self.simulator, self._simulated = setup.world.simulator(setup.settings), setup.world
        self._assemble(setup)
        parts = (
            self.simulator,
            agent.model,
            agent.given_policy and getattr(agent.given_policy.preferences, "model", None),
        )
        # Each part that runs in Python has a handler.
        self.handlers: list[CallbackHandler] = list(filter(None, map(handler_of, parts)))
        self.simulator.reset(rng)
        self._check_handlers()

    def _assemble(self, setup: Setup) -> None:
        agent, self.setup = self.agent, setup
        agent.assemble(setup, self.schedule, self.simulator)
        arguments = self.simulator, agent.algorithm, self.schedule, self.log, self._inline_rng
        # An algorithm that solves for all its states goes through every pair of them, at the end of each episode.
        effort = 1 + self.cells.size**2 / 1000 if setup.algorithm.most_states else 1
        self.kernels = Kernels(arguments, agent.readers, agent.main.space, effort)
        self._algorithm_name = setup.settings.algorithm_name

    def _check_handlers(self) -> None:
        for handler in self.handlers:
            if handler.failed:
                self.log.backups.counts[["diverged", "not_a_number"]] = False  # The handler set these to stop the loop.
                handler.check()

    # The world as it is now. It follows from the count of steps alone, so stepping back and loading restore it too.

    @property
    def layout(self) -> World:
        """`world`, after the timed changes that have happened so far."""
        return self.setup.layout_at(self.steps)

    @property
    def table(self) -> TransitionTable | None:
        return self.setup.table_at(self.steps)

    @property
    def last_settings(self) -> Settings:
        """The settings under which the last step was taken."""
        return (self._last_setup or self.setup).settings

    # Running

    def prepare(self) -> None:
        """Compiles the loop for this world and agent, or loads it from the cache. Safe in another thread."""
        self.kernels.prepare()

    def expect(self, steps: int = UNLIMITED, episodes: int = UNLIMITED) -> None:
        """Announces a job that will come in many calls. If it is sure to be long, its loop is compiled now."""
        self._expected = self.steps + steps, self.episodes + episodes
        self._next_slice(0, 0)

    def _next_slice(self, steps_left: int, episodes_left: int) -> int:
        """The most steps to take before thinking again about whether to wait for the compiler."""
        if not self.waits_for_compiler or self.kernels.loop.ready:
            return UNLIMITED
        # Episodes grow or shrink as the agent learns, so only the latest say how long the next will be.
        latest = self.recent_episodes(LATEST_EPISODES)["steps"].tolist()
        length = max(1.0, (sum(latest) + self.episode.steps) / max(len(latest), 1))
        last_step, last_episode = self._expected
        in_job = min(last_step - self.steps, (last_episode - self.episodes) * length)
        return self.kernels.loop.next_slice(max(in_job, min(steps_left, episodes_left * length)))

    @property
    def interpreted(self) -> bool:
        """Whether it runs as plain Python however long that takes, while another thread fetches its machine code."""
        return not (self.waits_for_compiler or self.kernels.ready)

    def advance(self, steps: int = UNLIMITED, episodes: int = UNLIMITED, action: int = UNDECIDED) -> None:
        """Takes so many more steps or episodes, whichever comes first. The loop pauses for timed changes and curves."""
        if action != UNDECIDED and not 0 <= action < len(self.world.actions(self.settings)):
            raise InputError(f"{self.world.title} has no action {action}")
        if action != UNDECIDED and self.table is not None and self.table.legal is not None:
            if not self.table.legal[self.state, action]:
                raise InputError(f"{self.world.actions(self.settings)[action]} is not an action of this state")
            steps = min(steps, 1)  # The next state may lack it.
        self._check_handlers()
        if not self.charted or self.setup.table is None:
            self._advance(steps, episodes, action, spacing=None)
            return
        if not (self.steps or self.step_curves.points):
            self.step_curves = self.step_curves.with_present(self)
        # Every episode takes a step, so the run is sure to get this far, unless it diverges or a user's code fails.
        spacing = lasting_spacing(self, self.steps + int(min(steps, episodes))) if steps > 1 else 1
        if spacing > 1 and not self.handlers and spacing > lasting_spacing(self, next_point(self)):
            start = self.snapshot()
            self._advance(steps, episodes, action, spacing)
            if not self.diverged:
                return
            self.restore(start)  # The run has ended early, so its curves need the points that were skipped.
        self._advance(steps, episodes, action, spacing=1)

    def _advance(self, steps: int, episodes: int, action: int, spacing: int | None) -> None:
        """The curves' points lie at least `spacing` steps apart. With None, there are no points."""
        for steps_left, episodes_left in self.countdown(steps, episodes):
            now = self.steps
            change = self.setup.next_change(now) or UNLIMITED
            point = next_point(self, spacing) if spacing else UNLIMITED
            most = min(steps_left, change - now, point - now, self._next_slice(steps_left, episodes_left))
            self._interact(most, episodes_left, action)
            now = self.steps
            if now == change:
                self.step_curves.finish()
                self._move_to(self.setup)
                self.log.note_change()  # The agent is not told, so its rates go on decaying.
                self._leave_closed_cell()
            if now == point and not self.diverged:
                self.step_curves = self.step_curves.with_present(self)

    def _interact(self, steps: int, episodes: int, action: int) -> None:
        if self._simulated is not self.layout:  # The run was restored or loaded across a timed change.
            self._move_to(self.setup)
        self._last_algorithm[0], self._last_setup = self._algorithm_name, self.setup
        try:
            budget = Budget(min(int(steps), UNLIMITED), min(int(episodes), UNLIMITED), int(action))
            if self.in_place_of_loop:
                self.in_place_of_loop(budget)
            elif self.kernels.loop.ready:  # Counting the steps would add a tenth to the time of a single one.
                self.kernels.interact(budget)
            else:
                before = self.steps
                self.kernels.interact(budget)
                self.kernels.loop.work.items += self.steps - before
        finally:
            self._last = None
        self._check_handlers()

    def step(self, action: int = UNDECIDED) -> LastStep | None:
        """One step, by the agent's own choice unless an action is given."""
        self.advance(1, action=action)
        return self.last

    def greedy(self, seed: int = 0, world: World | None = None, changes: Choices | None = None) -> "Run":
        """A run that shares this one's values and follows them greedily, leaving this one untouched."""
        twin, setup = copy.copy(self), self.setup.for_evaluation(world or self.world, changes or {})
        setup, twin.charted, twin.in_place_of_loop = setup.held_at(self.steps), False, None
        twin._expected = 0, 0
        twin._start(setup, self.agent.greedy(), np.random.Generator(np.random.SFC64([self.settings.seed, seed, 1])))
        return twin

    # Changing

    def retune(self, choices: Choices, world: World | None = None) -> None:
        """Carries on with other settings, or in an edited world of the same shape."""
        change, old_schedule = Change(self.setup, self.setup.carried_on(choices, world or self.world)), self.schedule
        if change.outdates:
            self.step_curves.finish(solve=self.cells.size <= QUICK_TO_SOLVE)
        change.forget(self.agent)
        self._move_to(change.new)
        change.restart_decay(self.agent, self.log, old_schedule, self.schedule)
        self._leave_closed_cell()

    def _leave_closed_cell(self) -> None:
        """An agent whose cell is no longer open goes back to a start."""
        if self.table is not None and not self.table.live[self.state]:
            self.simulator.reset(self.rng)

    def _move_to(self, setup: Setup) -> None:
        self._simulated = setup.layout_at(self.steps)
        if setup.table is not None:
            position, self.simulator = self.simulator.memory(), self._simulated.simulator(setup.settings)
            snapshot.overwrite(self.simulator.memory(), position)
        self.schedule = schedule_for(setup.world, setup.settings, self.agent.main.learning)
        self._assemble(setup)

    # Remembering

    def memory(self) -> dict[str, Array]:
        """Every array that running changes, by name. These are the arrays themselves, not copies."""
        parts = {"world": self.simulator.memory(), "log": self.log.memory() | {"algorithm": self._last_algorithm}}
        return {f"{owner}.{name}": a for owner, part in parts.items() for name, a in part.items()} | self.agent.memory()

    def snapshot(self, spare: dict[str, Array] | None = None) -> Snapshot:
        """The copies are written into `spare`, if it has arrays of the same names and shapes."""
        captured = tuple(handler.capture() for handler in self.handlers)
        arrays, rng = snapshot.copied(self.memory(), spare), self.rng.bit_generator.state
        return Snapshot(self.world, self.choices, arrays, rng, self.step_curves, captured)

    def restore(self, earlier: Snapshot) -> None:
        if earlier.world is not self.world or earlier.choices != self.choices:
            self._move_to(self.setup.carried_on(earlier.choices, earlier.world))
        snapshot.overwrite(self.memory(), earlier.arrays)
        self._last_setup = self.setup
        self.rng.bit_generator.state, self.step_curves, self._last = earlier.rng, earlier.step_curves, None
        for handler, captured in zip(self.handlers, earlier.handlers, strict=True):
            handler.reinstate(captured)

    def copy(self) -> "Run":
        twin = Run(self.world, self.choices, teacher=self.teacher, custom=self.custom, origin=self.origin)
        twin.restore(self.snapshot())
        return twin

    @property
    def origin(self) -> Origin:
        """What it takes to build this run again, whatever becomes of the defaults."""
        plan = self.agent.plan
        return Origin(self.settings.as_choices(), tuple(plan.low.tolist()), tuple(plan.high.tolist()))


def _frozen_policy(teacher: Run, setup: Setup) -> object:
    """The greedy policy of a trained run, for a prediction to follow."""
    world, settings = setup.world, setup.settings
    if not teacher.algorithm.by_action:
        raise InputError("the frozen policy needs an agent that has learned Q, not V")
    check_fit(teacher.world, world, teacher.settings)
    if len(world.actions(settings)) != teacher.columns:
        raise InputError("the frozen policy learned with another number of action bins")
    if not world.shape:
        return teacher.agent.readers["Q"]
    q = np.empty(teacher.q.shape)
    q[np.ix_(*order_in(world, teacher.world, teacher.settings))] = teacher.q
    return Preferences(fixed_table(q))
