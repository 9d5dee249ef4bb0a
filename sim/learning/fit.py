"""Which settings and worlds suit an agent that already exists."""

from dataclasses import dataclass

from sim.errors import InputError
from sim.settings import CUSTOM, STRUCTURAL, Choices, Settings
from sim.worlds.maze import Maze
from sim.worlds.world import World

WORLD_SETTINGS = ("slip", "living_reward", "step_limit")


def structural_changes(old: Settings, new: Settings) -> list[str]:
    """The settings whose change makes a new agent."""
    names = STRUCTURAL if new.predicts else STRUCTURAL - {"policy"}  # Only a prediction follows it.
    changed = [name for name in sorted(names) if getattr(old, name) != getattr(new, name)]
    return changed + (["rule"] if old.predicts != new.predicts else [])


def needs_new_agent(old: Settings, new: Settings) -> bool:
    return bool(structural_changes(old, new))


def inapplicable(world: World, settings: Settings) -> dict[str, str]:
    """The settings that have no effect on this agent in this world, each with the reason."""
    reasons = {}
    if settings.agent == "neural":
        reasons["lambda"] = "A network learns from shuffled batches, which have no path to trace"
    else:
        reasons["target_network"] = "Only the neural agent has a target network"
    if settings.agent == CUSTOM:
        reasons["lambda"] = reasons["replay"] = "Your agent makes its own updates"
    if settings.agent != "binned":
        reasons["bins"] = "Only the binned agent has bins"
    if settings.agent != "linear":
        reasons["features"] = "Only the linear agent has features"
    if settings.predicts and settings.policy != "lookahead":
        reasons["epsilon"] = "Prediction follows the given policy, and does not explore"
    if not isinstance(world, Maze):
        reasons["slip"] = "Only a maze has slip"
        reasons["living_reward"] = "Only a maze has a living reward"
    return reasons


def check_settings(world: World, settings: Settings) -> None:
    """Refuses a setting that is switched on although it cannot work."""
    reasons = inapplicable(world, settings)
    for name, on, off in (("lambda", settings.lambda_, "0"), ("replay", settings.replay, "off")):
        if on and name in reasons:
            raise InputError(f"{name} must be {off} for the {settings.agent} agent. {reasons[name]}.")


def check_fit(trained_in: World, world: World, settings: Settings) -> None:
    """Refuses a world whose states or actions differ from those that an agent was built for."""
    had, has = (_describe(each, settings) for each in (trained_in, world))
    if had != has:
        raise InputError(f"the agent does not fit {world.title}, which has {has}; it learned with {had}")


def _describe(world: World, settings: Settings) -> str:
    states = f"{'x'.join(map(str, world.shape))} states" if world.shape else None
    return f"{states or f'{len(world.variables(settings))} variables'} and {len(world.actions(settings))} actions"


@dataclass(frozen=True)
class Origin:
    """What a saved run was built from, which holds even if the program's defaults have changed since."""

    settings: Choices
    low: tuple[float, ...]  # The ranges that its model spreads over.
    high: tuple[float, ...]


class Resolver:
    """Turns choices into settings as the world does, except that a saved run keeps the defaults of its day."""

    def __init__(self, world: World, choices: Choices, origin: Origin | None) -> None:
        today = world.resolve(choices).as_choices()
        then = origin.settings if origin else {}
        self._changed = {name: (today[name], value) for name, value in then.items() if value != today[name]}
        self._initial_q = then.get("initial_q", today["initial_q"])

    def resolve(self, world: World, choices: Choices) -> Settings:
        now = world.resolve(choices).as_choices()
        kept = {name: then for name, (today, then) in self._changed.items() if now[name] == today}
        kept["initial_q"] = self._initial_q  # Its default follows a maze's best exit, which an edit can change.
        return Settings.model_validate(now | {name: then for name, then in kept.items() if name not in choices})
