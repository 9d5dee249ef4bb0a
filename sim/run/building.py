"""Builds a run from what a user asked for, which may name the user's own code. Every interface starts its runs here."""

from functools import cache
from typing import Any

from sim.run.run import Run
from sim.settings import CUSTOM, Choices, is_agent_file
from sim.user_code.features import load_features, with_features
from sim.user_code.loading import load_agent
from sim.worlds.world import World

FOLLOWS_A_TEACHER = {"rule": "prediction", "policy": "frozen"}


class LoadedCode:
    """Runs each of a user's files once, however many runs name it."""

    def __init__(self) -> None:
        self.agent, self.features = cache(load_agent), cache(load_features)


def is_users_agent(agent: Any) -> bool:
    """Whether it is a class or the file of one, and so not the name of a built-in agent."""
    return callable(agent) or is_agent_file(agent)


def build_run(world: World, choices: Choices, teacher: Run | None = None, code: LoadedCode | None = None) -> Run:
    """This runs the files that `agent` and `features` name, so the choices must never come from a file themselves.

    With a `teacher`, the run predicts the values of that run's greedy policy.
    """
    choices, custom = with_features(choices, code.features if code else load_features), None
    if is_users_agent(agent := choices.get("agent", "")):
        custom = agent if callable(agent) else (code.agent if code else load_agent)(agent)
        choices["agent"] = CUSTOM
    return Run(world, choices | (FOLLOWS_A_TEACHER if teacher else {}), teacher=teacher, custom=custom)
