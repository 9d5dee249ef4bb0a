"""Builds a run from what a user asked for, which may name the user's own code. Every interface starts its runs here."""

from functools import cache
from pathlib import Path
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


def build_run(world: World, choices: Choices, teacher: Run | None = None, code: LoadedCode | None = None) -> Run:
    """This runs the files that `agent` and `features` name, so the choices must never come from a file themselves.

    With a `teacher`, the run predicts the values of that run's greedy policy.
    """
    choices = with_features(choices, code.features if code else load_features)
    custom: Any = choices.get("agent")
    if isinstance(custom, Path | str):
        custom = (code.agent if code else load_agent)(custom) if is_agent_file(custom) else None
    if custom is not None:
        choices["agent"] = CUSTOM
    return Run(world, choices | (FOLLOWS_A_TEACHER if teacher else {}), teacher=teacher, custom=custom)
