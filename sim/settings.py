"""Every setting, defined once. Flags, sliders, maze headers, lessons and saved runs all read this."""

import difflib
import re
from collections import ChainMap
from collections.abc import Callable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, ValidationError, WrapValidator

from agents.catalog import AGENTS, FEATURES, RULES, VARIANT_POLICIES, algorithm_name, describe
from agents.description import Description
from sim.errors import InputError
from sim.views.controls import Track

Choices = Mapping[str, Any]  # Some settings, by name: those that a user or a file has chosen.

MAX_REWARD = 1e6
DEFAULT_GAMMA = 0.9
CUSTOM = "custom"  # The agent that a user brings. Its code is named on the command line and nowhere else.
POLICIES = ("random", "optimal", "frozen", *VARIANT_POLICIES)
TRACES = ("replacing", "accumulating", "true-online")
EXPLORATIONS = ("epsilon-greedy", "softmax")
MAZE_RULES = ("slip", "living_reward", "exit_step")  # With its cells, these decide a maze's transitions.
ALIASES = {"discount": "gamma", "noise": "slip", "learningrate": "alpha"}

# Nothing scales a user's features, so α is small. All states share the weights, so α does not decay state by state.
USERS_FEATURES_DEFAULTS = {"alpha": 0.03, "alpha_decay": False, "initial_q": 0.0}


class FeatureCode(str):
    """The name of a user's features, with their function. No text can become one, so no file can bring code."""

    function: Callable[..., Any]
    tabulated: Any = None  # What it gave in the finite world where it was last used.


def _or_users(value: Any, built_in: Callable[[Any], str]) -> str:
    """Lets `features` be a user's file. Its name is only noted here, and only the command line and the API load it."""
    if isinstance(value, FeatureCode):
        return value
    return str(value) if is_agent_file(value) else built_in(value)


def _split_sizes(value: Any) -> Any:
    """Reads 6, "6" and "1x3x4x6" alike."""
    if isinstance(value, str):
        return re.split(r"\s*[x×,]\s*", value.strip().lower())
    return (value,) if isinstance(value, Real) else value


def _whole(value: Any) -> Any:
    """Reads "1e6" as a million."""
    if isinstance(value, str) and re.fullmatch(r"\s*\d+\.?\d*e\+?\d{1,2}\s*", value, re.IGNORECASE):
        return Decimal(value)
    return value


class Situation(NamedTuple):
    """All that decides whether a setting has an effect: the other settings, and a few facts about the world."""

    settings: "Settings"
    algorithm: Description
    in_maze: bool
    is_finite: bool
    actions: Callable[["Settings"], tuple[str, ...]]

    @property
    def decays_by_visit(self) -> bool:
        """Whether each value has its own α, which decays with its visits. Otherwise one α decays by episodes."""
        # A trace or a batch hands one entry's α to many others. If their α differed, SARSA(λ) would diverge.
        shares_alpha = self.settings.lambda_ or self.algorithm.moves_successor or self.settings.agent == "neural"
        return self.is_finite and not shares_alpha

    @property
    def cuts_actions(self) -> bool:
        """Whether the world's action is continuous, and so is cut into bins."""
        more_bins = self.settings.model_copy(update={"action_bins": self.settings.action_bins + 1})
        return len(self.actions(more_bins)) != len(self.actions(self.settings))


class Condition(NamedTuple):
    holds: Callable[[Situation], object]
    otherwise: str  # Why the setting has no effect if it does not hold. {} stands for the algorithm's title.


class Definition(NamedTuple):
    """What a setting is, beside its type, default and limits."""

    label: str
    does: str  # A short phrase that follows the label.
    hint: str = ""  # What --help adds about its values.
    scale: Track | None = None  # The scale of its slider, if it has one.
    network_scale: Track | None = None  # The scale for the neural agent, where that differs.
    only: tuple[Condition, ...] = ()  # Where one of these fails, the agent or the world has no such setting.
    needs: tuple[Condition, ...] = ()  # Where one of these fails, it adjusts something that is not in use.
    off: Any = None  # If given, any other value is refused where there is no such setting.
    new_agent: bool = False  # Changing it makes a new agent. The other settings can change while the agent learns.


