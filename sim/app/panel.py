"""A panel: one world, the agents that have learned in it, and what is shown of them."""

from typing import TYPE_CHECKING, Any, NamedTuple

from agents.values.model import Array
from sim.app.background_results import BackgroundResults
from sim.app.editing import Brush
from sim.app.exact_sweeps import METHODS, Iteration
from sim.app.jobs import Jobs
from sim.app.live_run import LiveRun, variant
from sim.app.refreshing import Detail, refreshes
from sim.app.step_animation import StepAnimation
from sim.app.undo import UndoHistory, Version
from sim.errors import InputError
from sim.run.compatibility import needs_new_agent
from sim.run.fitting import fitted, fitted_to_agent
from sim.run.retuning import copy_rows
from sim.run.run import Run
from sim.settings import CUSTOM, MAZE_RULES, Choices, Settings, check_choices
from sim.views.memo import Memo
from sim.worlds.world import World

if TYPE_CHECKING:
    from sim.app.live_script import LiveScript

OVERLAYS = ("q", "td", "policy", "exact", "expected", "band", "v", "route")
ON_CELLS = {"q", "td"}  # A continuous world starts without these, as a smooth map.
# These define the task, so all of a panel's agents share them and their curves can be compared.
SHARED = frozenset({*MAZE_RULES, "gamma", "step_limit", "seed", "action_bins"})


class MeanDistances(NamedTuple):
    steps: Array  # The mean count at each reading.
    episodes: Array | None  # These are given if the runs were counted in episodes, so that all agree at each reading.
    distances: Array


class MeanCurves(NamedTuple):
    """A panel's curves, as the mean over several seeds."""

    seeds: int
    returns: tuple[Array, Array]  # Counts of episodes, and the mean at each.
    lengths: tuple[Array, Array]
    distances: MeanDistances


