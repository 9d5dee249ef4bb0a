"""TD Lab from a notebook or a script."""

from typing import TYPE_CHECKING, Any

from sim.api.learner import Learner, load, make
from sim.api.results import NoEffectWarning
from sim.api.solution import Solution, solve
from sim.errors import InputError, KeptElsewhereWarning
from sim.user_code.errors import AgentError
from sim.user_code.interface import Task, Transition
from sim.worlds.world import State

if TYPE_CHECKING:
    from sim.api.sweeping import Results, sweep

__all__ = [
    "AgentError",
    "InputError",
    "KeptElsewhereWarning",
    "Learner",
    "NoEffectWarning",
    "Results",
    "Solution",
    "State",
    "Task",
    "Transition",
    "load",
    "make",
    "solve",
    "sweep",
]


def __getattr__(name: str) -> Any:
    """The code for sweeps is loaded when it is first asked for, since it would slow the start of every short job."""
    if name not in ("Results", "sweep"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from sim.api import sweeping

    return getattr(sweeping, name)


def __dir__() -> list[str]:
    return __all__