def _setting(default: Any, label: str, does: str, **details: Any) -> Any:
    """`details` are the rest of a `Definition`, and limits as pydantic names them."""
    definition = Definition(label, does, **{name: details.pop(name) for name in Definition._fields if name in details})
    extra: dict[str, Any] = {"definition": definition}
    return Field(default=default, json_schema_extra=extra, **details)


def _algorithm_uses(setting: str, otherwise: str) -> Condition:
    return Condition(lambda now: setting in now.algorithm.settings, otherwise)


def _agent_is(agent: str, otherwise: str) -> Condition:
    return Condition(lambda now: now.settings.agent == agent, otherwise)


def _features_are(features: str, otherwise: str) -> Condition:
    return Condition(lambda now: (now.settings.agent, now.settings.features) == ("linear", features), otherwise)


_BUILT_IN = Condition(lambda now: now.settings.agent != CUSTOM, "Your agent makes its own updates")
_EXPLORES = _algorithm_uses("explore", "{} follows its policy, and has no way of exploring to choose")
_USES_EPSILON = (
    Condition(
        lambda now: not (now.settings.explore == "softmax" and _EXPLORES.holds(now)),
        "Softmax explores by its temperature, and not by ε",
    ),
    _algorithm_uses("epsilon", "{} follows its policy, and does not explore by ε"),
)
_USES_ALPHA = Condition(lambda now: now.algorithm.has_step_size, "{} goes straight to its answer, and has no α")
_ALPHA_DECAYS = Condition(lambda now: now.settings.alpha_decay, "α is constant, unless its decay is switched on")
_EPSILON_DECAYS = Condition(lambda now: now.settings.epsilon_decay, "ε is constant, unless its decay is switched on")
_REPLAYS = Condition(lambda now: now.settings.replay, "Replay is off")
_HAS_TARGET_NETWORK = _agent_is("neural", "Only the neural agent has a target network")
_ZERO_TO_ONE = Track(0, 1, 2)

Whole = Annotated[int, BeforeValidator(_whole)]
_OR_USERS, _AS_IT_IS = WrapValidator(_or_users), PlainSerializer(lambda name: name)
Bins = Annotated[tuple[Annotated[int, Field(ge=1, le=300)], ...], BeforeValidator(_split_sizes)]
Layers = Annotated[tuple[Annotated[int, Field(ge=1, le=512)], ...], BeforeValidator(_split_sizes)]