class Panel:
    def __init__(self, run: Run, jobs: Jobs, custom: type | None = None, script: "LiveScript | None" = None) -> None:
        self.jobs, self.custom = jobs, custom
        self.script = script  # It is given if the run is a user's script, which can only be watched.
        self.live_run: LiveRun = script or LiveRun(run, jobs)
        # The first agent stays in memory, since --save may have to write it back to the file that it came from.
        self.first = self.live_run
        self.others: list[LiveRun] = []  # The panel's other agents, the most recently shown first.
        self.first_choices: Choices = dict(run.choices)  # Opening a world or a file replaces this object.
        self.shown = {"policy"} | (ON_CELLS if run.world.shape else set())
        self.motion = StepAnimation()
        self.pinned: tuple[int, int] | None = None
        # The cells that a lesson points at. They show while the first is pinned.
        self.outlined: tuple[tuple[int, int], ...] = ()
        self.brush: Brush | None = None
        self.iteration: Iteration | None = None
        self.results = BackgroundResults(jobs)
        self.mean_curves: MeanCurves | None = None  # While a lesson gives these, they replace its own curves.
        self.compared: list[Panel] = []  # The other panels on screen with the same task. They share axes and colours.
        # Its place among a lesson's several panels, which decides the colour of its curves.
        self.place: int | None = None
        self.clock: float | None = None  # The time in seconds, while the panel's details take turns to be refreshed.
        self.memo = Memo()  # The costly parts of its views.
        self._greedy_at: int | None = None  # The learner's count of steps at its last greedy run.
        self._stroke_noted = True  # It is false from the start of a stroke until the stroke first changes the maze.
        self._history = UndoHistory(jobs)

    @property
    def run(self) -> Run:
        return self.live_run.run

    @property
    def world(self) -> World:
        return self.run.world

    @property
    def settings(self) -> Settings:
        return self.run.settings

    @property
    def live_runs(self) -> list[LiveRun]:
        return [self.live_run, *self.others]

    @property
    def shows_route(self) -> bool:
        """A greedy run leaves its route drawn, until learning goes on."""
        return "route" in self.shown or (not self.iteration and self._greedy_at == self.run.steps)

    @property
    def pointed_at(self) -> tuple[tuple[int, int], ...]:
        """The pinned cell, and any that a lesson points at with it."""
        return self.outlined if self.outlined[:1] == (self.pinned,) else (self.pinned,) if self.pinned else ()

    def turn(self, detail: Detail) -> object:
        """A token that changes whenever the detail is due to be refreshed. It is None if every frame refreshes it."""
        return None if self.clock is None else (self.live_run, refreshes(self.clock, detail))

    def allow_for_backups(self) -> None:
        """Lengthens the animation of the step just taken, if it made several backups."""
        live_run = self.live_run
        if live_run.value_map.is_grid and not (self.iteration or live_run.stepping or live_run.greedy):
            self.motion.lengthen(self.run.last)

    def same_task(self, other: "Panel") -> bool:
        return (self.world.name, self.world.shape) == (other.world.name, other.world.shape)

    def show(self, overlay: str, on: bool) -> None:
        if overlay not in OVERLAYS:
            raise InputError(f"there is no overlay called {overlay}")
        if overlay in ("exact", "expected") and self.run.table is None:
            raise InputError(f"{self.world.title} has no exact answer: its states cannot be listed")
        if self.script and overlay == "band":
            raise InputError("A script cannot be run from other seeds")
        if self.script and (why := self.script.why_no_values):
            raise InputError(why)
        self.shown = self.shown | {overlay} if on else self.shown - {overlay}

    # Agents and settings

    def switch(self, agent: str) -> None:
        """Shows another agent, as it was left if it has been shown before."""
        if agent == self.settings.agent:
            return
        known = next((other for other in self.others if other.run.settings.agent == agent), None)
        choices = dict(known.run.choices if known else self.first_choices)
        if not known:
            launched = self.world.resolve(self.first_choices).agent
            if (agent == "neural") != (launched == "neural"):  # A network's α is on another scale.
                choices.pop("alpha", None)
        choices = self._with_shared(choices) | {"agent": agent}
        self._become(fitted_to_agent(self.world, choices), self.world)

    def _with_shared(self, choices: Choices) -> dict[str, Any]:
        own = {name: value for name, value in choices.items() if name not in SHARED}
        return own | {name: value for name, value in self.run.choices.items() if name in SHARED}

    def change(self, changes: Choices) -> None:
        changes = check_choices(changes)
        if "agent" in changes:
            self.switch(changes.pop("agent"))
        self._become(fitted(self.world, self.run.choices, changes), self.world)

    def iterate(self, method: str) -> None:
        """Shows exact sweeps in place of the agent.

        They start from the policy being predicted, or else the random one.
        """
        run = self.run
        if run.table is None:
            raise InputError(f"{METHODS[method].title.lower()} needs a list of states, and {self.world.title} has none")
        preferences = run.given_preferences if run.algorithm.predicts else self.world.random_actions(run.settings)
        self.iteration = Iteration(run.table, run.settings.gamma, method, preferences)

    def _become(self, choices: Choices, world: World) -> None:
        """Retunes the agent that these choices describe, or makes it if there is none or they need a new one."""
        choices = check_choices(choices)
        settings = world.resolve(choices)
        same = next((each for each in self.live_runs if variant(each.run.settings) == variant(settings)), None)
        refreeze = settings.follows("frozen") and variant(settings) != variant(self.settings)
        if (
            same
            and same.run.world.shape == world.shape
            and not needs_new_agent(same.run.settings, same.run.setup.resolver.resolve(world, choices))
            and not refreeze
        ):
            same.retune(choices, world)
            self._show(same)
        else:
            run = self._new_run(world, choices)
            if same and same.run.world.shape != world.shape:
                copy_rows(same.run, run)
            self._replace(run, "the change")

    def _new_run(self, world: World, choices: Choices) -> Run:
        trained = (each.run for each in self.live_runs if each.run.world.shape == world.shape)
        teacher = next((run for run in trained if run.algorithm.by_action), self.run.teacher)
        if self.custom is None and world.resolve(choices).agent == CUSTOM:
            raise InputError("Start with --agent my_agent.py to bring your own agent")
        return Run(world, choices, teacher=teacher, custom=self.custom)

    def _show(self, live_run: LiveRun) -> None:
        if live_run is not self.live_run:
            if bool(finite := live_run.run.world.shape) != bool(self.world.shape):
                self.shown = self.shown | ON_CELLS if finite else self.shown - ON_CELLS
            kind = variant(live_run.run.settings)
            self.others = [each for each in self.live_runs if variant(each.run.settings) != kind]
            self.live_run, self.pinned, self.iteration = live_run, None, None
            self.motion = StepAnimation(asking=self.motion.asking)
            self._greedy_at = None

    def _replace(self, run: Run, what: str) -> None:
        kind = variant(run.settings)
        lost = any(variant(each.run.settings) == kind and each.run.steps for each in self.live_runs)
        if lost or run.world is not self.world:
            self._history.record(self._version(what), self.live_runs)
        self._show(LiveRun(run, self.jobs))
        self._history.trim([self.first, *self.live_runs])

    def reset(self) -> None:
        self._replace(self._new_run(self.world, self.run.choices), "the reset")

    def open(self, run: Run) -> None:
        """Starts afresh with another world or a saved run."""
        self.take_over(Panel(run, self.jobs))

    def take_over(self, other: "Panel") -> None:
        """Swaps all of this panel's agents for another's."""
        self._history.record(self._version("opening that"), self.live_runs)
        self._show(other.live_run)
        self.others, self.first_choices, self.brush = other.others, other.first_choices, None
        self._history.trim([self.first, *self.live_runs])

    def edit(self, world: World, new_stroke: bool = True) -> None:
        """Carries on in an edited world. One undo takes back a whole stroke, from its first real change."""
        before = self.world
        self._become(self.run.choices, world)
        self._stroke_noted &= not new_stroke
        if not self._stroke_noted and before is not world and before.shape == world.shape:
            self._stroke_noted = True
            self._history.record(Version("the edit", before, self.first_choices), self.live_runs)

    # Undo and redo

    def _version(self, change: str) -> Version:
        return Version(change, self.world, self.first_choices, [*self.live_runs])

    def undo(self, redo: bool = False) -> str:
        """Undoes the latest reset, edit or change of world, or redoes it, and says which."""
        version, live_runs = self._history.travel(self._version(""), forward=redo)
        if not live_runs:
            self._become(self.run.choices, version.world)
            return version.change
        shown, *others = live_runs
        # Agents that have learned here since then stay, unless a trained one of their kind is coming back.
        staying = self.live_runs if version.first_choices is self.first_choices else []
        kinds = {variant(shown.run.settings): shown}
        for each in sorted(others + staying, key=lambda each: not each.run.steps):
            kinds.setdefault(variant(each.run.settings), each)
        shown.retune(shown.run.choices, version.world)
        self._show(shown)
        self.others, self.first_choices = list(kinds.values())[1:], version.first_choices
        self.brush = self.brush if self.world.shape else None
        self._history.trim([self.first, *self.live_runs])
        return version.change

    def inspect(self, judging: bool = True, covered: bool = False) -> None:
        """Brings everything that drawing reads up to date.

        Without `judging`, the verdict on convergence is left for later. A map is `covered` while the inside view lies
        over it.
        """
        table, gamma = self.run.table, self.settings.gamma
        if self.iteration and table and (self.iteration.table is not table or self.iteration.gamma != gamma):
            self.iterate(self.iteration.method)
        if self.live_run.greedy:
            self._greedy_at = self.run.steps
        held = self.motion.hidden or (covered and self.clock is not None)  # At speed, a map under cover is not read.
        self.live_run.inspect(self.results.find_exact(self.live_run), held, self.turn("reading"))
        if judging:
            self.results.judge_convergence(self.live_run, self.turn("verdict"))
        if "exact" in self.shown:
            self.results.judge_greedy_policy(self.live_run)
        self.results.find_seed_range(self.live_run if "band" in self.shown else None)
