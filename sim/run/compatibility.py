"""Decides which settings can work together, and which settings and worlds suit an agent that already exists."""

import math

from sim.errors import InputError
from sim.run.unused_settings import inapplicable
from sim.settings import CUSTOM, DEFINITIONS, OFF, FeatureCode, Settings
from sim.worlds.world import World


def structural_changes(old: Settings, new: Settings) -> list[str]:
    """The settings whose change makes a new agent."""
    names = {name for name, each in DEFINITIONS.items() if each.new_agent}
    if not new.algorithm.takes_policy:
        names.remove("policy")
    changed = [name for name in sorted(names) if getattr(old, name) != getattr(new, name)]
    return changed + (["rule"] if old.algorithm.meaning != new.algorithm.meaning else [])


def needs_new_agent(old: Settings, new: Settings) -> bool:
    return bool(structural_changes(old, new))


def check_settings(world: World, settings: Settings) -> None:
    """Refuses a mix of world, algorithm, model and settings that cannot work, with the reason."""
    algorithm, reasons = settings.algorithm, inapplicable(world, settings)
    if settings.agent == CUSTOM and (algorithm.waiting or algorithm.learns_policy):
        raise InputError(
            f"{algorithm.title} cannot use the custom agent, which makes its own updates. Write it in your class, "
            "with act(state) to choose and end_episode() to learn from a whole episode, and keep to a one-step rule"
        )
    if reason := algorithm.misfits.get(settings.agent):
        raise InputError(f"{algorithm.title} cannot use the {settings.agent} agent. {reason}.")
    if algorithm.looks_ahead and not world.can_peek:
        raise InputError(f"lookahead tries each action and undoes it, which {world.title} does not allow")
    if algorithm.lists_states and world.shape is None and settings.agent != "binned":
        raise InputError(f"{algorithm.title} keeps a model of each state, so in {world.title} it needs --agent binned")
    if algorithm.most_states and (rows := _table_rows(world, settings)) > algorithm.most_states:
        raise InputError(
            f"{algorithm.title} solves for at most {algorithm.most_states:,} states or bins, and this has {rows:,}"
        )
    if settings.has_foreign_policy:
        raise InputError(f"{algorithm.title} cannot use the policy {settings.policy}, which is TD prediction's")
    if algorithm.two_policies and world.table(settings) is None:
        raise InputError(f"off-policy prediction needs a table of transitions, and {world.title} has none")
    if settings.has_users_features and not isinstance(settings.features, FeatureCode):
        raise InputError("your own features need their code: start with --features and the file")
    if settings.has_worlds_features and world.own_features() is None:
        raise InputError(f"{world.title} has no features of its own")
    given = settings.as_choices()
    for name, off in OFF.items():
        if given[name] != off and name in reasons:
            whose = f"the {settings.agent} agent" if name in algorithm.settings else algorithm.title
            raise InputError(f"{name} must be {'off' if off is False else off} for {whose}. {reasons[name]}.")
    if settings.lambda_ and settings.traces == "true-online":
        if "true_online" not in algorithm.settings:
            raise InputError(f"{algorithm.title} has no true online form: those traces are for SARSA and TD prediction")
        if settings.replay:
            raise InputError("true online traces need each update to follow the last, so replay must be off")


def bin_counts(world: World, settings: Settings) -> tuple[int, ...]:
    variables = world.variables(settings)
    bins = settings.bins * len(variables) if len(settings.bins) == 1 else settings.bins
    if len(bins) != len(variables):
        names = ", ".join(variable.name for variable in variables)
        raise InputError(f"bins needs one number, or one for each of {world.title}'s variables: {names}")
    return tuple(min(count, variable.levels or count) for count, variable in zip(bins, variables, strict=True))


def _table_rows(world: World, settings: Settings) -> int:
    return math.prod(bin_counts(world, settings) if settings.agent == "binned" else world.shape or ())


def check_fit(trained_in: World, world: World, settings: Settings) -> None:
    """Refuses a world whose states or actions differ from those that an agent was built for."""
    had, has = (_describe(each, settings) for each in (trained_in, world))
    if had != has:
        raise InputError(f"the agent does not fit {world.title}, which has {has}; it learned with {had}")


def _describe(world: World, settings: Settings) -> str:
    if world.shape:
        states = f"{'x'.join(map(str, world.shape))} states"
    else:
        states = f"{len(world.variables(settings))} variables"
    return f"{states} and {len(world.actions(settings))} actions"
