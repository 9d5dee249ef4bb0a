"""Every setting, defined once. Flags, sliders, maze headers, lessons and saved runs all read this."""

import difflib
import re
from collections import ChainMap
from collections.abc import Callable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, ValidationError, WrapValidator

from agents.catalog import AGENTS, FEATURES, RULES, algorithm_name, describe
from agents.description import Description
from sim.errors import InputError

Choices = Mapping[str, Any]  # Some settings, by name: those that a user or a file has chosen.

MAX_REWARD = 1e6
DEFAULT_GAMMA = 0.9
CUSTOM = "custom"  # The agent that a user brings. Its code is named on the command line and nowhere else.
POLICIES = ("random", "optimal", "frozen", "lookahead", "off-policy")
TRACES = ("replacing", "accumulating", "true-online")
EXPLORATIONS = ("epsilon-greedy", "softmax")
ALIASES = {"discount": "gamma", "noise": "slip", "learningrate": "alpha"}

# Changing one of these makes a new agent. The rest can change while it learns.
STRUCTURAL = frozenset(
    {"agent", "features", "policy", "initial_q", "bins", "order", "tilings", "tiles", "hidden"}
    | {"replay_size", "action_bins", "seed"}
)


# Nothing scales a user's features, so α is small. All states share their weights, so it is the same for all.
USERS_FEATURES_DEFAULTS = {"alpha": 0.03, "alpha_decay": False, "initial_q": 0.0}


class FeatureCode(str):
    """The name of a user's features, with their function. No text can become one, so no file can bring code."""

    function: Callable[..., Any]
    tabulated: Any = None  # What it gave in the finite world where it was last used.


def _or_users(value: Any, built_in: Callable[[Any], str]) -> str:
    """A file's name is only noted here. The command line and the API alone load it."""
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


def _setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default=default, description=description, **limits)


Whole = Annotated[int, BeforeValidator(_whole)]
_OR_USERS, _AS_IT_IS = WrapValidator(_or_users), PlainSerializer(lambda name: name)
Bins = Annotated[tuple[Annotated[int, Field(ge=1, le=300)], ...], BeforeValidator(_split_sizes)]
Layers = Annotated[tuple[Annotated[int, Field(ge=1, le=512)], ...], BeforeValidator(_split_sizes)]


class Settings(BaseModel):
    """The values in force for one run. Each world overrides some of these defaults."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    agent: Literal[(*AGENTS, CUSTOM)] = _setting("tabular", "the value model")  # type: ignore[valid-type]
    features: Annotated[Literal[tuple(FEATURES)], _OR_USERS, _AS_IT_IS] = _setting(  # type: ignore[valid-type]
        "fourier", "the linear agent's features"
    )
    rule: Literal[tuple(RULES)] = _setting("q-learning", "the algorithm")  # type: ignore[valid-type]
    policy: Literal[POLICIES] = _setting("random", "the policy whose V prediction learns")  # type: ignore[valid-type]
    alpha: float = _setting(0.5, "step size α", ge=0, le=1)
    gamma: float = _setting(DEFAULT_GAMMA, "discount γ", ge=0, le=1)
    epsilon: float = _setting(0.1, "chance ε of a random action", ge=0, le=1)
    lambda_: float = _setting(0.0, "trace decay λ; 0 is one-step TD", ge=0, le=1, alias="lambda")
    traces: Literal[TRACES] = _setting("replacing", "the kind of trace, with λ above 0")  # type: ignore[valid-type]
    n_step: Whole = _setting(1, "real rewards in each target, for sarsa and prediction", ge=1, le=1024)
    planning: Whole = _setting(5, "planning updates a step", ge=0, le=10_000)
    kappa: float = _setting(0.001, "Dyna-Q+'s bonus κ", ge=0, le=MAX_REWARD)
    explore: Literal[EXPLORATIONS] = _setting("epsilon-greedy", "how it explores")  # type: ignore[valid-type]
    temperature: float = _setting(0.1, "of softmax; the higher, the more it explores", ge=1e-9, le=MAX_REWARD)
    actor_alpha: float = _setting(0.1, "step size of a learned policy", ge=0, le=100)
    alpha_decay: bool = _setting(True, "let α fall as α / (1 + n / half-life)")
    epsilon_decay: bool = _setting(False, "let ε halve with each half-life")
    alpha_half_life: float = _setting(100.0, "in visits; in episodes with λ, a network or a continuous world", ge=1)
    surprise: float = _setting(0.0, "a visit with a smaller |δ| counts only in part towards α's half-life", ge=0)
    epsilon_half_life: float = _setting(100.0, "in episodes", ge=1)
    initial_q: float = _setting(0.0, "every value before learning", ge=-MAX_REWARD, le=MAX_REWARD)
    bins: Bins = _setting((6,), "bins for every variable (6) or for each (1x3x4x6)", min_length=1)
    order: Whole = _setting(3, "highest frequency of the Fourier features", ge=1, le=31)
    tilings: Whole = _setting(8, "number of shifted grids in tile coding", ge=1, le=64)
    tiles: Whole = _setting(6, "tiles across each variable", ge=1, le=300)
    hidden: Layers = _setting((64,), "the network's hidden layers (64 or 64x64)", min_length=1, max_length=3)
    replay: bool = _setting(False, "also learn from remembered steps")
    batch: Whole = _setting(32, "updates per step with replay, the live one included", ge=2, le=256)
    replay_size: Whole = _setting(10_000, "steps that replay remembers", ge=1, le=1_000_000)
    target_network: bool = _setting(True, "bootstrap from an older copy of the network")
    target_period: Whole = _setting(100, "steps between copies to the target network", ge=1, le=1_000_000)
    slip: float = _setting(0.2, "chance that a maze move goes sideways", ge=0, le=1)
    living_reward: float = _setting(0.0, "reward for an ordinary maze move", ge=-MAX_REWARD, le=MAX_REWARD)
    step_limit: Whole = _setting(500, "steps before an episode is cut off", ge=1, le=10**9)
    action_bins: Whole = _setting(3, "choices that a continuous action is cut into", ge=2, le=16)
    seed: Whole = _setting(0, "seed of the random numbers", ge=0, lt=2**63)

    @property
    def algorithm_name(self) -> str:
        return algorithm_name(vars(self))

    @property
    def algorithm(self) -> Description:
        return describe(vars(self))

    @property
    def has_users_features(self) -> bool:
        return self.agent == "linear" and self.features not in FEATURES

    def follows(self, policy: str) -> bool:
        """Whether the algorithm takes a policy, and it is this one."""
        return self.policy == policy and "policy" in self.algorithm.settings

    def as_choices(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)


FIELDS = {field.alias or name: field for name, field in Settings.model_fields.items()}


def setting_name(typed: str) -> str:
    """The setting meant by "Living reward", "living-reward", "livingReward" or an alias."""
    squeezed = re.sub(r"[\s_-]", "", typed).lower()
    names = {name.replace("_", ""): name for name in FIELDS} | ALIASES
    if squeezed not in names:
        close = difflib.get_close_matches(squeezed, names, n=1)
        hint = f"; did you mean {names[close[0]]}?" if close else ""
        raise InputError(f"unknown setting {typed[:40]!r}{hint}")
    return names[squeezed]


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
