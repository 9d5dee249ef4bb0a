"""A finite world whose states and actions have names."""

from dataclasses import dataclass
from functools import cached_property

from agents.catalog import describe
from sim.settings import DEFAULT_GAMMA, Choices, Settings
from sim.worlds.graph.simulator import GraphSimulator, simulate_graph
from sim.worlds.table_defaults import TableDefaults
from sim.worlds.transitions import TransitionTable
from sim.worlds.world import Variable, World, axis

# The default settings for a table, for a table with traces, and for a model whose states share weights.
_BY_ENTRY = {"alpha": 0.5, "alpha_half_life": 10, "epsilon": 0.3}
_TRACES = {"alpha_half_life": 1500}  # It counts episodes here, and α must last until optimism has drained.
_SHARED_WEIGHTS = {"alpha": 0.05, "alpha_half_life": 1000, "epsilon": 0.3}


@dataclass(eq=False)
class GraphWorld(World):
    name: str
    title: str
    header: Choices
    names: tuple[str, ...]  # These are the states' names.
    action_names: tuple[str, ...]
    transitions: TransitionTable
    text: str = ""  # The file that it was read from.

    step_seconds = 0.25

    def __post_init__(self) -> None:
        self.shape, self.state_names = (len(self.names),), self.names

    def actions(self, settings: Settings) -> tuple[str, ...]:
        return self.action_names

    def variables(self, settings: Settings) -> tuple[Variable, ...]:
        return (axis("state", len(self.names)),)

    @cached_property
    def _from_rewards(self) -> TableDefaults:
        return TableDefaults(self.transitions)

    def defaults(self, choices: Choices) -> Choices:
        states = len(self.names)
        sizes = {"order": min(max(states - 1, 1), 20), "step_limit": max(200, 20 * states)}
        sizes |= self._from_rewards.for_control(choices, DEFAULT_GAMMA)
        if choices.get("agent") in ("linear", "neural"):
            return sizes | _SHARED_WEIGHTS
        return sizes | _BY_ENTRY | (_TRACES if choices.get("lambda") and not describe(choices).predicts else {})

    def has_chance(self) -> bool:
        return self._from_rewards.has_chance

    def simulator(self, settings: Settings) -> GraphSimulator:
        return simulate_graph(self.transitions)

    def table(self, settings: Settings) -> TransitionTable:
        return self.transitions