class Settings(BaseModel):
    """The values in force for one run. Each world overrides some of these defaults."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # fmt: off
    agent: Literal[(*AGENTS, CUSTOM)] = _setting(  # type: ignore[valid-type]
        "tabular", "Agent", "how the values are stored", new_agent=True,
    )
    features: Annotated[Literal[tuple(FEATURES)], _OR_USERS, _AS_IT_IS] = _setting(  # type: ignore[valid-type]
        "fourier", "Features", "what the linear agent sees of a state", new_agent=True,
        only=(_agent_is("linear", "Only the linear agent has features"),),
    )
    rule: Literal[tuple(RULES)] = _setting(  # type: ignore[valid-type]
        "q-learning", "Algorithm", "how the values are learned",
    )
    policy: Literal[POLICIES] = _setting(  # type: ignore[valid-type]
        "random", "Policy", "the policy whose V prediction learns", new_agent=True,
        needs=(_algorithm_uses("policy", "Only prediction follows a given policy"),),
    )
    alpha: float = _setting(
        0.5, "α step size", "how far each update moves", ge=0, le=1,
        scale=_ZERO_TO_ONE, network_scale=Track(0, 0.1, 4, curve=3), only=(_USES_ALPHA,),
    )
    gamma: float = _setting(
        DEFAULT_GAMMA, "γ discount", "how much later rewards count", ge=0, le=1, scale=_ZERO_TO_ONE,
    )
    epsilon: float = _setting(
        0.1, "ε explore", "how often it acts at random", ge=0, le=1, scale=_ZERO_TO_ONE, only=_USES_EPSILON,
    )
    lambda_: float = _setting(
        0.0, "λ reach", "how far back each reward reaches", hint="0 is one-step TD", alias="lambda", ge=0, le=1,
        scale=_ZERO_TO_ONE, off=0,
        only=(
            _algorithm_uses("lambda", "{} has no traces"),
            _BUILT_IN,
            Condition(
                lambda now: now.settings.agent != "neural" or not now.algorithm.can_trace,
                "A network learns from shuffled batches, which have no path to trace",
            ),
        ),
    )
    traces: Literal[TRACES] = _setting(  # type: ignore[valid-type]
        "replacing", "Traces", "what a visit does to a trace", hint="with λ above 0",
        needs=(
            Condition(lambda now: now.settings.lambda_, "There are no traces while λ is 0"),
            Condition(lambda now: now.algorithm.can_trace, "{} has no traces"),
        ),
    )
    n_step: Whole = _setting(
        1, "n steps", "real rewards in each target", hint="for sarsa and prediction", ge=1, le=1024,
        scale=Track(1, 64, 0, curve=2), off=1,
        only=(_algorithm_uses("n_step", "Only SARSA and TD prediction have n-step forms"), _BUILT_IN),
    )
    planning: Whole = _setting(
        5, "planning steps", "planned updates for each step", ge=0, le=10_000, scale=Track(0, 100, 0, curve=2),
        only=(_algorithm_uses("planning", "{} has no model to plan with"),),
    )
    kappa: float = _setting(
        0.001, "κ bonus", "the pull of long-untried moves", hint="for dyna-q-plus", ge=0, le=MAX_REWARD,
        scale=Track(0, 0.1, 4, curve=3),
        only=(_algorithm_uses("kappa", "Only Dyna-Q+ pays a bonus"),),
    )
    explore: Literal[EXPLORATIONS] = _setting(  # type: ignore[valid-type]
        "epsilon-greedy", "Exploration", "how it tries other actions", only=(_EXPLORES,),
    )
    temperature: float = _setting(
        0.1, "temperature", "how evenly softmax chooses", ge=1e-9, le=MAX_REWARD, scale=Track(0.01, 10, 2, curve=3),
        needs=(
            _EXPLORES,
            Condition(lambda now: now.settings.explore == "softmax", "Only softmax exploration has a temperature"),
        ),
    )
    actor_alpha: float = _setting(
        0.1, "actor's α", "how far the policy moves", ge=0, le=100, scale=Track(0, 1, 4, curve=3),
        only=(_algorithm_uses("actor_alpha", "{} learns no policy of its own"),),
    )
    alpha_decay: bool = _setting(
        True, "α decays", "updates shrink with experience", hint="as α / (1 + n / half-life)", only=(_USES_ALPHA,),
    )
    epsilon_decay: bool = _setting(
        False, "ε decays", "it explores less and less", hint="ε halves with each half-life", only=_USES_EPSILON,
    )
    alpha_half_life: float = _setting(
        100.0, "α half-life", "how long α takes to halve", ge=1,
        hint="counted in visits, or in episodes with λ, residual-gradient, a network or a continuous world",
        needs=(_USES_ALPHA, _ALPHA_DECAYS),
    )
    surprise: float = _setting(
        0.0, "surprise", "a visit with a smaller |δ| counts only in part towards α's half-life", ge=0,
        needs=(
            _USES_ALPHA,
            _ALPHA_DECAYS,
            Condition(lambda now: now.decays_by_visit, "α decays by episodes here, not by visits"),
        ),
    )
    epsilon_half_life: float = _setting(
        100.0, "ε half-life", "how long ε takes to halve", hint="in episodes", ge=1,
        needs=(*_USES_EPSILON, _EPSILON_DECAYS),
    )
    initial_q: float = _setting(
        0.0, "first value", "every value before learning", ge=-MAX_REWARD, le=MAX_REWARD, new_agent=True,
        needs=(
            Condition(
                lambda now: not now.settings.has_users_features, "The weights on your own features all start at 0"
            ),
        ),
    )
    bins: Bins = _setting(
        (6,), "bins across", "how finely states are grouped", hint="6 for all variables, or 1x3x4x6 for each",
        min_length=1, scale=Track(1, 24, 0), new_agent=True,
        only=(_agent_is("binned", "Only the binned agent has bins"),),
    )
    order: Whole = _setting(
        3, "order", "the highest frequency of the Fourier features", ge=1, le=31, new_agent=True,
        needs=(_features_are("fourier", "Only the linear agent's Fourier features have an order"),),
    )
    tilings: Whole = _setting(
        8, "tilings", "shifted grids in tile coding", ge=1, le=64, new_agent=True,
        needs=(_features_are("tiles", "Only the linear agent's tiles have tilings"),),
    )
    tiles: Whole = _setting(
        6, "tiles", "the tiles across each variable", ge=1, le=300, new_agent=True,
        needs=(_features_are("tiles", "Only the linear agent with the tiles features has tiles"),),
    )
    hidden: Layers = _setting(
        (64,), "hidden layers", "the network's units in each", hint="64 or 64x64", min_length=1, max_length=3,
        new_agent=True, needs=(_agent_is("neural", "Only the neural agent has hidden layers"),),
    )
    replay: bool = _setting(
        False, "replay", "also learn from remembered steps", off=False,
        only=(_algorithm_uses("replay", "{} does not replay its steps"), _BUILT_IN),
    )
    batch: Whole = _setting(
        32, "batch", "updates for each step with replay", hint="the live one included", ge=2, le=256, needs=(_REPLAYS,),
    )
    replay_size: Whole = _setting(
        10_000, "replay size", "steps that replay remembers", ge=1, le=1_000_000, new_agent=True, needs=(_REPLAYS,),
    )
    target_network: bool = _setting(
        True, "target net", "targets come from an older copy", only=(_HAS_TARGET_NETWORK,),
    )
    target_period: Whole = _setting(
        100, "target period", "steps between copies to the target network", ge=1, le=1_000_000,
        needs=(_HAS_TARGET_NETWORK, Condition(lambda now: now.settings.target_network, "The target network is off")),
    )
    slip: float = _setting(
        0.2, "slip", "how often a move goes sideways", hint="in a maze", ge=0, le=1, scale=_ZERO_TO_ONE,
        only=(Condition(lambda now: now.in_maze, "Only a maze has slip"),),
    )
    living_reward: float = _setting(
        0.0, "living reward", "what an ordinary move pays", hint="in a maze", ge=-MAX_REWARD, le=MAX_REWARD,
        scale=Track(-1, 1, 2),
        only=(Condition(lambda now: now.in_maze, "Only a maze has a living reward"),),
    )
    exit_step: bool = _setting(
        False, "exit step", "an exit pays a step later", hint="in a maze, as in CS188 and Russell and Norvig",
        only=(Condition(lambda now: now.in_maze, "Only a maze has an exit step"),),
    )
    step_limit: Whole = _setting(500, "step limit", "steps before an episode is cut off", ge=1, le=10**9)
    action_bins: Whole = _setting(
        3, "action bins", "choices that a continuous action is cut into", ge=2, le=16, new_agent=True,
        needs=(Condition(lambda now: now.cuts_actions, "Only a continuous action is cut into bins"),),
    )
    seed: Whole = _setting(0, "seed", "where the random numbers start", ge=0, lt=2**63, new_agent=True)
    # fmt: on

    @property
    def algorithm_name(self) -> str:
        return algorithm_name(vars(self))

    @property
    def algorithm(self) -> Description:
        return describe(vars(self))

    @property
    def task(self) -> tuple[Any, ...]:
        """With a world, these decide the exact values. A user's own agent has more actions in an exit."""
        return *(getattr(self, name) for name in MAZE_RULES), self.gamma, self.exit_step and self.agent == CUSTOM

    @property
    def has_traces(self) -> bool:
        return bool(self.lambda_) and self.algorithm.can_trace

    @property
    def has_users_features(self) -> bool:
        return self.agent == "linear" and self.features not in FEATURES

    @property
    def has_worlds_features(self) -> bool:
        return (self.agent, self.features) == ("linear", "own")

    @property
    def has_foreign_policy(self) -> bool:
        """Whether the algorithm takes a policy, and has been given one that only TD prediction can follow."""
        return self.policy in VARIANT_POLICIES and self.algorithm.takes_policy and self.algorithm_name in RULES

    def follows(self, policy: str) -> bool:
        """Whether the algorithm takes a policy, and it is this one."""
        return self.policy == policy and self.algorithm.takes_policy

    def as_choices(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)


