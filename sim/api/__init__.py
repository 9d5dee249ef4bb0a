"""TD Lab from a notebook or a script."""

from sim.api.learner import Learner, load, make
from sim.api.results import NoEffectWarning
from sim.api.solution import Solution, solve
from sim.api.sweep_results import Results
from sim.api.sweeping import sweep
from sim.errors import InputError, KeptElsewhereWarning
from sim.user_code.errors import AgentError
from sim.user_code.interface import Task, Transition
from sim.worlds.world import State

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
