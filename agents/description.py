"""How an algorithm describes itself. Menus, the equation, notes on settings and the exact comparison all read this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, NamedTuple


class TargetPolicy(Enum):
    """The policy whose values an algorithm learns."""

    GREEDY = "the best policy, whatever the agent does"
    OWN = "the agent's own policy, exploring included"
    GIVEN = "a policy that is given, and never changes"
    LEARNED = "a policy that it learns beside its values"


class Formula(NamedTuple):
    """The terms of δ = reward + discount × next value − value, in TeX's notation."""

    value: str  # The estimate's name, as plain text.
    next_value: str
    reward: str = "R"
    discount: str = "γ"
    error: str = "TD error"  # What δ is called, in words.
    step_size: str = "α"
    rule: str = ""  # The whole update, for an estimate that does not move towards a target.
    reward_meaning: str = ""  # What the reward term is, in words, where it is neither R nor a sum of rewards.
    next_meaning: str = "The value of what comes next"


POLICY_GRADIENT = Formula("π", "", rule=r"\bm θ ← \bm θ + α^θ δ \, ∇ \ln π(A|S)")


class Circumstances(NamedTuple):
    """What an algorithm's defaults may depend on."""

    model: str  # The agent, or a linear agent's features.
    finite: bool
    usual: Mapping[str, Any]  # The world's own defaults.
    gamma: float
    living_reward: float  # A maze's, and otherwise 0.
    has_pits: bool | None  # It is None outside a maze.
    has_chance: bool  # Whether the world is a graph in which some move can turn out in more than one way.
    route_length: int  # A maze's rough count of the steps that cross it, and otherwise 0.
    has_traces: bool

    @property
    def every_step_costs(self) -> bool:
        """Whether a return counts the steps of a whole episode, with no discount to limit it."""
        return self.gamma == 1 and self.living_reward < 0


@dataclass(frozen=True)
class Description:
    title: str
    section: str  # Of Sutton and Barto.
    group: str  # Its heading in a menu.
    summary: str  # One line, for a menu.
    build: Callable[[Any], Any]  # Makes the algorithm from `Parts`.
    learns: Literal["Q", "V"]
    target_policy: TargetPolicy
    formulas: tuple[Formula, ...]  # One for each estimate that it learns.
    settings: tuple[str, ...]  # Which it uses, of the settings that only some algorithms have.
    misfits: Mapping[str, str] = field(default_factory=dict)  # The agents that it cannot use, each with the reason.
    greedy_choice: str = "greedy"  # What the window calls its choice of an action when it is not exploring.
    waiting: str = ""  # Why a step may bring no update.
    defaults: Callable[[Circumstances], Mapping[str, Any]] = lambda task: {}  # These replace a world's defaults.
    book_worlds: tuple[str, ...] = ()  # The worlds whose settings from the book are meant for this algorithm.
    keeps_last_outcome: bool = False  # It plans as if a move always did what it did last time.
    lists_states: bool = False  # It keeps something for each state, so they must be finite or binned.
    two_policies: bool = False  # It follows one policy, and judges another.
    looks_ahead: bool = False  # It tries each action and undoes it, which not every world allows.
    most_states: int = 0  # If it backs up all its states at once, how many states or bins it can take.
    has_step_size: bool = True  # It moves by α. An algorithm that does not works out its own steps.
    moves_successor: bool = False  # An update also moves V(S′).
    looks_to_latest_state: bool = True  # Its targets end in the value of the state that was just reached.

    @property
    def by_action(self) -> bool:
        """Whether it has a value for each action."""
        return self.learns == "Q"

    @property
    def predicts(self) -> bool:
        """Whether it only judges a given policy, and does not improve on it."""
        return self.target_policy is TargetPolicy.GIVEN

    @property
    def takes_policy(self) -> bool:
        """Whether the `policy` setting chooses how it acts. Lookahead takes one, although it does not only predict."""
        return "policy" in self.settings

    @property
    def waits_for_the_end(self) -> bool:
        """Whether it learns from whole returns."""
        return self.formulas[0].reward == "G"

    @property
    def can_trace(self) -> bool:
        """Whether λ gives it traces. An algorithm that waits needs none, since it has the later steps at hand."""
        return "lambda" in self.settings and not self.waiting

    @property
    def learns_policy(self) -> bool:
        return self.target_policy is TargetPolicy.LEARNED

    @property
    def meaning(self) -> tuple[str, bool]:
        """Algorithms that agree in this learn values that mean the same, so one can carry on from another."""
        return self.learns, self.takes_policy

    def column(self, action: int) -> int:
        """Which of a state's values an action's outcome teaches."""
        return action if self.by_action else 0