FIELDS = {field.alias or name: field for name, field in Settings.model_fields.items()}
DEFINITIONS: dict[str, Definition] = {name: field.json_schema_extra["definition"] for name, field in FIELDS.items()}  # type: ignore
OFF = {name: each.off for name, each in DEFINITIONS.items() if each.off is not None}
_SPELLINGS = {name.replace("_", ""): name for name in FIELDS} | ALIASES


def options_of(setting: str) -> list[str]:
    """The names that a setting can be given, or none if it takes a number or is a switch."""
    return [each for each in get_args(FIELDS[setting].annotation) if isinstance(each, str) and each != CUSTOM]


def setting_name(typed: str) -> str:
    """The setting meant by "Living reward", "living-reward", "livingReward" or an alias."""
    squeezed = re.sub(r"[\s_-]", "", typed).lower()
    if squeezed not in _SPELLINGS:
        close = difflib.get_close_matches(squeezed, _SPELLINGS, n=1)
        hint = f"; did you mean {_SPELLINGS[close[0]]}?" if close else ""
        raise InputError(f"unknown setting {typed[:40]!r}{hint}")
    return _SPELLINGS[squeezed]


def flag_name(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def check_choices(choices: Choices) -> dict[str, Any]:
    """The same choices under their proper names, converted from text where needed and range-checked."""
    named = {setting_name(name): value for name, value in choices.items()}
    try:
        return Settings.model_validate(named).model_dump(by_alias=True, exclude_unset=True)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        reason = first["msg"].replace("Input should", "it should").replace(repr(CUSTOM), "a .py file given to --agent")
        reason += ", or a .py file" if name == "features" else ""
        raise InputError(f"{name} cannot be {str(named[name])[:40]}: {reason}") from None


def changed(choices: Choices, changes: Choices) -> dict[str, Any]:
    """The choices after some changes. An α or ε that is set now stays constant, unless decay is asked for now."""
    changes = check_choices(changes)
    dropped = {f"{rate}_decay" for rate in ("alpha", "epsilon") if rate in changes}
    return {name: value for name, value in choices.items() if name not in dropped} | changes


def is_agent_file(agent: object) -> bool:
    return str(agent).lower().endswith(".py")


def layer(defaults: Choices, *chosen: Choices) -> Settings:
    """Each set of choices beats the one before. An α or ε that is chosen stays constant unless decay is too."""
    merged = dict(defaults)
    final = ChainMap(*map(dict, reversed(chosen)), merged)
    if final.get("agent") == "linear" and final.get("features", "fourier") not in FEATURES:
        merged |= USERS_FEATURES_DEFAULTS
    for choices in chosen:
        merged |= {f"{rate}_decay": False for rate in ("alpha", "epsilon") if rate in choices}
        merged |= choices
    return Settings.model_validate(merged)
