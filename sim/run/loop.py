"""The one loop in which an agent meets a world. Every algorithm, model, world and speed runs through `interact`."""

import math
from typing import NamedTuple

from agents.algorithm import Algorithm, Step
from agents.exploration import UNDECIDED
from agents.jit.decorators import compiled, inline
from agents.jit.intrinsics import rarely
from agents.jit.rng import Random
from sim.run.log import Log
from sim.run.schedule import Schedule
from sim.worlds.world import Simulator


@compiled
class Budget(NamedTuple):
    """How far to go in one call: whichever of the two limits comes first."""

    steps: int
    episodes: int
    forced_action: int  # The user's choice, or UNDECIDED.


@inline
def interact(world: Simulator, agent: Algorithm, schedule: Schedule, log: Log, rng: Random, budget: Budget) -> None:
    """Acts, observes and learns, until the budget is spent. Only the last step is recorded in full."""
    now = log.begin()
    last_step, last_episode = now["steps"] + budget.steps, now["episodes"] + budget.episodes
    rates, slot = log.rates(schedule), 0
    state = agent.see(world.observe(), slot)

    while True:
        by_hand = rarely(budget.forced_action != UNDECIDED)
        action = budget.forced_action if by_hand else agent.act(state, rates, rng)
        if rarely(action == UNDECIDED):  # A user's agent has failed.
            return
        reward, terminated, truncated, move = world.step(action, rng)
        if rarely(math.isnan(reward)):  # A Gymnasium world has failed.
            return
        ended = terminated or truncated or now["episode_steps"] + 1 >= schedule.step_limit
        slot = 1 - slot
        step = Step(state, action, reward, agent.see(world.observe(), slot), terminated, ended)

        last = rarely(now["steps"] + 1 == last_step) or (rarely(ended) and now["episodes"] + 1 == last_episode)
        if rarely(last):
            log.note_step(step, move, by_hand, agent.explores(state, action))
        agent.update(step, rates, rng)
        if rarely(log.backups.has_diverged()) and not log.note_divergence(step, move):
            return
        log.count_step(reward)
        if rarely(ended):
            log.count_episode(schedule)
            rates = log.rates(schedule)
        agent.plan(rates, rng)

        state = step.next_state
        if rarely(ended):
            agent.end_episode()
            world.reset(rng)
            state = agent.see(world.observe(), slot)
        if rarely(last):
            return
        if rarely(log.backups.has_diverged()):
            log.note_divergence(step, move)
            return
