"""The settings that the loop reads, as plain numbers: α, γ and ε, how they decay, and when an episode is cut off."""

import math
from typing import NamedTuple

from agents.jit.decorators import compiled
from sim.run.unused_settings import situation
from sim.settings import Settings
from sim.worlds.world import World


@compiled
class Schedule(NamedTuple):
    gamma: float
    alpha: float
    alpha_per_visit: float  # 1 / half-life on the clock that α decays by, and 0 on the other.
    alpha_per_episode: float
    visit_weight: float  # 1 / the |δ| at which a visit counts in full; 0 if every visit does.
    epsilon: float
    epsilon_fade: float  # What ε is multiplied by after each episode.
    step_limit: int
    solved_return: float  # The mean return at which the world counts as solved.


def schedule_for(world: World, settings: Settings, learning: bool) -> Schedule:
    by_visit = situation(world, settings).decays_by_visit
    alpha_rate = 1 / settings.alpha_half_life if settings.alpha_decay and settings.algorithm.has_step_size else 0.0
    return Schedule(
        gamma=settings.gamma,
        alpha=settings.alpha if learning else 0.0,
        alpha_per_visit=alpha_rate if by_visit else 0.0,
        alpha_per_episode=0.0 if by_visit else alpha_rate,
        visit_weight=1 / max(settings.surprise, 1e-300) if settings.surprise else 0.0,
        epsilon=settings.epsilon if learning and "epsilon" in settings.algorithm.settings else 0.0,
        epsilon_fade=0.5 ** (1 / settings.epsilon_half_life) if settings.epsilon_decay else 1.0,
        step_limit=settings.step_limit,
        solved_return=math.inf if world.solved_return is None else float(world.solved_return),
    )
