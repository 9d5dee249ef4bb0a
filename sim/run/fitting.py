"""Switches off what a new algorithm or agent would refuse, so that earlier choices never stand in its way."""

from typing import Any

from agents.catalog import RULES, description
from sim.errors import InputError
from sim.run.compatibility import check_settings
from sim.run.unused_settings import inapplicable
from sim.settings import OFF, Choices
from sim.worlds.world import World


def refusal(world: World, choices: Choices) -> str | None:
    """Why these choices cannot work in this world, if they cannot."""
    try:
        check_settings(world, world.resolve(choices))
    except InputError as error:
        return str(error)
    return None


def fitted(world: World, choices: Choices, changes: Choices) -> dict[str, Any]:
    """The choices after some changes. The changes themselves are never overruled."""
    wanted = {**choices, **changes}
    settings = world.resolve(wanted)
    algorithm, reasons, now = settings.algorithm, inapplicable(world, settings), settings.as_choices()
    wanted |= {name: off for name, off in OFF.items() if name in reasons and now[name] != off}
    if settings.has_foreign_policy:
        wanted["policy"] = "random"
    if settings.traces == "true-online" and ("true_online" not in algorithm.settings or settings.replay):
        wanted["traces"] = "replacing"
    return wanted | dict(changes)


def fitted_to_agent(world: World, choices: Choices) -> dict[str, Any]:
    """If the algorithm cannot use this agent, chooses the first that can and that likewise predicts or controls."""
    predicts = world.resolve(choices).algorithm.predicts
    own = fitted(world, choices, {})
    if not refusal(world, own):
        return own
    others = (fitted(world, choices, {"rule": rule}) for rule in RULES if description(rule).predicts == predicts)
    return next((each for each in others if not refusal(world, each)), own)
