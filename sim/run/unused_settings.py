"""Which settings have no effect on an agent in a world, and why. The conditions are in `sim/settings.py`."""

from collections.abc import Callable, Iterable

from sim.settings import DEFINITIONS, OFF, Choices, Condition, Settings, Situation, flag_name
from sim.worlds.maze.maze import Maze
from sim.worlds.world import World


def situation(world: World, settings: Settings) -> Situation:
    return Situation(settings, settings.algorithm, isinstance(world, Maze), world.shape is not None, world.actions)


def inapplicable(world: World, settings: Settings) -> dict[str, str]:
    """The settings that this kind of agent or world does not have, each with the reason."""
    reasons = _reasons(world, settings, {name: each.only for name, each in DEFINITIONS.items()})
    if settings.has_users_features:  # If a key replaced the user's features, no key could bring them back.
        reasons["features"] = "This agent keeps the features that you gave it"
    return reasons


def unused(world: World, settings: Settings) -> dict[str, str]:
    """The inapplicable settings, and those that only adjust something that is not in use, each with the reason."""
    return _reasons(world, settings, {name: each.only + each.needs for name, each in DEFINITIONS.items()})


def _reasons(world: World, settings: Settings, conditions: dict[str, tuple[Condition, ...]]) -> dict[str, str]:
    """A setting's reason is that of its first condition to fail."""
    now, reasons = situation(world, settings), {}
    for name, its_conditions in conditions.items():
        for condition in its_conditions:
            if not condition.holds(now):
                reasons[name] = condition.otherwise.format(now.algorithm.title)
                break
    return reasons


def no_effect_notes(
    uses: Iterable[tuple[Choices, World, Settings]], spell: Callable[[str], str] = flag_name
) -> list[str]:
    """A sentence on each choice that had no effect in any of the runs that it was given to."""
    reasons, effective = {}, set()
    for choices, world, settings in uses:
        idle = unused(world, settings)
        for name, value in choices.items():
            if name not in idle:
                effective.add((name, value))
            elif value is not False and value != OFF.get(name):  # To switch off what is not there is harmless.
                reasons[name, value] = idle[name]
    idle = {name: reason for (name, value), reason in reasons.items() if (name, value) not in effective}
    return [f"{spell(name)} has no effect. {reason}." for name, reason in idle.items()]
