"""What an algorithm is built from. All that it takes from here is stepped back, saved, and kept as settings change."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from agents.algorithm import passes_on
from agents.description import Description, TargetPolicy
from agents.exploration import EpsilonGreedy, Exploration, Softmax
from agents.memory.next_action import NextAction, undecided
from agents.memory.path import LONGEST, Path, empty_path
from agents.memory.replay import empty_memory, with_replay
from agents.memory.traces import Accumulating, Replacing, empty_traces
from agents.memory.world_model import WorldModel, empty_world_model
from agents.true_online import TrueOnline
from agents.values.backups import EXPERIENCED, POLICY, REPLAYED
from agents.values.estimate import Estimate
from agents.values.model import Model
from agents.values.softmax_policy import SoftmaxPolicy
from agents.values.states import AllLegal, LegalActions

Part = TypeVar("Part")
# These name the parts that are read from outside: Double Q's second estimate, a learned policy's model, prioritized
# sweeping's queue, and the model of Dyna-Q+. A saved run's arrays have the same names.
SECOND, POLICY_MODEL, QUEUE, TIMED_MODEL = "second", "policy", "queue", "dyna_plus"
TRACES = {"replacing": Replacing, "accumulating": Accumulating, "true-online": TrueOnline}
EPISODE = "episode."  # Begins the name of a part that is of no use once its episode is over.


class Kept(NamedTuple):
    part: Any  # It lists its arrays in `memory()`.
    sizes: tuple[int, ...]
    is_model: bool = False  # It holds learned values, which a greedy run shares.


@dataclass(frozen=True)
class Parts:
    description: Description
    settings: Mapping[str, Any]
    main: Estimate  # The agent's own values, with no traces.
    actions: int
    legal: AllLegal | LegalActions
    new_model: Callable[[], Model]  # Makes a model of the agent's kind, with a value of 0 for each action.
    simulator: Any
    given_policy: Any
    earlier: Mapping[str, Kept]  # What the algorithm before this one kept.
    kept: dict[str, Kept] = field(default_factory=dict)

    def assemble(self) -> Any:
        """Builds the algorithm, and wraps it in replay if that is on."""
        algorithm = self.description.build(self)
        if not self.settings["replay"]:
            return algorithm
        updates, size = (self.settings["batch"] - 1, self.settings["replay_size"]) if self.main.learning else (0, 1)
        past = self.keep("replay", empty_memory, size, self.state_width)
        return with_replay(
            algorithm, self.description.build(self.learning_from(REPLAYED)), past, self.main.space, updates
        )

    def readers(self, algorithm: Any) -> dict[str, Any]:
        """What can be read from an algorithm, by name, with its values first."""
        # Where the algorithm has no `at` of its own, the estimate stands in, so that algorithms share machine code.
        while not isinstance(algorithm, Estimate) and passes_on(algorithm, "at"):
            algorithm = algorithm[0]
        readers = {self.description.learns: self.main if isinstance(algorithm, Estimate) else algorithm}
        names = [formula.value for formula in self.description.formulas]
        if SECOND in self.kept:
            return readers | dict(zip(names, (self.main, self.second_estimate()), strict=True))
        return readers | ({names[1]: self.softmax_policy()} if POLICY_MODEL in self.kept else {})

    @property
    def state_width(self) -> int:
        """How many floats it takes to store a state."""
        return self.main.backups.states.shape[1]

    @property
    def cells(self) -> int:
        return len(self.main.visits.entries)

    @property
    def planning(self) -> int:
        """How many planned updates follow each step. A greedy run makes none."""
        return self.settings["planning"] if self.main.learning else 0

    def keep(self, name: str, make: Callable[..., Part], *sizes: int) -> Part:
        """The part of that name and size as it was left, or else `make(*sizes)`."""
        known = self.kept.get(name) or self.earlier.get(name)
        self.kept[name] = known if known and known.sizes == sizes else Kept(make(*sizes), sizes)
        return self.kept[name].part

    def learning_from(self, source: int) -> "Parts":
        """The same parts, for backups that are replayed or planned."""
        return replace(self, main=self.main._replace(source=source))

    def estimate(self) -> Estimate:
        """The values that the agent's model holds, with traces if λ is above 0."""
        if not self.settings["lambda"] or self.main.source != EXPERIENCED:
            return self.main
        weights, fade = self.main.model.parameters(), self.settings["gamma"] * self.settings["lambda"]
        traces = self.keep(EPISODE + "traces", empty_traces, len(weights))
        off_policy = self.description.target_policy is TargetPolicy.GREEDY
        kind = TRACES[self.settings["traces"]]()
        return self.main._replace(traces=traces._replace(weights=weights, fade=fade, off_policy=off_policy, kind=kind))

    def second_estimate(self) -> Estimate:
        """A second estimate, which starts as a copy of the first and learns apart from it."""
        return self.main._replace(model=self._keep_model(SECOND, self.main.model.copied), number=1)

    def softmax_policy(self) -> SoftmaxPolicy:
        preferences = self.main._replace(model=self._keep_model(POLICY_MODEL, self.new_model), legal=self.legal)
        return SoftmaxPolicy(preferences._replace(source=POLICY, number=1), self.settings["actor_alpha"])

    def _keep_model(self, name: str, make: Callable[[], Model]) -> Model:
        self.kept[name] = Kept(self.keep(name, make), (), is_model=True)
        return self.kept[name].part

    def exploration(self) -> Exploration:
        if self.settings["explore"] == "softmax":
            return Softmax(self.settings["temperature"] if self.main.learning else 0.0)
        return EpsilonGreedy()

    def path(self, capacity: int) -> Path:
        return self.keep(EPISODE + "path", empty_path, capacity, self.state_width)._replace(space=self.main.space)

    def episode_path(self) -> Path:
        return self.path(min(self.settings["step_limit"], LONGEST))

    def world_model(self, name: str) -> WorldModel:
        return self.keep(name, empty_world_model, self.cells, self.actions, self.state_width)

    def next_action(self) -> NextAction:
        """A replayed update gets a throwaway, so that its A′ does not replace the one that the agent must take."""
        return self.keep(EPISODE + "next_action", undecided) if self.main.source == EXPERIENCED else undecided()
