"""Applies a bundled world's settings from the book only to the algorithms of the book's example."""

from agents.catalog import describe
from sim.settings import Choices

FROM_THE_BOOK = [
    "gridworld",
    "corners",
    "walk",
    "walk19",
    "walk1000",
    "baird",
    "windy",
    "max-bias",
    "dyna",
    "blocking",
    "shortcut",
]
TUNING = ("alpha", "epsilon", "initial_q", "step_limit", "planning", "kappa")


def header_for(world: str, header: Choices, choices: Choices) -> Choices:
    """The header, without the book's tuning if another control algorithm is chosen, since that has defaults of its own.
    The header of a user's file holds for every algorithm.
    """
    if world not in FROM_THE_BOOK:
        return header
    algorithm = describe({**header, **choices})
    if algorithm.predicts or (world in algorithm.book_worlds and not choices.get("lambda")):
        return header
    return {name: value for name, value in header.items() if name not in TUNING}
